import os
import subprocess
import sys
import zlib

import networkx as nx
import numpy as np
import pytest
from skimage import data, graph
from sklearn.metrics import adjusted_rand_score

import segapp
from segapp.core.progress import Cancelled, Progress
from segapp.engine.cache import StageCache
from segapp.engine.pipeline import Pipeline
from segapp.io.arrays import array_image
from tests.pictures import discs

GREY, TRUTH = discs()


def spoilt(dtype, *values):
    array = GREY.astype(dtype)
    array[3, 3 : 3 + 4 * len(values) : 4] = values
    return array


@pytest.mark.parametrize("method", ["kmeans", "ncut"])
@pytest.mark.parametrize(
    "array",
    [
        GREY,
        (GREY.astype(np.uint16) * 16 + 32768).astype(">u2"),
        GREY.astype(np.int64) + 2**40,
        GREY * 1e-12,
        spoilt(np.uint16, 65535),
        spoilt(np.float32, np.nan, np.inf, -1e30),
        np.dstack([GREY] * 3),
        np.dstack([GREY.astype(np.uint16) * 200, GREY * 0]),
        TRUTH > 0,
    ],
    ids=lambda array: f"{array.dtype}{array.shape}",
)
def test_defaults_find_the_discs_however_they_are_stored(array, method):
    labels = segapp.segment(array, method=method).labels
    assert adjusted_rand_score(TRUTH.ravel(), labels.ravel()) > 0.97


def test_a_few_small_objects_set_the_scale():
    array = np.random.default_rng(0).normal(100, 2, (1000, 1000))
    array[500:508, 500:508] = 900
    (found,) = segapp.segment(array).pipeline.evidence.pixels.scaling.ranges
    assert found.high == 900


def test_weights_are_the_stated_ones():
    result = segapp.segment(data.immunohistochemistry(), weight_sigma=200, boundary_weight=0)
    rag = result.to_networkx()
    assert nx.utils.edges_equal(rag.edges, graph.RAG(result.superpixels, connectivity=1).edges)
    for u, v, weight in rag.edges(data="weight"):
        squared = ((rag.nodes[u]["mean"] - rag.nodes[v]["mean"]) ** 2).sum()
        assert weight == pytest.approx(np.exp(-squared / 200))


@pytest.mark.parametrize("method", ["kmeans", "ncut"])
def test_reported_settings_reproduce_the_labels(method):
    result = segapp.segment(data.immunohistochemistry(), method=method)
    assert {n for n, v in result.settings.as_dict().items() if v == "auto"} == {
        "polarity",
        "diameter",
        "min_size",
    }
    again = segapp.segment(data.immunohistochemistry(), result.settings)
    assert np.array_equal(result.labels, again.labels)


def test_thread_count_does_not_change_labels():
    script = (
        "import segapp, zlib; from skimage import data\n"
        "for m in 'kmeans', 'ncut':\n"
        "    print(zlib.crc32(segapp.segment(data.immunohistochemistry(), method=m).labels))"
    )
    here = [
        str(zlib.crc32(segapp.segment(data.immunohistochemistry(), method=method).labels))
        for method in ("kmeans", "ncut")
    ]
    for threads in "15":
        environment = os.environ | {"SEGAPP_THREADS": threads, "OMP_NUM_THREADS": threads}
        output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        assert output.split() == here


def test_only_later_stages_run_again():
    volume, cache, settings = array_image(GREY).volume(), StageCache(), segapp.Settings()
    first = Pipeline(volume, settings, cache)
    second = Pipeline(volume, settings.replace(weight_sigma=7), cache)
    assert first.borders is second.borders
    assert first.graph is not second.graph
    assert first.graph is Pipeline(volume, settings.replace(n_clusters=3), cache).graph
    assert not first.graph.weights.flags.writeable


def test_cache_keeps_to_its_budget():
    volume, cache = array_image(GREY).volume(), StageCache(budget=400_000)
    for sigma in (1, 2, 3):
        assert Pipeline(volume, segapp.Settings(sigma=sigma), cache).labels.any()
        assert 0 < cache.nbytes <= 400_000


def test_a_cancelled_job_stops():
    with pytest.raises(Cancelled), Progress(cancelled=True).watching():
        segapp.segment(GREY)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (7, 5)])
def test_counts_are_lowered_to_what_a_tiny_image_allows(shape):
    result = segapp.segment(GREY[: shape[0], : shape[1]], n_clusters=50, n_segments=9999)
    assert result.labels.shape == shape
    assert result.settings.n_clusters <= result.superpixels.max() <= np.prod(shape)


def test_a_flat_image_is_one_region():
    assert segapp.segment(np.full((64, 64), 7)).labels.max() == 1


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (GREY[:0], {}, "no pixels"),
        (np.full((9, 9), np.nan), {}, "no finite"),
        (np.zeros((9, 20, 20)), {}, "needs axes"),
        (np.zeros((9, 20, 20)), {"axes": "ZZX"}, "do not fit"),
        (np.zeros((9, 20, 20)), {"axes": "TYX"}, "9 frames"),
        (GREY + 1j, {}, "not real numbers"),
        (GREY, {"channels": 3}, "no channel 3"),
        (GREY, {"rgb": True}, "3 or 4 channels"),
        (GREY, {"spacing": (0, 1)}, "positive"),
    ],
)
def test_nonsense_is_explained(array, options, message):
    with pytest.raises(segapp.SegappError, match=message):
        segapp.segment(array, **options)


def test_barely_linked_slivers_do_not_make_the_other_clusters_collapse():
    labels = segapp.segment(data.cell(), weight_sigma=4, n_clusters=12).labels
    assert labels.max() == 12
    assert labels[375, 430] != labels[100, 100]


def test_the_automatic_count_leaves_an_even_background_whole():
    labels = segapp.segment(data.cell()).labels
    assert np.bincount(labels.ravel()).max() > 0.9 * labels.size
    assert labels[375, 430] != labels[100, 100]
