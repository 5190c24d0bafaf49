"""The two interfaces that a processor's steps implement."""

from abc import ABC, abstractmethod

from tflite_wrapper.android import PointF
from tflite_wrapper.support._tensor_buffer import TensorBuffer
from tflite_wrapper.support._tensor_image import TensorImage


class TensorOperator(ABC):
    """A step on a tensor's values. Subclass it for a step of your own."""

    __slots__ = ()

    @abstractmethod
    def apply(self, input: TensorBuffer, /) -> TensorBuffer:
        """Return the result, which may be `input` itself."""


class ImageOperator(ABC):
    """A step that may move an image's pixels. Subclass it for a step of your own."""

    __slots__ = ()

    @abstractmethod
    def apply(self, image: TensorImage, /) -> TensorImage:
        """Return the result, which may be `image` itself with other contents."""

    @abstractmethod
    def getOutputImageHeight(self, inputImageHeight: int, inputImageWidth: int) -> int:
        """Return the height that an image of this size gets."""

    @abstractmethod
    def getOutputImageWidth(self, inputImageHeight: int, inputImageWidth: int) -> int:
        """Return the width that an image of this size gets."""

    @abstractmethod
    def inverseTransform(
        self, point: PointF, inputImageHeight: int, inputImageWidth: int
    ) -> PointF:
        """Return where a point of the result lay in an input of this size."""


class StationaryOperator(ImageOperator):
    """A step that changes the pixels' values, and leaves each where it is."""

    __slots__ = ()

    def getOutputImageHeight(self, inputImageHeight: int, inputImageWidth: int) -> int:
        """Return the input's height."""
        return inputImageHeight

    def getOutputImageWidth(self, inputImageHeight: int, inputImageWidth: int) -> int:
        """Return the input's width."""
        return inputImageWidth

    def inverseTransform(
        self, point: PointF, inputImageHeight: int, inputImageWidth: int
    ) -> PointF:
        """Return `point` itself."""
        return point
