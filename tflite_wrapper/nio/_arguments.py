"""The checks that Java's compiler and its bounds checks make on arguments."""

import operator
from typing import Any, Final

from tflite_wrapper._errors import (
    IllegalArgumentException,
    IndexOutOfBoundsException,
    NullPointerException,
    TFLiteError,
)

MAX_INT: Final = 2**31 - 1

# Marks an argument that an overload leaves out. `None` cannot: it is Java's null, and an error.
ABSENT: Final[Any] = object()


def wrong_type(name: str, expected: str, found: object) -> TFLiteError:
    """Return the error for an argument that Java would not have compiled, or for a null."""
    if found is None:
        return NullPointerException(f"{name} must be {expected}, not None.")
    return IllegalArgumentException(f"{name} must be {expected}, not {type(found).__name__}.")


def as_int(name: str, value: Any) -> int:
    """Return a Python or numpy integer as an `int`."""
    try:
        return operator.index(value)
    except TypeError:
        raise wrong_type(name, "an int", value) from None


def as_capacity(value: object) -> int:
    """Return a capacity that a Java buffer can have."""
    capacity = as_int("capacity", value)
    if capacity < 0:
        raise IllegalArgumentException(f"capacity < 0: ({capacity} < 0)")
    if capacity > MAX_INT:
        raise IllegalArgumentException(f"capacity > Integer.MAX_VALUE: ({capacity} > {MAX_INT})")
    return capacity


def as_range(offset: object, length: object, size: int) -> slice:
    """Return `length` of `size` items from `offset` on, or all of them if both are absent."""
    if offset is ABSENT and length is ABSENT:
        return slice(0, size)
    if length is ABSENT:
        raise IllegalArgumentException("An offset needs a length after it.")
    start, count = as_int("offset", offset), as_int("length", length)
    if start < 0 or count < 0 or start + count > size:
        raise IndexOutOfBoundsException(
            f"Range [{start}, {start} + {count}) out of bounds for length {size}"
        )
    return slice(start, start + count)
