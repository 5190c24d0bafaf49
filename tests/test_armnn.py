import re

import numpy as np
import pytest

from tests import models
from tests.checks import assert_bit_equal, refused
from tests.runtimes import bare_module
from tflite_wrapper import DataType, Interpreter
from tflite_wrapper.armnn import ArmnnNetworkExecutor, TFLiteNetworkExecutor

pytestmark = pytest.mark.usefixtures("runtime")

X = np.float32([[1, 2, 3, 4]])
FAST = ["enable-fast-math=true", "reduce-fp32-to-fp16=true"]


@pytest.fixture
def saved(tmp_path):
    def save(model, name="model.tflite"):
        (tmp_path / name).write_bytes(model)
        return str(tmp_path / name)

    return save


def test_python_executor_passes_arm_nns_options_and_runs_through_the_delegate(saved, plugin):
    with TFLiteNetworkExecutor(
        saved(models.double()), ["CpuAcc", "CpuRef"], plugin.path
    ) as executor:
        assert_bit_equal(executor.run([X]), [X * 2])
    options = ["backends=CpuAcc,CpuRef", "logging-severity=info", *FAST]
    assert plugin.log() == [*options, "create", "free kernel", "destroy"]


def test_python_executor_has_the_runtimes_details(runtime):
    executor = TFLiteNetworkExecutor(models.DIGITS, [], None)
    bare = bare_module(runtime).Interpreter(str(models.DIGITS))
    np.testing.assert_equal(executor.input_details, bare.get_input_details())
    np.testing.assert_equal(executor.output_details, bare.get_output_details())
    assert (executor.get_data_type(), executor.get_shape()) == (np.float32, (1, 8, 8, 1))
    assert isinstance(executor.interpreter, Interpreter)
    assert executor.create_network()[0] is not executor.interpreter


def test_python_executor_has_its_sources_errors(saved):
    with refused("Model file not found for: missing.tflite", kind=FileNotFoundError):
        TFLiteNetworkExecutor("missing.tflite", [], None)
    with refused("Supported types are [ tflite ]"):
        TFLiteNetworkExecutor(saved(models.double(), "model.onnx"), [], None)
    with refused("['CpuAcc']"):
        TFLiteNetworkExecutor(saved(models.double()), "CpuAcc", None)
    executor = TFLiteNetworkExecutor(saved(models.gather()), [], None)
    with refused("Dimension mismatch. Got [1, 4] but expected [4]"):
        executor.run([X, [0]])
    with refused("Got 3 inputs", kind=IndexError):
        executor.run([X[0], [0], [0]])
    with refused("Failed to run", kind=RuntimeError):
        executor.run([X[0], [9]])
    assert executor.run([X[0], [1]])[0].tolist() == [2]


def test_a_delegate_that_does_not_load_is_never_a_fallback(saved, tmp_path):
    with refused("missing.so", kind=OSError):
        TFLiteNetworkExecutor(saved(models.double()), ["CpuRef"], tmp_path / "missing.so")
    with refused("missing.so", kind=OSError):
        ArmnnNetworkExecutor(saved(models.double()), [], delegatePath=tmp_path / "missing.so")


def test_cpp_executor_returns_flat_arrays_through_the_delegate(saved, plugin, capsys):
    path = saved(models.two_outputs())
    with ArmnnNetworkExecutor(path, ["GpuAcc"], delegatePath=plugin.path) as executor:
        for data in (X.tobytes(), X, X.reshape(2, 2), np.asfortranarray(X.reshape(2, 2))):
            assert_bit_equal(executor.Run(data), [X[0] * 2, X[0]])
    assert plugin.log() == ["backends=GpuAcc", *FAST, "create", "free kernel", "destroy"]
    assert capsys.readouterr().out == ""


def test_cpp_executor_describes_its_model(saved):
    model = models.identity("UINT8", (1, 2, 5, 3), (0.5, 128))
    executor = ArmnnNetworkExecutor(saved(model), [], delegatePath=None)
    size = executor.GetImageAspectRatio()
    assert (size.width, size.height, executor.GetInputDataType()) == (5, 2, DataType.UINT8)
    assert (executor.GetQuantizationScale(), executor.GetQuantizationOffset()) == (0.5, 128)
    assert executor.GetOutputQuantizationScale(0) == 0.5
    assert executor.GetOutputQuantizationOffset(0) == 128
    assert_bit_equal(executor.Run(bytes(range(30))), [np.arange(30, dtype=np.uint8)])


def test_cpp_executor_raises_where_its_source_fails(saved):
    with refused("ArmnnNetworkExecutor: Failed to build the model", "Could not open"):
        ArmnnNetworkExecutor("missing.tflite", [], delegatePath=None)
    with refused("ArmnnNetworkExecutor: Failed to alloc tensors", kind=RuntimeError):
        ArmnnNetworkExecutor(saved(models.with_op("Frobnicate")), [], delegatePath=None)
    executor = ArmnnNetworkExecutor(saved(models.double()), [], delegatePath=None)
    for data in (bytes(15), bytes(17), np.zeros((2, 4), np.float32)):
        with refused("with 16 bytes"):
            executor.Run(data)
    with refused("is no image", kind=RuntimeError):
        executor.GetImageAspectRatio()


def test_cpp_executor_prints_the_four_profiling_lines(saved, capsys):
    ArmnnNetworkExecutor(saved(models.double()), [], True, delegatePath=None).Run(X)
    assert re.findall(r"^Profiling: (.*): [\d,]+ uSeconds$", capsys.readouterr().out, re.M) == [
        "Loading the model took",
        "Create the tflite interpreter",
        "Create and load ArmNN Delegate",
        "Perform inference",
    ]
