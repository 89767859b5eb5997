"""Objects in stacks, by the presets and without a model."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import segapp
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.evidence.objects.network import sections
from segapp.engine.modes import make_pipeline
from segapp.io.models import preset
from tests.pictures import f1
from tests.stacks import SCENES, draw_stack


def small(name, **changes):
    scene = replace(SCENES[name], **{"extent": (48, 64, 64), **changes})
    return *draw_stack(scene, 7), scene.spacing


def segment(image, model, spacing, **settings):
    return segapp.segment(image, model, axes="ZYX", spacing=spacing, **settings)


def balls(*rows):
    """From rows of (z, y, x, radius) in pixels along X, on planes that are 2 apart."""
    z, y, x = np.indices((32, 80, 80))
    gaps = [np.sqrt((2 * z - a) ** 2 + (y - b) ** 2 + (x - c) ** 2) / r for a, b, c, r in rows]
    return (np.argmin(gaps, 0) + 1) * (np.min(gaps, 0) < 1)


def photographed(light):
    return np.random.default_rng(0).poisson(20 + ndimage.gaussian_filter(light, 0.8))


@pytest.mark.parametrize("error", [0.7, 1, 1.3])
def test_crowded_nuclei_are_parted_even_at_a_wrong_step(error):
    image, truth, spacing = small("crowded")
    assert f1(truth, segment(image, "nuclei", (spacing[0] * error, 1, 1)).labels) > 0.93


@pytest.mark.parametrize("name", ["very coarse", "hollow", "deep"])
def test_hard_stacks_of_nuclei(name):
    image, truth, spacing = small(name)
    assert f1(truth, segment(image, "nuclei", spacing).labels) > 0.88


def test_cells_are_found_by_their_membranes():
    image, truth, spacing = small("membranes")
    assert f1(truth, segment(image, "cells", spacing).labels) > 0.8


@pytest.mark.parametrize("name", ["nuclei", "cells", "particles"])
def test_objects_above_each_other_are_parted_and_can_be_split_again(name):
    truth = balls((22, 25, 25, 11), (41, 25, 25, 11), (30, 58, 58, 11))
    result = segment(photographed(200.0 * (truth > 0)), name, (2, 1, 1), diameter=22)
    assert f1(truth, result.labels) == 1
    joined = result.join((11, 25, 25), (20, 25, 25))
    assert f1(truth, joined.labels) < 1
    assert f1(truth, joined.split((11, 25, 25)).labels) == 1


@pytest.mark.parametrize("depth", [2, 3, 5])
def test_a_few_planes_are_enough(depth):
    truth = balls((30, 25, 25, 11), (30, 25, 46, 11), (30, 58, 58, 11))[14 : 14 + depth]
    assert f1(truth, segment(photographed(200.0 * (truth > 0)), "nuclei", (2, 1, 1)).labels) == 1


def test_tiles_agree_with_the_whole():
    image, _, spacing = small("crowded", extent=(30, 64, 400), count=90)
    whole, tiled = (segment(image, "nuclei", spacing, tile=tile).labels for tile in (None, 128))
    assert whole.max() > 50
    assert f1(whole, tiled) > 0.98


def test_sliders_do_not_ask_the_network_again(monkeypatch):
    image, _, spacing = small("embryo", count=5)
    volume, cache = Volume(image[..., None], ("0",), pixel_size_um=spacing), StageCache()
    model = preset("nuclei")
    first = make_pipeline(volume, model.settings, model, cache).labels
    monkeypatch.setattr(sections, "answer_plane", None)
    moved = model.settings.replace(detection=1, splitting=1)
    assert not np.array_equal(make_pipeline(volume, moved, model, cache).labels, first)


@pytest.mark.parametrize("model", [None, "nuclei"])
def test_specks_are_left_out_and_polar_bodies_kept(model):
    truth = balls((20, 20, 20, 10), (40, 20, 58, 10), (24, 58, 24, 10), (40, 60, 60, 6))
    specks = balls((50, 40, 40, 3), (10, 42, 66, 3)) > 0
    image = photographed(100.0 * (truth > 0) + 400 * (truth == 4) + 600 * specks)
    settings = {} if model else {"mode": "objects"}
    assert f1(truth, segment(image, model, (2, 1, 1), diameter=20, **settings).labels) == 1


def test_glowing_cytoplasm_is_background():
    rows = (30, 22, 22), (32, 24, 58), (34, 58, 40)
    truth, cells = (balls(*((*row, radius) for row in rows)) for radius in (8, 21))
    image = photographed(160.0 * (truth > 0) + 40 * (cells > 0))
    assert f1(truth, segment(image, None, (2, 1, 1), mode="objects", diameter=16).labels) == 1


def test_dim_crowded_nuclei_are_not_taken_for_noise():
    image, truth, spacing = small("blastocyst", brilliant=0)
    assert f1(truth, segment(image, None, spacing, mode="objects", diameter=17).labels) > 0.8


def test_a_stack_of_noise_is_empty():
    noise = np.random.default_rng(0).poisson(20, (24, 80, 80))
    assert not segment(noise, None, (2, 1, 1), mode="objects", diameter=15).labels.any()
