import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import measure

import segapp
from segapp.io.samples import sample_images
from tests.pictures import CENTRES, crowd, discs, f1

GREY, TRUTH = discs()
PAIRS, PAIRS_TRUTH = discs([*CENTRES, (35, 68), (106, 103)])
RNG = np.random.default_rng(0)


def objects(array, **options):
    return segapp.segment(array, mode="objects", **options)


@pytest.mark.parametrize(("array", "polarity"), [(GREY, "bright"), (255 - GREY, "dark")])
def test_size_and_polarity_are_found_and_rims_are_exact(array, polarity):
    result = objects(array)
    assert (result.settings.polarity, result.settings.diameter) == (
        polarity,
        pytest.approx(32, 0.2),
    )
    assert f1(TRUTH, result.labels) == 1
    rim = ndimage.binary_dilation(TRUTH > 0) & ~ndimage.binary_erosion(TRUTH > 0)
    assert np.array_equal(result.labels[~rim] > 0, TRUTH[~rim] > 0)


def test_necks_part_touching_discs_and_the_slider_joins_them():
    labels = objects(PAIRS).labels
    assert f1(PAIRS_TRUTH, labels) == 1
    assert objects(PAIRS, splitting=-4).labels.max() == 5


def test_a_valley_parts_what_has_no_neck_at_the_right_pixel():
    array = RNG.normal(20, 2, (90, 120))
    array[30:60, 30:91] += 150 - 70 * np.exp(-((np.arange(30, 91) - 63) ** 2) / 8)
    labels = objects(array, diameter=34, splitting=-1).labels
    assert labels.max() == 2
    assert np.abs(np.flatnonzero(np.diff(labels[45]))[1] - 62.5) <= 1


def test_uneven_light_and_dim_objects():
    brightness = np.array([0, 150, 30, 150, 150, 35])[TRUTH]
    array = brightness + np.linspace(0, 120, TRUTH.shape[1]) + RNG.normal(0, 2, TRUTH.shape)
    assert f1(TRUTH, objects(array).labels) == 1
    assert objects(array, detection=-1.5).labels.max() == 3


@pytest.mark.parametrize("settings", [segapp.Settings(mode="objects"), "nuclei"])
@pytest.mark.parametrize(
    "array",
    [
        np.full((200, 200), 7),
        RNG.normal(100, 5, (300, 300)),
        RNG.poisson(0.05, (300, 300)),
        ndimage.gaussian_filter(RNG.normal(size=(300, 300)), 0.8),
        ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(150, 150)), 1),
        RNG.normal(0, 3, (300, 300)) + np.arange(300) / 3,
        RNG.normal(220, 3, (200, 200, 3)).astype(np.uint8),
        np.ones((1, 1)),
    ],
    ids=["flat", "noise", "photons", "grain", "coarse grain", "slope", "glass", "pixel"],
)
def test_an_empty_field_has_no_objects(array, settings):
    result = segapp.segment(array, settings)
    assert result.labels.max() == len(result.measure()["label"]) == result.summary()["count"] == 0
    assert result.settings.mode == "objects"
    assert len(result.eigenvalues) <= len(result.to_networkx())


def test_filters_for_size_and_edges():
    array, _ = discs([*CENTRES, (80, 4)])
    assert objects(array).labels.max() == 6
    assert objects(array, edge_objects="drop").labels.max() == 5
    assert objects(array, min_size=700).labels.max() == 5
    assert objects(array, max_size=700).labels.max() == 1


def test_what_is_outside_the_area_counts_for_nothing():
    area = np.ones(GREY.shape, bool)
    area[128:] = False
    barred = np.where(area, GREY.astype(np.uint16), 60_000)
    result = objects(barred, area=area)
    assert np.array_equal(result.labels, objects(GREY, area=area).labels)
    assert not result.labels[~area].any()
    assert result.summary()["analysed_area_px"] == area.sum()
    assert objects(barred, area=area, edge_objects="drop").labels.max() == 3


@given(st.integers(0, 999), st.floats(-2, 2))
def test_each_id_is_one_connected_object(seed, splitting):
    labels = objects(crowd(120, seed), diameter=17, splitting=splitting).labels
    assert measure.label(labels, connectivity=1).max() == labels.max() == len(np.unique(labels)) - 1


def test_a_stack_is_segmented_in_three_dimensions():
    result = objects(sample_images()["drawn_spheres"])
    volumes = result.measure()["volume_um3"]
    assert (result.labels.shape, len(volumes)) == ((24, 128, 128), 12)
    assert 4 / 3 * np.pi * 5**3 < np.median(volumes) < 4 / 3 * np.pi * 7**3


@given(st.integers(0, 999), st.sampled_from([1, 5]))
def test_measurements_agree_with_regionprops(seed, depth):
    rng = np.random.default_rng(seed)
    raw = (rng.random((depth, 30, 40, 2)) * 60_000).astype(np.uint16)
    spacing = (2.0, 0.5, 0.5) if depth > 1 else (0.5, 0.5)
    result = segapp.segment(raw, axes="ZYXC", spacing=spacing, channels=0, n_clusters=9, sigma=1)
    table = result.measure()
    regions = measure.regionprops(result.labels, raw.squeeze(), spacing=spacing)
    right = {
        "area_um2" if depth == 1 else "volume_um3": lambda r: r.area,
        "centroid_x_um": lambda r: r.centroid[-1],
        "centroid_y_um": lambda r: r.centroid[-2],
        "major_axis_um": lambda r: r.axis_major_length,
        "channel_1_mean": lambda r: r.intensity_mean[1],
        "channel_1_min": lambda r: r.intensity_min[1],
        "channel_0_max": lambda r: r.intensity_max[0],
        "channel_0_sum": lambda r: r.image_intensity[..., 0].sum(),
    }
    if depth == 1:
        right |= {
            "perimeter_um": lambda r: r.perimeter,
            "minor_axis_um": lambda r: r.axis_minor_length,
            "eccentricity": lambda r: r.eccentricity,
        }
    for name, value in right.items():
        np.testing.assert_allclose(table[name], list(map(value, regions)), atol=1e-5, err_msg=name)


def test_neighbours_are_counted_and_nan_is_skipped():
    array = PAIRS.astype(np.float32)
    array[CENTRES[0]] = np.nan
    table = objects(array).measure()
    assert sorted(table["neighbours"]) == [0, 0, 0, 1, 1, 1, 1]
    assert (table["channel_0_mean"] > 150).all()
