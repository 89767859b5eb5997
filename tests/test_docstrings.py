"""The public calls explain themselves, and their examples run."""

import doctest
import inspect
import shutil
import sys
import typing
from pathlib import Path

import numpy as np
import pytest

import segapp

METHODS = {
    "Analysis": ["corrected", "measure", "summary"],
    "Image": ["plane", "read"],
    "Result": ["add", "delete", "join", "measure", "read", "split", "summary", "to_networkx"],
    "Series": ["divide", "link", "measure", "read", "summary", "unlink"],
    "Settings": ["as_dict", "replace"],
}
FUNCTIONS = [value for name in segapp.__all__ if inspect.isfunction(value := getattr(segapp, name))]
CLASSES = [getattr(segapp, name) for name in METHODS]
CALLS = FUNCTIONS + [getattr(kind, name) for kind in CLASSES for name in METHODS[kind.__name__]]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_a_call_names_its_parameters_and_what_it_returns(call):
    text = inspect.getdoc(call)
    assert "\nReturns\n-------\n" in text
    described = text.partition("Parameters\n")[2].partition("\nReturns")[0]
    assert all(name in described for name in inspect.signature(call).parameters if name != "self")


@pytest.mark.parametrize("call", FUNCTIONS, ids=lambda call: call.__name__)
def test_a_type_of_ours_that_is_returned_is_exported(call):
    returned = typing.get_type_hints(call)["return"]
    if returned is segapp.Model or getattr(returned, "__module__", "").startswith("segapp"):
        assert any(getattr(segapp, name) is returned for name in segapp.__all__)
    else:
        assert returned is type(None) or "ndarray" in str(returned).lower()


@pytest.mark.parametrize("public", CALLS + CLASSES, ids=lambda public: public.__qualname__)
def test_the_example_runs(public, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "sample_images", tmp_path / "sample_images")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "skimage", None)  # a plain install lacks it
    names = {"segapp": segapp, "np": np}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(public), names, "", None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert (failed, tried > 0) == (0, True)
