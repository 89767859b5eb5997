"""Pixels and labels are read by slices, as NumPy reads them."""

import numpy as np
import pytest

import segapp
from segapp.io.arrays import array_image
from tests.pictures import discs

PIXELS = np.arange(6 * 7 * 8).reshape(6, 7, 8)


@pytest.fixture(scope="module")
def planes():
    stack = np.stack([discs(seed=z)[0] for z in range(4)])
    return segapp.segment_series(stack, axes="ZYX", stack="planes", mode="objects")


@pytest.mark.parametrize("part", np.s_[::-1, 5:1:-2, 1::3, -2:, 4:2, 30:40], ids=str)
def test_any_slice_selects_what_it_does_in_numpy(part, planes):
    image = array_image(PIXELS, "ZYX")
    assert np.array_equal(image.read(z=part)[..., 0], PIXELS[part])
    assert np.array_equal(image.plane(z=2, y=part, x=part)[..., 0], PIXELS[2, part, part])
    assert np.array_equal(planes.read(0, z=part, x=part), planes.labels[0, part, :, part])


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"y": 3}, "are slices"),
        ({"y": slice(0, 2.5)}, "are slices"),
        ({"t": 0.5}, "there is no 0.5"),
        ({"t": "0"}, "there is no '0'"),
    ],
)
def test_an_impossible_place_is_refused(place, cause, planes):
    for readable in array_image(PIXELS, "ZYX"), planes:
        with pytest.raises(segapp.SegappError, match=cause):
            readable.read(**{"t": 0} | place)


@pytest.mark.parametrize("call", ["read", "plane"])
def test_a_missing_level_is_refused(call):
    with pytest.raises(segapp.SegappError, match="has no level 1: it has 1"):
        getattr(array_image(PIXELS, "ZYX"), call)(level=1)
