"""Shapes that the runtimes accept, and then crash on or compute nonsense from."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tflite_wrapper._errors import IllegalArgumentException
from tflite_wrapper._native import NativeError
from tflite_wrapper._shapes import Shape, check_size
from tflite_wrapper._subgraph import OpCode, Subgraph

_WINDOW_OPS = (
    OpCode.AVERAGE_POOL_2D,
    OpCode.CONV_2D,
    OpCode.CONV_3D,
    OpCode.DEPTHWISE_CONV_2D,
    OpCode.L2_POOL_2D,
    OpCode.MAX_POOL_2D,
)
_LSTM_OPS = (OpCode.BIDIRECTIONAL_SEQUENCE_LSTM, OpCode.LSTM, OpCode.UNIDIRECTIONAL_SEQUENCE_LSTM)


def check_before_allocating(subgraph: Subgraph, input_shapes: Sequence[Shape]) -> None:
    """Raise `NativeError` for input shapes that must not reach the runtime."""
    for spec, shape in zip(subgraph.inputs, input_shapes, strict=True):
        if shape == spec.shape:
            continue
        # Preparing a convolution divides by its number of channels.
        if len(shape) > 1 and shape[-1] == 0 and subgraph.ops(*_WINDOW_OPS):
            raise NativeError(f"The {spec} has no channels: {list(shape)}.")
        # XNNPACK reads a variable at the size that it had, or aborts.
        declared = spec.shape_signature or spec.shape
        if declared and not _conforms(shape, declared) and spec.index in _stored(subgraph):
            raise NativeError(
                f"The {spec} is declared as {list(declared)} and cannot become {list(shape)}, "
                "because the model's variables depend on it."
            )


def check_after_allocating(subgraph: Subgraph, shape_of: Callable[[int], Shape]) -> None:
    """Raise `NativeError` if the allocated graph must not be invoked."""
    # Without an empty input, an empty batch is what an earlier run left in a dynamic tensor.
    has_empty_input = any(0 in shape_of(spec.index) for spec in subgraph.inputs)
    for op in subgraph.ops(*_WINDOW_OPS):
        shape = shape_of(op.outputs[0])
        if 0 in (shape if has_empty_input else shape[1:-1]):  # The kernel would divide by it.
            raise NativeError(
                f"The input is empty, or smaller than the window of a {OpCode(op.code).name}, "
                f"whose result would have the shape {list(shape)}."
            )
    for op in subgraph.ops(OpCode.CONV_2D):
        # tflite-runtime takes surplus channels for groups, even if there are too few filters.
        image, filters = shape_of(op.inputs[0]), shape_of(op.inputs[1])
        if len(image) == len(filters) == 4 and image[-1] > filters[0] * filters[-1]:
            raise NativeError(f"A CONV_2D for {filters[-1]} channels would get {image[-1]}.")
    for op in subgraph.ops(*_LSTM_OPS):
        if len(shape := shape_of(op.inputs[0])) > 3:  # The kernel would abort the process.
            raise NativeError(f"An LSTM takes at most 3 dimensions, but would get {list(shape)}.")
    for spec in subgraph.outputs:
        try:
            check_size(shape_of(spec.index), spec.dtype.itemsize)
        except IllegalArgumentException as error:
            raise NativeError(f"The {spec} is too large. {error}") from None


def _conforms(shape: Shape, declared: Shape) -> bool:
    return len(shape) == len(declared) and all(
        fixed in (-1, size) for size, fixed in zip(shape, declared, strict=True)
    )


def _stored(subgraph: Subgraph) -> set[int]:
    """Return the tensors whose values flow into a resource variable."""
    tensors: set[int] = set()
    for op in reversed(subgraph.all_ops):
        if op.code == OpCode.ASSIGN_VARIABLE or not tensors.isdisjoint(op.outputs):
            tensors.update(op.inputs)
    return tensors
