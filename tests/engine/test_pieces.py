import numpy as np
import pytest
from scipy import ndimage

from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived import necks
from segapp.engine.derived.pieces import part_pieces
from segapp.engine.pixels.distance import squared_depths
from tests import assays
from tests.pictures import f1

Y, X = np.indices((130, 150))


def disc(y, x, radius):
    return np.hypot(Y - y, X - x) < radius


def pieces_of(mask, area=None, pixel_size=(None, None, None), **settings):
    stack = mask.reshape((1,) * (3 - mask.ndim) + mask.shape)
    volume = Volume(stack[..., None], ("phase",), pixel_size_um=pixel_size, area=area)
    found = part_pieces(volume, stack, Settings(mode="pieces", **settings), StageCache())
    return found.labels.reshape(mask.shape)


@pytest.mark.parametrize("shape", [(1, 40, 50), (9, 20, 25)])
def test_depths_are_those_of_scipy(shape):
    mask, spacing = assays.grain(np.random.default_rng(0), shape, 3) > -0.5, (2.5, 1.2, 1.0)
    expected = ndimage.distance_transform_edt(mask, spacing)
    assert np.allclose(squared_depths(mask, spacing), expected**2, rtol=1e-5)


@pytest.mark.parametrize("cover", [0.3, 0.7])
def test_touching_particles_of_all_sizes_are_parted(cover):
    truth = assays.particles(320, cover=cover).labels
    assert f1(truth, ndimage.label(truth)[0]) < 0.9
    assert f1(truth, pieces_of(truth > 0)) > 0.97


@pytest.mark.parametrize("radius", [5, 15, 30])
def test_the_cut_is_the_common_chord(radius):
    centre = 55 + 0.6 * (45 + 0.8 * radius), 50 + 0.8 * (45 + 0.8 * radius)
    mask = disc(55, 50, 45) | disc(*centre, radius)
    labels = pieces_of(mask)
    powers = (
        np.hypot(Y - 55, X - 50) ** 2
        - 45**2
        - np.hypot(Y - centre[0], X - centre[1]) ** 2
        + radius**2
    )
    beyond = powers / (2 * (45 + 0.8 * radius))
    assert (labels[mask & (beyond < -1)] == 1).all()
    assert (labels[mask & (beyond > 1)] == 2).all()


@pytest.mark.parametrize("turn", [0, 0.3, 0.8])
@pytest.mark.parametrize(("length", "width"), [(55, 2.5), (55, 9), (35, 35)])
def test_rods_and_cuboids_stay_whole(turn, length, width):
    along = (Y - 65) * np.sin(turn) + (X - 75) * np.cos(turn)
    across = (Y - 65) * np.cos(turn) - (X - 75) * np.sin(turn)
    roughness = 0.06 * width * assays.grain(np.random.default_rng(0), Y.shape, 2)
    islands = ndimage.label(np.maximum(abs(along) - length, abs(across) - width) < roughness)[0]
    assert pieces_of(islands == islands[65, 75]).max() == 1


def test_pores_are_filled_but_not_the_matrix_between_particles():
    heap = disc(40, 46, 30) | disc(40, 104, 30) | disc(90, 75, 30)
    assert ndimage.binary_fill_holes(heap).sum() > heap.sum()
    labels = pieces_of(heap & ~disc(40, 46, 14) & ~disc(35, 110, 3) & ~disc(45, 98, 5))
    assert labels.max() == 3
    assert np.array_equal(labels > 0, heap)


def test_a_continuous_phase_keeps_its_holes():
    matrix = ~(disc(35, 40, 24) | disc(40, 105, 28) | disc(95, 70, 25))
    assert np.array_equal(pieces_of(matrix) > 0, matrix)


def test_the_settings_choose_among_the_pieces():
    mask = (
        disc(40, 30, 20)
        | disc(40, 62, 20)
        | disc(100, 30, 6)
        | disc(100, 145, 12)
        | disc(9, 120, 1.2)
    )
    assert pieces_of(mask).max() == 4
    assert pieces_of(mask, splitting=-4).max() == 3
    assert pieces_of(mask, min_size=0).max() == 5
    assert pieces_of(mask, min_size=200).max() == 3
    assert pieces_of(mask, max_size=600).max() == 2
    assert pieces_of(mask, edge_objects="drop").max() == 3
    assert pieces_of(mask, area=Y > 40, edge_objects="drop").max() == 1


@pytest.mark.parametrize("shape", [(1, 1), (20, 20), (4, 9, 9)])
def test_an_empty_or_a_full_mask(shape):
    assert not pieces_of(np.zeros(shape, bool)).any()
    assert (pieces_of(np.ones(shape, bool), min_size=1) == 1).all()


def test_spheres_in_a_stack_are_parted_along_any_axis():
    places = np.indices((26, 50, 60)).T * (2, 1, 1)
    centres = np.array([(14, 20, 18), (34, 24, 18), (14, 22, 39)])
    distances = np.linalg.norm(places[..., None, :] - centres, axis=-1).T
    truth = (distances.argmin(0) + 1) * (distances.min(0) < 12)
    labels = pieces_of((truth > 0) & (distances[0] > 4), pixel_size=(2, 1, 1))
    assert np.array_equal(labels > 0, truth > 0)
    assert (labels.max(), f1(truth, labels)) == (3, 1)


def test_a_tile_agrees_with_the_whole_and_sliders_skip_the_graph(monkeypatch):
    mask, run, settings = (
        assays.particles(384).labels[None] > 0,
        StageCache(),
        Settings(mode="pieces"),
    )
    volume, box = Volume(mask[..., None], ("phase",)), np.s_[:, 57:, 83:]
    whole = part_pieces(volume, mask, settings, run)
    part = part_pieces(
        Volume(volume.data[box], ("phase",)), mask[box], settings, run, whole.estimates
    )
    inner = np.s_[:, whole.margin :, whole.margin :]
    ours, theirs = part.labels[inner].ravel(), whole.labels[box][inner].ravel()
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs)) > 10
    monkeypatch.delattr(necks, "squared_depths")
    fewer = part_pieces(volume, mask, settings.replace(splitting=-4), run)
    assert fewer.labels.max() < whole.labels.max()
