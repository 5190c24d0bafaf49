"""The errors of TFLite's Objective-C signature runner."""

from __future__ import annotations

import enum

from tflite_wrapper._errors import IllegalStateException, TFLiteError


class SignatureRunnerErrorCode(enum.Enum):
    """Why a signature runner failed."""

    INVALID_TENSOR = enum.auto()
    INVALID_INPUT_BYTE_SIZE = enum.auto()
    INVALID_SHAPE = enum.auto()
    FAILED_TO_CREATE_SIGNATURE_RUNNER = enum.auto()
    FAILED_TO_INVOKE = enum.auto()
    FAILED_TO_GET_TENSOR = enum.auto()
    FAILED_TO_RESIZE_INPUT_TENSOR = enum.auto()
    FAILED_TO_COPY_DATA_TO_INPUT_TENSOR = enum.auto()
    COPY_DATA_TO_OUTPUT_TENSOR_NOT_ALLOWED = enum.auto()
    FAILED_TO_GET_DATA_FROM_TENSOR = enum.auto()
    FAILED_TO_ALLOCATE_TENSORS = enum.auto()


class SignatureRunnerError(TFLiteError, RuntimeError):
    """A signature runner failed, for the reason in its attribute `code`."""

    def __init__(self, code: SignatureRunnerErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.code, str(self))


class ClosedRunnerError(SignatureRunnerError, IllegalStateException):
    """The interpreter is closed. Handlers written for the runner or for it both catch this."""
