import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import measure

import segapp
from segapp.engine.editing.editor import adopted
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


UNTAUGHT_AND_PRESET = pytest.mark.parametrize(
    "settings", [segapp.Settings(mode="objects"), "nuclei"], ids=["objects", "preset"]
)
OBLONG = [(1, 0.2), (0.2, 1), (3, 1), (1, 3)]


def oblong_discs(spacing):
    """Five discs of radius 16 and two that touch them, sampled at some steps."""
    y, x = (np.arange(0, n, step) for n, step in zip(GREY.shape, spacing, strict=True))
    centres = [*CENTRES, (35, 70), (108, 104)]
    distances = np.array([np.hypot(y[:, None] - cy, x - cx) for cy, cx in centres])
    truth = (distances.argmin(0) + 1) * (distances.min(0) < 16)
    return 30 + 150 * (truth > 0) + np.random.default_rng(0).normal(0, 3, truth.shape), truth


@UNTAUGHT_AND_PRESET
@pytest.mark.parametrize("spacing", OBLONG)
def test_objects_are_found_on_oblong_pixels(settings, spacing):
    array, truth = oblong_discs(spacing)
    result = segapp.segment(array, settings, spacing=spacing)
    table = result.measure()
    assert f1(truth, result.labels) == 1
    assert result.settings.diameter * spacing[1] == pytest.approx(32, 0.2)
    assert np.median(table["area_um2"]) == pytest.approx(np.pi * 16**2, 0.06)
    assert (table["circularity"][table["neighbours"] == 0] > 0.9).all()


@pytest.mark.parametrize("spacing", OBLONG)
def test_gestures_follow_oblong_pixels(spacing):
    array, truth = oblong_discs(spacing)
    result = objects(array, spacing=spacing)
    point = tuple(np.divide(CENTRES[1], spacing))
    again = result.delete(point).add(point)
    assert again.measure()["edited"][-1]
    assert (again.labels == again.labels.max()).sum() == pytest.approx((truth == 2).sum(), 0.08)

    pair = adopted(np.isin(truth, (1, 6)).astype(np.int32)[None], "objects", 0)
    parted = result.with_edits((pair,)).split(np.divide(CENTRES[0], spacing))
    halves = np.bincount(parted.labels.ravel())[1:]
    assert halves == pytest.approx([(truth == 1).sum()] * 2, 0.1)


@pytest.mark.parametrize("spacing", [(1, 1), (1, 3), (1, 1, 1), (2.5, 1, 1), (4, 1, 1)])
@pytest.mark.parametrize(("radius", "blur"), [(6, 0), (12, 0), (12, 1), (12, 2)])
def test_bright_and_dim_balls_have_their_true_size(spacing, radius, blur):
    side = 4 * radius
    extent = (side, side, 2 * side)[-len(spacing) :]
    axes = np.ix_(*(np.arange(0, n, step) for n, step in zip(extent, spacing, strict=True)))
    inside = sum((axis % side - side / 2 + 0.2) ** 2 for axis in axes) <= radius**2
    array = 100 + inside * np.where(axes[-1] < side, 2000.0, 1000.0)
    if blur:
        blurred = ndimage.gaussian_filter(array, blur / np.array(spacing))
        array = np.random.default_rng(0).poisson(blurred)
    result = objects(
        array, axes="ZYX"[-len(spacing) :], spacing=spacing, diameter=2 * radius / spacing[-1]
    )
    assert np.bincount(result.labels.ravel())[1:] == pytest.approx([inside.sum() / 2] * 2, 0.06)


def test_a_mottled_object_keeps_its_dim_parts():
    grain = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=GREY.shape), 2)
    array = 30 + (TRUTH > 0) * (150 + 30 * grain / grain.std()).clip(90)
    assert objects(array).labels[ndimage.binary_erosion(TRUTH > 0)].all()


def test_a_dark_spot_within_an_even_object_stays_part_of_it():
    array = GREY.copy()
    array[22:26, 38:42] = 30
    assert objects(array).labels[23:26, 38:42].all()


def doubt_at(result, point):
    assert result.labels[point]
    return result.measure()["doubt"][result.labels[point] - 1]


@UNTAUGHT_AND_PRESET
def test_a_clear_lone_object_has_little_doubt(settings):
    assert (segapp.segment(GREY, settings).measure()["doubt"] < 0.35).all()


@UNTAUGHT_AND_PRESET
def test_a_pair_that_was_nearly_split_has_much_doubt(settings):
    array, _ = discs([*CENTRES, (35, 68)])
    trials = [segapp.segment(array, settings, splitting=s) for s in np.arange(1, -4.1, -0.25)]
    assert trials[0].labels[35, 34] != trials[0].labels[35, 70]
    result = next(r for r in trials if r.labels[35, 34] == r.labels[35, 70])
    assert doubt_at(result, (35, 34)) > 0.7


@UNTAUGHT_AND_PRESET
def test_an_object_that_was_nearly_lost_has_much_doubt(settings):
    dimmed = (GREY - (150 - rise) * (TRUTH == 3) for rise in np.geomspace(0.5, 40, 40))
    results = (segapp.segment(array, settings) for array in dimmed)
    result = next(r for r in results if r.labels[CENTRES[2]])
    assert doubt_at(result, CENTRES[2]) > 0.7
    assert doubt_at(result, CENTRES[0]) < 0.35


@UNTAUGHT_AND_PRESET
@pytest.mark.parametrize("splitting", [-4, 0, 3])
def test_doubt_runs_from_0_to_1(settings, splitting):
    doubts = segapp.segment(crowd(160), settings, splitting=splitting).measure()["doubt"]
    assert len(doubts)
    assert ((doubts >= 0) & (doubts <= 1)).all()
