import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import spatial
from skimage import measure

from segapp.core.boxes import whole_box
from segapp.engine.measure.tables import Units, circularities, column_stems, nearest_distances
from segapp.engine.measure.tallies import tally_shapes
from segapp.engine.pixels.runs import encode
from tests.pictures import blobs

OBLONG = [(1, 0.8), (1, 0.5), (0.5, 1), (1, 0.2), (0.2, 1)]


def shapes(labels, steps):
    stack = labels[None].astype(np.int32)
    runs, units, ids = encode(stack), Units((None, *steps), 1), np.arange(stack.max() + 1)
    tally = tally_shapes(runs, runs, stack, whole_box(stack.shape), (0, 0, 0), ids, units.strides)
    return {"perimeter_um": tally.perimeters, "circularity": circularities(tally, units)}


def places(steps):
    """Y and X in micrometres, from near the middle of a field 60 across."""
    y, x = np.indices([round(60 / step) for step in steps])
    return y * steps[0] - 30.1, x * steps[1] - 29.7


@pytest.mark.parametrize("steps", OBLONG)
@pytest.mark.parametrize("radius", [6, 12, 25])
def test_a_circle_is_round_on_oblong_pixels(steps, radius):
    table = shapes(np.hypot(*places(steps)) < radius, steps)
    assert table["perimeter_um"] == pytest.approx([2 * np.pi * radius], 0.04)
    assert table["circularity"] > 0.93


@pytest.mark.parametrize("steps", OBLONG)
@pytest.mark.parametrize("degrees", [0, 20, 45, 90])
def test_a_bar_keeps_its_perimeter_at_any_angle(steps, degrees):
    y, x = places(steps)
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    table = shapes((abs(turned.real) < 20) & (abs(turned.imag) < 4), steps)
    assert table["perimeter_um"] == pytest.approx([96], 0.05)


def test_holes_and_the_sides_of_the_image_count_on_oblong_pixels():
    labels = np.ones((10, 20), int)
    labels[3:7, 5:15] = 2
    assert shapes(labels, (3, 1))["perimeter_um"] == pytest.approx([100 + 44, 44])


@given(st.integers(0, 999), st.sampled_from([0.5, 0.500001]))
def test_perimeters_on_square_pixels_are_those_of_regionprops(seed, width):
    labels = blobs(seed)
    right = [region.perimeter for region in measure.regionprops(labels, spacing=0.5)]
    assert shapes(labels, (0.5, width))["perimeter_um"] == pytest.approx(right, 1e-5)


@pytest.mark.parametrize(
    ("names", "stems"),
    [
        (["DAPI", "CD 3"], ["DAPI", "CD_3"]),
        (["GFP", "DAPI", "GFP"], ["GFP_0", "DAPI", "GFP_2"]),
        (["CD 3", "CD_3"], ["CD_3_0", "CD_3_1"]),
        (["gfp", "GFP"], ["gfp_0", "GFP_1"]),
        (["a", "a", "A 1"], ["a_0", "a_1_1", "A_1"]),
    ],
)
def test_only_channels_that_clash_are_numbered(names, stems):
    assert column_stems(tuple(names)) == stems


@given(st.lists(st.text("aA _01", max_size=3), min_size=1, max_size=12))
def test_every_channel_has_its_own_columns(names):
    assert len({stem.casefold() for stem in column_stems(tuple(names))}) == len(names)


@pytest.mark.parametrize("count", [2, 40, 900])
def test_the_nearest_neighbour_is_another_object(count):
    centres = np.random.default_rng(0).integers(0, 30, (count, 3)).astype(float)
    apart = spatial.distance_matrix(centres, centres) + np.diag([np.inf] * count)
    assert nearest_distances(centres) == pytest.approx(apart.min(1))
