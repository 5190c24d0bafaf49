"""The check that the optional dependencies are installed."""

from importlib.util import find_spec


def require_android_extra() -> None:
    """Raise an `ImportError` that names the `android` extra, unless it is installed."""
    for module, distribution in (("PIL", "Pillow"), ("flatbuffers", "flatbuffers")):
        if find_spec(module) is None:
            raise ImportError(
                f"{distribution} is missing. Install tflite_wrapper's `android` extra: "
                'run `pip install ".[android]"` in a clone of the project.',
                name=module,
            )
