"""The presets, told nothing."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import segapp
from segapp.cli import main
from segapp.io.models import PRESETS
from segapp.io.samples import sample_images
from tests.pictures import CENTRES, discs, f1, rods, sheet

NUCLEI = tifffile.imread(sample_images()["nuclei"])
NUCLEI_TRUTH = tifffile.imread(sample_images()["nuclei"].with_stem("nuclei_true_masks"))


@pytest.mark.parametrize(
    "array",
    [
        NUCLEI,
        NUCLEI * 40 + 3000,
        NUCLEI + np.random.default_rng(0).normal(0, 8, NUCLEI.shape),
        (np.array([240, 225, 235]) - NUCLEI[..., None] * np.array([0.9, 0.9, 0.5])).astype(
            np.uint8
        ),
        np.dstack([NUCLEI * 0, NUCLEI * 0, NUCLEI]).astype(np.uint8),
    ],
    ids=["plain", "deep", "noisy", "stained", "blue"],
)
def test_the_preset_needs_nothing_set(array):
    assert f1(NUCLEI_TRUTH, segapp.segment(array, "nuclei").labels) > 0.8


@pytest.mark.parametrize("zoom", [0.4, 3.5])
def test_the_preset_finds_the_scale(zoom):
    crop = np.s_[:512, :512] if zoom < 1 else np.s_[:220, :220]
    array = ndimage.zoom(NUCLEI[crop], zoom, order=1)
    truth = ndimage.zoom(NUCLEI_TRUTH[crop], zoom, order=0)
    assert f1(truth, segapp.segment(array, "nuclei").labels) > 0.7


def test_the_preset_picks_its_channel_by_name_or_else_by_fit(tmp_path):
    fibres = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=NUCLEI.shape), (12, 1))
    pair = np.stack([(fibres * 3000 + 500).astype(np.uint16), NUCLEI])
    assert segapp.segment(pair, "nuclei", axes="CYX").settings.channels == (1,)
    metadata = {"axes": "CYX", "Channel": {"Name": ["Hoechst 33342", "GFP"]}}
    tifffile.imwrite(tmp_path / "a.ome.tif", pair, metadata=metadata)
    assert segapp.segment(tmp_path / "a.ome.tif", "nuclei").settings.channels == (0,)


def test_the_preset_passes_over_a_colour_that_is_nearly_black():
    specks = discs()[0] // 60
    dim = discs([(80, 80)])[0]
    assert segapp.segment(np.dstack([dim, specks, specks]), "nuclei").settings.channels == (0,)


def test_the_preset_prefers_a_few_nuclei_to_many_specks():
    specks = discs([(y, x) for y in range(14, 160, 28) for x in range(14, 170, 28)], radius=4)[0]
    pair = np.dstack([specks, discs(radius=22)[0]])
    assert segapp.segment(pair, "nuclei").settings.channels == (1,)


@pytest.mark.parametrize("steps", [(3, 1), (1, 3)])
def test_the_preset_finds_real_nuclei_on_oblong_pixels(steps):
    rows = np.s_[:: steps[0], :: steps[1]]
    assert (
        f1(NUCLEI_TRUTH[rows], segapp.segment(NUCLEI[rows], "nuclei", spacing=steps).labels) > 0.8
    )


@pytest.mark.parametrize("name", PRESETS)
@pytest.mark.parametrize("is_dark", [False, True])
@pytest.mark.parametrize("diameter", [7, 40, 300])
def test_size_and_polarity_are_found(name, is_dark, diameter):
    side = max(round(5.5 * diameter), 64)
    array, truth = discs(np.array(CENTRES) * side / 170, diameter / 2, (side, side))
    result = segapp.segment(255 - array if is_dark else array, name)
    assert f1(truth, result.labels) == 1
    assert result.settings.diameter == pytest.approx(diameter, rel=0.3, abs=6)


@pytest.mark.parametrize("draw", [rods, sheet])
def test_cells_that_touch_are_parted_whatever_their_shape(draw):
    array, truth = draw()
    assert f1(truth, segapp.segment(array, "cells").labels) > 0.9


def test_particles_of_very_different_sizes_are_found_together():
    large, first = discs([(70, 70), (200, 190)], 45, (280, 280))
    small, second = discs([(40, 200), (90, 230), (190, 50), (240, 90), (140, 130)], 7, (280, 280))
    truth = np.where(second, second + 2, first)
    assert f1(truth, segapp.segment(255 - np.maximum(large, small), "particles").labels) == 1


def test_nuclei_are_preferred_to_the_cytoplasm_around_them():
    rng = np.random.default_rng(0)
    away = ndimage.distance_transform_edt(NUCLEI_TRUTH == 0)
    grain = ndimage.gaussian_filter(rng.normal(size=away.shape), 1.5)
    body = ndimage.gaussian_filter(np.exp(-away / 12) * (away < 16), 1.5) * (1 + grain).clip(0)
    pair = np.dstack([rng.poisson(20 + 150 * body), NUCLEI])
    assert segapp.segment(pair, "nuclei").settings.channels == (1,)


@pytest.mark.parametrize("name", PRESETS)
def test_an_empty_field_is_said_to_be_empty(name, tmp_path, capsys):
    noise = np.random.default_rng(0).poisson(np.linspace(40, 60, 200), (180, 200))
    tifffile.imwrite(tmp_path / "blank.tif", noise.astype(np.uint16))
    words = "segment", tmp_path / "blank.tif", "-o", tmp_path / "out", "--settings", name
    assert main(list(map(str, words))) == 0
    assert "No objects were found in blank.tif." in capsys.readouterr().out


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (5, 3), (9, 3000)])
def test_an_image_of_any_shape_is_taken(shape):
    assert not segapp.segment(np.zeros(shape), "cells", axes="YX").labels.any()


def test_split_parts_what_was_joined():
    array, truth = discs([*CENTRES, (35, 68)])
    joined = segapp.segment(array, "nuclei").join(CENTRES[0], (35, 68))
    assert f1(truth, joined.labels) < 1
    assert f1(truth, joined.split((35, 68)).labels) == 1


@pytest.mark.parametrize("name", PRESETS)
def test_blurred_spheres_are_found_in_a_stack(name):
    z, y, x = np.indices((24, 100, 100))
    centres = [(8, 25, 25), (15, 30, 72), (12, 72, 35), (14, 75, 78)]
    truth = sum(
        number * (np.hypot(2 * (z - a), np.hypot(y - b, x - c)) < 12)
        for number, (a, b, c) in enumerate(centres, 1)
    )
    light = 30 + ndimage.gaussian_filter(200.0 * (truth > 0), 1)
    stack = np.random.default_rng(0).poisson(light)
    labels = segapp.segment(stack, name, axes="ZYX", spacing=(2, 1, 1)).labels
    assert f1(truth, labels) == 1
    if name == "nuclei":
        assert np.count_nonzero(labels) == pytest.approx(np.count_nonzero(truth), 0.15)
