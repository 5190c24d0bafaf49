import wave

import numpy as np
import pytest

from tests.checks import refused
from tests.support.samples import floats
from tflite_wrapper import IllegalStateException, Interpreter
from tflite_wrapper.support import TensorAudio

MONO = TensorAudio.TensorAudioFormat.builder().setSampleRate(16000).build()


def window_of(audio):
    return audio.getTensorBuffer().getFloatArray().tolist()


def test_a_format_has_one_channel_unless_told_and_needs_a_sample_rate():
    format = TensorAudio.create(MONO, 1).getFormat()
    assert (format.getChannels(), format.getSampleRate()) == (1, 16000)
    with refused("Missing required properties: sampleRate", kind=IllegalStateException):
        TensorAudio.TensorAudioFormat.builder().build()


def test_the_window_shares_no_memory():
    audio, samples = TensorAudio.create(MONO, 2), np.float32([1, 2, 3])
    audio.load(samples)
    samples[:] = 0
    audio.getTensorBuffer().loadArray([0, 0])
    assert window_of(audio) == [2, 3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([32768],), "16-bit"),
        ((np.uint8([128]),), "16-bit"),
        ((b"\0\0",), "not bytes"),
        (([0.5], -1, 1), "negative"),
        (([0.5], 1, -1), "negative"),
    ],
)
def test_a_refused_load_keeps_the_window(arguments, cause):
    audio = TensorAudio.create(MONO, 2)
    audio.load([0.25])
    with refused(cause):
        audio.load(*arguments)
    assert window_of(audio) == [0, 0.25]


def test_yamnet_hears_speech(trained, runtime):
    audio, scores = TensorAudio.create(MONO, 15600), floats(1, 521)
    with wave.open(str(trained / "inputs/yes_1000ms.wav")) as sound:
        while chunk := sound.readframes(1000):
            audio.load(np.frombuffer(chunk, "<i2"))
    with Interpreter(trained / "yamnet_audio_classifier_with_metadata.tflite") as interpreter:
        interpreter.run(audio.getTensorBuffer().getBuffer(), scores.getBuffer())
    assert scores.getFloatValue(0) > 0.8
