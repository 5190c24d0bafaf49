"""Make trainable.tflite, a linear regression that trains on the device. Needs tensorflow."""

import tempfile
from pathlib import Path

import tensorflow as tf

ROWS = tf.TensorSpec([None, 2], tf.float32)
TARGETS = tf.TensorSpec([None, 1], tf.float32)


class Regression(tf.Module):
    def __init__(self):
        self.weights = tf.Variable(tf.zeros([2, 1]))

    @tf.function(input_signature=[ROWS, TARGETS])
    def train(self, x, y):
        error = x @ self.weights - y
        # The gradient is written out, since the automatic one needs Flex ops.
        gradient = tf.reshape(tf.reduce_mean(x * error, axis=0), [2, 1])
        self.weights.assign(self.weights - 0.5 * gradient)
        return {"loss": tf.reduce_mean(error * error)}

    @tf.function(input_signature=[ROWS])
    def infer(self, x):
        return {"y": x @ self.weights}

    @tf.function(input_signature=[])
    def get_weights(self):
        return {"weights": self.weights + 0.0}

    @tf.function(input_signature=[tf.TensorSpec([2, 1], tf.float32)])
    def set_weights(self, weights):
        return {"weights": self.weights.assign(weights) + 0.0}


if __name__ == "__main__":
    model = Regression()
    names = ["train", "infer", "get_weights", "set_weights"]
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(model, folder, {name: getattr(model, name) for name in names})
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        Path(__file__).with_name("trainable.tflite").write_bytes(converter.convert())
