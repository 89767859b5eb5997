import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import color, data, graph, measure, segmentation

import segapp
from segapp.engine.pixels.blur import blur
from segapp.engine.pixels.lab import rgb_to_lab
from segapp.engine.pixels.runs import encode
from segapp.engine.superpixels.borders import find_borders
from tests.pictures import blobs, discs

SEEDS = st.integers(0, 10_000)


def test_lab_matches_scikit_image():
    rgb = np.random.default_rng(0).random((100, 100, 3))
    planes = np.ascontiguousarray(np.moveaxis(100 * rgb, -1, 0)[:, None], np.float32)
    rgb_to_lab(planes)
    np.testing.assert_allclose(np.moveaxis(planes[:, 0], 0, -1), color.rgb2lab(rgb), atol=0.3)


@given(SEEDS, st.floats(0.3, 6))
def test_blur_matches_scipy(seed, sigma):
    rng = np.random.default_rng(seed)
    planes = rng.random((2, *rng.integers(1, 20, 3)), np.float32)
    right = ndimage.gaussian_filter(
        planes, (0, sigma / 2, sigma, sigma), mode="nearest", truncate=3
    )
    np.testing.assert_allclose(blur(planes, sigma, (2, 1, 1)), right, atol=1e-5)


@given(SEEDS, st.integers(1, 4))
def test_runs_match_scikit_image(seed, depth):
    labels = blobs(seed, (depth, 20, 24))
    runs = encode(labels)
    pieces, _ = runs.pieces()
    right = measure.label(labels, connectivity=1)
    assert np.array_equal(runs.paint(), labels)
    assert np.array_equal(pieces.paint(), right)
    edges = {
        tuple(sorted(edge)) for edge in graph.RAG(right, connectivity=1).edges if 0 not in edge
    }
    assert set(map(tuple, (find_borders(pieces).pairs + 1).tolist())) == edges


def test_borders_measure_length_and_both_sides():
    labels = np.array([[[1, 1, 2], [1, 1, 2], [2, 2, 2]]], np.int32)
    planes = np.arange(9, dtype=np.float32).reshape(1, 1, 3, 3)
    borders = find_borders(encode(labels), planes, (1, 3, 1))
    assert borders.lengths.tolist() == [2 * 3 + 2 * 1]
    assert borders.sides.ravel().tolist() == [(1 + 4 + 3 + 4) / 4, (2 + 5 + 6 + 7) / 4]


@given(SEEDS, st.integers(1, 400), st.floats(0.1, 100), st.integers(1, 6))
def test_superpixels_are_connected_and_counted_from_one(seed, count, compactness, channels):
    rng = np.random.default_rng(seed)
    array = rng.random((rng.integers(1, 4), *rng.integers(1, 50, 2), channels))
    labels = segapp.slic(array, count, compactness, axes="ZYXC")
    assert measure.label(labels, connectivity=1).max() == len(np.unique(labels)) == labels.max()
    assert labels.min() == 1


def test_superpixels_explain_colour_as_well_as_scikit_image():
    image = data.immunohistochemistry()
    lab = color.rgb2lab(image)

    def residual(labels):
        return ((lab - color.label2rgb(labels, lab, kind="avg")) ** 2).mean()

    ours, theirs = segapp.slic(image, 400, 20), segmentation.slic(image, 400, 20)
    assert ours.max() == pytest.approx(400, rel=0.2)
    assert residual(ours) < 1.02 * residual(theirs)


def test_a_channel_past_the_third_counts():
    grey, truth = discs()
    array = np.dstack([np.zeros_like(grey)] * 4 + [grey])
    labels = segapp.slic(array, 100, axes="YXC")
    inside = ndimage.mean(truth > 0, labels, np.arange(1, labels.max() + 1))
    assert np.minimum(inside, 1 - inside).mean() < 0.01
