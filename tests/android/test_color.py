import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tflite_wrapper.android import Color


@given(st.binary(min_size=4, max_size=4))
def test_a_color_is_its_four_channels_as_a_signed_int(channels):
    color = Color.argb(*channels)
    assert color == int.from_bytes(channels, "big", signed=True)
    for form in color, color % 2**32:
        unpacked = Color.alpha(form), Color.red(form), Color.green(form), Color.blue(form)
        assert bytes(unpacked) == channels


def test_numpy_scalars_neither_overflow_nor_come_back():
    assert Color.rgb(*np.uint8([255, 255, 0])) == Color.YELLOW == -256
    assert type(Color.red(np.int32(-1))) is int
