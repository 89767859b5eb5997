import numpy as np
import pytest
from scipy import ndimage
from skimage import data, measure

import segapp
from segapp.engine.graph.distributions import COLOUR_BINS, find_distributions
from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Graph
from segapp.engine.pixels.runs import encode
from segapp.engine.spectral.regions import trade_even_cuts
from segapp.engine.superpixels.nodes import describe
from segapp.engine.superpixels.snapping import snap_borders

Y, X = np.mgrid[:256, :256]
METHODS = pytest.mark.parametrize("method", ["kmeans", "ncut"])


def photographed(scene, noise=2.0):
    return ndimage.gaussian_filter(scene, 1) + np.random.default_rng(0).normal(
        0, noise, scene.shape
    )


def field(across=5, radius=7):
    """Small discs, from bright to a third as bright, on an even background."""
    pitch = 256 // across + 1
    inside = np.hypot(Y % pitch - pitch // 2, X % pitch - pitch // 2) < radius
    truth = inside * (Y // pitch * across + X // pitch + 1)
    return photographed(inside * (200 - 130 * truth / across**2)), truth


def fits(truth, labels):
    """For each true id from 0, its best IoU with a region."""
    table = np.zeros((truth.max() + 1, labels.max() + 1))
    np.add.at(table, (truth, labels), 1)
    return (table / np.maximum(table.sum(0) + table.sum(1)[:, None] - table, 1)).max(1)


@METHODS
@pytest.mark.parametrize("across", [5, 9])
def test_small_things_are_parted_from_a_whole_background(method, across):
    image, truth = field(across)
    found = fits(truth, segapp.segment(image, method=method).labels)
    assert found[0] > 0.95
    assert (found[1:] > 0.6).mean() > 0.95


@pytest.mark.parametrize("laplacian", ["normalized", "weighted"])
@pytest.mark.parametrize("count", [6, 20])
def test_clusters_go_to_things_before_the_background(laplacian, count):
    image, truth = field()
    labels = segapp.segment(image, n_clusters=count, laplacian=laplacian).labels
    assert (fits(truth, labels) > 0.6).sum() == labels.max() == count


def test_a_higher_threshold_leaves_the_background_whole():
    image, truth = field()
    assert fits(truth, segapp.segment(image, method="ncut", ncut_threshold=0.2).labels)[0] > 0.9


@METHODS
def test_a_dim_even_thing_is_found_beside_a_bright_one(method):
    truth = (np.hypot(Y - 70, X - 70) < 40) + 2 * (np.hypot(Y - 180, X - 170) < 30)
    image = photographed(np.array([0.0, 180, 22])[truth])
    assert fits(truth, segapp.segment(image, method=method).labels).min() > 0.85


def test_crumbs_do_not_use_up_clusters():
    truth = (X > 120) + 2 * (Y > 140)
    scene = np.array([20.0, 80, 140, 200])[truth]
    scene[(Y % 64 > 57) & (X % 64 < 6)] += 55
    assert fits(truth, segapp.segment(photographed(scene), n_clusters=4).labels).min() > 0.95


def test_a_texture_is_one_region():
    truth = (np.hypot(Y - 128, X - 128) < 80).astype(int)
    scene = 100.0 + truth * np.where((Y // 4 + X // 4) % 2, 60, -60)
    assert fits(truth, segapp.segment(photographed(scene), n_clusters=2).labels).min() > 0.8


def test_an_even_cut_is_traded_for_a_loose_node():
    chain = connect(6, np.column_stack([np.arange(5), np.arange(1, 6)]).astype(np.int32))
    clusters, strengths = np.array([1, 1, 2, 2, 2, 2]), np.ones(5)
    for weights, expected in [
        ([1, 1, 1, 1, 1e-3], [1, 1, 1, 1, 1, 2]),
        ([1, 1, 1, 1, 0.5], clusters),
        ([1, 1e-4, 1, 1, 1e-8], clusters),
    ]:
        traded = trade_even_cuts(clusters, Graph(chain, np.array(weights)), strengths)
        assert np.array_equal(traded, expected)


def squares(planes, side=16):
    ids = (Y // side * (256 // side) + X // side + 1)[None]
    return describe(encode(ids), ids.max(), planes)


def test_borders_leave_the_superpixels_for_the_true_edge():
    truth = np.hypot(Y - 120, X - 130) < 70
    planes = photographed(20.0 * truth, noise=1)[None, None].astype(np.float32)
    superpixels = squares(planes)
    regions = 1 + (superpixels.means[:, 0] > 10)
    labels = snap_borders(superpixels, regions, planes)[0]
    before, after = (((x == 2) != truth).sum() for x in (superpixels.paint(regions)[0], labels))
    assert after < before / 5
    assert measure.label(labels, connectivity=1).max() == 2


def test_snapping_noise_parts_and_loses_no_region():
    planes = np.random.default_rng(0).normal(50, 30, (1, 1, 256, 256)).astype(np.float32)
    superpixels = squares(planes, 4)
    labels = snap_borders(superpixels, np.arange(1, 4097), planes)[0]
    assert (labels != superpixels.runs.paint()[0]).any()
    assert len(np.unique(labels)) == measure.label(labels, connectivity=1).max() == 4096


def test_histograms_keep_the_mean_and_see_the_direction_of_stripes():
    planes = (30.0 + 40 * (X % 2))[None, None].astype(np.float32)
    found = find_distributions(squares(planes, 8), planes, is_lab=False)
    assert found.colours @ np.linspace(0, 100, COLOUR_BINS) == pytest.approx(50, abs=0.01)
    across, down = found.slopes.mean(0).reshape(2, -1)
    assert (across.argmax(), down.argmax()) == (7, 0)


def test_without_border_evidence_regions_are_whole_superpixels():
    result = segapp.segment(data.immunohistochemistry(), boundary_weight=0, n_clusters=5)
    assert np.array_equal(result.pipeline.node_labels[result.superpixels - 1], result.labels)


@METHODS
def test_a_network_parts_touching_nuclei(method):
    centres = [(y, x + dx) for y in (50, 128, 206) for x in (40, 118, 196) for dx in (0, 22)]
    distances = np.array([np.hypot(Y - y, X - x) for y, x in centres])
    truth = (distances.argmin(0) + 1) * (distances.min(0) < 13)
    image = photographed(150.0 * (truth > 0), noise=4)
    plain, helped = (segapp.segment(image, method=method, network=n) for n in ("none", "nuclei"))
    assert fits(truth, helped.labels).min() > 0.7 > fits(truth, plain.labels)[1:].max()
    assert np.array_equal(segapp.segment(image, helped.settings).labels, helped.labels)
    assert "network" not in plain.settings.as_dict()


@pytest.mark.parametrize("shape", [(1, 1), (64, 64), (6, 40, 40)])
def test_a_network_finds_one_region_in_a_flat_image(shape):
    labels = segapp.segment(np.full(shape, 7), axes="ZYX"[-len(shape) :], network="cells").labels
    assert (labels == 1).all()
