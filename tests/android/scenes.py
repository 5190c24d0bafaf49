"""What `record_skia.py` has Skia draw, and `test_skia_recording.py` has this package draw.

A matrix is a list of calls, which both sides spell alike. Rectangles are left, top, right, bottom.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

RECORDING = Path(__file__).with_name("skia_recording.npz")
WIDTH, HEIGHT = 29, 22
WHOLE = (0, 0, WIDTH, HEIGHT)
KINDS = ("opaque", "translucent")


def noise(kind, width=WIDTH, height=HEIGHT, seed=0):
    """Random RGBA, the hardest picture to agree on. `RandomState` never changes its stream."""
    rgba = np.random.RandomState(seed).randint(0, 256, (height, width, 4), np.uint8)
    if kind == "opaque":
        rgba[..., 3] = 255
    return rgba


def ruler(length):
    """One row of opaque pixels, each with its own index in red and green."""
    rgba = np.full((1, length, 4), 255, np.uint8)
    rgba[0, :, 1], rgba[0, :, 0] = np.divmod(np.arange(length), 256)
    return rgba


def every_value_at_every_alpha():
    rgba = np.empty((256, 256, 4), np.uint8)
    rgba[..., :3] = np.arange(256)[:, np.newaxis]
    rgba[..., 3] = np.arange(256)[:, np.newaxis]
    return rgba


def build(matrix, calls):
    for method, *arguments in calls:
        getattr(matrix, method)(*arguments)
    return matrix


class Derived(NamedTuple):
    """`Bitmap.createBitmap` on part of a source, through a matrix."""

    calls: list
    area: tuple = WHOLE


class Drawn(NamedTuple):
    """`Canvas.drawBitmap` over a backdrop, with the arguments of one of its three forms."""

    position: tuple | None = None
    rects: tuple | None = None
    calls: list | None = None


LENGTH_PAIRS = [
    (source, target)
    for source in (2, 7, 30, 100, 333, 480, 640, 720, 1080, 1280, 1920, 3024, 4032)
    for target in (1, 3, 28, 96, 112, 192, 224, 257, 299, 300, 320, 416, 513, 640)
]

SCALED_SIZES = [(1, 1), (10, 11), (16, 16), (29, 9), (45, 31), (58, 44)]

RIGHT_ANGLES = {
    "90": Derived([("postRotate", 90)]),
    "180": Derived([("postRotate", 180)]),
    "270": Derived([("postRotate", 270)]),
    "-90 about the centre": Derived([("postRotate", -90, 14.5, 11)]),
    "90 of a crop": Derived([("postRotate", 90)], (3, 2, 20, 15)),
    "mirrored": Derived([("preScale", -1, 1)]),
    "270 mirrored": Derived([("postRotate", 270), ("postScale", -1, 1, 14.5, 11)]),
}

UPRIGHT_WARPS = {
    "scaled crop": Derived([("postScale", 1.7, 1.3)], (5, 4, 21, 17)),
    "halved crop": Derived([("postScale", 0.5, 0.5)], (3, 1, 27, 21)),
    "crop with samples between pixels": Derived([("postScale", 7 / 18, 9 / 14)], (7, 5, 25, 19)),
    "turned and scaled": Derived([("postRotate", 90), ("postScale", 0.8, 1.4)]),
    "mirrored and halved": Derived([("postScale", -0.5, 0.5)]),
}

SLANTED_WARPS = {
    "30": Derived([("postRotate", 30)]),
    "-100 scaled": Derived([("postRotate", -100), ("postScale", 1.2, 0.7)]),
    "12 of a crop": Derived([("setRotate", 12, 4, 5)], (4, 3, 25, 20)),
}

BACKDROP_SIZE = (26, 24)
DRAWINGS = {
    "at a whole position": Drawn(position=(-4, 5)),
    "at a fractional position": Drawn(position=(2.3, -1.6)),
    "at a half position": Drawn(position=(2.5, 0.5)),
    "letterboxed": Drawn(rects=(WHOLE, (0, 2, 26, 22))),
    "into fractional edges": Drawn(rects=(WHOLE, (1.4, 2.5, 20.5, 18.7))),
    "from a part": Drawn(rects=((6, 5, 18, 15), (2, 2, 24, 21))),
    "with samples between pixels": Drawn(rects=((7, 5, 25, 19), (5, 3, 12, 22))),
    "from beyond the source": Drawn(rects=((-5, 10, 20, 30), (0, 0, 26, 24))),
    "frame to crop": Drawn(
        calls=[
            ("postTranslate", -14.5, -11),
            ("postRotate", 90),
            ("postScale", 1.2, 1.2),
            ("postTranslate", 13, 12),
        ]
    ),
}
SLANTED_DRAWING = Drawn(calls=[("postRotate", 20), ("postTranslate", 5, -3)])

CAMERA_SIZE, MODEL_SIZE = (640, 480), (224, 224)
CAMERA_ROWS = slice(None, None, 28)  # A sample, to keep the recording small.

COLORS = (0xFF336699, 0x80FF8040, 0x03FFFFFF, 0x00123456)

FITS = [
    (mode, (1.5, 2, 641, 483), target)
    for mode in ("FILL", "START", "CENTER", "END")
    for target in ((0, 0, 300, 300), (-7.3, 4.1, 500, 99))
]
POINTS = [0, 0, 640, 480, -3.25, 17.1]


def random_matrices(count=100):
    random = np.random.RandomState(1)
    forms = [("Translate", 2), ("Scale", 2), ("Scale", 4), ("Rotate", 1), ("Rotate", 3)]

    def call(order):
        step, arity = forms[random.randint(len(forms))]
        arguments = random.uniform(-300, 300, arity)
        if step == "Scale":
            arguments[:2] /= 100
        return order + step, *arguments.tolist()

    return [
        [call(order) for order in ("set", *random.choice(["pre", "post"], 3))] for _ in range(count)
    ]
