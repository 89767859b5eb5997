import gc

import numpy as np
import pytest
import tifffile
from PIL import Image as Picture
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMessageBox

from segapp.gui.commands import dialogs
from segapp.io.samples import sample_images
from tests.gui.conftest import CTRL, LEFT
from tests.pictures import CENTRES, discs, f1

ALT = Qt.KeyboardModifier.AltModifier
ANSWER = QMessageBox.StandardButton
TWIN = 35, 68
GREY, TRUTH = discs([*CENTRES, TWIN])


@pytest.fixture
def path(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY)
    return tmp_path / "a.tif"


@pytest.fixture
def fixer(user, path):
    """Objects mode, with two discs wrongly merged."""
    user.open(path, mode="objects", splitting=-4, diameter=32)
    assert user.labels.max() == 5
    return user


def test_split_is_previewed_then_made_and_outlives_retuning(fixer):
    fixer.key("s")
    plain = fixer.colour_at(*CENTRES[0])
    fixer.hover(*TWIN)
    assert fixer.colour_at(*CENTRES[0]) != plain
    assert fixer.labels.max() == 5
    fixer.drag(TWIN)
    assert f1(TRUTH, fixer.labels) == 1
    assert fixer.colour_at(*CENTRES[0]) != fixer.colour_at(*TWIN)
    twin = fixer.labels == fixer.labels[TWIN]
    fixer.type_in(fixer.window.settings_panel.controls["detection"].box, "2")
    assert np.array_equal(fixer.labels == fixer.labels[TWIN], twin)
    assert fixer.workspace.outcome.result.measure()["edited"].tolist() == [False] * 4 + [True] * 2


def test_split_along_a_line_that_stops_short(fixer):
    fixer.key("s")
    fixer.drag((85, 73), (85, 85), (85, 97))
    assert fixer.labels.max() == 6
    assert 0 != fixer.labels[83, 85] != fixer.labels[87, 85] != 0


def test_join_by_two_clicks_or_a_drag(fixer):
    fixer.key("j")
    fixer.drag(CENTRES[1])
    fixer.drag(CENTRES[3])  # the straight way there crosses a third
    assert fixer.labels[CENTRES[1]] == fixer.labels[CENTRES[3]] != fixer.labels[CENTRES[2]]
    fixer.drag(CENTRES[0], CENTRES[2], CENTRES[4])
    assert fixer.labels.max() == 2


def test_delete_three_ways_then_add_with_one_click(fixer):
    fixer.drag(CENTRES[1], modifiers=CTRL)
    fixer.hover(*CENTRES[2])
    fixer.key(Qt.Key.Key_Delete)
    fixer.key("x")
    fixer.drag(CENTRES[3])
    assert fixer.labels.max() == 2
    fixer.key("n")
    fixer.drag((88, 80))
    assert f1(TRUTH == 3, fixer.labels == fixer.labels[CENTRES[2]]) == 1


def test_brush_extends_creates_and_erases(fixer):
    fixer.key("b")
    fixer.key("]")
    fixer.drag(CENTRES[2], (85, 130))
    assert fixer.labels[89, 125] == fixer.labels[CENTRES[2]] != fixer.labels[91, 125]
    fixer.drag((155, 80), (155, 95))
    assert fixer.labels.max() == 6
    fixer.drag((150, 70), (155, 80), (155, 100), modifiers=ALT)
    assert not fixer.labels[155, 85]
    fixer.key("Z", CTRL)
    fixer.key("e")
    fixer.drag((105, 38), (155, 38))
    assert fixer.labels.max() == 7  # cut in two


def test_wand_and_snapping_brush_stop_at_edges(user, path):
    user.open(path, n_clusters=1)
    user.key("w")
    user.drag(CENTRES[2], (85, 90))
    small = (user.labels == user.labels[CENTRES[2]]).sum()
    user.key("Z", CTRL)
    user.drag(CENTRES[2], (85, 100), (85, 118))
    chosen = user.labels == user.labels[CENTRES[2]]
    assert small < 200
    assert (chosen ^ (TRUTH == 3)).sum() < 60
    user.key("B", Qt.KeyboardModifier.ShiftModifier)
    user.drag(CENTRES[2], (85, 150))
    superpixels = user.workspace.outcome.result.superpixels
    assert (user.labels[superpixels == superpixels[85, 140]] == user.labels[CENTRES[2]]).all()


def test_one_region_gets_finer_or_coarser(user, path):
    user.open(path, n_clusters=6)
    before = user.labels
    user.press(user.window.tools.widgetForAction(user.window.commands.named("Finer")))
    user.drag(TWIN)
    rest = before != before[TWIN]
    assert user.labels[TWIN] != user.labels[CENTRES[0]]
    assert f1(before * rest, user.labels * rest) == 1
    count = user.labels.max()
    user.key("-")
    user.drag(TWIN)
    assert user.labels.max() == count - 1
    assert f1(before * rest, user.labels * rest) == 1


