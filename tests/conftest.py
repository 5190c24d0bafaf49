import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.runtimes import INSTALLED

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(params=INSTALLED)
def runtime(request, monkeypatch):
    """Run the test once on each installed runtime; child processes inherit the choice."""
    monkeypatch.setenv("TFLITE_WRAPPER_RUNTIME", request.param)
    return request.param


@pytest.fixture(scope="session")
def shared_models():
    """The folder of third-party models that docs/contributing.md describes."""
    folder = os.environ.get("TFLITE_WRAPPER_MODELS")
    if not folder:
        pytest.skip("TFLITE_WRAPPER_MODELS is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def trained(shared_models):
    return shared_models / "trained"
