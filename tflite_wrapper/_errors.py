"""Java's exceptions, each also the nearest Python builtin."""


class TFLiteError(Exception):
    """The base of every exception that this package defines."""


class IllegalArgumentException(TFLiteError, ValueError):
    """An argument, an input or a model was refused, or an inference failed."""


class NullPointerException(TFLiteError, ValueError):
    """`None` was passed where Java would dereference it."""


class IllegalStateException(TFLiteError, RuntimeError):
    """The object is closed or not ready for the call, or an allocation failed."""


class InvalidMarkException(IllegalStateException):
    """A buffer was reset without a mark."""


class UnsupportedOperationException(TFLiteError, NotImplementedError):
    """The object does not offer the operation."""


class ReadOnlyBufferException(UnsupportedOperationException):
    """A read-only buffer was written to."""


class IndexOutOfBoundsException(TFLiteError, IndexError):
    """An index or a range lies outside a buffer or an array."""


class BufferOverflowException(TFLiteError, BufferError):
    """A write would pass a buffer's limit."""


class BufferUnderflowException(TFLiteError, BufferError):
    """A read would pass a buffer's limit."""
