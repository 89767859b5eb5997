import numpy as np
import pytest
from scipy import ndimage

import segapp
from segapp.analysis.correcting import edit_for, preview_of
from segapp.core.edits import Add, Paint
from segapp.core.section import Section
from tests.pictures import CENTRES, discs

GREY, TRUTH = discs(CENTRES)
MIDDLE, DISC = CENTRES[2], TRUTH == 3
PLAIN = {"mode": "objects", "diameter": 32}
EITHER = pytest.mark.parametrize("settings", [PLAIN, {"model": "nuclei"}], ids=["plain", "preset"])


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def object_at(result, point):
    assert result.labels[point]
    return result.labels == result.labels[point]


def circle(centre, radius, turns=0.95, section=Section(0, 0), steps=(1, 1)):  # noqa: B008
    """By an unsteady hand."""
    angles = np.linspace(0, 2 * np.pi * turns, 40)
    radii = radius * (1 + 0.06 * np.sin(3 * angles))
    offsets = np.column_stack([radii * np.sin(angles), radii * np.cos(angles)]) / steps
    return tuple(section.voxel(point) for point in (offsets + centre + 0.5).tolist())


def without_middle(**settings):
    return segapp.segment(GREY, **settings).delete(MIDDLE)


@EITHER
@pytest.mark.parametrize(("radius", "turns"), [(15, 1), (22, 0.9), (21, 1.15), (20, -1)])
def test_circling_gives_the_filled_object(settings, radius, turns):
    result, path = without_middle(**settings), circle(np.add(MIDDLE, 1), radius, turns)
    for gesture in Add(path), Paint(path, radius=3):
        assert iou(object_at(result.after(gesture), MIDDLE), DISC) > 0.88
        shown, made = preview_of(result, gesture), edit_for(result, gesture)
        assert np.array_equal(shown.pins.unpack(), made.pins.unpack())


def test_a_loop_around_nothing_stays_as_drawn():
    noise = np.random.default_rng(0).normal(50, 5, (80, 80))
    result = segapp.segment(noise, **PLAIN).after(Paint(circle((40, 40), 20), radius=2))
    assert iou(object_at(result, (40, 40)), np.hypot(*np.indices((80, 80)) - 40) < 20) > 0.85


def test_an_open_stroke_and_a_loop_among_classes_stay_strokes():
    assert (
        not without_middle(**PLAIN).after(Paint(circle(MIDDLE, 22, 0.7), radius=2)).labels[MIDDLE]
    )
    classes = segapp.segment(GREY, mode="classes", n_clusters=2)
    painted = classes.after(Paint(circle(MIDDLE, 22), radius=2, class_id=3))
    assert painted.labels[MIDDLE] == classes.labels[MIDDLE]
    assert painted.labels.max() == 3


def test_a_loop_that_begins_in_an_object_extends_it():
    result, (y, x) = segapp.segment(GREY, **PLAIN), MIDDLE
    extended = result.after(Paint(circle((y, x - 22), 12), radius=1))
    assert object_at(extended, MIDDLE)[y, x - 28]
    assert object_at(extended, MIDDLE)[object_at(result, MIDDLE)].all()
    assert extended.labels.max() == result.labels.max()


def test_circling_an_object_that_is_too_large_leaves_no_rim():
    swollen = segapp.segment(GREY, **PLAIN).after(Paint(((0, *MIDDLE),), radius=18))
    result = swollen.after(Add(circle(MIDDLE, 23)))
    assert result.labels.max() == len(CENTRES)
    assert iou(object_at(result, MIDDLE), DISC) > 0.88


@EITHER
def test_a_box_gives_the_object_in_it(settings):
    y, x = MIDDLE
    result = without_middle(**settings).after(Add(((0, y + 24, x - 19), (0, y - 18, x + 25))))
    assert iou(object_at(result, MIDDLE), DISC) > 0.88


