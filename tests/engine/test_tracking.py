from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, optimize

import segapp
from segapp.core.volume import Volume
from segapp.engine.tracking import mending
from segapp.engine.tracking.assignment import Links, assign
from segapp.engine.tracking.detections import Detections
from segapp.engine.tracking.lineage import Fix, link
from tests import films

FLAT = 1.0, 1.0, 1.0
BYSTANDERS = [(30, 30), (30, 170), (170, 30), (170, 170), (30, 100)]


def frame_of(objects):
    """Discs, each as y and x, and perhaps its radius and its brightness."""
    y, x, radii, brightness = np.reshape(
        [(*o, *(10, 100)[len(o) - 2 :]) for o in objects], (-1, 4)
    ).T
    sizes, covariances = np.pi * radii**2, radii[:, None, None] ** 2 / 4 * np.diag([0, 1, 1])
    return Detections(sizes, np.column_stack([0 * y, y, x]), covariances, sizes * brightness, y < y)


def linked(film, *fixes, **options):
    """The objects of `film` have the first labels of each frame."""
    frames = [frame_of([*objects, *BYSTANDERS]) for objects in film]
    return link(frames, FLAT, 2, [Fix(kind, nodes) for kind, *nodes in fixes], **options)


def firsts(lineage):
    return [ids[1] for ids in lineage.ids]


def parents(lineage):
    return {i: p for i, p in enumerate(lineage.tracks["parent"].tolist(), 1) if p}


ONE, CONDENSED = [(100, 100)], [(100, 100, 7.5, 178)]
DAUGHTERS = [(100, 87, 6, 139), (100, 113, 6, 139)]
MITOSIS = [ONE] * 3 + [CONDENSED] + [DAUGHTERS] * 3


@pytest.mark.parametrize("density", [0.02, 0.05, 0.5])
def test_the_assignment_is_the_best_of_all(density):
    rng = np.random.default_rng(0)
    for shape in rng.integers(1, 90, (40, 2)):
        dense = rng.uniform(0, 12, shape).round(shape[0] % 3) * (rng.random(shape) < density)
        rows, columns = np.nonzero(dense)
        chosen = assign(Links(rows, columns + 100, dense[rows, columns]))
        best = dense[optimize.linear_sum_assignment(dense, maximize=True)].sum()
        assert chosen.odds.sum() == pytest.approx(best)
        assert len(set(chosen.firsts)) == len(set(chosen.seconds)) == len(chosen.odds)


@pytest.mark.parametrize(
    ("options", "floor"),
    [
        ({}, 0.995),
        ({"count": 60}, 0.99),
        ({"bleaching": 0.05, "dimmest": 0.2}, 0.995),
        ({"step": 5, "persistence": 0.7}, 0.98),
        ({"drift": (1, -1), "jumps": {6: (-30, 35)}}, 0.98),
        ({"shape": (20, 96, 96), "count": 8, "radius": 7, "frames": 8}, 0.99),
    ],
)
def test_drawn_lineages_are_followed(options, floor):
    film = films.film(5, **{"dividing": 0.5} | options)
    frames, ndim = list(map(films.detections, film.labels, film.images)), film.images.ndim - 1
    lineage = link(frames, (2, 1, 1), ndim, shape=film.labels.shape[1:])
    ids = np.array([ids[labels] for ids, labels in zip(lineage.ids, film.labels, strict=True)])
    _, kept, divisions = films.scores(film, ids, lineage.tracks)
    assert film.parents
    assert kept >= floor
    assert divisions >= 0.9
    in_order = list(dict.fromkeys(np.concatenate(lineage.ids).tolist()))
    assert in_order == list(range(len(lineage.tracks["label"]) + 1))


@pytest.mark.parametrize(("side", "jump"), [(12, (0, 40)), (12, (85, -120)), (2, (70, 45))])
def test_a_jump_of_the_stage_is_taken_out_even_on_a_lattice(side, jump):
    rng = np.random.default_rng(1)
    places = np.argwhere(np.ones((side, side))) * 40 + rng.uniform(-3, 3, (side**2, 2))
    radii, frames = rng.uniform(9, 11, side**2), []
    for t in range(6):
        now = places + rng.normal(0, 0.7, places.shape) + np.multiply(jump, t > 2)
        is_seen = ((now > -10) & (now < 450)).all(1)
        frames.append(frame_of(np.column_stack([now, radii * is_seen])))
    lineage = link(frames, FLAT, 2)
    assert (lineage.ids[5][1:] == lineage.ids[0][1:])[is_seen].all()
    assert lineage.drift[5] == pytest.approx((0, *jump), abs=2)


def test_a_lone_object_moves_by_itself_and_outlasts_empty_frames():
    frames = [frame_of([(50, 20 + 15 * t)] * (t not in (0, 4))) for t in range(8)]
    lineage = link(frames, FLAT, 2)
    assert [ids[1:].tolist() for ids in lineage.ids] == [[], [1], [1], [1], [], [1], [1], [1]]
    assert not lineage.drift.any()


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_film_of_nothing_has_no_tracks(count):
    frames = [frame_of([(np.nan, np.nan, 0)])] * count
    lineage = link(frames, FLAT, 2, [Fix("unlink", ((0, 1),))])
    assert [ids.tolist() for ids in lineage.ids] == [[0, 0]] * count
    assert not len(lineage.tracks["parent"])
    assert mending.propose(frames, lineage) == {}


