import numpy as np
import pytest

from tests.checks import refused
from tests.support.samples import FLOAT32, UINT8, floats, tensor_of
from tflite_wrapper import IllegalStateException, PortingWarning
from tflite_wrapper.support import Category, TensorLabel


def test_scores_keep_the_labels_order_and_uint8_is_not_scaled():
    labelled = TensorLabel(["z", "a"], tensor_of([[255, 3]], UINT8))
    assert list(labelled.getMapWithFloatValue().items()) == [("z", 255.0), ("a", 3.0)]
    assert labelled.getCategoryList() == [Category("z", 255), Category("a", 3)]


@pytest.mark.parametrize("data_type", [FLOAT32, UINT8])
def test_slices_follow_the_tensor(data_type):
    tensor = tensor_of(np.zeros((1, 2, 3)), data_type)
    slices = TensorLabel({1: ["a", "b"], 2: ["x", "y", "z"]}, tensor).getMapWithTensorBuffer()
    tensor.loadArray([1, 2, 3, 4, 5, 6])
    values = {label: np.asarray(part).tolist() for label, part in slices.items()}
    assert values == {"a": [1, 2, 3], "b": [4, 5, 6]}


def test_a_repeated_label_keeps_its_last_score_and_warns_only_if_the_best_is_lost():
    labels = ["crane", "cat", "crane"]
    assert TensorLabel(labels, tensor_of([2, 3, 1])).getMapWithFloatValue()["crane"] == 1
    with pytest.warns(PortingWarning, match="'crane' occurs again"):
        assert TensorLabel(labels, tensor_of([3, 2, 1])).getMapWithFloatValue()["crane"] == 1


def test_a_count_that_is_off_by_one_suggests_the_background_label():
    with refused("Label number 2 mismatch", "[1, 3]", "background"):
        TensorLabel(["a", "b"], floats(1, 3))


def test_a_file_name_is_no_list_of_labels():
    with refused("FileUtil.loadLabels"):
        TensorLabel("a.txt", floats(1, 5))


def test_scores_need_labels_on_their_own_axis():
    with refused("labelled axes are [0]", kind=IllegalStateException):
        TensorLabel({0: ["batch"]}, floats(1, 2)).getCategoryList()


def test_a_category_holds_a_float32_score():
    category = Category.create("cat", "Cat", 0.1, 7)
    assert (category.getLabel(), category.getDisplayName()) == ("cat", "Cat")
    assert (category.getScore(), category.getIndex()) == (float(np.float32(0.1)), 7)
    assert repr(category) == '<Category "cat" (displayName=Cat score=0.1 index=7)>'


def test_categories_with_nearly_the_same_score_are_equal():
    assert len({Category("cat", 0.5), Category.create("cat", "", 0.5000005)}) == 1
    others = [Category("cat", 0.500002), Category("dog", 0.5), Category.create("cat", "", 0.5, 0)]
    assert Category("cat", 0.5) not in others
