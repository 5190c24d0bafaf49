"""Java's `int` and `float`, held in Python numbers."""

import ctypes
import math
import operator


def int32(value: int) -> int:
    """Wrap an integer into Java's signed `int`."""
    return ctypes.c_int32(operator.index(value)).value


def float32(value: float) -> float:
    """Round to Java's `float`. Applied to one sum, product or quotient, it gives Java's result."""
    return ctypes.c_float(value).value


def round_half_up(value: float) -> int:
    """Round as Java and Skia do. Python's `round` sends halves to the even neighbour."""
    return math.floor(value + 0.5)
