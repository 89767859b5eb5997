"""A layer's columns, against scikit-image and against drawn images whose answers are known."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, spatial
from skimage import color, measure

from segapp.analysis import brightness, geometry, sampling
from segapp.analysis.frame import Frame
from segapp.analysis.result import Result
from segapp.analysis.segmentation import Segmentation
from segapp.core.labels import PackedLabels
from segapp.core.layer import LayerSpec
from segapp.core.project import SavedMask
from segapp.core.settings import Settings
from segapp.io.arrays import array_image, as_pixel_size
from tests.pictures import blobs


def layer(
    labels, pixels=None, mode="objects", tile=None, area=(), used=None, spacing=None, rgb=None
):
    """A result with just these labels."""
    stack = labels.reshape(-1, *labels.shape[-2:]).astype(np.int32)
    pixels = np.zeros(labels.shape) if pixels is None else pixels
    axes = "ZYX"[-labels.ndim :] + ("C" if pixels.ndim > labels.ndim else "")
    image = array_image(pixels, axes).reinterpreted(None, as_pixel_size(spacing), rgb)
    frame = Frame(image, area=area, tile=tile)
    saved = SavedMask(PackedLabels.of(stack), np.zeros(stack.max()), used or {})
    spec = LayerSpec(settings=Settings(mode=mode))
    result = Result(Segmentation(frame, spec, frame.box, saved=saved))
    vars(result).update(_ids=np.arange(stack.max() + 1))  # any gaps stay
    return result


def table_of(*arguments, **options):
    return layer(*arguments, **options).measured.table


def noise(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def particles(seed, shape):
    """From single pixels to long, hollow shapes."""
    return ndimage.label(blobs(seed, shape) == 3)[0]


@given(st.integers(0, 999), st.sampled_from([(1, 1), (0.3, 0.3), (0.5, 1.3)]))
def test_flat_objects_are_as_regionprops_has_them(seed, spacing):
    labels = particles(seed, (24, 30)) if seed % 2 else blobs(seed, (24, 30))
    pixels = (1000 + 9 * noise(labels.shape, seed)).astype(["u2", "f8", "i4"][seed % 3])
    table = table_of(labels, pixels, spacing=spacing)
    for row, region in enumerate(measure.regionprops(labels, pixels, spacing=spacing)):
        right = {
            "feret_max_um": region.feret_diameter_max,
            "equivalent_diameter_um": region.equivalent_diameter_area,
            "solidity": region.solidity,
            "channel_0_sd": region.intensity_std,
            "channel_0_median": np.median(pixels[labels == region.label]),
        }
        assert {name: table[name][row] for name in right} == pytest.approx(right)
        if region.eccentricity > 0.01:
            assert np.sin(table["orientation"][row] - region.orientation) == pytest.approx(
                0, abs=1e-6
            )


@pytest.mark.parametrize("spacing", [(1, 1, 1), (2.5, 0.5, 0.7)])
@pytest.mark.parametrize("seed", range(4))
def test_solids_are_as_regionprops_has_them(seed, spacing):
    labels = particles(seed, (12, 20, 24))
    table = table_of(labels, spacing=spacing)
    regions = [
        region
        for region in measure.regionprops(labels, spacing=spacing)
        if np.linalg.matrix_rank(region.coords - region.coords[0]) == 3  # or it has no hull there
    ]
    assert regions
    for region in regions:
        right = {
            "feret_max_um": region.feret_diameter_max,
            "equivalent_diameter_um": region.equivalent_diameter_area,
            "solidity": region.solidity,
        }
        assert {name: table[name][region.label - 1] for name in right} == pytest.approx(right)


@pytest.mark.parametrize("spacing", [(1, 1), (0.4, 1), (1.5, 0.5, 0.5)])
@pytest.mark.parametrize("seed", range(3))
def test_the_least_feret_diameter_is_the_narrowest_shadow(seed, spacing):
    ndim = len(spacing)
    labels = particles(seed, (8, 20, 24)[-ndim:])
    directions = noise((40_000, ndim))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    sides = np.concatenate([np.eye(ndim), -np.eye(ndim)]) / 2
    for label, found in enumerate(table_of(labels, spacing=spacing)["feret_min_um"][:12], 1):
        points = (np.argwhere(labels == label)[:, None] + sides).reshape(-1, ndim) * spacing
        narrowest = np.ptp(points[spatial.ConvexHull(points).vertices] @ directions.T, axis=0).min()
        assert found == pytest.approx(narrowest, 0.003 if ndim == 2 else 0.04)


@pytest.mark.parametrize("spacing", [(1, 1, 1), (2, 1, 1), (3, 0.5, 0.5), (2, 0.6, 1)])
@pytest.mark.parametrize("height", [14, 7])
def test_spheres_and_flat_nuclei_have_their_true_surface(spacing, height):
    z, y, x = np.indices([round(36 / step) for step in spacing]) * np.reshape(spacing, (3, 1, 1, 1))
    inside = ((z - 17.3) / height) ** 2 + ((y - 18.2) ** 2 + (x - 17.6) ** 2) / 14**2 < 1
    e = np.sqrt(1 - (height / 14.000001) ** 2)
    true = 2 * np.pi * 14**2 * (1 + (1 - e**2) / e * np.arctanh(e))
    assert table_of(inside, spacing=spacing)["surface_area_um2"] == pytest.approx([true], 0.04)


def test_ids_without_pixels_are_blank_and_nobodys_neighbour():
    labels = np.zeros((40, 60), int)
    labels[1:4, 1:4], labels[31:34, 21:24], labels[1:4, 51:54] = 2, 3, 6
    table = table_of(labels, noise(labels.shape), mode="around", spacing=(0.5, 2))
    assert table["area_um2"].tolist() == [0, 9, 9, 0, 0, 9]
    assert table["nearest_neighbour_um"][[1, 2, 5]] == pytest.approx(np.hypot(15, [40, 40, 60]))
    for name, column in table.items():
        if column.dtype.kind == "f" and name != "area_um2":
            assert np.isnan(column).tolist() == (table["area_um2"] == 0).tolist(), name


@pytest.mark.parametrize("shape", [(9, 140), (3, 9, 140), (1, 140)])
@pytest.mark.parametrize("tile", [None, 128])
@pytest.mark.parametrize("mode", ["objects", "spots"])
def test_nothing_and_next_to_nothing_are_measured(shape, tile, mode):
    labels, pixels = np.zeros(shape, int), 100 + noise((*shape, 3))
    options = {"mode": mode, "tile": tile, "rgb": True}
    assert {len(column) for column in table_of(labels, pixels, **options).values()} == {0}
    labels.flat[5] = 1
    alone = table_of(labels, pixels, **options)
    assert [alone[name][0] for name in ("feret_max_px", "solidity", "red_sd")] == [1, 1, 0]
    assert np.isnan(alone["nearest_neighbour_px"]).all()
    labels.flat[126:130], labels.flat[20:23] = 2, 3
    pixels.reshape(-1, 3)[[5, 20, 126, 127, 128, 129], 0] = np.nan, np.inf, 1, np.nan, 2, 6
    table = dict(table_of(labels, pixels, **options))
    assert np.isnan(table["red_median"][0])
    assert (table["red_median"][1], table["red_sd"][1]) == pytest.approx((2, np.std([1, 2, 6])))
    for value in (np.nan, np.inf, 0):
        assert dict(table_of(labels, np.full_like(pixels, value), **options)).keys() == table.keys()


@pytest.mark.parametrize("kind", ["u1", "u2", "i4", "f4", "f8"])
@pytest.mark.parametrize("shape", [(150, 280), (4, 140, 150)])
@pytest.mark.parametrize("mode", ["spots", "classes"])
def test_tiles_give_the_same_values(kind, shape, mode):
    labels = blobs(1, shape)
    if mode == "spots":
        labels = np.where(
            labels == 1, 1, 2 * particles(1, shape)
        )  # one spans all, and ids have gaps
    scale = {"u1": 20, "u2": 5000, "i4": 1e7}.get(kind, 0.01)
    pixels = (scale * ((6 if "u" in kind else 0) + noise((*shape, 2)))).astype(kind)
    spacing = (2, 1, 0.5)[-len(shape) :]
    whole, tiled = (table_of(labels, pixels, mode, tile, spacing=spacing) for tile in (None, 128))
    assert list(whole) == list(tiled)
    assert tiled["channel_1_median"][0] == np.median(pixels[labels == 1, 1].astype(float))
    for name in whole.keys() - {"class"}:
        np.testing.assert_allclose(tiled[name], whole[name], 1e-7, 1e-6, err_msg=name)


def crowded(cover=0.8, shape=(400, 400)):
    """Nuclei, and the light of them and their cells."""
    field = ndimage.gaussian_filter(noise(shape), 9)
    cells, nuclei = (field > np.quantile(field, 1 - share) for share in (cover, 0.15))
    texture = 1 + 3 * ndimage.gaussian_filter(noise(shape, 1), 6)
    return ndimage.label(nuclei)[0], ndimage.gaussian_filter(80 * cells * texture + 200 * nuclei, 1)


@pytest.mark.parametrize("cover", [0.2, 0.8, 0.9])
@pytest.mark.parametrize("margin", [0, 70, 300])
def test_the_background_is_the_empty_ground(cover, margin):
    labels, light = crowded(cover)
    pixels = np.dstack([100 + light + 10 * noise(light.shape), 900 + light + noise(light.shape, 2)])
    pixels = np.pad(pixels.round().astype(np.uint16), ((margin, 0), (0, margin), (0, 0)))
    measured = layer(np.pad(labels, ((margin, 0), (0, margin))), pixels).measured
    assert measured.background() == pytest.approx([100, 900], abs=1.5)
    table, level = measured.table, measured.background()[1]
    assert table["channel_1_mean_corrected"] == pytest.approx(table["channel_1_mean"] - level)
    assert table["channel_1_sum_corrected"] == pytest.approx(
        table["channel_1_mean_corrected"] * table["area_px"]
    )


@pytest.mark.parametrize("cover", [0.2, 0.8])
@pytest.mark.parametrize("counts", [0, 0.2, 3])
def test_a_ground_of_few_photons_or_none_is_no_margin(cover, counts):
    labels, light = crowded(cover)
    pixels = np.random.default_rng(0).poisson(counts + light).astype(np.uint16)
    assert layer(labels, pixels).measured.background() == pytest.approx([counts], abs=0.15)


def test_tissue_that_fades_into_the_ground_does_not_lift_it():
    field = ndimage.gaussian_filter(noise((400, 400)), 6)
    share = field.argsort(None).argsort().reshape(field.shape) / field.size
    pixels = 300 + 8000 * share**1.5 + 40 * noise(field.shape, 1)
    assert 300 < layer(share > 0.8, pixels).measured.background()[0] < 600


def test_a_shaded_ground_is_taken_at_its_middle():
    labels, light = crowded(0.2)
    pixels = 3 * light + np.linspace(80, 120, 400) + 5 * noise(light.shape)
    assert layer(labels, pixels).measured.background() == pytest.approx([100], abs=3)


@pytest.mark.parametrize("width", [1, 150])
def test_the_background_is_that_of_the_analysis_area(width):
    pixels, area = 50 + noise((300, 300)), np.zeros((300, 300), bool)
    area[:, 150 : 150 + width] = True
    pixels[area] += 100
    assert layer(area, pixels, area=area).measured.background() == pytest.approx([150], abs=0.3)


def test_a_slide_has_its_background_from_a_sample(monkeypatch):
    monkeypatch.setattr("segapp.analysis.frame._MOST_PIXELS", 100_000)
    monkeypatch.setattr(sampling, "tile_side", lambda image: 256)
    labels, light = crowded(shape=(600, 600))
    pixels = 100 + light + 5 * noise(light.shape)
    pixels[:90] = 0
    result = layer(labels, pixels, tile=256)
    assert result.measured.background() == pytest.approx([100], abs=1.5)
    assert "pixels" not in vars(result.segmentation.frame)


@pytest.mark.parametrize("glass", [(255, 255, 255), (235, 225, 205)])
def test_stains_are_measured_against_the_glass(glass):
    labels, light = crowded()
    dab = np.append(0, np.linspace(0, 1, labels.max()))
    amounts = np.dstack([0.15 * (light > 30) + 0.4 * (labels > 0), dab[labels]])
    vectors = color.rgb_from_hed[[0, 2]]
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    pixels = glass * 10 ** -(amounts @ vectors) + noise((*labels.shape, 3))
    pixels[:40] = labels[:40] = 0  # not scanned
    measured = layer(labels, pixels.round().clip(0, 255).astype(np.uint8), "around").measured
    table, is_there = measured.table, measured.table["area_px"] > 0
    assert measured.background() == pytest.approx(glass, abs=1)
    assert table["DAB_density"][is_there] == pytest.approx(dab[table["label"]][is_there], abs=0.02)
    assert table["haematoxylin_density"][is_there] == pytest.approx(0.55, abs=0.02)


@pytest.mark.parametrize(
    ("offset", "tint"), [(12, (0.1, 0.7, 0.3)), (12, (0.7, 0.7, 0.7)), (120, (0.3, 0.3, 0.2))]
)
def test_fluorescence_in_rgb_has_a_dark_ground_and_no_stains(offset, tint):
    labels, light = crowded()
    pixels = (offset + light[..., None] * tint + noise((*light.shape, 3))).round().astype(np.uint8)
    measured = layer(labels, pixels).measured
    assert measured.background() == pytest.approx([offset] * 3, abs=1)
    assert np.isnan(measured.table["DAB_density"]).all()
    assert "DAB_density" not in table_of(labels, pixels, rgb=False)


@pytest.mark.parametrize(("polarity", "sign"), [("bright", 1), ("dark", -1)])
def test_a_spot_lies_at_its_centre_of_brightness(polarity, sign):
    y, x = np.indices((20, 30))
    labels = np.zeros(y.shape, int)
    labels[3:14, 5:16], labels[16:19, 24:28] = 1, 2
    spot = np.exp(-((y - 7.3) ** 2 + (x - 11.4) ** 2) / 3) * (labels == 1)
    pixels, used = np.dstack([50 * x, 500 + sign * 90 * spot]), {"channels": (1,)}
    table = table_of(labels, pixels, "spots", used=used | {"polarity": polarity})
    assert table["centroid_y_px"] == pytest.approx([7.3, 17], abs=0.01)
    assert table["centroid_x_px"] == pytest.approx([11.4, 25.5], abs=0.01)


def test_a_column_pays_only_for_itself(monkeypatch):
    for name in ("find_medians", "find_background"):
        monkeypatch.delattr(brightness, name)
    for name in ("tally_shapes", "find_corners"):
        monkeypatch.delattr(geometry, name)
    table = table_of(blobs(0), np.ones((60, 70)))
    assert table["channel_0_sum"].tolist() == table["area_px"].tolist()


def test_columns_outlive_their_result_and_leave_no_cycle():
    right = layer(blobs(0), noise((60, 70))).measure()
    gc.disable()
    try:
        result = layer(blobs(0), noise((60, 70)))
        table, gone = result.measured.table, weakref.ref(result)
        pixels = weakref.ref(result.segmentation.frame)
        del result
        assert gone() is None
        with ThreadPoolExecutor(4) as threads:
            np.testing.assert_equal(list(threads.map(table.get, right)), list(right.values()))
        del table
        assert pixels() is None
    finally:
        gc.enable()
