"""The argument checks that Java's compiler makes, and the support library's checks for null."""

from tflite_wrapper._errors import IllegalArgumentException, NullPointerException
from tflite_wrapper._inference import type_name


def check_not_null(value: object, message: str) -> None:
    """Refuse `None` with Android's `message`."""
    if value is None:
        raise NullPointerException(message)


def check_instance(value: object, kind: type, role: str, if_null: str = "") -> None:
    """Refuse anything but a `kind`. `if_null` is Android's message for `None`, if it has one."""
    if not isinstance(value, kind):
        message = f"{role} must be of type {kind.__name__}, not {type_name(value)}."
        check_not_null(value, if_null or message)
        raise IllegalArgumentException(message)
