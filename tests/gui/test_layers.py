import numpy as np
import pytest
import tifffile
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from segapp.render.palette import layer_colour
from tests.gui.conftest import CTRL, LEFT, rows, written
from tests.pictures import CENTRES, discs


def rename(user, name):
    user.menu("Rename layer")
    editors = user.window.layer_list.findChildren(QLineEdit)
    (editor,) = (editor for editor in editors if editor.isVisible())
    user.type_in(editor, name)
    user.qtbot.waitUntil(
        lambda: not any(map(QLineEdit.isVisible, user.window.layer_list.findChildren(QLineEdit)))
    )
    user.wait()


def listed(user):
    tree = user.window.layer_list.list
    items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [(item.text(0), item.text(1)) for item in items]


def click_on(user, row):
    tree = user.window.layer_list.list
    place = tree.visualItemRect(tree.topLevelItem(row)).center()
    user.qtbot.mouseClick(tree.viewport(), LEFT, pos=place)
    user.wait()


@pytest.fixture
def layered(user, tmp_path):
    """Five discs less a deleted one, and two classes with a stroke."""
    user.open(written(tmp_path / "a.tif", discs()[0]), mode="objects")
    rename(user, "nuclei")
    user.drag(CENTRES[0], modifiers=CTRL)
    user.menu("Add layer")
    user.workspace.change(mode="classes", n_clusters=2)
    rename(user, "phases")
    user.key("b")
    user.drag(CENTRES[1])
    return user


def test_layers_keep_their_own_settings_and_corrections_through_a_save_and_a_run(layered, tmp_path):
    user, phases = layered, layered.labels
    assert phases[CENTRES[1]] != phases[CENTRES[0]]
    user.menu("Save project", tmp_path / "p.segapp")
    user.open(tmp_path / "p.segapp")
    assert listed(user) == [("nuclei", "4 objects"), ("phases", "2 classes")]
    click_on(user, 0)
    assert not user.window.class_list.isVisible()
    assert not user.window.windowTitle().startswith("•")
    nuclei = user.labels
    assert (nuclei[CENTRES[0]], nuclei[CENTRES[1]]) == (0, 1)
    user.menu("Run all images", tmp_path / "out")
    for name, labels in ("nuclei", nuclei), ("phases", phases):
        (mask,) = (tmp_path / "out").glob(f"*{name}*.tif")
        assert np.array_equal(tifffile.imread(mask), labels)
    assert rows(tmp_path / "out/images.csv")[0]["nuclei_count"] == "4"


def test_other_layers_are_outlined_in_their_colour_until_hidden(layered):
    def is_outlined():
        layered.workspace.set_view(opacity=0)
        layered.wait()
        picture, start = layered.canvas.grab().toImage(), layered.at(*CENTRES[2])
        line = [picture.pixelColor(start.x() + x, start.y()).getRgb()[:3] for x in range(90)]
        return np.isclose(line, layer_colour(0), atol=30).all(1).any()

    assert is_outlined()
    layered.window.layer_list.list.topLevelItem(0).setCheckState(0, Qt.CheckState.Unchecked)
    assert not is_outlined()


def test_undo_covers_adding_renaming_and_removing(layered):
    both, labels = listed(layered), layered.labels
    layered.menu("Remove layer")
    assert listed(layered) == both[:1]
    assert not layered.window.commands.named("Remove layer").isEnabled()
    layered.menu("Undo")
    assert listed(layered) == both
    assert np.array_equal(layered.labels, labels)
    while layered.workspace.history.past:
        layered.menu("Undo")
    assert listed(layered) == [("objects", "5 objects")]
    while layered.workspace.history.future:
        layered.menu("Redo")
    assert listed(layered) == both[:1]


@pytest.mark.parametrize("name", ["Nuclei", "../b"])
def test_a_name_that_cannot_be_a_file_of_its_own_is_refused(layered, name):
    rename(layered, name)
    assert "layer" in layered.error
    assert [name for name, _ in listed(layered)] == ["nuclei", "phases"]
