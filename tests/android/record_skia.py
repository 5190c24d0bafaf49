"""Record what Skia, Android's graphics engine, makes of `scenes.py`.

    pip install skia-python==144.1  # It needs libGL and libEGL.
    python -m tests.android.record_skia

Pictures are recorded as stored, premultiplied. Nothing here imports `tflite_wrapper`.
"""

import math

import numpy as np
import skia

from tests.android import scenes

RGBA = skia.kRGBA_8888_ColorType
PREMULTIPLIED, PLAIN = skia.kPremul_AlphaType, skia.kUnpremul_AlphaType
# Android passes this one, so a filter may read just outside a source rectangle.
CONSTRAINT = skia.Canvas.kFast_SrcRectConstraint


def convert(pixels, source_type, target_type):
    height, width, _ = pixels.shape
    result = np.zeros_like(pixels)
    info = skia.ImageInfo.Make(width, height, RGBA, target_type)
    assert skia.Image.fromarray(pixels, RGBA, source_type).readPixels(info, result, 4 * width)
    return result


def stored(rgba):
    return convert(rgba, PLAIN, PREMULTIPLIED)


def image_of(rgba):
    return skia.Image.fromarray(stored(rgba), RGBA, PREMULTIPLIED)


def sampling(filter):
    return skia.SamplingOptions(skia.FilterMode.kLinear if filter else skia.FilterMode.kNearest)


def derive(rgba, scene, filter):
    """Make the calls on Skia that Android's `Bitmap.createBitmap` makes."""
    matrix, area = scenes.build(skia.Matrix(), scene.calls), skia.Rect(*scene.area)
    at_origin = skia.Rect(area.width(), area.height())
    bounds = matrix.mapRect(at_origin)
    shape = math.floor(bounds.height() + 0.5), math.floor(bounds.width() + 0.5), 4
    result = np.zeros(shape, np.uint8)
    canvas = skia.Canvas(result, RGBA, PREMULTIPLIED)
    canvas.translate(-bounds.left(), -bounds.top())
    canvas.concat(matrix)
    paint = skia.Paint(AntiAlias=not matrix.rectStaysRect())
    canvas.drawImageRect(image_of(rgba), area, at_origin, sampling(filter), paint, CONSTRAINT)
    return result


def scale(rgba, width, height, filter):
    old_height, old_width, _ = rgba.shape
    calls = [("setScale", width / old_width, height / old_height)]
    return derive(rgba, scenes.Derived(calls, (0, 0, old_width, old_height)), filter)


def backdrop(kind):
    pixels = stored(scenes.noise(kind, *scenes.BACKDROP_SIZE, seed=1))
    return pixels, skia.Canvas(pixels, RGBA, PREMULTIPLIED)


def draw(kind, scene, filter):
    result, canvas = backdrop(kind)
    image = image_of(scenes.noise(kind))
    if scene.rects:
        src, dst = (skia.Rect(*edges) for edges in scene.rects)
        canvas.drawImageRect(image, src, dst, sampling(filter), None, CONSTRAINT)
    else:
        canvas.concat(scenes.build(skia.Matrix(), scene.calls or []))
        canvas.drawImage(image, *(scene.position or (0, 0)), sampling(filter))
    return result


def pictures(kind):
    source = scenes.noise(kind)
    derived = scenes.RIGHT_ANGLES | scenes.UPRIGHT_WARPS | scenes.SLANTED_WARPS
    for filter in False, True:
        for size in scenes.SCALED_SIZES:
            yield f"scaled {size} {kind} {filter}", scale(source, *size, filter)
        for name, scene in derived.items():
            yield f"derived {name} {kind} {filter}", derive(source, scene, filter)
        for name, scene in (scenes.DRAWINGS | {"slanted": scenes.SLANTED_DRAWING}).items():
            yield f"drawn {name} {kind} {filter}", draw(kind, scene, filter)
    for color in scenes.COLORS:
        result, canvas = backdrop(kind)
        canvas.drawColor(color)
        yield f"color {color} {kind}", result


def rulers():
    for source, target in scenes.LENGTH_PAIRS:
        row = scenes.ruler(source)
        yield scale(row, target, 1, False)[0]
        yield scale(row.reshape(source, 1, 4), 1, target, False)[:, 0]


def facts_of(matrix):
    """Return a matrix's values, its inverse's, and what it makes of `POINTS`."""
    inverse = skia.Matrix()
    assert matrix.invert(inverse)
    pairs = zip(scenes.POINTS[::2], scenes.POINTS[1::2], strict=True)
    points = matrix.mapPoints([skia.Point(x, y) for x, y in pairs])
    return [*matrix.get9(), *inverse.get9(), *(value for point in points for value in point)]


def fitted(mode, src, dst):
    matrix = skia.Matrix()
    fit = getattr(skia.Matrix, f"k{mode.title()}_ScaleToFit")
    matrix.setRectToRect(skia.Rect(*src), skia.Rect(*dst), fit)
    return matrix.get9()


def main():
    premultiplied = stored(scenes.every_value_at_every_alpha())
    matrices = [scenes.build(skia.Matrix(), calls) for calls in scenes.random_matrices()]
    frame = scenes.noise("opaque", *scenes.CAMERA_SIZE)
    np.savez_compressed(
        scenes.RECORDING,
        **{name: picture for kind in scenes.KINDS for name, picture in pictures(kind)},
        camera=scale(frame, *scenes.MODEL_SIZE, True)[scenes.CAMERA_ROWS],
        rulers=np.concatenate(list(rulers()))[:, :2].T.copy(),
        premultiplied=premultiplied[..., 0],
        unpremultiplied=convert(premultiplied, PREMULTIPLIED, PLAIN)[..., 0],
        matrices=np.float32([facts_of(matrix) for matrix in matrices]),
        fits=np.float32([fitted(*fit) for fit in scenes.FITS]),
    )


if __name__ == "__main__":
    main()
