"""The storage behind a family of buffers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tflite_wrapper.nio._primitives import Array


class Memory:
    """The bytes that a buffer shares with its slices, duplicates and typed views.

    It also keeps what the interpreter needs to notice a forgotten `order(nativeOrder())`.

    Attributes:
        owner: What holds the bytes: a `bytes` object or a contiguous 1-D array.
        array: The same memory as Java's backing array.
        direct: Whether Java would call the buffers on it direct.
        holds_swapped_numbers: Whether a multi-byte number was put in non-native order.
        on_swapped_read: Called before a multi-byte number is read in non-native order.
    """

    __slots__ = ("array", "direct", "holds_swapped_numbers", "on_swapped_read", "owner")

    def __init__(self, owner: bytes | Array, direct: bool) -> None:
        self.owner = owner
        self.array: Array = np.frombuffer(owner, np.int8) if isinstance(owner, bytes) else owner
        self.direct = direct
        self.holds_swapped_numbers = False
        self.on_swapped_read: Callable[[], None] | None = None

    def note_read(self, values: Array) -> None:
        """Take note that `values`, a view of this memory, is about to be read."""
        if self.on_swapped_read is not None and values.size and not values.dtype.isnative:
            self.on_swapped_read()

    def note_write(self, values: Array) -> None:
        """Take note that `values`, a view of this memory, was written."""
        swapped = not values.dtype.isnative
        if values.size and (swapped or values.nbytes == self.array.nbytes):
            self.holds_swapped_numbers = swapped
            self.on_swapped_read = None

    def __reduce__(self) -> tuple[Any, ...]:
        # The callback belongs to an interpreter of this process, and stays behind.
        state = {"holds_swapped_numbers": self.holds_swapped_numbers}
        return Memory, (self.owner, self.direct), (None, state)
