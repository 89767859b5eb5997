"""What spoils an image neither steers the estimates nor is counted."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import segapp
from tests.pictures import f1

SIDE = 256
Y, X = np.indices((SIDE, SIDE))


@pytest.fixture(params=[segapp.Settings(mode="objects"), "nuclei"], ids=["objects", "preset"])
def segment(request):
    return lambda array, **options: segapp.segment(array, request.param, **options)


def ellipses(half_axes, room=None, seed=0):
    """The labels of ellipses that do not touch, and lie within some `room`."""
    rng, truth = np.random.default_rng(seed), np.zeros((SIDE, SIDE), int)
    for number, (a, b) in enumerate(half_axes, 1):
        while number not in truth:
            cy, cx = rng.uniform(a + 3, SIDE - a - 3, 2)
            w = (X - cx + 1j * (Y - cy)) * np.exp(1j * rng.uniform(0, np.pi))
            near = np.hypot(w.real / (a + 5), w.imag / (b + 5)) < 1
            if not truth[near].any() and (room is None or room[near].all()):
                truth[np.hypot(w.real / a, w.imag / b) < 1] = number
    return truth


def photographed(light, background=500, seed=0):
    """With texture, blur and shot noise."""
    rng = np.random.default_rng(seed)
    grain = ndimage.gaussian_filter(rng.normal(size=light.shape), 2)
    light = ndimage.gaussian_filter(light * (1 + 0.1 * grain / grain.std()), 1.2)
    return rng.poisson(background + light).astype(np.uint16)


def as_jpeg(array, quality):
    file = io.BytesIO()
    Image.fromarray(array.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return np.array(Image.open(file))


RADII = np.hypot(Y - 128, X - 128)
TRUTH = ellipses([(13, 11)] * 14, (RADII < 118) & (Y < 205) & (X > 35))
NUCLEI = photographed(400.0 * (TRUTH > 0))
FIELDS = {
    "bright": (NUCLEI // 8).astype(np.uint8),
    "dark": (255 - NUCLEI // 6).astype(np.uint8),
}
MARGINS = {
    "three columns": X < 3,
    "wide": (X < 30) | (Y > 210),
    "round field": RADII > 124,
    "turned": np.abs(Y - 128) + np.abs(X - 128) > 185,
}


def assert_found(result, truth=TRUTH):
    assert f1(truth, result.labels) == 1


@pytest.mark.parametrize("polarity", FIELDS)
@pytest.mark.parametrize("value", [0, 255, np.nan])
@pytest.mark.parametrize("margin", MARGINS)
def test_fill_is_left_out(segment, margin, value, polarity):
    result = segment(np.where(MARGINS[margin], value, FIELDS[polarity]))
    assert_found(result)
    assert result.settings.diameter == pytest.approx(24, 0.2)


@pytest.mark.parametrize("polarity", FIELDS)
def test_a_field_stop_with_a_soft_edge_and_noise_is_left_out(segment, polarity):
    light = FIELDS[polarity] * ndimage.gaussian_filter(1.0 * (RADII < 124), 1.5)
    assert_found(segment(light + np.random.default_rng(0).normal(8, 1.5, light.shape)))


def lettered(array, ink, size, strip=None):
    canvas = Image.fromarray(array.copy())
    pen = ImageDraw.Draw(canvas)
    if strip is not None:
        pen.rectangle([0, 212, SIDE, SIDE], fill=strip)
    pen.rectangle([150, 244, 240, 248], fill=ink)
    pen.text((160, 214), "50 um", fill=ink, font=ImageFont.load_default(size))
    pen.text((6, 222), "12:30 h", fill=ink, font=ImageFont.load_default(size))
    return np.array(canvas)


@pytest.mark.parametrize("polarity", FIELDS)
@pytest.mark.parametrize("size", [14, 24])
@pytest.mark.parametrize(("ink", "strip"), [(255, None), (0, None), (255, 0), (0, 255)])
def test_bars_and_lettering_are_left_out(segment, ink, strip, size, polarity):
    assert_found(segment(lettered(FIELDS[polarity], ink, size, strip)))


@pytest.mark.parametrize("polarity", FIELDS)
def test_a_grey_frame_is_left_out(segment, polarity):
    assert_found(segment(np.pad(FIELDS[polarity], 12, constant_values=128)), np.pad(TRUTH, 12))


def test_a_bar_is_left_out_of_a_jpeg(segment):
    assert_found(segment(as_jpeg(lettered(FIELDS["bright"], 255, 20), 85)))


@pytest.mark.parametrize("times", [8, 50])
@pytest.mark.parametrize("radius", [2, 5])
def test_brilliant_specks_are_left_out(segment, radius, times):
    specks = (np.hypot(Y - 230, X - 40) < radius) + 0.7 * (np.hypot(Y - 20, X - 18) < radius)
    assert_found(segment(NUCLEI + 400 * times * ndimage.gaussian_filter(specks, 1)))


def test_one_brilliant_nucleus_is_no_speck(segment):
    assert_found(segment(photographed(np.where(TRUTH == 1, 4000.0, 400.0 * (TRUTH > 0)))))


@pytest.mark.parametrize("half_axes", [(13, 11), (12, 3)])
def test_saturated_objects_are_no_paint(segment, half_axes):
    truth = ellipses([half_axes] * 25)
    assert_found(segment(photographed(350.0 * (truth > 0), 20).clip(0, 255)), truth)


def test_a_background_that_is_clipped_to_black_is_no_fill(segment):
    assert_found(segment(NUCLEI.clip(580) - 580))
    assert_found(segment(NUCLEI * (TRUTH > 0)))


@pytest.mark.parametrize("spoiled", ["margin", "lettering", "speck"])
def test_tiles_leave_out_the_same(segment, spoiled):
    array = {
        "margin": np.pad(FIELDS["dark"], ((0, 0), (0, 230))),
        "lettering": lettered(FIELDS["bright"], 255, 20),
        "speck": NUCLEI
        + 20_000 * ndimage.gaussian_filter(1.0 * (np.hypot(Y - 230, X - 40) < 5), 1),
    }[spoiled]
    assert f1(TRUTH, segment(array, tile=128).labels[:, :SIDE]) == 1


@pytest.mark.parametrize("quality", [10, 30, 60, 90])
@pytest.mark.parametrize("noise", [2, 6])
def test_jpeg_blocks_are_no_objects(segment, noise, quality, request):
    strays = 5 if "preset" in request.node.name else 0  # of a thousand blocks
    glass = np.random.default_rng(0).normal(40, noise, X.shape) + X / 40
    assert segment(as_jpeg(glass, quality)).labels.max() <= strays
    labels = segment(as_jpeg(glass + (NUCLEI - 500.0) / 4 * (TRUTH > 0), quality)).labels
    assert f1(TRUTH, labels) >= 1 - strays / 30


def test_single_photons_are_no_objects(segment):
    photons = np.random.default_rng(0).poisson(0.07, (128, 128)).repeat(2, 0).repeat(2, 1)
    assert segment((3 * photons).astype(np.uint8)).labels.max() == 0


def test_small_spots_are_no_noise(segment):
    truth = ellipses([(2.5, 2.5)] * 40)
    assert segment(photographed(300.0 * (truth > 0), 20).clip(0, 255)).labels.max() == 40


@pytest.mark.parametrize("share", [0.06, 0.1, 0.2])
def test_dim_nuclei_are_found_beside_bright_ones(segment, share):
    light = 3000 * np.where(TRUTH % 2, 1, share) * (TRUTH > 0)
    assert_found(segment(photographed(light, 100)))


@pytest.mark.parametrize(("times", "least"), [(2, 1), (4, 0.85)])
def test_speckled_nuclei_are_whole(segment, times, least):
    truth = ellipses([(24, 20)] * 8)
    centres = np.random.default_rng(0).random(truth.shape) < 1 / 130
    spots = ndimage.distance_transform_edt(~(centres & ndimage.binary_erosion(truth, iterations=4)))
    labels = segment(photographed(300.0 * (truth > 0) * (1 + times * (spots < 2.6)))).labels
    assert labels.max() == 8
    assert f1(truth, labels) >= least


@pytest.mark.parametrize("half_axes", [(18, 6), (24, 6), (30, 5)])
def test_long_nuclei_are_whole(segment, half_axes):
    truth = ellipses([half_axes] * 12)
    assert_found(segment(photographed(500.0 * (truth > 0))), truth)


@pytest.mark.parametrize(("large", "small"), [(2, 20), (5, 8)])
def test_small_nuclei_are_found_among_large_ones(segment, large, small):
    truth = ellipses([(30, 27)] * large + [(9, 8)] * small)
    assert_found(segment(photographed(500.0 * (truth > 0))), truth)


def test_an_embryo_is_not_one_object(segment):
    is_nucleus = np.hypot(Y % 13 - 6, X % 13 - 6) < 4.5
    assert segment(photographed((RADII < 100) * (300.0 + 400 * is_nucleus))).labels.max() > 100


def test_a_nucleus_that_is_cropped_tightly_is_found(segment):
    truth = (np.hypot((Y - 128) / 30, (X - 128) / 22) < 1).astype(int)
    box = np.s_[95:162, 103:154]
    assert_found(segment(photographed(500.0 * truth)[box]), truth[box])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("is_textured", [False, True])
@pytest.mark.parametrize("radius", [20, 60, 110, 130])
def test_a_lone_object_is_whole(segment, radius, is_textured, sign):
    truth = (radius > RADII).astype(int)
    even = 150 * truth + np.random.default_rng(0).normal(40, 2, truth.shape)
    assert_found(
        segment(sign * (1.0 * photographed(500.0 * truth) if is_textured else even)), truth
    )
