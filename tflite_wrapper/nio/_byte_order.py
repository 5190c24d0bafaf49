"""The two byte orders."""

import enum
import sys


class ByteOrder(enum.Enum):
    """The order of the bytes within a multi-byte number."""

    BIG_ENDIAN = "big"
    LITTLE_ENDIAN = "little"

    @staticmethod
    def nativeOrder() -> "ByteOrder":
        """Return this machine's order, which is the one that tensors use."""
        return NATIVE_ORDER

    def toString(self) -> str:
        """Return `"BIG_ENDIAN"` or `"LITTLE_ENDIAN"`."""
        return self.name

    def __str__(self) -> str:
        return self.toString()


NATIVE_ORDER = ByteOrder(sys.byteorder)
