import json
import zipfile

import pytest
from PySide6.QtWidgets import QMessageBox

from tests.gui.conftest import CTRL, rows, written
from tests.io.test_guessing import FILM, FINE, plain
from tests.stacks_and_films import film

YES = QMessageBox.StandardButton.Yes


def test_one_click_changes_the_axis_of_like_images(user, tmp_path):
    for name in "ab":
        plain(tmp_path / f"{name}.tif", FILM)
    user.menu("Open folder", tmp_path)
    strip = user.window.assumptions
    assert (strip.axis_text.text(), user.note) == ("Taken as a film of 8 frames.", "")
    user.answer(YES)
    user.press(strip.swap)
    assert user.workspace.frame.image.axes == "ZYX"
    assert [entry.source.axes for entry in user.workspace.project.entries] == ["ZYX", "ZYX"]
    assert not strip.swap.isVisible()


def test_a_project_keeps_the_guess_and_one_without_is_a_stack(user, tmp_path):
    user.open(plain(tmp_path / "a.tif", FILM), mode="objects")
    user.type_in(user.window.image_panel.interval, "90")
    user.menu("Save project", tmp_path / "film.segapp")
    user.menu("Open", tmp_path / "film.segapp")
    image = user.workspace.frame.image
    assert (image.axes, image.frame_interval_s) == ("TYX", 90)

    user.press(user.window.assumptions.swap)
    y, x = divmod(int(user.labels[4].argmax()), 128)
    user.drag((y + 3, x), modifiers=CTRL)
    corrected = user.labels.copy()
    user.menu("Save project")
    old = tmp_path / "old.segapp"
    with zipfile.ZipFile(tmp_path / "film.segapp") as new, zipfile.ZipFile(old, "w") as archive:
        header = json.loads(new.read("header.json"))
        (stored,) = header["content"]["images"]
        del stored["guessed_axis"], stored["z_step"], stored["frame_interval_s"]
        stored["axes"] = None
        archive.writestr("header.json", json.dumps(header))
        for name in set(new.namelist()) - {"header.json"}:
            archive.writestr(name, new.read(name))
    user.menu("Open", old)
    assert user.workspace.frame.image.axes == "ZYX"
    assert len(user.workspace.image_layer.edits) == 1
    assert (user.labels == corrected).all()


def test_an_estimated_step_is_shown_recorded_and_changed(user, tmp_path):
    path = written(tmp_path / "a.tif", FINE[::3], imagej=True, metadata={"axes": "ZYX"})
    user.open(path, mode="objects")
    strip = user.window.assumptions
    assert strip.isVisible()
    assert strip.step_text.text().startswith("Z step estimated as 3")
    user.menu("Run all images", tmp_path / "out")
    (row,) = rows(tmp_path / "out/images.csv")
    assert (round(float(row["z_step_px"])), row["z_step_estimated"]) == (3, "TRUE")
    user.menu("Open", path)
    user.press(strip.change)
    user.type_in(strip.step, "4.5")
    assert user.workspace.frame.volume.spacing == (4.5, 1, 1)
    assert not strip.isVisible()


@pytest.mark.parametrize(
    ("name", "button", "axes"),
    [("t{:03}", "join", "TYX"), ("t{:03}", "join_other", "ZYX"), ("cells_{}", "join", "TYX")],
)
def test_numbered_files_are_joined_by_one_click(user, tmp_path, name, button, axes):
    for t, plane in enumerate(FILM):
        written(tmp_path / f"{name.format(t)}.tif", plane)
    user.menu("Open folder", tmp_path)
    user.press(getattr(user.window.assumptions, button))
    assert user.workspace.frame.image.axes == axes
    assert len(user.workspace.project.entries) == 1
    assert not user.window.assumptions.join.isVisible()


def test_numbered_fields_are_left_alone(user, tmp_path):
    for number in range(6):
        written(tmp_path / f"field_{number}.tif", film(number, frames=1)[0])
    user.menu("Open folder", tmp_path)
    assert not user.window.assumptions.isVisible()
