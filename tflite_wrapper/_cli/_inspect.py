"""`tflite-wrapper inspect`."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from tflite_wrapper._interpreter import Interpreter
from tflite_wrapper._runtime import load_runtime
from tflite_wrapper._tensor import Tensor


def inspect_model(arguments: Namespace) -> int:
    """Print the model's inputs, outputs and signatures."""
    with Interpreter(arguments.model) as interpreter:
        report = _describe(interpreter)
    if arguments.json:
        print(json.dumps(report, indent=2))
        return 0
    print("runtime: {name} {version}".format_map(report["runtime"]))
    _print_tensors(report, indent="")
    for key, signature in report["signatures"].items():
        print(f"signature {key}:")
        _print_tensors(signature, indent="  ")
    return 0


def tensors_of(interpreter: Interpreter, key: str | None) -> tuple[dict[Any, Tensor], ...]:
    """Return the inputs and the outputs: by index, or by name if `key` names a signature."""
    if key is None:
        return (
            {i: interpreter.getInputTensor(i) for i in range(interpreter.getInputTensorCount())},
            {i: interpreter.getOutputTensor(i) for i in range(interpreter.getOutputTensorCount())},
        )
    inputs, outputs = interpreter.getSignatureInputs(key), interpreter.getSignatureOutputs(key)
    return (
        {name: interpreter.getInputTensorFromSignature(name, key) for name in inputs},
        {name: interpreter.getOutputTensorFromSignature(name, key) for name in outputs},
    )


def _describe(interpreter: Interpreter) -> dict[str, Any]:
    signatures = {key: tensors_of(interpreter, key) for key in interpreter.getSignatureKeys()}
    names = {
        tensor: name
        for sides in reversed(signatures.values())
        for side in sides
        for name, tensor in side.items()
    }

    def describe_sides(sides: tuple[dict[Any, Tensor], ...]) -> dict[str, Any]:
        return {
            role: [
                _describe_tensor(
                    position, tensor, key if isinstance(key, str) else names.get(tensor)
                )
                for position, (key, tensor) in enumerate(side.items())
            ]
            for role, side in zip(("inputs", "outputs"), sides, strict=True)
        }

    runtime = load_runtime()
    return {
        "runtime": {"name": runtime.name, "version": runtime.version},
        **describe_sides(tensors_of(interpreter, None)),
        "signatures": {key: describe_sides(sides) for key, sides in signatures.items()},
    }


def _describe_tensor(position: int, tensor: Tensor, signature_name: str | None) -> dict[str, Any]:
    params = tensor.quantizationParams()
    quantization = {"scale": params.getScale(), "zero_point": params.getZeroPoint()}
    return {
        "index": position,
        "name": tensor.name(),
        "signature_name": signature_name,
        "shape": tensor.shape(),
        "shape_signature": tensor.shapeSignature(),
        "type": tensor.dataType().name,
        "bytes": tensor.numBytes(),
        "quantization": quantization if params.getScale() else None,
    }


def _print_tensors(sides: Mapping[str, Any], indent: str) -> None:
    for role in ("input", "output"):
        for tensor in sides[f"{role}s"]:
            facts = ["{type} {shape}".format_map(tensor), "{bytes} bytes".format_map(tensor)]
            if -1 in tensor["shape_signature"]:
                facts.append(f"declared {tensor['shape_signature']}")
            if tensor["quantization"]:
                facts.append(
                    "scale {scale:.7g}, zero point {zero_point}".format_map(tensor["quantization"])
                )
            alias = f" ({tensor['signature_name']})" if tensor["signature_name"] else ""
            print(f"{indent}{role} {tensor['index']}: {tensor['name']}{alias}: {', '.join(facts)}")
