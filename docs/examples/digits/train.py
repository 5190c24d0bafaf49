"""Make digits.tflite and held_out.csv. Needs `pip install tensorflow scikit-learn`.

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits", collected and
labelled by E. Alpaydin and C. Kaynak (UCI Machine Learning Repository, CC BY 4.0).
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

HERE = Path(__file__).parent


def main() -> None:
    """Train on four fifths of the digits, and save the model and the other fifth."""
    tf.keras.utils.set_random_seed(0)
    digits = load_digits()
    train_pixels, test_pixels, train_labels, test_labels = train_test_split(
        digits.data, digits.target, test_size=0.2, stratify=digits.target, random_state=0
    )
    model = tf.keras.Sequential(
        [
            tf.keras.Input((8, 8, 1), name="image"),
            tf.keras.layers.Conv2D(16, 3, activation="relu"),
            tf.keras.layers.Conv2D(32, 3, activation="relu"),
            tf.keras.layers.GlobalMaxPooling2D(),
            tf.keras.layers.Dense(10, activation="softmax", name="scores"),
        ]
    )
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
    model.fit(train_pixels.reshape(-1, 8, 8, 1) / 16, train_labels, epochs=80, verbose=0)

    (HERE / "digits.tflite").write_bytes(tf.lite.TFLiteConverter.from_keras_model(model).convert())
    np.savetxt(
        HERE / "held_out.csv",
        np.column_stack([test_labels, test_pixels]),
        fmt="%d",
        delimiter=",",
        header="The digit, then its 8x8 pixels from 0 to 16. From Optical Recognition of\n"
        "Handwritten Digits, by E. Alpaydin and C. Kaynak (UCI, CC BY 4.0).",
    )


if __name__ == "__main__":
    main()
