import numpy as np
import pytest
from PySide6.QtWidgets import QDialogButtonBox, QMessageBox

from segapp.gui.panels.arrange_dialog import ArrangeDialog
from tests.gui.conftest import CTRL, rows, written
from tests.pictures import CENTRES, discs

GREY = discs()[0]
YES, NO = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No


@pytest.fixture
def plate(tmp_path):
    (tmp_path / "plate/day 1").mkdir(parents=True)
    for well in "A01", "A02":
        written(tmp_path / f"plate/day 1/{well}_s1_w1.tif", GREY)
        written(tmp_path / f"plate/day 1/{well}_s1_w2.tif", 255 - GREY)
    return tmp_path / "plate"


def dialog_of(user):
    (dialog,) = (d for d in user.window.findChildren(ArrangeDialog) if d.isVisible())
    return dialog


def ok(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)


def previewed(dialog):
    model = dialog.view.model()
    return [
        [model.index(r, c).data() for c in range(model.columnCount() - 1)]
        for r in range(model.rowCount())
    ]


def test_a_plate_is_proposed_previewed_and_run(user, plate, tmp_path):
    user.workspace.change(mode="objects", channels=0)
    user.menu("Open folder", plate)
    dialog = dialog_of(user)
    assert dialog.pattern.currentText() == "{well}_s{site}_w{channel}"
    (tmp_path / "sheet.csv").write_text("well;drug\nA1;<b>x</b>\nA2;EGF")
    for box, text in (dialog.sheet, str(tmp_path / "sheet.csv")), (dialog.names, "DAPI"):
        box.setText(text)
        user.wait()
    assert "their number is 1" in dialog.message.text()
    assert not ok(dialog).isEnabled()
    assert previewed(dialog)[0] == ["day 1/A01_s1.tif", "A01", "1", "<b>x</b>"]
    user.type_in(dialog.names, "DAPI, GFP")
    assert user.workspace.frame.image.channel_names == ("DAPI", "GFP")
    user.menu("Run all images", tmp_path / "out")
    table = rows(tmp_path / "out/objects.csv")
    assert [row["drug"] for row in table] == ["<b>x</b>"] * 5 + ["EGF"] * 5
    assert "GFP_mean" in table[0]


def test_work_is_kept_or_asked_about(user, plate):
    user.workspace.change(mode="objects")
    user.menu("Open folder", plate / "day 1")
    dialog_of(user).reject()
    assert len(user.workspace.project.entries) == 4
    user.drag(CENTRES[0], modifiers=CTRL)

    def arrange(pattern):
        user.menu("Arrange images")
        dialog_of(user).pattern.setEditText(pattern)
        user.wait()
        user.press(ok(dialog_of(user)))

    arrange("{well}_*")
    assert (user.workspace.project.arrangement.pattern, user.labels.max()) == ("{well}_*", 4)
    user.menu("Undo")
    assert (user.workspace.project.arrangement.pattern, user.labels.max()) == ("", 4)
    user.answer(NO, YES)
    arrange("*_w{channel}")
    assert len(user.workspace.project.entries) == 4
    user.press(ok(dialog_of(user)))
    assert len(user.workspace.project.entries) == 2


def test_a_film_is_offered_and_never_assumed(user, tmp_path):
    for t in range(3):
        written(tmp_path / f"t00{t}.tif", GREY)
    user.menu("Open folder", tmp_path)
    user.menu("Arrange images")
    dialog = dialog_of(user)
    assert len(previewed(dialog)) == 3
    user.choose(dialog.pattern, "t{t}")
    user.press(ok(dialog))
    assert user.workspace.frame.image.sizes["T"] == 3


def test_layers_and_gates_follow_a_renamed_channel(user, tmp_path):
    for name in "ab":
        written(tmp_path / f"{name}.tif", np.array([GREY, GREY // 2]), metadata={"axes": "CYX"})
    (tmp_path / "r.toml").write_text(
        'channel_names = ["DAPI", "GFP"]\nmode = "objects"\nchannels = ["DAPI"]\n'
        'gates.bright = { column = "GFP_mean", above = 50 }'
    )
    user.menu("Open folder", tmp_path)
    user.menu("Open", tmp_path / "r.toml")
    panel, workspace = user.window.image_panel, user.workspace
    user.window.panels.setCurrentIndex(1)
    popup = user.window.viewer.chips.popup
    popup.contrast.edited.emit(5, 77)
    user.type_in(panel.names, "GFP, DNA")
    popup.open_above(user.canvas, 1)
    user.type_in(popup.name, "Ki67")
    popup.hide()
    user.wait()
    assert (workspace.settings.channels, workspace.layer.gates[0].column) == (("GFP",), "Ki67_mean")
    assert (user.error, user.labels.max(), workspace.displays[0].high) == ("", 5, 77)
    user.menu("Next image")
    assert workspace.frame.image.channel_names == ("GFP", "Ki67")
    user.menu("Undo")
    assert workspace.frame.image.channel_names == ("GFP", "DNA")
    user.type_in(panel.names, "one")
    assert "do not fit" in user.error
    user.qtbot.waitUntil(lambda: panel.names.text() == "GFP, DNA")


def test_names_with_wells_point_to_a_command_that_exists(user, tmp_path):
    (tmp_path / "in").mkdir()
    for well in "A01", "A02", "B01":
        written(tmp_path / f"in/plate_{well}.tif", GREY)
    user.menu("Open folder", tmp_path / "in")
    assert "File > Arrange images" in user.note
    user.menu("Arrange images")
    assert "{well}" in dialog_of(user).pattern.currentText()
    dialog_of(user).reject()