def test_looks_tell_apart_objects_that_pass_each_other():
    film = [[(100, 70 + 12 * t, 10, 40), (104, 130 - 12 * t, 10, 200)] for t in range(6)]
    assert firsts(linked(film)) == [1] * 6


@pytest.mark.parametrize(
    "between", [[CONDENSED], [CONDENSED, []], [CONDENSED, [(100, 100, 9, 123)]], []]
)
def test_a_division_is_found_across_a_missed_frame_or_a_merged_mask(between):
    lineage = linked([ONE] * 3 + between + [DAUGHTERS] * 3)
    assert parents(lineage) == {7: 1, 8: 1}
    assert np.flatnonzero(lineage.tracks["divides"]).tolist() == [0]


def test_all_of_an_embryo_may_divide_at_once():
    places = np.argwhere(np.ones((3, 3))) * 60
    film = [[(y + v - 100, x + u - 100, *r) for y, x in places for v, u, *r in f] for f in MITOSIS]
    lineage = link(list(map(frame_of, film)), FLAT, 2)
    assert parents(lineage) == {10 + i: 1 + i // 2 for i in range(18)}


def test_a_newcomer_and_a_parted_clump_are_no_daughters_and_points_have_none():
    assert not parents(linked([ONE] * 4 + [[*ONE, (100, 124, 7)]] * 3))
    assert not parents(linked([[(100, 100, 14)]] * 4 + [[(100, 91), (100, 109)]] * 4))
    assert not parents(linked(MITOSIS, are_points=True))


def test_fixes_hold_and_the_later_of_two_wins():
    film = [[(100, 70), (100, 130)]] * 12
    across, far = ("link", (1, 1), (2, 2)), ("link", (1, 1), (10, 2))
    assert linked(film, across).ids[11][2] == 1
    assert linked(film, across, far).ids[2][2] == 2
    assert linked(film, across, far).ids[11][2] == 1
    assert linked(film, across, ("unlink", (2, 2))).ids[11][1:3].tolist() == [1, 8]
    assert linked(film, ("unlink", (2, 2)), across).ids[11][2] == 1
    divide = "divide", (3, 1), (4, 1), (5, 2)
    assert list(parents(linked(film, divide)).values()) == [1, 1]
    assert not parents(linked(film, divide, ("unlink", (5, 2))))
    assert not linked(film, divide).doubts[5][2]


def test_unlinking_a_daughter_undoes_the_division():
    lineage = linked(MITOSIS, ("unlink", (4, 2)))
    assert not parents(lineage)
    assert lineage.ids[4][2] not in lineage.ids[3]


@pytest.mark.parametrize(
    "fix",
    [
        ("link", (1, 1), (1, 2)),
        ("link", (1, 1), (2, 99)),
        ("link", (1, 1), (99, 1)),
        ("unlink", (2, 0)),
        ("divide", (2, 1), (1, 1), (3, 2)),
        ("divide", (1, 1), (2, 2), (2, 2)),
        ("divide", (1, 1), (2, 2)),
    ],
)
def test_a_senseless_fix_is_passed_over(fix):
    assert np.array_equal(np.hstack(linked(MITOSIS, fix).ids), np.hstack(linked(MITOSIS).ids))


def test_doubts_point_at_toss_ups_and_at_what_is_unexplained():
    doubts = linked([[(100, 92), (100, 108)]] * 3 + [[(92, 100), (108, 100)]] * 3).doubts
    assert doubts[3][1:3].min() > 0.5
    assert max(doubts[3][3:].max(), doubts[2].max(), doubts[4].max()) < 0.1
    for place, is_doubtful in ((100, 100), True), ((100, 5), False):
        doubts = linked([[]] * 2 + [[place]] * 3 + [[]] * 2, shape=(1, 200, 200)).doubts
        assert [doubts[t][1] > 0.5 for t in (2, 3, 4)] == [is_doubtful, False, is_doubtful]


def scene(*discs, frames=9):
    """Still discs of radius 9, as y, x and brightness, with halos and noise. Axes are TZYX."""
    labels, light = np.zeros((1, 96, 96), np.int32), np.zeros((1, 96, 96))
    y, x = np.ogrid[:96, :96]
    for label, (v, u, brightness) in enumerate(discs, 1):
        inside = np.hypot(y - v, x - u) < 9
        labels[0, inside], light[0, inside] = label, brightness
    light = ndimage.gaussian_filter(light, 0.7) + 0.2 * ndimage.gaussian_filter(light, 6)
    images = np.random.default_rng(0).normal(500 + light, 4, (frames, *light.shape))
    return images, np.array([labels] * frames)


def mend(images, labels, fixes=(), edited=(), is_dark=False):
    frames = list(map(films.detections, labels, images))
    for t in edited:
        frames[t] = replace(frames[t], is_edited=frames[t].sizes > 0)
    labels = labels.copy()
    for t, mends in mending.propose(frames, link(frames, FLAT, 2, fixes, shape=(96, 96))).items():
        volume = Volume((2000 - images[t] if is_dark else images[t])[..., None], ("nuclei",))
        edit = mending.apply(mends, labels[t], volume, (0,), is_dark, t)
        assert edit is None or (edit.t, edit.by_hand) == (t, False)
        labels[t] = films.mended(labels[t], edit)
    return labels


def counts(labels):
    return [len(np.unique(frame)) - 1 for frame in labels]


def agreement(first, second):
    return (first & second).sum() / (first | second).sum()


def test_a_mask_that_is_briefly_two_is_joined_unless_the_user_says_otherwise():
    images, labels = scene((48, 48, 100))
    labels[3:5, :, :, 48:] *= 2
    frames = list(map(films.detections, labels, images))
    assert not parents(link(frames, FLAT, 2))
    assert counts(mend(images, labels)) == [1] * 9
    assert counts(mend(images, labels, edited=[3]))[3] == 2
    assert counts(mend(images, labels, [Fix("divide", ((2, 1), (3, 1), (3, 2)))]))[3:5] == [2, 2]


@pytest.mark.parametrize("merged", [[4], [3, 4, 5], [2, 4, 6]])
def test_two_that_are_briefly_one_mask_are_parted(merged):
    images, truth = scene((48, 39, 100), (48, 57, 100))
    labels = truth.copy()
    labels[merged] = labels[merged] > 0
    parted = mend(images, labels)
    assert counts(parted) == [2] * 9
    assert agreement(parted[4] == parted[4, 0, 48, 39], truth[4] == 1) > 0.9
    assert counts(mend(images, labels, edited=[4]))[4] == 1


@pytest.mark.parametrize("is_dark", [False, True])
@pytest.mark.parametrize("missed", [[4], [3, 4, 5], [0, 1, 2, 3, 4], [4, 5, 6, 7, 8]])
def test_a_missed_object_is_recovered(missed, is_dark):
    images, truth = scene((48, 60, 1000), (48, 34, 15))
    labels = truth.copy()
    labels[missed] *= labels[missed] == 1
    recovered = mend(images, labels, is_dark=is_dark)
    assert counts(recovered) == [2] * 9
    assert agreement(recovered[4] > 1, truth[4] == 2) > 0.7


@pytest.mark.parametrize("neighbour", [0, 3000])
def test_nothing_is_recovered_from_noise_or_from_a_halo(neighbour):
    images, labels = scene((48, 55, neighbour), (48, 34, 15))
    images[3:6] = scene((48, 55, neighbour))[0][3:6]
    labels[3:6] *= labels[3:6] == 1
    assert np.array_equal(mend(images, labels), labels)


def test_the_preset_finds_nuclei_far_dimmer_than_their_neighbours():
    film = films.film(0, 1, (256, 256), 40, dimmest=0.004, brightness=3000, noise=3, offset=32768)
    truth, labels = film.labels[0], segapp.segment(film.images[0], "nuclei").labels
    assert (ndimage.mean(labels > 0, truth, np.unique(truth)[1:]) > 0.5).mean() >= 0.85


@pytest.mark.parametrize("seed", range(12))
def test_any_masks_and_fixes_give_a_sound_lineage(seed):
    rng, ndim = np.random.default_rng(seed), 2 + seed % 2
    shape = (1 + 4 * (ndim - 2), 40, 40)
    images = ndimage.gaussian_filter(rng.normal(size=(7, *shape)), (seed % 3, 1, 2, 2))
    labels = [ndimage.label(image > rng.uniform(0.3, 3) * images.std())[0] for image in images]
    frames = list(map(films.detections, labels, -images if seed % 5 == 0 else images))
    present = [(t, i + 1) for t, frame in enumerate(frames) for i in range(len(frame.sizes))]
    fixes = [
        Fix(kind, tuple(present[i] for i in np.sort(rng.choice(len(present), count))))
        for kind, count in [("link", 2), ("unlink", 1), ("divide", 3)] * 3
    ]
    lineage = link(frames, (3, 1, 1), ndim, [*fixes, Fix("link", (present[0], present[-1]))])
    assert lineage.ids[present[0][0]][1] == lineage.ids[present[-1][0]][-1]
    assert all(len(set(ids)) == len(ids) for ids in lineage.ids)
    assert all(((doubts >= 0) & (doubts <= 1)).all() for doubts in lineage.doubts)
    tracks = lineage.tracks
    for daughter, mother in parents(lineage).items():
        assert tracks["last_t"][mother - 1] < tracks["first_t"][daughter - 1]
        assert (tracks["parent"] == mother).sum() == 2
    for t, mends in mending.propose(frames, lineage).items():
        image = np.where(rng.random(shape) < 0.01, np.nan, images[t])[..., None]
        edit = mending.apply(mends, labels[t], Volume(image, ("nuclei",)), (0,), False, t)
        assert films.mended(labels[t], edit)[labels[t] > 0].all()
