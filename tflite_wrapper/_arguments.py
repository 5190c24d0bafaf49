"""Checks of the user's arguments that the faces share."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from tflite_wrapper._errors import IllegalArgumentException
from tflite_wrapper._inference import type_name
from tflite_wrapper._subgraph import TensorSpec

NO_INPUTS = "Input error: Inputs should not be null or empty."
_MAX_THREADS = 1024  # More is surely a mistake, and could exhaust the process's threads.


def check_input_list(inputs: object) -> None:
    """Refuse anything but a list or tuple with a value in it."""
    if not isinstance(inputs, (list, tuple)):
        found = "" if inputs is None else f" Pass a list of inputs, not a {type_name(inputs)}."
        raise IllegalArgumentException(NO_INPUTS + found)
    if not inputs:
        raise IllegalArgumentException(NO_INPUTS)


def spec_at(specs: Sequence[TensorSpec], index: object, role: str, text: str) -> TensorSpec:
    """Look a tensor's index up. `text` words the error, from `index`, `role` and `count`."""
    if isinstance(index, (int, np.integer)) and 0 <= index < len(specs):  # Java has no negatives.
        return specs[int(index)]
    raise IllegalArgumentException(text.format(index=index, role=role, count=len(specs)))


def position_of(name: object, positions: Mapping[str, int], role: str, text: str) -> int:
    """Look a tensor's name up. `text` words the error, from `name`, `role` and `positions`."""
    if isinstance(name, str) and name in positions:
        return positions[name]
    java_map = "{" + ", ".join(f"{key}={value}" for key, value in positions.items()) + "}"
    raise IllegalArgumentException(text.format(name=name, role=role, positions=java_map))


def thread_count(threads: int) -> int | None:
    """Turn Java's number of threads into the runtime's, where None is its default."""
    with suppress(TypeError):
        if -1 <= (count := operator.index(threads)) <= _MAX_THREADS:
            return None if count == -1 else max(count, 1)
    raise IllegalArgumentException(
        f"The number of threads must be an integer from 0 to {_MAX_THREADS}, "
        f"or -1 for the runtime's default, but is {threads!r}."
    )
