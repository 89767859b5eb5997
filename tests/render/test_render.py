import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segapp
from segapp.engine.pixels.runs import encode
from segapp.engine.superpixels.borders import find_borders
from segapp.render.colouring import colour_labels
from segapp.render.display import ChannelDisplay, channels_of, composite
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
