"""Agreement with Skia, on the scenes that `record_skia.py` recorded."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.android import scenes
from tests.android.bitmaps import stored_bytes, values_of
from tflite_wrapper.android import Bitmap, Canvas, Matrix, Paint, Rect, RectF

each_kind = pytest.mark.parametrize("kind", scenes.KINDS)
each_filter = pytest.mark.parametrize("filter", [False, True], ids=["nearest", "bilinear"])


@pytest.fixture(scope="module")
def skia():
    with np.load(scenes.RECORDING) as recording:
        yield recording


def errors(bitmap, expected):
    actual = stored_bytes(bitmap)
    assert actual.shape == expected.shape
    return actual.astype(int) - expected


def derive(kind, scene, filter):
    area = Rect(*scene.area)
    matrix = scenes.build(Matrix(), scene.calls)
    source = Bitmap.fromArray(scenes.noise(kind))
    return Bitmap.createBitmap(
        source, area.left, area.top, area.width(), area.height(), matrix, filter
    )


def backdrop(kind):
    return Bitmap.fromArray(scenes.noise(kind, *scenes.BACKDROP_SIZE, seed=1))


def draw(kind, scene, filter):
    if scene.rects:
        placement = Rect(*scene.rects[0]), RectF(*scene.rects[1])
    else:
        placement = scene.position or [scenes.build(Matrix(), scene.calls)]
    paint = Paint()
    paint.setFilterBitmap(filter)
    result = backdrop(kind)
    Canvas(result).drawBitmap(Bitmap.fromArray(scenes.noise(kind)), *placement, paint)
    return result


def away_from_edges(covered):
    """Shrink a mask by two pixels on every side."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(covered, 2), (5, 5)).all(axis=(2, 3))


def test_premultiplying_and_back_is_exact(skia):
    bitmap = Bitmap.fromArray(scenes.every_value_at_every_alpha())
    assert_array_equal(stored_bytes(bitmap)[..., 0], skia["premultiplied"])
    assert_array_equal(np.asarray(bitmap)[..., 0], skia["unpremultiplied"])


def test_nearest_scaling_picks_the_same_pixels_at_camera_sizes(skia):
    picked = []
    for source, target in scenes.LENGTH_PAIRS:
        row = scenes.ruler(source)
        for rgba, size in (row, (target, 1)), (row.reshape(source, 1, 4), (1, target)):
            scaled = Bitmap.createScaledBitmap(Bitmap.fromArray(rgba), *size, False)
            picked.append(np.asarray(scaled).reshape(target, 4)[:, :2])
    assert_array_equal(np.concatenate(picked).T, skia["rulers"])


@each_kind
@pytest.mark.parametrize("size", scenes.SCALED_SIZES, ids=str)
def test_nearest_scaling_is_exact(skia, kind, size):
    scaled = Bitmap.createScaledBitmap(Bitmap.fromArray(scenes.noise(kind)), *size, False)
    assert_array_equal(stored_bytes(scaled), skia[f"scaled {size} {kind} False"])


@each_kind
@pytest.mark.parametrize("size", scenes.SCALED_SIZES, ids=str)
def test_bilinear_scaling_is_within_one_and_rounded(skia, kind, size):
    scaled = Bitmap.createScaledBitmap(Bitmap.fromArray(scenes.noise(kind)), *size, True)
    error = errors(scaled, skia[f"scaled {size} {kind} True"])
    assert abs(error).max() <= 1
    assert (error[..., :3] == 0).mean() >= 0.9


def test_bilinear_scaling_of_a_camera_frame_is_within_one_and_rounded(skia):
    frame = Bitmap.fromArray(scenes.noise("opaque", *scenes.CAMERA_SIZE))
    scaled = Bitmap.createScaledBitmap(frame, *scenes.MODEL_SIZE, True)
    error = np.asarray(scaled)[scenes.CAMERA_ROWS].astype(int) - skia["camera"]
    assert abs(error).max() <= 1
    assert (error[..., :3] == 0).mean() >= 0.9


@each_kind
@each_filter
@pytest.mark.parametrize("name", scenes.RIGHT_ANGLES)
def test_right_angles_and_mirrors_are_exact(skia, kind, filter, name):
    turned = derive(kind, scenes.RIGHT_ANGLES[name], filter)
    assert_array_equal(stored_bytes(turned), skia[f"derived {name} {kind} {filter}"])


@each_kind
@each_filter
@pytest.mark.parametrize("name", scenes.UPRIGHT_WARPS)
def test_upright_warps_are_within_one_everywhere(skia, kind, filter, name):
    warped = derive(kind, scenes.UPRIGHT_WARPS[name], filter)
    assert abs(errors(warped, skia[f"derived {name} {kind} {filter}"])).max() <= 1


@each_kind
@each_filter
@pytest.mark.parametrize("name", scenes.SLANTED_WARPS)
def test_slanted_warps_are_within_one_away_from_the_edges(skia, kind, filter, name):
    warped = derive(kind, scenes.SLANTED_WARPS[name], filter)
    error = errors(warped, skia[f"derived {name} {kind} {filter}"])
    coverage = skia[f"derived {name} opaque {filter}"][..., 3]
    assert abs(error[away_from_edges(coverage == 255)]).max() <= 1
    assert not error[coverage == 0].any()


@each_kind
@each_filter
@pytest.mark.parametrize("name", scenes.DRAWINGS)
def test_drawBitmap_is_within_one(skia, kind, filter, name):
    drawn = draw(kind, scenes.DRAWINGS[name], filter)
    assert abs(errors(drawn, skia[f"drawn {name} {kind} {filter}"])).max() <= 1


@each_kind
@each_filter
def test_slanted_drawBitmap_is_within_one_away_from_the_edges(skia, kind, filter):
    error = errors(
        draw(kind, scenes.SLANTED_DRAWING, filter), skia[f"drawn slanted {kind} {filter}"]
    )
    covered = errors(backdrop("opaque"), skia[f"drawn slanted opaque {filter}"]).any(axis=2)
    assert abs(error[away_from_edges(covered) | away_from_edges(~covered)]).max() <= 1


@each_kind
@pytest.mark.parametrize("color", scenes.COLORS, ids=hex)
def test_drawColor_is_exact(skia, kind, color):
    bitmap = backdrop(kind)
    Canvas(bitmap).drawColor(color)
    assert_array_equal(stored_bytes(bitmap), skia[f"color {color} {kind}"])


def test_matrices_their_inverses_and_mapped_points_agree(skia):
    facts = []
    for calls in scenes.random_matrices():
        matrix, inverse, points = scenes.build(Matrix(), calls), Matrix(), list(scenes.POINTS)
        assert matrix.invert(inverse)
        matrix.mapPoints(points)
        facts.append(values_of(matrix) + values_of(inverse) + points)
    assert_allclose(facts, skia["matrices"], rtol=1e-5)
    # Not all of them, since C libraries differ in the last bit of a sine.
    assert np.equal(facts, skia["matrices"]).all(axis=1).mean() >= 0.95


def test_setRectToRect_is_exact(skia):
    for (mode, src, dst), expected in zip(scenes.FITS, skia["fits"], strict=True):
        matrix = Matrix()
        assert matrix.setRectToRect(RectF(*src), RectF(*dst), Matrix.ScaleToFit[mode])
        assert values_of(matrix) == expected.tolist(), (mode, dst)
