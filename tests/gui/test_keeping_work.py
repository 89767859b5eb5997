"""Nothing that the user has made or chosen goes as a side effect."""

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QPushButton

from segapp.gui.commands import files
from segapp.gui.widgets import ask
from segapp.io.projects import load_project
from tests.gui.conftest import CTRL, rows, written
from tests.pictures import CENTRES, discs, f1

ANSWER = QMessageBox.StandardButton
GREY, TRUTH = discs()


def two_channels(path):
    channels = np.stack([discs(CENTRES[:2])[0], GREY])
    return written(path, channels, metadata={"axes": "CYX", "Channel": {"Name": ["DAPI", "GFP"]}})


def test_an_approved_mask_is_frozen_until_it_is_reopened(user, disc_file):
    user.open(disc_file, mode="objects")
    before = user.labels
    for _ in range(2):
        user.menu("Approve image")
    user.type_in(user.window.settings_panel.controls["min_size"].box, "5000")
    assert "approved" in user.note
    user.window.banner.hide()
    user.drag(CENTRES[0], modifiers=CTRL)
    assert "Reopen" in user.note
    assert np.array_equal(user.labels, before)
    user.menu("Reopen image")
    assert not user.labels.any()
    user.menu("Undo")
    assert np.array_equal(user.labels, before)


def test_save_asks_when_another_window_has_saved(new_user, disc_file, tmp_path):
    first, second, path = new_user(), new_user(), tmp_path / "p.segapp"

    def edits_in(path):
        return len(load_project(path).entries[0].work_on("objects").edits)

    first.open(disc_file, mode="objects")
    first.menu("Save project", path)
    second.open(path)
    second.drag(CENTRES[0], modifiers=CTRL)
    second.menu("Save project")
    first.answer(ANSWER.Save, ANSWER.Cancel)
    first.workspace.change(detection=0.1)
    first.menu("Quit")
    assert first.window.isVisible()
    assert edits_in(path) == 1
    first.answer(files._SAVE_AS)
    first.menu("Save project", tmp_path / "q.segapp")
    assert (edits_in(path), edits_in(tmp_path / "q.segapp")) == (1, 0)
    first.answer(files._REPLACE)
    first.menu("Save project as", path)
    assert edits_in(path) == 0
    assert first.window.isVisible()


@pytest.mark.parametrize(("key", "answer"), [("Return", "Keep"), ("Escape", ANSWER.Cancel)])
def test_the_keys_of_a_question_never_choose_its_middle_answer(user, key, answer):
    def press(box):
        box.show()
        assert len(box.findChildren(QPushButton)) == 3
        user.qtbot.keyClick(box, getattr(Qt.Key, f"Key_{key}"))
        user.qtbot.waitUntil(box.isHidden)

    user.monkeypatch.setattr(QMessageBox, "exec", press)
    assert ask(user.window, "Well?", "Keep", "Replace", ANSWER.Cancel) == answer


def test_a_typed_pixel_size_is_offered_for_the_uncalibrated_images(user, disc_file, tmp_path):
    for name in "ab":
        written(tmp_path / f"{name}.tif", GREY)
    user.open(tmp_path, mode="objects")
    for typed, answer, other in ("3", ANSWER.No, None), ("2", ANSWER.Yes, 2), ("4", ANSWER.Yes, 4):
        remaining = user.answer(answer)
        user.type_in(user.window.image_panel.pixel_size, typed)
        sizes = [entry.source.pixel_size_um for entry in user.workspace.project.entries]
        assert [size and size[2] for size in sizes] == [float(typed), other, None]
        assert not remaining


def test_a_stack_keeps_its_z_step_and_corrections_however_it_is_read(user, tmp_path):
    stack = written(tmp_path / "a.tif", np.stack([GREY] * 5), imagej=True, metadata={"axes": "ZYX"})
    user.open(stack, mode="objects", diameter=32)
    panel = user.window.image_panel
    user.type_in(panel.z_step, "2")
    assert user.workspace.frame.image.pixel_size == (2, None, None)
    panel.z_step.selectAll()
    user.qtbot.keyClicks(panel.z_step, "3\r")  # and on, before the image has been read again
    user.type_in(panel.pixel_size, "0.75")
    assert user.workspace.frame.image.pixel_size == (3, 0.75, 0.75)
    user.drag(CENTRES[0], modifiers=CTRL)
    corrected = user.labels
    user.choose(panel.stacks, "Whole")
    assert np.array_equal(user.labels, corrected)
    user.choose(panel.stacks, "Maximum")
    assert user.labels[CENTRES[0]]
    assert user.window.windowTitle().startswith("•")
    user.choose(panel.stacks, "Whole")
    assert np.array_equal(user.labels, corrected)


