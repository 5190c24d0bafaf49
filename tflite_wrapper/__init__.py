"""TensorFlow Lite's Android (Java) API in Python."""

from tflite_wrapper._data_type import DataType
from tflite_wrapper._errors import (
    BufferOverflowException,
    BufferUnderflowException,
    IllegalArgumentException,
    IllegalStateException,
    IndexOutOfBoundsException,
    InvalidMarkException,
    NullPointerException,
    ReadOnlyBufferException,
    TFLiteError,
    UnsupportedOperationException,
)
from tflite_wrapper._interpreter import Interpreter, InterpreterApi, InterpreterFactory
from tflite_wrapper._native_interpreter_wrapper import NativeInterpreterWrapper
from tflite_wrapper._options import TfLiteRuntime
from tflite_wrapper._signature_errors import SignatureRunnerError, SignatureRunnerErrorCode
from tflite_wrapper._signature_runner import SignatureRunner, SignatureTensor
from tflite_wrapper._tensor import Tensor
from tflite_wrapper._tensorflow_lite import TensorFlowLite
from tflite_wrapper._warnings import CpuFallbackWarning, PortingWarning

__version__ = "0.1.0"

__all__ = [
    "BufferOverflowException",
    "BufferUnderflowException",
    "CpuFallbackWarning",
    "DataType",
    "IllegalArgumentException",
    "IllegalStateException",
    "IndexOutOfBoundsException",
    "Interpreter",
    "InterpreterApi",
    "InterpreterFactory",
    "InvalidMarkException",
    "NativeInterpreterWrapper",
    "NullPointerException",
    "PortingWarning",
    "ReadOnlyBufferException",
    "SignatureRunner",
    "SignatureRunnerError",
    "SignatureRunnerErrorCode",
    "SignatureTensor",
    "TFLiteError",
    "Tensor",
    "TensorFlowLite",
    "TfLiteRuntime",
    "UnsupportedOperationException",
]

# Tracebacks then show the name that users import.
for _exported in map(globals().get, __all__):
    if isinstance(_exported, type) and issubclass(_exported, Exception):
        _exported.__module__ = __name__
