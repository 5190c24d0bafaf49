"""A model's bytes, and what they declare. Nothing here needs a runtime."""

from __future__ import annotations

import enum
import mmap
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from tflite_wrapper._data_type import NUMPY_TYPES, DataType
from tflite_wrapper._errors import IllegalArgumentException
from tflite_wrapper._flatbuffer import MalformedError, Table
from tflite_wrapper._model_check import verified_root
from tflite_wrapper._shapes import Shape
from tflite_wrapper.nio import ByteBuffer, ByteOrder, MappedByteBuffer

ModelSource: TypeAlias = (
    "str | os.PathLike[str] | bytes | bytearray | memoryview | mmap.mmap | ByteBuffer"
)
_T = TypeVar("_T")

# The schema's tensor types in its own order, which is not that of DataType's numbers.
_SCHEMA_TYPES = dict(
    enumerate(
        "FLOAT32 FLOAT16 INT32 UINT8 INT64 STRING BOOL INT16 COMPLEX64 INT8 FLOAT64 COMPLEX128 "  # noqa: SIM905
        "UINT64 RESOURCE VARIANT UINT32 UINT16 INT4 BFLOAT16".split()
    )
)


class OpCode(enum.IntEnum):
    """The schema's numbers for the ops that need special care."""

    AVERAGE_POOL_2D = 1
    CONV_2D = 3
    DEPTHWISE_CONV_2D = 4
    L2_POOL_2D = 12
    LSTM = 16
    MAX_POOL_2D = 17
    UNIDIRECTIONAL_SEQUENCE_LSTM = 44
    BIDIRECTIONAL_SEQUENCE_LSTM = 52
    CONV_3D = 132
    VAR_HANDLE = 142
    ASSIGN_VARIABLE = 144


class Op(NamedTuple):
    """An operator, with the indexes of its tensors."""

    code: int
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


class TensorSpec:
    """An input or output of a subgraph, as the model declares it."""

    def __init__(self, tensor: Table, index: int, position: int, *, is_input: bool) -> None:
        self.index = index
        self.position = position
        self.is_input = is_input
        self.name = tensor.text(3)
        self.shape: Shape = tensor.scalars(0, "i")
        self.shape_signature: Shape = tensor.scalars(7, "i")  # Empty in older models.
        type_number = tensor.scalar(1, "b")
        type_name = _SCHEMA_TYPES.get(type_number, str(type_number))
        if type_name not in DataType.__members__:
            raise IllegalArgumentException(
                f"DataType error: DataType {type_name} is not recognized in Java, "
                f"and not supported here. It is the type of the {self}."
            )
        self.data_type = DataType[type_name]
        self.dtype: np.dtype[Any] = NUMPY_TYPES[self.data_type]
        # Arrays with this very dtype object can go to and from either runtime as they are.
        self.plain_dtype = None if type_name in ("STRING", "UINT16") else self.dtype
        self.scale, self.zero_point = _per_tensor_quantization(tensor.table(4))

    def __str__(self) -> str:
        return f"{self.position}-th {'input' if self.is_input else 'output'} ('{self.name}')"


class Subgraph:
    """One of the model's graphs. The first is the one that plain runs use."""

    def __init__(self, table: Table, op_codes: Sequence[int], buffers: Sequence[memoryview]):
        self._table = table
        self._op_codes = op_codes
        self._buffers = buffers
        self._tensors = table.tables(0)

    # These are read on demand: the bodies of loops pass around types that we would refuse.

    @cached_property
    def inputs(self) -> tuple[TensorSpec, ...]:
        """The inputs in index order."""
        with _refusing():
            inputs = self._specs(self._table.scalars(1, "i"), is_input=True)
            for spec in inputs:
                if _pick(self._buffers, self._tensors[spec.index].scalar(2, "I"), "buffer"):
                    raise MalformedError(f"its {spec} is a constant, which cannot be written")
            return inputs

    @cached_property
    def outputs(self) -> tuple[TensorSpec, ...]:
        """The outputs in index order."""
        with _refusing():
            return self._specs(self._table.scalars(2, "i"), is_input=False)

    @cached_property
    def input_positions(self) -> dict[str, int]:
        """Each input's position, by its name."""
        return {spec.name: spec.position for spec in self.inputs}

    @cached_property
    def output_positions(self) -> dict[str, int]:
        """Each output's position, by its name."""
        return {spec.name: spec.position for spec in self.outputs}

    def ops(self, *codes: OpCode) -> list[Op]:
        """Return the operators of these kinds."""
        return [op for op in self.all_ops if op.code in codes]

    def has_variable_tensors(self) -> bool:
        """Whether the graph keeps state in its own tensors, as a fused LSTM does."""
        with _refusing():
            return any(tensor.scalar(5, "B") for tensor in self._tensors)

    @cached_property
    def all_ops(self) -> list[Op]:
        """The operators, in the order in which they run."""
        with _refusing():
            return [
                Op(
                    _pick(self._op_codes, op.scalar(0, "I"), "operator code"),
                    op.scalars(1, "i"),
                    op.scalars(2, "i"),
                )
                for op in self._table.tables(3)
            ]

    def _specs(self, indexes: Sequence[int], *, is_input: bool) -> tuple[TensorSpec, ...]:
        return tuple(
            TensorSpec(_pick(self._tensors, index, "tensor"), index, position, is_input=is_input)
            for position, index in enumerate(indexes)
        )


