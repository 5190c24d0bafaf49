"""Reads a table of the metadata flatbuffer, and turns damage into one exception."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from flatbuffers import number_types
from flatbuffers.table import Table

from tflite_wrapper._errors import (
    IllegalArgumentException,
    IllegalStateException,
    IndexOutOfBoundsException,
)
from tflite_wrapper._shapes import Array
from tflite_wrapper.nio._arguments import as_int

if TYPE_CHECKING:
    from typing_extensions import Self

_Child = TypeVar("_Child", bound="MetadataTable")

_VTABLE_HEADER_SIZE = 4
_POINTER = number_types.UOffsetTFlags


class MetadataTable:
    """A view of one table, whose fields are read on demand by their number in the schema."""

    __slots__ = ("_table",)

    def __init__(self) -> None:
        self._table: Any = None

    @classmethod
    def _root_of(cls, data: bytes) -> Self:
        return cls()._point_at(data, 0)

    def _point_at(self, data: bytes, pointer: int) -> Self:
        with _refusing_damage():
            self._table = Table(data, Table(data, 0).Indirect(pointer))
        return self

    def _byte(self, field: int) -> int:
        offset = self._offset(field)
        with _refusing_damage():
            position = self._table.Pos + offset
            return int(self._table.Get(number_types.Uint8Flags, position)) if offset else 0

    def _text(self, field: int) -> str | None:
        if not self._offset(field):
            return None
        return str(self._vector(field, number_types.Uint8Flags).tobytes(), "utf-8", "replace")

    def _child(self, field: int, child: _Child) -> _Child | None:
        offset = self._offset(field)
        return child._point_at(self._table.Bytes, self._table.Pos + offset) if offset else None

    def _length(self, field: int) -> int:
        """Return the length of a vector of floats or tables, whose elements have one size."""
        return len(self._vector(field, _POINTER)) if self._offset(field) else 0

    def _float_at(self, field: int, index: int) -> float:
        index = self._checked_index(field, index)
        return float(self._vector(field, number_types.Float32Flags)[index])

    def _child_at(self, field: int, index: int, kind: type[_Child]) -> _Child | None:
        if not (offset := self._offset(field)):
            return None
        index = self._checked_index(field, index)
        pointer = self._table.Vector(offset) + index * _POINTER.bytewidth
        return kind()._point_at(self._table.Bytes, pointer)

    def _checked_index(self, field: int, index: int) -> int:
        index, length = as_int("The index", index), self._length(field)
        if not 0 <= index < length:
            raise IndexOutOfBoundsException(f"Index {index} out of bounds for length {length}")
        return index

    def _vector(self, field: int, element: object) -> Array:
        offset = self._offset(field)
        with _refusing_damage():  # Of the package's readers, only this one checks the vector's end.
            vector: Array = self._table.GetVectorAsNumpy(element, offset)
        return vector

    def _offset(self, field: int) -> int:
        if self._table is None:
            raise IllegalStateException(f"This {type(self).__name__} is not part of any metadata.")
        with _refusing_damage():
            return int(self._table.Offset(_VTABLE_HEADER_SIZE + 2 * field))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (struct.error, TypeError, ValueError) as error:
        raise IllegalArgumentException(
            f"The model's metadata is cut short or damaged: {error}"
        ) from error
