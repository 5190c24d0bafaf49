"""The usual run, in one flat function.

An app feeds the same kind of value again and again, so nothing needs inferring, resizing or
allocating. Passing through the layers that would find that out costs more than a small model
does, as docs/speed.md shows. Whatever is not that case is left to them.
"""

from __future__ import annotations

from math import prod
from time import perf_counter_ns

from numpy import ndarray

from tflite_wrapper._engine import Engine
from tflite_wrapper._entry import Entry, Keyed
from tflite_wrapper._exchange import fill_output
from tflite_wrapper._native import FAILURES
from tflite_wrapper._shapes import Array
from tflite_wrapper.nio import ByteBuffer, ByteOrder

_SMALL = 4096  # Bytes. The quicker call may copy them twice, which below this costs nothing.


def run_as_is(engine: Engine, entry: Entry, inputs: Keyed, outputs: Keyed) -> bool:
    """Do what `exchange` does, if each input is just like its tensor. The caller holds the lock.

    Otherwise return False. The inputs before the odd one are then set, as they are on Android.
    """
    native, subgraph = engine.native, entry.subgraph
    graph = engine.graphs.get(subgraph)
    # Results show that the graph has run at these shapes, and so that all its inputs are set.
    if graph is None or not (graph.has_results and graph.is_allocated) or native.cancel_flag[0]:
        return False
    if entry.has_state and not all(key in entry.outputs for key, _ in outputs):
        return False  # A call that is refused must not advance the state.

    for key, value in inputs:
        if (spec := entry.inputs.get(key)) is None:
            return False
        shape = graph.input_shapes[spec.position]
        if type(value) is not ndarray:
            data = value if type(value) is bytes else _unremarkable_bytes(value)
            if spec.plain_dtype is None or not 0 < len(data) == prod(shape) * spec.dtype.itemsize:
                return False
            value = ndarray(shape, spec.dtype, data)
        elif value.dtype is not spec.plain_dtype or value.shape != shape:
            return False
        if value.nbytes < _SMALL:
            native.bare_set(spec.index, value, subgraph)
        else:
            graph.write(spec, value)

    engine.duration = None
    try:
        start = perf_counter_ns()
        native.bare_invoke(subgraph)
        duration = perf_counter_ns() - start
    except FAILURES as error:
        graph.has_results = False
        raise graph.invoke_failure(native.failure(error)) from error

    for key, target in outputs:
        if target is None:
            continue
        spec = entry.outputs.get(key) or entry.outputs[key]
        if type(target) is ndarray and target.dtype is spec.plain_dtype:
            try:
                values = native.bare_get(spec.index, subgraph)
                if values.shape == target.shape:
                    target[...] = values
                    continue
            except ValueError:  # The result is empty, or the target is read-only.
                pass
        fill_output(engine, entry, spec, target)
    engine.duration = duration
    return True


def _unremarkable_bytes(value: object) -> Array | bytes:
    """Return a ByteBuffer's bytes if every face reads them all without a warning, or else none."""
    if (
        type(value) is ByteBuffer
        and value.isDirect()
        and value.order() is ByteOrder.nativeOrder()
        and not value._memory.holds_swapped_numbers
        and value.remaining() in (0, value.capacity())
        and value.limit() == value.capacity()
    ):
        return value._elements()
    return b""
