import numpy as np
import pytest
from scipy import ndimage
from skimage import color

import segapp
from tests.assays import particles
from tests.materials import class_iou, material
from tests.pictures import phases

GREY, TRUTH = phases()


def test_islands_of_one_material_share_an_id_from_dark_to_bright():
    result = segapp.segment(GREY, mode="classes")
    assert result.settings.n_clusters == 3
    assert (result.labels == TRUTH).mean() > 0.97
    table = result.measure()
    np.testing.assert_allclose(table["fraction_of_analysed_area"], [0.3, 0.4, 0.3], atol=0.02)
    assert table["pieces"].sum() > 3


@pytest.mark.parametrize("seed", range(1, 5))
def test_mixed_rims_are_not_counted_as_classes(seed):
    assert segapp.segment(phases(seed=seed)[0], mode="classes").settings.n_clusters == 3


def test_texture_parts_materials_of_one_brightness():
    is_rough = phases((0.5, 1), seed=2)[1] > 1
    array = 120 + np.random.default_rng(0).normal(size=is_rough.shape) * np.where(is_rough, 30, 4)
    labels = segapp.segment(array, mode="classes", n_clusters=2).labels
    agreement = ((labels == 1) == is_rough).mean()
    assert max(agreement, 1 - agreement) > 0.88


def test_stains_are_separated():
    amounts = np.array([[0, 0, 0], [0.0, 0, 0.09], [0.07, 0, 0], [0, 0, 0]])[TRUTH]
    rgb = (255 * color.hed2rgb(amounts)).astype(np.uint8)
    result = segapp.segment(rgb, mode="classes", stains="dab", texture=0, n_clusters=3)
    node = result.superpixels[tuple(np.argwhere(TRUTH == 1)[0])]
    haematoxylin, dab = result.to_networkx().nodes[node]["mean"]
    assert abs(haematoxylin) < dab / 10
    with pytest.raises(segapp.SegappError, match="RGB"):
        segapp.segment(GREY, mode="classes", stains="he")


def test_fractions_leave_out_what_is_excluded():
    area = np.indices(GREY.shape)[0] < 120
    table = segapp.segment(GREY * area, mode="classes", n_clusters=3, area=area).measure()
    right = np.bincount(TRUTH[area])[1:] / area.sum()
    np.testing.assert_allclose(table["fraction_of_analysed_area"], right, atol=0.02)


def test_found_classes_keep_their_meaning_where_one_is_absent():
    model = segapp.teach([GREY], [segapp.segment(GREY, mode="classes").labels], mode="classes")
    other, truth = phases((0, 0.5), seed=5)
    result = segapp.segment(other, model=model)
    assert (result.labels == truth).mean() > 0.95
    assert result.measure()["area_px"][0] < 0.01 * other.size


def test_a_varied_material_does_not_gain_area_along_its_blurred_border():
    is_inside = phases((0.6, 1), seed=3)[1] > 1
    rng = np.random.default_rng(0)
    mottle = ndimage.gaussian_filter(rng.normal(size=is_inside.shape), 3) * 120
    array = ndimage.gaussian_filter(np.where(is_inside, 180 + mottle, 40), 2.5)
    table = segapp.segment(array, mode="classes", n_clusters=2).measure()
    assert table["fraction_of_analysed_area"][1] == pytest.approx(is_inside.mean(), abs=0.015)


def test_noise_is_one_class_and_shades_that_run_into_each_other_are_more():
    noise = np.random.default_rng(0).normal(size=(200, 200))
    assert segapp.segment(noise, mode="classes").labels.max() == 1
    assert segapp.segment(ndimage.gaussian_filter(noise, 6), mode="classes").labels.max() > 1


@pytest.mark.parametrize("kind", ["shaded", "dominant", "rare"])
def test_neither_shading_nor_a_wide_background_uses_up_a_class(kind):
    array, truth = material(kind, seed=3)
    assert class_iou(truth, segapp.segment(array, mode="classes", n_clusters=3).labels) > 0.75


def test_a_plain_slope_is_not_taken_for_shading():
    slope = np.indices((150, 150))[1] + np.random.default_rng(0).normal(0, 1, (150, 150))
    labels = segapp.segment(slope, mode="classes", n_clusters=2).labels
    assert (labels[:, :10] == 1).all()
    assert (labels[:, -10:] == 2).all()


@pytest.mark.parametrize("is_taught", [False, True])
def test_borders_leave_the_superpixels_for_the_true_outline(is_taught):
    drawn = particles(256)
    array, truth = drawn.image, 1 + (drawn.labels > 0)
    if is_taught:
        strokes = truth * (np.indices(truth.shape)[0] % 40 == 20)
        result = segapp.segment(array, model=segapp.teach([array], [strokes], mode="classes"))
    else:
        result = segapp.segment(array, mode="classes", n_clusters=2)
    by_superpixel = result.pipeline.node_labels[result.superpixels - 1]
    assert (result.labels != truth).sum() < 0.6 * (by_superpixel != truth).sum()
    assert (result.labels == 2).mean() == pytest.approx((truth == 2).mean(), abs=0.01)
