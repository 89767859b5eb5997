import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPointF

from segapp.core.gates import Gate
from segapp.render.palette import COLOURS
from segapp.workspace.layers import put_gate
from tests.gui.conftest import CTRL, rows, written
from tests.pictures import discs

A, B, C = (30, 30), (30, 100), (90, 60)


def film_file(folder, places_by_frame, spoil=lambda images: None):
    images = np.array([discs(places)[0] for places in places_by_frame])
    spoil(images)
    return written(folder / "film.tif", images, imagej=True, metadata={"axes": "TYX"})


def go_to(user, t):
    user.window.viewer.t.slider.setValue(t)
    user.wait()


def id_at(user, t, place):
    go_to(user, t)
    return user.workspace.outcome.label_at(0, place)


def exported(user, folder):
    user.menu("Export mask", folder / "m.tif")
    return tifffile.imread(folder / "m.tif")


@pytest.fixture
def film(user, tmp_path):
    """C is alone at first, so that its id is not its number in the later frames."""
    user.open(film_file(tmp_path, [[C], *[[A, B, C]] * 4]), mode="objects", diameter=28)
    return user


def test_the_window_has_the_ids_of_the_export_and_colours_that_hold(film, tmp_path):
    mask, colour = exported(film, tmp_path), film.colour_at(C[0] + 9, C[1] - 5)
    assert (
        [id_at(film, 3, place) for place in (C, A, B)]
        == [mask[3][p] for p in (C, A, B)]
        == [1, 2, 3]
    )
    assert film.colour_at(C[0] + 9, C[1] - 5) == pytest.approx(colour, abs=12)
    film.window.details.bring_forward("Table")
    film.wait()
    assert film.window.details.tabs["Table"].data.columns["label"].tolist() == [2, 3, 1]


def test_a_lineage_is_corrected_by_clicks_and_outlives_retuning_saving_and_a_run(film, tmp_path):
    film.key("v")
    for place in C, A, B:  # the mother in frame 0; the window goes on to frame 1 by itself
        film.drag(place)
    film.key("u")
    go_to(film, 3)
    film.drag(A)
    film.workspace.change(detection=0.6)
    film.menu("Save project", tmp_path / "p.segapp")
    film.menu("Open", tmp_path / "p.segapp")
    film.menu("Run all images", tmp_path / "out")
    parents = {int(row["label"]): int(row["parent"]) for row in rows(tmp_path / "out/tracks.csv")}
    assert [parents[id_at(film, 1, place)] for place in (A, B, C)] == [1, 1, 0]
    assert id_at(film, 2, A) != id_at(film, 3, A)

    film.key("k")
    go_to(film, 2)
    film.drag(A)
    film.drag(A)
    assert id_at(film, 2, A) == id_at(film, 3, A)
    film.menu("Undo")
    assert id_at(film, 2, A) != id_at(film, 3, A)


def test_a_click_shows_a_family_and_a_click_on_a_branch_goes_there(film):
    film.key("v")
    for place in C, A, B:
        film.drag(place)
    film.key("m")
    film.window.details.bring_forward("Tracks")
    film.drag(A)
    tab = film.window.details.tabs["Tracks"]
    assert [branch.track for branch in tab.data.branches] == [
        1,
        id_at(film, 1, A),
        id_at(film, 1, B),
    ]
    film.choose(tab.columns, "Centroid x (px)")
    assert [values.mean().round() for _, _, values in tab.data.curves] == [C[1], A[1], B[1]]
    tab.tree.clicked.emit(QPointF(4, tab.data.branches[2].row))
    film.wait()
    assert (film.workspace.frame.t, film.workspace.tracks.chosen) == (4, id_at(film, 4, B))


def test_review_begins_where_an_object_comes_from_nowhere(user, tmp_path):
    user.open(
        film_file(tmp_path, [[A, B]] * 3 + [[A, B, (62, 64)]] * 3), mode="objects", diameter=28
    )
    user.menu("Next doubtful link")
    assert (user.workspace.frame.t, user.workspace.tracks.chosen) == (3, 3)
    assert "Track 3 appears in frame 3" in user.note


def test_a_mended_frame_is_shown_as_exported_and_the_users_hand_overrules_it(user, tmp_path):
    def cut(images):
        images[3, 70:110, 59:62] = images.min()

    user.open(film_file(tmp_path, [[A, B, C]] * 7, cut), mode="objects", diameter=28)
    assert id_at(user, 3, (90, 53)) == id_at(user, 3, (90, 67))
    assert np.array_equal(user.workspace.outcome.exported(user.labels), exported(user, tmp_path)[3])
    user.drag((90, 53), modifiers=CTRL)
    assert user.workspace.outcome.counts == {"objects": 2}
    assert np.array_equal(user.workspace.outcome.exported(user.labels), exported(user, tmp_path)[3])


def test_an_automatic_gate_has_one_level_for_the_whole_film(user, tmp_path):
    def brighten(images):
        images[4:][images[4:] > 100] += 60

    user.open(film_file(tmp_path, [[A, B, C]] * 8, brighten), mode="objects", diameter=28)
    put_gate(user.workspace, None, Gate("bright", "channel_0_mean", above="auto"))
    go_to(user, 6)
    assert user.workspace.outcome.result.measure()["bright"].all()


def test_a_trail_has_its_tracks_colour_back_to_the_mother(user, tmp_path):
    places = [[(90, 30)], [(90, 45)], [(90, 60)], [(60, 80), (120, 80)], [(50, 95), (130, 95)]]
    user.open(film_file(tmp_path, places), mode="objects", diameter=28)
    go_to(user, 2)
    user.key("v")
    for place in (90, 60), *places[3]:
        user.drag(place)
    user.workspace.tracking.choose(0)
    own = {tuple(COLOURS[id_at(user, 4, place)]) for place in places[4]}
    picture = user.canvas.grab().toImage()

    def colours_down(x):
        rows = range(user.at(70, x).y(), user.at(110, x).y())
        seen = {picture.pixelColor(user.at(0, x).x(), y).getRgb()[:3] for y in rows}
        return {colour for colour in seen if max(colour) > 100}

    assert (colours_down(66), colours_down(40)) == (own, set())