@EITHER
def test_drags_beyond_the_image_do_no_harm(settings):
    result = segapp.segment(GREY, **settings)
    assert result.after(Add(circle((-90, -90), 20))) is result
    assert result.after(Add(((0, -50, 5), (0, -20, 40)))) is result
    assert result.after(Add(circle((0, 0), 9))).labels[0, 0]
    assert result.add((0, 0)).labels[0, 0]


@EITHER
def test_a_second_click_tries_something_else(settings):
    first = without_middle(**settings).add(MIDDLE)
    assert iou(object_at(first, MIDDLE), DISC) > 0.85
    for second in first.add(MIDDLE), first.delete(MIDDLE).add(MIDDLE):
        assert iou(object_at(second, MIDDLE), object_at(first, MIDDLE)) < 0.7
        assert second.labels.max() == first.labels.max()
    assert first.add(CENTRES[0]) is first


def test_split_cuts_out_the_object_that_was_clicked():
    row = [(40, 30), (40, 59), (40, 88)]
    grey, truth = discs([*row, *CENTRES[3:]])
    joined = segapp.segment(grey, "nuclei").join(*row)
    for label, point in enumerate(row, 1):
        assert iou(object_at(joined.split(point), point), truth == label) > 0.8


@pytest.mark.parametrize("settings", [PLAIN, {"model": "nuclei"}, {"n_clusters": 1}])
def test_the_wand_follows_the_rim(settings):
    result = segapp.segment(GREY, **settings).delete(MIDDLE)
    chosen = object_at(result.after(Paint(((0, *MIDDLE),), tool="wand", radius=40)), MIDDLE)
    assert iou(chosen, DISC) > 0.93


def test_the_wand_is_round_where_there_is_no_edge():
    result = segapp.segment(np.random.default_rng(0).normal(0, 1, GREY.shape) + 200 * DISC, **PLAIN)
    chosen = object_at(result.after(Paint(((0, 30, 140),), tool="wand", radius=18)), (30, 140))
    assert (chosen ^ ndimage.median_filter(chosen, 5)).sum() < 0.02 * chosen.sum()


def test_the_eraser_parts_an_object():
    y, x = MIDDLE
    stroke = Paint(((0, y - 20, x - 20), (0, y + 20, x + 20)), radius=0, erases=True)
    labels = segapp.segment(GREY, **PLAIN).after(stroke).labels
    assert 0 != labels[y - 6, x + 6] != labels[y + 6, x - 6] != 0


@pytest.fixture(scope="module")
def ball():
    z, y, x = np.indices((24, 60, 60))
    inside = np.sqrt((2 * z - 24) ** 2 + (y - 30) ** 2 + (x - 30) ** 2) < 12
    stack = 150 * inside + np.random.default_rng(0).normal(30, 4, inside.shape)
    return segapp.segment(stack, mode="objects", diameter=24, axes="ZYX", spacing=(2, 1, 1)), inside


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_loops_boxes_and_the_eraser_work_in_each_view(ball, axis):
    (result, inside), centre = ball, (12, 30, 30)
    section = Section(axis, centre[axis])
    middle, steps = np.array(section.project(centre)), section.project((2, 1, 1))
    path, reach = circle(middle, 16, section=section, steps=steps), 16 / np.array(steps)
    corners = section.voxel(middle - reach), section.voxel(middle + reach)
    empty = result.delete(centre)
    for gesture in Add(path, axis=axis), Add(corners, axis=axis):
        assert iou(empty.after(gesture).labels > 0, inside) > 0.8
    painted = empty.after(Paint(path, radius=2, axis=axis)).labels > 0
    assert painted.sum() == painted.take(centre[axis], axis).sum()
    assert iou(painted.take(centre[axis], axis), inside.take(centre[axis], axis)) > 0.8
    erased = result.after(Paint(corners, radius=1, erases=True, axis=axis))
    assert not erased.labels[centre]
    assert erased.labels.max() == 2
    assert erased.sizes.min() > 0.35 * inside.sum()
