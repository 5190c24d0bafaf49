import importlib
import sys

import pytest

from tflite_wrapper import android


@pytest.mark.parametrize(("module", "name"), [("PIL", "Pillow"), ("flatbuffers", "flatbuffers")])
def test_importing_without_the_extra_names_it(monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf'{name} is missing.*pip install "\.\[android\]"'):
        importlib.reload(android)
