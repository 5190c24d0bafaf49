"""Replays what recording/Record.java saw the support library do on a JVM."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

import tflite_wrapper
from tests.checks import assert_bit_equal
from tests.support.samples import FLOAT32, UINT8, built, floats
from tflite_wrapper import DataType, support
from tflite_wrapper.android import PointF
from tflite_wrapper.nio import ByteBuffer
from tflite_wrapper.support import (
    CastOp,
    ColorSpaceType,
    DequantizeOp,
    ImageProcessor,
    NormalizeOp,
    ResizeOp,
    ResizeWithCropOrPadOp,
    Rot90Op,
    TensorAudio,
    TensorBuffer,
    TensorImage,
    TensorLabel,
    TensorProcessor,
)

RECORDING = json.loads((Path(__file__).parent / "recording/jvm.json").read_text())
AB = ["a", "b"]


def replay(section, *keys):
    def name(row):
        return " ".join(str(row[key]) for key in keys)

    return pytest.mark.parametrize("row", RECORDING[section], ids=name)


def make_op(name, *arguments):
    if name == "CastOp":
        return CastOp(DataType[arguments[0]])
    if name == "ResizeOp":
        return ResizeOp(*arguments, ResizeOp.ResizeMethod.BILINEAR)
    return getattr(support, name)(*arguments)


def assert_same_floats(actual, expected):
    """Compare bit for bit, except among NaNs, whose bits Java does not print."""
    sides = np.float32(actual), np.float32(expected)
    assert_bit_equal(*(np.where(np.isnan(side), np.float32("nan"), side) for side in sides))


@replay("tensor_ops", "type", "ops")
def test_tensor_ops_are_bit_equal(row):
    tensor = TensorBuffer.createFixedSize(row["shape"], DataType[row["type"]])
    tensor.loadArray(row["values"])
    result = built(TensorProcessor.Builder(), *(make_op(*op) for op in row["ops"])).process(tensor)
    assert (result is tensor) == row["returns_input"]
    assert (result.getDataType().name, result.getShape()) == (row["result_type"], row["shape"])
    assert_same_floats(result.getFloatArray(), row["floats"])
    assert result.getIntArray().tolist() == row["ints"]
    indexes = range(result.getFlatSize())
    assert_same_floats([result.getFloatValue(index) for index in indexes], row["floats"])
    assert [result.getIntValue(index) for index in indexes] == row["ints"]


CALLS = {
    "getFloatArray": TensorBuffer.getFloatArray,
    "getIntArray": TensorBuffer.getIntArray,
    "getFloatValue": lambda tensor: tensor.getFloatValue(2),
    "loadArray": lambda tensor: tensor.loadArray([1, 2, 3]),
    "loadBuffer": lambda tensor: tensor.loadBuffer(tensor.getBuffer()),
    "normalize": NormalizeOp(1, 2).apply,
    "createFrom": lambda tensor: TensorBuffer.createFrom(tensor, UINT8),
    "getCategoryList": lambda tensor: TensorLabel(["a", "b", "c"], tensor).getCategoryList(),
}


@replay("positions", "type", "call")
def test_calls_leave_the_buffer_at_the_same_position(row):
    tensor = TensorBuffer.createFixedSize([3], DataType[row["type"]])
    tensor.getBuffer().position(1)
    CALLS[row["call"]](tensor)
    assert tensor.getBuffer().position() == row["position"]


@replay("inverse_transforms", "ops")
def test_inverse_transforms_are_bit_equal(row):
    processor = built(ImageProcessor.Builder(), *(make_op(*op) for op in row["ops"]))
    point = processor.inverseTransform(PointF(*row["point"]), row["height"], row["width"])
    assert_same_floats([point.x, point.y], row["result"])


def audio_format(channels, sample_rate):
    builder = TensorAudio.TensorAudioFormat.builder()
    return builder.setChannels(channels).setSampleRate(sample_rate).build()


def stereo():
    return TensorAudio.create(audio_format(2, 8000), 3)


@pytest.mark.parametrize("container", [list, np.int16])
def test_audio_is_bit_equal_after_each_load(container):
    audio = stereo()
    for row in RECORDING["audio"]:
        audio.load(container(row["samples"]), *row["span"])
        assert audio.getTensorBuffer().getShape() == row["shape"]
        assert_same_floats(audio.getTensorBuffer().getFloatArray(), row["floats"])


def shortened():
    tensor = floats(2)
    tensor.getBuffer().limit(4)
    return tensor


def gray():
    image = TensorImage()
    image.load(floats(2, 2), ColorSpaceType.GRAYSCALE)
    return image


def rotating():
    return built(ImageProcessor.Builder(), Rot90Op())


MISTAKES = {
    "unsupported type": lambda: TensorBuffer.createDynamic(DataType.INT32),
    "negative shape": lambda: floats(2, -1),
    "null shape": lambda: TensorBuffer.createFixedSize(None, FLOAT32),
    "copy of null": lambda: TensorBuffer.createFrom(None, UINT8),
    "null array": lambda: floats(2).loadArray(None),
    "short array": lambda: floats(2).loadArray([0.0]),
    "array reshapes fixed size": lambda: floats(2).loadArray([0.0, 0.0], [1, 2]),
    "null buffer": lambda: floats(2).loadBuffer(None),
    "short buffer": lambda: floats(2).loadBuffer(ByteBuffer.allocate(2)),
    "buffer reshapes fixed size": lambda: floats(2).loadBuffer(ByteBuffer.allocate(4), [1]),
    "shape after limit": lambda: shortened().getShape(),
    "array after limit": lambda: shortened().getFloatArray(),
    "load after limit": lambda: shortened().loadArray([0.0, 0.0]),
    "index past the end": lambda: floats(2).getFloatValue(2),
    "negative index": lambda: floats(2).getIntValue(-1),
    "cast to int": lambda: CastOp(DataType.INT32),
    "zero stddev": lambda: NormalizeOp(1, 0),
    "zero stddev in a channel": lambda: NormalizeOp([0], [0]),
    "zero scale": lambda: DequantizeOp(1, math.inf),
    "null mean": lambda: NormalizeOp(None, [0]),
    "null stddev": lambda: NormalizeOp([0], None),
    "unequal channels": lambda: NormalizeOp([0], [0, 0]),
    "no channels": lambda: NormalizeOp([], []),
    "wrong channels": lambda: NormalizeOp([1, 2], [1, 2]).apply(floats(2, 3)),
    "null op": lambda: TensorProcessor.Builder().add(None),
    "label count": lambda: TensorLabel(AB, floats(1, 3)),
    "no axis to label": lambda: TensorLabel(["a"], floats(1, 1)),
    "invalid axis": lambda: TensorLabel({2: AB}, floats(1, 2)),
    "null labels": lambda: TensorLabel(None, floats(1, 2)),
    "floats of a matrix": lambda: TensorLabel(AB, floats(2, 3)).getMapWithFloatValue(),
    "categories of a matrix": lambda: TensorLabel(AB, floats(2, 3)).getCategoryList(),
    "first axis unlabelled": lambda: TensorLabel({1: AB}, floats(3, 2)).getMapWithTensorBuffer(),
    "image of ints": lambda: TensorImage(DataType.INT32),
    "empty image": lambda: TensorImage().getBuffer(),
    "null bitmap": lambda: TensorImage.fromBitmap(None),
    "rgb of four channels": lambda: TensorImage().load(floats(2, 2, 4)),
    "rgb batch": lambda: TensorImage().load(floats(2, 2, 2, 3)),
    "grayscale of rank three": lambda: gray().load(floats(2, 2, 1), ColorSpaceType.GRAYSCALE),
    "resize grayscale": lambda: make_op("ResizeOp", 1, 1).apply(gray()),
    "crop grayscale": lambda: ResizeWithCropOrPadOp(1, 1).apply(gray()),
    "rotate grayscale": lambda: Rot90Op().apply(gray()),
    "no rotation to update": lambda: ImageProcessor.Builder().build().updateNumberOfRotations(1),
    "second rotation": lambda: rotating().updateNumberOfRotations(1, 1),
    "negative rotation": lambda: rotating().updateNumberOfRotations(1, -1),
    "half a frame": lambda: stereo().load([0.0] * 3),
    "samples out of range": lambda: stereo().load([0] * 3, 2, 2),
    "no audio channels": lambda: audio_format(0, 1),
    "zero sample rate": lambda: audio_format(1, 0),
}


@replay("errors", "case")
def test_mistakes_get_the_same_exception_and_start_of_message(row):
    kind = {"AssertionError": AssertionError, **vars(tflite_wrapper)}[row["exception"]]
    with pytest.raises(kind, match=f"^{re.escape(row['message']) or '.'}"):
        MISTAKES[row["case"]]()
