import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from segapp.core.settings import FIELDS
from segapp.gui.preferences import preferences
from segapp.gui.theme import apply_theme, saved_theme
from segapp.io.models import preset
from segapp.io.samples import sample_images
from segapp.workspace.document import state_folder
from segapp.workspace.subjects import subject_of
from tests.gui.conftest import CTRL, written
from tests.pictures import CENTRES, discs

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_a_first_image_is_shown_as_each_subject_and_one_click_chooses(user):
    user.menu("Open", sample_images()["nuclei"])
    chooser, canvas = user.window.chooser, user.canvas.geometry()
    assert chooser.isVisible()
    assert not user.window.details.isVisible()
    pictures = [tile.icon().pixmap(tile.iconSize()).toImage() for tile in chooser.tiles.values()]
    assert min(picture.width() for picture in pictures) > 80
    assert pictures[0] != pictures[3] != pictures[4]
    user.press(chooser.tiles["nuclei"])
    assert subject_of(user.workspace.layer) == "nuclei"
    assert user.window.details.isVisible()
    assert user.canvas.geometry() == canvas
    user.menu("Undo")
    assert not chooser.isVisible()


def test_whoever_comes_with_a_recipe_is_not_asked(user):
    user.press(user.window.welcome.samples["cell"])
    assert not user.window.chooser.isVisible()


def test_the_window_fits_a_small_screen_with_a_folder_of_films(user, tmp_path):
    film = np.array([[discs()[0]] * 3] * 2)
    for name in "ab":
        written(tmp_path / f"{name}.tif", film, imagej=True, metadata={"axes": "TZYX"})
    apply_theme("Dark")
    user.window.files.open_with("nuclei", tmp_path)
    user.wait()
    least = user.window.minimumSizeHint()
    assert least.width() <= 1264
    assert least.height() <= 672


def test_regions_have_the_four_sliders_in_sight_and_a_preset_three(user, disc_file):
    def in_sight():
        controls = user.window.settings_panel.controls
        return {name for name, control in controls.items() if control.isVisible()}

    user.open(disc_file)
    assert {"n_segments", "compactness", "weight_sigma", "embedding_dim"} <= in_sight()
    user.choose(user.window.settings_panel.finder, "Nuclei")
    assert in_sight() == {"diameter", "detection", "splitting"}
    labels = [field.label for field in FIELDS.values()]
    assert len(set(labels)) == len(labels)


def test_no_limit_is_the_far_end_of_its_slider_and_not_a_zero(user, disc_file):
    user.open(disc_file, mode="objects")
    control = user.window.settings_panel.controls["max_size"]
    assert (control.box.text(), control.box.placeholderText()) == ("", "no limit")
    assert control.slider.value() == control.slider.maximum()
    control.slider.setValue(0)
    assert user.workspace.settings.max_size == 10
    control.slider.setValue(control.slider.maximum())
    assert user.workspace.settings.max_size == 0


def test_search_runs_a_command_and_brings_out_a_folded_setting(user, disc_file):
    def search(words):
        user.window.activateWindow()
        user.menu("Search commands")
        user.qtbot.keyClicks(user.window.search.text, words + "\r")
        user.wait()

    user.open(disc_file, mode="objects")
    search("ring add")
    assert [layer.name for layer in user.workspace.project.layers][1:] == ["expanded", "ring"]
    user.workspace.go_to_layer("objects")
    search("largest")
    assert user.window.settings_panel.controls["max_size"].isVisible()
    search("no such thing")
    assert user.window.search.isVisible()
    assert not user.window.search.hits
    user.window.search.close()


@pytest.mark.parametrize("redo", [("y", CTRL), ("z", CTRL | SHIFT)])
def test_backspace_deletes_and_redo_has_two_keys(user, disc_file, redo):
    user.open(disc_file, mode="objects")
    user.hover(*CENTRES[0])
    user.key(Qt.Key.Key_Backspace)
    user.key("z", CTRL)
    assert user.labels[CENTRES[0]]
    user.key(*redo)
    assert not user.labels[CENTRES[0]]


def test_no_key_has_two_commands(user):
    keys = [k.toString() for c in user.window.commands.commands for k in c.key_sequences]
    assert QKeySequence("Ctrl+F").toString() in keys
    assert [key for key in keys if keys.count(key) > 1] == []


def test_a_key_goes_through_the_objects_from_the_most_doubtful_on(user):
    user.press(user.window.welcome.samples["nuclei"])
    result, places = user.workspace.outcome.result, []
    user.window.doubts.pointed_out.connect(places.append)
    for _ in range(3):
        user.key("q")
    seen = [result.stack[place] for place in places]
    assert len(set(seen)) == 3
    assert result.doubts[np.subtract(seen, 1)].tolist() == sorted(result.doubts)[::-1][:3]


def test_preferences_are_kept_in_the_folder_of_state(user, disc_file):
    user.open(disc_file)
    apply_theme("Dark")
    preferences().sync()
    stored = (state_folder() / "preferences.ini").read_text("utf-8")
    assert saved_theme() == "Dark"
    assert "Dark" in stored
    assert disc_file.name in stored


def test_a_first_image_is_not_tinted_while_the_user_chooses(user, disc_file):
    user.menu("Open", disc_file)
    assert user.window.chooser.isVisible()
    assert [np.ptp(user.colour_at(*place)) for place in (CENTRES[2], (85, 10))] == [0, 0]


def test_the_panel_leads_from_a_correction_to_teaching(user, disc_file):
    card = user.window.teach_card
    user.menu("Open", disc_file)
    assert not card.isVisible()
    user.press(user.window.chooser.tiles["nuclei"])
    assert card.teach.visibleRegion().boundingRect() == card.teach.rect()
    assert not card.teach.isEnabled()
    user.drag(CENTRES[0], modifiers=CTRL)
    assert card.progress.text() == "1 correction so far"
    user.press(card.teach)
    assert "The model now segments" in user.note


def test_teaching_that_gains_nothing_says_so_and_keeps_the_tuning(user, disc_file, monkeypatch):
    monkeypatch.setattr("segapp.analysis.teaching.teach_objects", lambda *_: preset("nuclei"))
    user.menu("Open", disc_file)
    user.press(user.window.chooser.tiles["nuclei"])
    user.workspace.change(detection=0.5)
    user.drag(CENTRES[0], modifiers=CTRL)
    user.press(user.window.teach_card.teach)
    assert "nothing has changed" in user.note
    assert user.workspace.settings.detection == 0.5


def test_the_steps_of_a_recipe_stand_alone_and_go_with_it(user):
    cards = user.window.walk_through, user.window.teach_card
    user.press(user.window.welcome.assays["Nuclear translocation"][0])
    assert [card.isVisible() for card in cards] == [True, False]
    user.window.files.open_sample("nuclei")
    user.wait()
    assert [card.isVisible() for card in cards] == [False, True]
