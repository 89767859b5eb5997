import pickle
import subprocess
import sys

import numpy as np
import pytest

import segapp
from segapp.analysis.teaching import teach_model
from segapp.core.volume import Placement, Volume
from segapp.engine.cache import StageCache
from segapp.engine.modes import estimate, make_pipeline
from segapp.io.models import preset
from tests.pictures import crowd, discs, f1, phases

CROWD = crowd(400)


def volume_of(array):
    if array.ndim == 3:
        return Volume(array[None], ("red", "green", "blue"), is_rgb=True)
    return Volume(array[None, :, :, None], ("a",))


def tile_of(array, left, right):
    part = volume_of(array[:, left:right])
    placement = Placement((0, 0, left), (1, *array.shape[:2]))
    return Volume(part.data, part.channel_names, part.is_rgb, placement=placement)


@pytest.mark.parametrize(
    ("mode", "model"),
    [("regions", None), ("objects", None), ("objects", "nuclei"), ("classes", None)],
)
def test_estimates_can_be_sent_to_a_worker(mode, model):
    settings, model = segapp.Settings(mode=mode), model and preset(model)
    estimates = estimate(volume_of(CROWD), settings, model, StageCache())
    sent = pickle.dumps(estimates)
    assert len(sent) < (2_000_000 if estimates.classes else 30_000)
    here, there = (
        make_pipeline(tile_of(CROWD, 100, 300), settings, model, estimates=given)
        for given in (estimates, pickle.loads(sent))
    )
    assert np.array_equal(here.labels, there.labels)
    assert here.used == there.used


@pytest.mark.parametrize(
    ("mode", "change"), [("objects", {"splitting": 1}), ("regions", {"n_clusters": 3})]
)
def test_a_late_slider_keeps_the_superpixels_of_a_part(mode, change):
    sample, tile, cache = volume_of(CROWD), tile_of(CROWD, 100, 300), StageCache()
    first, second = (
        make_pipeline(tile, settings, None, cache, estimate(sample, settings, None, cache))
        for settings in (segapp.Settings(mode=mode), segapp.Settings(mode=mode, **change))
    )
    assert first.superpixels is second.superpixels


def test_a_tile_follows_the_borders_that_a_reduced_overview_only_outlines():
    array, truth = discs([(100, 110), (250, 260)], 70, (360, 400))
    settings = segapp.Settings(n_clusters=3)
    overview = volume_of(array[::4, ::4])
    estimates = estimate(overview, settings, None, StageCache())
    tiles = [
        make_pipeline(tile_of(array, left, left + 200), settings, estimates=estimates)
        for left in (0, 200)
    ]
    labels = np.hstack([tile.labels[0] for tile in tiles])
    assert labels.max() == 3
    assert (labels != labels[[0, 100, 250], [0, 110, 260]][truth]).mean() < 0.001
    assert tiles[0].used == make_pipeline(overview, settings).used


def test_strokes_on_tiles_are_scaled_alike_even_if_one_is_grey_glass():
    grey, classes = phases()
    tissue = np.dstack([grey * 0.8, grey * 0.4, grey * 0.7]).astype(np.uint8)
    slide = np.hstack([np.full_like(tissue, 250), tissue])
    truth, width = np.hstack([np.full_like(classes, 4), classes]), grey.shape[1]
    strokes = (truth * (np.indices(truth.shape)[0] % 50 == 20)).astype(np.int32)
    samples = [(tile_of(slide, x, x + width), strokes[None, :, x : x + width]) for x in (0, width)]
    samples.append((samples[1][0], np.zeros_like(samples[1][1])))
    model = teach_model(samples, segapp.Settings(mode="classes"))
    assert (segapp.segment(slide, model=model, tile=128).labels == truth).mean() > 0.93


def test_objects_are_taught_on_tiles_of_which_one_is_empty():
    slide, truth = discs(shape=(160, 360))
    samples = [
        (tile_of(slide, x, x + 180), truth[None, :, x : x + 180].astype(np.int32)) for x in (180, 0)
    ]
    assert not samples[0][1].any()
    model = teach_model(samples, segapp.Settings(mode="objects"))
    assert f1(truth, segapp.segment(slide, model=model, tile=128).labels) == 1


def test_asking_about_a_model_loads_no_kernels():
    script = "import sys, segapp.engine.modes; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