class Signature(NamedTuple):
    """A named entry point. The names are sorted, as Android lists them."""

    subgraph: int
    inputs: dict[str, TensorSpec]
    outputs: dict[str, TensorSpec]


class Model:
    """The verified bytes of a model."""

    def __init__(self, content: bytes, path: str | None = None) -> None:
        self.content = content
        with _refusing(path):
            root = verified_root(content)
            self._op_codes = [
                max(code.scalar(0, "b"), code.scalar(3, "i")) for code in root.tables(1)
            ]
            # By convention the first buffer is the empty one, even if it is missing.
            buffers = [self._buffer_data(buffer) for buffer in root.tables(4)] or [memoryview(b"")]
            self.subgraphs = [Subgraph(table, self._op_codes, buffers) for table in root.tables(2)]
            _pick(self.subgraphs, 0, "subgraph")
            self._metadata = {
                entry.text(0): _pick(buffers, entry.scalar(1, "I"), "buffer")
                for entry in root.tables(6)
            }
            self._signature_tables = {table.text(2): table for table in root.tables(7)}
        self.signature_keys = tuple(self._signature_tables)

    def metadata(self, name: str) -> bytes | None:
        """Return the metadata entry called `name`, if there is one."""
        return bytes(self._metadata[name]) if name in self._metadata else None

    def signature(self, key: str) -> Signature:
        """Return the signature called `key`."""
        if key not in self.signature_keys:
            raise IllegalArgumentException(
                f"Input error: Signature {key} not found. "
                f"The model's signatures are {list(self.signature_keys)}."
            )
        table = self._signature_tables[key]
        with _refusing():
            index = table.scalar(4, "I")
            subgraph = _pick(self.subgraphs, index, "subgraph")
            inputs = _by_name(table.tables(0), subgraph.inputs)
            return Signature(index, inputs, _by_name(table.tables(1), subgraph.outputs))

    @cached_property
    def has_variables(self) -> bool:
        """Whether runs leave state behind, in variable tensors or in resource variables."""
        return OpCode.VAR_HANDLE in self._op_codes or any(
            subgraph.has_variable_tensors() for subgraph in self.subgraphs
        )

    @property
    def has_convolutions(self) -> bool:
        """Whether the model uses CONV_2D."""
        return OpCode.CONV_2D in self._op_codes

    def _buffer_data(self, buffer: Table) -> memoryview:
        offset, size = buffer.scalar(1, "Q"), buffer.scalar(2, "Q")
        if offset <= 1:  # Larger offsets point at data that follows the flatbuffer.
            return buffer.blob(0)
        if offset + size > len(self.content):
            raise MalformedError(f"it is cut short: its weights end at byte {offset + size}")
        return memoryview(self.content)[offset : offset + size]


def read_model(source: ModelSource) -> Model:
    """Load a model into immutable bytes, so that nothing can change under the runtime."""
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        try:
            with open(path, "rb") as file:
                content = file.read()
        except (OSError, ValueError) as error:
            raise IllegalArgumentException(
                f"{_invalid_file(path)}: Could not open '{path}'. {error}"
            ) from error
        return Model(content, path)
    if isinstance(source, bytes | bytearray | memoryview | mmap.mmap):
        return Model(bytes(source))
    if isinstance(source, MappedByteBuffer) or (
        isinstance(source, ByteBuffer)
        and source.isDirect()
        and source.order() is ByteOrder.nativeOrder()
    ):
        return Model(source._content())
    raise IllegalArgumentException(
        "Model ByteBuffer should be either a MappedByteBuffer of the model file, or a direct "
        "ByteBuffer using ByteOrder.nativeOrder() which contains bytes of model content. "
        f"A path or bytes would do too, but the model is {source!r:.100}."
    )


def _invalid_file(path: str) -> str:
    return f"Contents of {path} does not encode a valid TensorFlow Lite model"


@contextmanager
def _refusing(path: str | None = None) -> Iterator[None]:
    try:
        yield
    except MalformedError as error:
        if path is None:
            verdict = "ByteBuffer is not a valid TensorFlow Lite model flatbuffer"
        else:
            verdict = _invalid_file(path)
        raise IllegalArgumentException(
            f"{verdict}: The model is not a valid Flatbuffer file, as {error}."
        ) from None


def _pick(items: Sequence[_T], index: int, what: str) -> _T:
    if not 0 <= index < len(items):
        raise MalformedError(f"it refers to {what} {index}, but has {len(items)}")
    return items[index]


def _by_name(entries: Sequence[Table], specs: Sequence[TensorSpec]) -> dict[str, TensorSpec]:
    by_index = {spec.index: spec for spec in reversed(specs)}
    indexes = {entry.text(0): entry.scalar(1, "I") for entry in entries}
    if not by_index.keys() >= set(indexes.values()):
        raise MalformedError("a signature names a tensor that is no input or output")
    return {name: by_index[indexes[name]] for name in sorted(indexes)}


def _per_tensor_quantization(quantization: Table | None) -> tuple[float, int]:
    if quantization is not None:
        scales, zero_points = quantization.scalars(2, "f"), quantization.scalars(3, "q")
        if len(scales) == len(zero_points) == 1:
            return scales[0], zero_points[0]
    return 0.0, 0
