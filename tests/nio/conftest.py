import pytest

from tflite_wrapper.nio import ByteOrder


@pytest.fixture(params=list(ByteOrder), ids=str)
def order(request):
    return request.param
