"""The parts of `android.graphics` and `android.content` that inference code touches."""

from tflite_wrapper._extras import require_android_extra

require_android_extra()

# ruff: noqa: E402
from tflite_wrapper.android._assets import AssetFileDescriptor, AssetManager, Context
from tflite_wrapper.android._bitmap import Bitmap
from tflite_wrapper.android._bitmap_factory import BitmapFactory
from tflite_wrapper.android._canvas import Canvas, Paint
from tflite_wrapper.android._color import Color
from tflite_wrapper.android._geometry import PointF, Rect, RectF
from tflite_wrapper.android._matrix import Matrix

__all__ = [
    "AssetFileDescriptor",
    "AssetManager",
    "Bitmap",
    "BitmapFactory",
    "Canvas",
    "Color",
    "Context",
    "Matrix",
    "Paint",
    "PointF",
    "Rect",
    "RectF",
]
