"""Shapes, and the limits on them."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from tflite_wrapper._errors import IllegalArgumentException

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Shape: TypeAlias = tuple[int, ...]

MAX_RANK = 32
MAX_BYTES = 2**31 - 1  # Java counts a tensor's bytes in an int.


def check_size(shape: Shape, itemsize: int) -> None:
    """Refuse a shape past the limits, before anything is allocated for it."""
    if len(shape) > MAX_RANK:
        raise IllegalArgumentException(
            f"A shape of {len(shape)} dimensions is past the limit of {MAX_RANK}."
        )
    # Zeros are left out, since the runtime multiplies the other dimensions all the same.
    if (size := math.prod(filter(None, shape)) * itemsize) > MAX_BYTES:
        raise IllegalArgumentException(
            f"The shape {list(shape)} needs {size} bytes, which is past the limit of 2 GiB."
        )


def to_shape(dims: Iterable[int]) -> Shape:
    """Return `dims` as a shape. The runtimes would silently truncate 1.9 or 2**32 + 2."""
    try:
        shape = tuple(map(operator.index, dims))
        if all(0 <= size <= MAX_BYTES for size in shape):
            return shape
    except TypeError:
        pass
    raise IllegalArgumentException(
        f"Dimensions must be a list of integers from 0 to {MAX_BYTES}, but are {dims!r}."
    )