def test_a_drag_of_a_slider_is_one_step_to_undo(fixer):
    slider = fixer.window.settings_panel.controls["detection"].slider
    steps = len(fixer.workspace.history.past)
    grip = QPoint(slider.width() // 2, slider.height() // 2)
    fixer.qtbot.mousePress(slider, LEFT, pos=grip)
    for step in (5, 10, 15):
        fixer.qtbot.mouseMove(slider, grip + QPoint(step, 0))
    fixer.qtbot.mouseRelease(slider, LEFT, pos=grip + QPoint(15, 0))
    moved = fixer.workspace.settings.detection
    assert (moved > 0, len(fixer.workspace.history.past)) == (True, steps + 1)
    fixer.menu("Undo")
    assert fixer.workspace.settings.detection == 0
    fixer.menu("Redo")
    assert fixer.workspace.settings.detection == moved


@pytest.mark.parametrize("name", ["ids.tif", "palette.png", "colours.png", "ids.npy"])
def test_a_mask_from_elsewhere_can_be_corrected(fixer, tmp_path, name):
    mask = (TRUTH * 9).astype(np.uint8)
    colours = np.random.default_rng(0).integers(1, 255, (256, 3), np.uint8)
    colours[0] = 0
    picture = Picture.fromarray(colours[mask] if name == "colours.png" else mask)
    if name == "palette.png":
        picture.putpalette(colours[::-1].tobytes())
    np.save(tmp_path / name, mask) if name.endswith("npy") else picture.save(tmp_path / name)
    fixer.menu("Start from a mask", tmp_path / name)
    fixer.drag(TWIN, modifiers=CTRL)
    assert np.array_equal(fixer.labels > 0, (TRUTH > 0) & (TRUTH < 6))
    assert fixer.labels.max() == 5


def test_a_mask_of_another_size_changes_nothing(fixer, tmp_path):
    tifffile.imwrite(tmp_path / "m.tif", TRUTH[1:])
    fixer.menu("Start from a mask", tmp_path / "m.tif")
    assert "167 x 176" in fixer.error
    assert not fixer.workspace.image_layer.edits


def test_unsaved_work_is_asked_about(fixer, path, tmp_path):
    fixer.drag(TWIN, modifiers=CTRL)
    remaining = fixer.answer(ANSWER.Cancel, ANSWER.Cancel, ANSWER.Save)
    fixer.menu("Open", path)
    fixer.menu("Quit")
    assert fixer.window.isVisible()
    assert fixer.labels.max() == 4
    fixer.menu("Quit", tmp_path / "work")
    assert not remaining
    assert not fixer.window.isVisible()
    assert (tmp_path / "work.segapp").exists()


def test_a_saved_mask_is_shown_without_being_made_again(fixer, tmp_path):
    before = fixer.labels
    fixer.menu("Save project", tmp_path / "a.segapp")
    fixer.menu("Open", tmp_path / "a.segapp")
    assert fixer.window.status.summary.text() == "5 objects · as saved"
    assert np.array_equal(fixer.labels, before)
    assert "superpixels" not in vars(fixer.workspace.outcome.result.pipeline)


def test_work_is_offered_again_after_a_crash(new_user, path):
    first = new_user()
    first.open(path, mode="objects")
    first.drag(TWIN, modifiers=CTRL)
    first.qtbot.waitUntil(first.window.files.document.backup.exists)
    second = new_user()
    assert not second.window.files.offer_recovery()  # its owner is alive
    first.window.files._lock.unlock()
    second.answer(ANSWER.Open)
    assert second.window.files.offer_recovery()
    second.wait()
    assert np.array_equal(second.labels, first.labels)
    assert second.window.files.document.has_unsaved_work


def test_a_moved_image_is_found_and_a_changed_one_reported(fixer, path, tmp_path):
    fixer.drag(TWIN, modifiers=CTRL)
    (tmp_path / "work").mkdir()
    fixer.menu("Save project", tmp_path / "work/a")
    labels = fixer.labels
    fixer.menu("Open", sample_images()["cell"])  # Windows locks a file while it is on show
    gc.collect()
    moved = path.rename(tmp_path / "renamed.tif")
    fixer.monkeypatch.setattr(dialogs.Dialogs, "to_open", lambda *_: moved)
    fixer.window.files.open(tmp_path / "work/a.segapp")
    fixer.wait()
    assert fixer.workspace.entry.source.path == moved
    assert np.array_equal(fixer.labels, labels)
    tifffile.imwrite(path, GREY + 1)
    fixer.answer(ANSWER.No)
    fixer.window.files.open(tmp_path / "work/a.segapp")
    fixer.wait()
    assert "has changed" in fixer.error


def test_a_small_faint_object_beside_a_bright_one_is_added_at_its_own_size(user, tmp_path):
    speck = np.hypot(*(np.indices(GREY.shape) - np.array([85, 108])[:, None, None])) < 5
    tifffile.imwrite(tmp_path / "a.tif", GREY + 20 * speck.astype(np.uint8))
    user.open(tmp_path / "a.tif", mode="objects", diameter=32)
    assert user.labels[85, 108] == 0
    user.key("n")
    user.drag((85, 108))
    added = user.labels == user.labels[85, 108]
    assert (added & speck).sum() > 0.5 * (added | speck).sum()


@pytest.mark.parametrize("key", ["n", "b"])
def test_circling_gives_the_object_and_not_a_ring(fixer, key):
    fixer.drag(CENTRES[2], modifiers=CTRL)
    fixer.key(key)
    angles = np.linspace(0, 6, 14)
    fixer.drag(*zip(85 + 22 * np.sin(angles), 85 + 22 * np.cos(angles), strict=True))
    assert ((fixer.labels == fixer.labels[CENTRES[2]]) ^ (TRUTH == 3)).sum() < 80


def test_a_box_dragged_with_add_gives_the_object_in_it(fixer):
    fixer.drag(CENTRES[2], modifiers=CTRL)
    fixer.key("n")
    fixer.drag((62, 64), (80, 80), (105, 108))
    assert ((fixer.labels == fixer.labels[CENTRES[2]]) ^ (TRUTH == 3)).sum() < 80
