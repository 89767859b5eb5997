from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived import peaks
from segapp.engine.derived.spots import find_spots
from tests import assays

PLACES = np.argwhere(np.ones((5, 5))) * 24 + np.random.default_rng(0).uniform(12, 22, (25, 2))


def volume_of(image, **more):
    return Volume(image.reshape((1,) * (3 - image.ndim) + image.shape + (1,)), ("foci",), **more)


def found_in(image, parents=None, run=None, estimates=None, **settings):
    volume = image if isinstance(image, Volume) else volume_of(image)
    within = parents if parents is None or parents.ndim == 3 else parents[None]
    settings = Settings(mode="spots", **settings)
    return find_spots(volume, within, settings, run or StageCache(), estimates)


def centres_of(found, image):
    labels = found.labels.reshape(image.shape)
    ids = np.arange(1, labels.max() + 1)
    weights = image - np.append(0, ndimage.minimum(image, labels, ids))[labels]
    return np.array(ndimage.center_of_mass(weights, labels, ids))


def score(found, places):
    """F1, where a spot is right if its mask holds a true place."""
    labels = found.labels[0] if places.shape[1] == 2 else found.labels
    hits = np.count_nonzero(np.unique(labels[tuple(np.rint(places).astype(int).T)]))
    return 2 * hits / (labels.max() + len(places))


def field(width=1.3, height=150, ground=40):
    light = ground + assays.gaussian_spots((132, 132), PLACES, height, width)
    return np.random.default_rng(1).poisson(light).astype(np.uint16)


def test_foci_are_counted_in_their_nuclei_and_placed_between_pixels():
    assay = assays.foci(300)
    image = assay.channel("gH2AX")
    found = found_in(image, assay.nuclei)
    assert score(found, assay.places) > 0.98
    assert np.median(KDTree(centres_of(found, image)).query(assay.places)[0]) < 0.15
    pairs = np.unique(np.c_[found.labels.ravel(), assay.nuclei.ravel()], axis=0)
    pairs = pairs[pairs[:, 0] > 0]
    assert pairs[:, 0].tolist() == list(range(1, found.labels.max() + 1))
    assert pairs[:, 1].all()


@pytest.mark.parametrize(
    "changes", [{}, {"nucleoplasm": (20, 2000)}, {"texture": 0.15, "nucleoplasm": (100, 600)}]
)
def test_a_negative_control_has_hardly_any(changes):
    false = nuclei = 0
    for seed in range(3):
        assay = assays.foci(400, seed, counts=(0, 0), **changes)
        image = assay.channel("gH2AX")
        image[::13, ::17] += 900  # hot pixels
        false += found_in(image, assay.nuclei).labels.max()
        nuclei += assay.nuclei.max()
    assert false < nuclei / 8


def test_crowded_foci_do_not_raise_the_threshold():
    assay = assays.foci(300, counts=(20, 50), focus_heights=(70, 300))
    assert score(found_in(assay.channel("gH2AX"), assay.nuclei), assay.places) > 0.95


def test_the_threshold_follows_shot_noise():
    """A spot that is plain on the dim side is less than the noise's peaks on the bright one."""
    light = np.where(np.arange(400) < 200, 10, 3000) + assays.gaussian_spots(
        (200, 400), PLACES, 50, 1.3
    )
    assert score(found_in(np.random.default_rng(0).poisson(light)), PLACES) > 0.97


@pytest.mark.parametrize("width", [0.9, 1.3, 2, 3.5])
def test_the_diameter_is_the_width_at_half_maximum(width):
    found = found_in(field(width))
    assert score(found, PLACES) == 1
    assert found.used["diameter"] == pytest.approx(2.355 * width, rel=0.15)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image * 1e-9 + 5,
        lambda image: image.astype(np.int16) - 3000,
        lambda image: image.clip(0, 130).astype(np.uint8),
        lambda image: np.where(np.arange(132) % 131 == 0, np.nan, image),
        lambda image: assays.gaussian_spots(image.shape, PLACES, 1, 1.3),
        lambda image: 255 - image.clip(0, 255),
    ],
    ids=["tiny floats", "negative", "saturated", "NaN", "noise-free", "dark"],
)
def test_the_kind_of_values_does_not_matter(spoil):
    assert score(found_in(spoil(field())), PLACES) == 1


def test_spots_in_a_stain_are_dark():
    rgb = (250 - field()[..., None] * [0.5, 0.9, 0.8]).clip(0).astype(np.uint8)
    found = found_in(Volume(rgb[None], ("r", "g", "b"), is_rgb=True))
    assert (found.used["polarity"], score(found, PLACES)) == ("dark", 1)


@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (3, 5, 5), (70, 70)])
def test_an_empty_image_or_no_parents_give_none(shape):
    noise = np.random.default_rng(0).poisson(30, shape)
    for image in noise, np.zeros(shape, bool), np.full(shape, 7.0):
        found = found_in(image)
        assert not found.labels.any()
        assert found.used["diameter"] < 3.5
    assert not found_in(field(), np.zeros((132, 132), np.int32)).labels.any()


def test_only_the_area_is_searched():
    area = np.indices((132, 132))[1] < 54
    found = found_in(volume_of(field(), area=area))
    assert score(found, PLACES[PLACES[:, 1] < 54]) == 1
    assert not found.labels[0, ~area].any()


def test_foci_in_a_stack():
    assay = assays.stack(160, counts=(3, 8), pitch=2.8)
    image = assay.channel("foci")
    found = found_in(volume_of(image, pixel_size_um=assay.spacing), assay.nuclei)
    assert score(found, assay.places) > 0.96
    assert np.median(KDTree(centres_of(found, image)).query(assay.places)[0]) < 0.25


def test_a_tile_agrees_with_the_whole():
    assay = assays.foci(300, counts=(5, 30), focus_heights=(30, 200))
    volume = volume_of(assay.channel("gH2AX"))
    whole = found_in(volume, assay.nuclei)
    box = np.s_[:, 101:, 77:]
    part = found_in(
        replace(volume, data=volume.data[box]), assay.nuclei[None][box], None, whole.estimates
    )
    inner = np.s_[:, whole.margin :, whole.margin :]
    assert part.labels[inner].any()
    assert np.array_equal(part.labels[inner] > 0, whole.labels[box][inner] > 0)


def test_the_slider_and_new_parents_skip_the_filtering(monkeypatch):
    assay, run = assays.foci(300, focus_heights=(20, 100)), StageCache()
    volume, parents = volume_of(assay.channel("gH2AX")), assay.nuclei[None]
    usual = found_in(volume, parents, run).labels.max()
    monkeypatch.delattr(peaks, "smooth")
    fewer, more = (found_in(volume, parents, run, detection=d).labels.max() for d in (-1, 1))
    assert fewer < usual < more
    assert found_in(volume, parents.copy(), run).labels.max() == usual
