import numpy as np
import pytest
import tifffile

import segapp
from tests import films
from tests.pictures import discs


def moving(places_by_frame):
    return np.array([discs(places)[0] for places in places_by_frame])


def follow(images, **options):
    return segapp.segment_series(images, axes="TYX", mode="objects", diameter=28, **options)


def id_at(series, t, y, x):
    return int(series.read(t)[0, y, x])


STILL = [[(30, 30), (30, 100), (90, 60)]] * 4


def test_tables_have_times_and_speeds_without_the_drift_of_the_stage(tmp_path):
    still = np.array([(20, 20), (20, 70), (70, 20), (70, 70)])
    places = [[*(still + np.array([0, 3 * t])), (100, 20 + 8 * t)] for t in range(5)]
    path, metadata = tmp_path / "film.tif", {"axes": "TYX", "finterval": 10, "unit": "um"}
    tifffile.imwrite(path, moving(places), imagej=True, resolution=(2, 2), metadata=metadata)
    series = segapp.segment_series(path, mode="objects", diameter=28)
    table, tracks = series.measure(), series.tracks
    assert np.array_equal(table["time_s"], 10 * table["t"])
    assert np.isnan(table["speed_um_per_s"][table["t"] == 0]).all()
    assert tracks["duration_s"].tolist() == [40] * 5
    assert tracks["mean_speed_um_per_s"] == pytest.approx([0, 0, 0, 0, 5 * 0.5 / 10], abs=0.04)


def test_an_object_keeps_its_id_over_a_frame_that_lacks_it():
    series = follow(moving([STILL[0], STILL[0], STILL[0][:2], STILL[0], STILL[0]]))
    assert id_at(series, 2, 90, 60) == 0
    assert id_at(series, 3, 90, 60) == id_at(series, 1, 90, 60)
    assert series.tracks["frames"].tolist() == [5, 5, 4]


def test_a_mask_that_falls_in_two_for_a_frame_is_mended_with_all_that_follows_from_it():
    images = moving([STILL[0]] * 7)
    images[3, 70:110, 59:62] = images.min()
    layers = {"nuclei": {"mode": "objects", "diameter": 28}, "wide": {"around": "nuclei"}}
    assert segapp.analyze(images[3], {"layers": layers}).summary()["nuclei_count"] == 4
    analysis = segapp.analyze(images, {"layers": layers}, axes="TYX")
    nuclei = analysis["nuclei"]
    assert id_at(nuclei, 3, 90, 53) == id_at(nuclei, 3, 90, 67) == id_at(nuclei, 0, 90, 60)
    assert nuclei.read(3)[0, 90, 50:70].all()
    assert not nuclei.tracks["divides"].any()
    assert analysis.summary()["wide_count"].tolist() == [3] * 7
    assert not nuclei.measure()["edited"].any()


def test_edits_of_links_hold_under_other_settings_and_the_later_one_wins():
    images = moving(STILL)
    series = follow(images).link((1, 30, 30), (2, 30, 100)).unlink((3, 90, 60))
    for found in series, follow(images, links=series.links, detection=0.7):
        assert id_at(found, 0, 30, 30) == id_at(found, 3, 30, 100)
        assert id_at(found, 2, 90, 60) != id_at(found, 3, 90, 60)
    again = series.link((3, 90, 60), (2, 90, 60))
    assert id_at(again, 2, 90, 60) == id_at(again, 3, 90, 60)


def test_a_marked_division_names_the_mother_and_flows_to_the_cells():
    layers = {"nuclei": {"mode": "objects", "diameter": 28}, "wide": {"around": "nuclei"}}
    before = segapp.analyze(moving(STILL), {"layers": layers}, axes="TYX")
    after = before.corrected(before["nuclei"].divide((1, 30, 30), (2, 30, 30), (2, 30, 100)))
    parents = dict(zip(*(after["nuclei"].tracks[key] for key in ("label", "parent")), strict=True))
    daughters = [id_at(after["wide"], 3, 30, x) for x in (30, 100)]
    assert [parents[label] for label in daughters] == [id_at(after["wide"], 0, 30, 30)] * 2


def test_a_gate_that_drops_changes_no_id():
    images = moving([[(30, 30), (30, 100), (90, 60)]] * 3)
    gate = {"column": "centroid_y_px", "below": 50, "drop": True}
    recipe = {"mode": "objects", "diameter": 28, "gates": {"top": gate}}
    series = segapp.analyze(images, recipe, axes="TYX")["objects"]
    assert series.tracks["label"].tolist() == [id_at(follow(images), 0, 90, 60)]


def test_a_drawn_lineage_is_found():
    film = films.film(seed=1, count=10, dividing=0.5)
    tracks = segapp.segment_series(film.images, "nuclei", axes="TYX").tracks
    assert tracks["divides"].sum() == len(film.parents) / 2 > 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.link((0, 30, 30), (1, 60, 120)), "no object at that point of frame 1"),
        (lambda s: s.link((0, 30, 30), (0, 30, 100)), "different frames"),
        (lambda s: s.unlink((9, 30, 30)), "no object"),
        (lambda s: s.unlink((30, 30)), r"\(t, y, x\)"),
        (lambda s: s.divide((0, 30, 30), (1, 30, 30), (1, 31, 31)), "two different daughters"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(call, cause):
    with pytest.raises(segapp.SegappError, match=cause):
        call(follow(moving(STILL[:2])))
