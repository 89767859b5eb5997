import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segapp
from segapp.engine.pixels.runs import encode
from segapp.engine.superpixels.borders import find_borders
from segapp.render.colouring import colour_labels
from segapp.render.display import ChannelDisplay, channels_of, composite
from segapp.render.overlays import LabelOverlay, Rings
from segapp.render.palette import LIKENESS
from segapp.render.scale_bar import scale_bar


@given(st.integers(0, 10_000))
def test_neighbours_differ_and_colours_outlive_renumbering(seed):
    rng = np.random.default_rng(seed)
    runs = encode(segapp.slic(rng.random((50, 50)), 60)[None])
    first = colour_labels(runs, runs.paint(), None)
    assert np.diff(first.choices[find_borders(runs).pairs + 1]).all()
    shuffled = runs.relabelled(np.append(0, 1 + rng.permutation(runs.labels.max())))
    second = colour_labels(shuffled, shuffled.paint(), first)
    assert np.array_equal(first.choices[first.labels], second.choices[second.labels])


def test_near_objects_differ_though_they_come_from_one_region():
    whole, dots = np.ones((1, 100, 100), np.int32), np.zeros((1, 100, 100), np.int32)
    dots[0, 5::10, 5::10] = np.arange(1, 101).reshape(10, 10)
    colouring = colour_labels(encode(dots), dots, colour_labels(encode(whole), whole, None))
    grid = colouring.choices[1:].reshape(10, 10)
    assert max(LIKENESS[x[1:], x[:-1]].max() for x in (grid, grid.T)) < 0.5


def test_a_spot_between_the_screen_s_pixels_is_seen():
    labels, colour = np.zeros((1000, 1000), np.int32), np.array([0, 0xFFFFFFFF], np.uint32)
    labels[503, 503], grid = 1, np.arange(0.5, 1000, 10)
    rings = Rings(np.array([[503.5, 503.5]]), colour[1:], diameter=1)
    assert LabelOverlay(labels, colour, colour, rings=rings).draw(grid, grid)[45:56, 45:56].any()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_channels_add_up_without_wrapping(dtype):
    plane = np.array([[[0, 0, 9], [50, 0, 9], [200, 200, 9]]], dtype)
    displays = (
        ChannelDisplay((255, 0, 0), 0, 100),
        ChannelDisplay((255, 0, 255), 0, 100),
        ChannelDisplay((0, 255, 0), 0, 1, visible=False),
    )
    shown = channels_of(composite(plane, displays))[0, :, :3]
    np.testing.assert_allclose(shown.astype(int), [[0, 0, 0], [128, 0, 0], [255, 0, 255]], atol=1)


def test_scale_bars_are_round_and_never_invent_a_unit():
    assert scale_bar(130, None) == (100, "100 px")
    assert scale_bar(130, 0.5) == (100, "50 µm")
    assert scale_bar(130, 0.002) == (pytest.approx(100), "200 nm")
