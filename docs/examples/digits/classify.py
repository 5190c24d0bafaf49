"""Classify handwritten digits that the model was not trained on."""

from pathlib import Path

import numpy as np

from tflite_wrapper import NativeInterpreterWrapper

HERE = Path(__file__).parent
SHADES = " .:+#"


def main() -> None:
    """Print some digits with their predictions, the accuracy and the native duration."""
    samples = np.loadtxt(HERE / "held_out.csv", int, delimiter=",")
    labels, pixels = samples[:, 0], samples[:, 1:].reshape(-1, 8, 8)

    with NativeInterpreterWrapper(HERE / "digits.tflite") as wrapper:
        images = (pixels[..., np.newaxis] / 16).astype(np.float32)
        (scores,) = wrapper.run([images])  # The batch of one grows to fit.
        nanoseconds = wrapper.getLastNativeInferenceDurationNanoseconds() or 0
    predictions = scores.numpy().argmax(axis=1)

    for rows in pixels[:8].swapaxes(0, 1):
        print(" " * 10, *("".join(SHADES[value // 4] for value in row) for row in rows))
    print("predicted:", *(f"{digit:^8}" for digit in predictions[:8]))
    print("written:  ", *(f"{digit:^8}" for digit in labels[:8]))
    correct = np.sum(predictions == labels)
    print(f"accuracy: {correct / len(labels):.1%} ({correct} of {len(labels)} held-out digits)")
    print(f"native duration: {nanoseconds / 1e6:.2f} ms")


if __name__ == "__main__":
    main()