def test_a_taught_model_and_the_channel_outlive_presets_resets_recipes_and_modes(user, tmp_path):
    user.open(two_channels(tmp_path / "a.ome.tif"), mode="objects", channels="GFP")
    workspace, presets = user.workspace, user.window.settings_panel.finder
    user.drag(CENTRES[0], modifiers=CTRL)
    user.key("n")
    user.drag(CENTRES[0])
    user.menu("Teach from this and corrected images")
    model, edits = workspace.layer.active_model, workspace.image_layer.edits
    assert presets.currentText() == "Your model"
    assert f1(TRUTH, user.labels) == 1

    workspace.change(detection=0.5)
    user.choose(presets, "Your model")
    assert workspace.settings.detection == 0.5
    user.menu("Reset all settings")
    for choice in ("Classes", "Earlier model 1"):
        user.choose(presets, choice)
    assert (workspace.layer.active_model, workspace.settings.detection) == (model, 0)

    (tmp_path / "plain.toml").write_text('mode = "objects"')
    (tmp_path / "named.toml").write_text('[layers.cells]\nmode = "objects"')
    for put_aside in (
        lambda: user.choose(presets, "Objects"),
        lambda: user.choose(presets, "Nuclei"),
        lambda: user.menu("Load recipe or model", tmp_path / "plain.toml"),
        lambda: user.menu("Load recipe or model", tmp_path / "named.toml"),
    ):
        put_aside()
        assert workspace.project.spare_models == (model,)
        assert (workspace.settings.channels, workspace.image_layer.edits) == (("GFP",), edits)
        user.choose(presets, "Earlier model")
        assert workspace.layer.active_model is model


def test_an_image_without_the_chosen_channel_says_so_and_the_choice_stays(user, tmp_path):
    two_channels(tmp_path / "a.ome.tif")
    written(tmp_path / "b.tif", GREY)
    user.open(tmp_path, mode="objects", channels="DAPI")
    control = user.window.settings_panel.controls["channels"]
    user.menu("Next image")
    assert "no channel 'DAPI'" in user.error
    assert (control.isVisible(), control.box.currentText()) == (True, "Not here: DAPI")
    user.menu("Previous image")
    assert (user.labels.max(), user.error) == (2, "")
    user.menu("Next image")
    control.menu.actions()[0].trigger()
    user.wait()
    assert (user.labels.max(), user.error) == (5, "")


@pytest.mark.parametrize("first", ["Export mask", "Run all images"])
def test_why_a_mask_looks_black_is_said_once(user, disc_file, tmp_path, first):
    user.open(disc_file, mode="objects")
    user.menu(first, tmp_path / "out")
    assert "looks black" in user.note
    user.menu("Export mask", tmp_path / "again.tif")
    assert user.note == f"Saved {tmp_path / 'again.tif'}."


def test_scenes_are_listed_by_name(user, tmp_path):
    with tifffile.TiffWriter(tmp_path / "plate.ome.tif") as file:
        for well in ("B2", "<i>C3"):
            file.write(GREY, metadata={"Name": well})
    user.open(tmp_path / "plate.ome.tif", mode="objects")
    user.menu("Run all images", tmp_path / "out")
    user.window.image_list.grab()
    user.wait()
    model = user.window.image_list.view.model()
    titles = {model.index(row).data().splitlines()[0] for row in range(2)}
    assert titles == {"plate.ome.tif · B2", "plate.ome.tif · <i>C3"}
    assert len(rows(tmp_path / "out/images.csv")) == 2


@pytest.mark.parametrize(
    ("command", "name"), [("Save project", "p.segapp"), ("Export table", "t.csv")]
)
def test_a_read_only_file_gives_a_plain_message(user, disc_file, tmp_path, command, name):
    user.open(disc_file, mode="objects")
    (tmp_path / name).write_text("mine")
    (tmp_path / name).chmod(0o444)
    user.menu(command, tmp_path / name)
    assert user.error == f"Cannot write {tmp_path / name}: it is read-only."
    assert (tmp_path / name).read_text() == "mine"


def test_the_eraser_takes_back_a_stroke_of_a_reopened_project(user, disc_file, tmp_path):
    user.open(disc_file, mode="classes", n_clusters=2)
    before = user.labels
    user.key("b")
    user.drag(CENTRES[0])
    assert not np.array_equal(user.labels, before)
    user.menu("Save project", tmp_path / "p.segapp")
    user.open(tmp_path / "p.segapp")
    user.key("e")
    user.drag(CENTRES[0])
    assert np.array_equal(user.labels, before)
