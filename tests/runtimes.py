"""The bare runtimes, which are the tests' oracle."""

import importlib
from importlib.util import find_spec

import numpy as np

PACKAGES = {"tflite-runtime": "tflite_runtime", "litert": "ai_edge_litert"}
INSTALLED = [name for name, package in PACKAGES.items() if find_spec(package)]


def bare_module(runtime):
    return importlib.import_module(f"{PACKAGES[runtime]}.interpreter")


def run_bare(runtime, model, inputs, *, xnnpack=True):
    """Run the model's bytes once on a fresh stock interpreter, and return its outputs."""
    module = bare_module(runtime)
    resolver = "AUTO" if xnnpack else "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
    interpreter = module.Interpreter(
        model_content=model, experimental_op_resolver_type=module.OpResolverType[resolver]
    )
    interpreter.allocate_tensors()
    indexes = [details["index"] for details in interpreter.get_input_details()]
    for index, array in zip(indexes, inputs, strict=True):
        interpreter.resize_tensor_input(index, np.shape(array))
    interpreter.allocate_tensors()
    for index, array in zip(indexes, inputs, strict=True):
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]
