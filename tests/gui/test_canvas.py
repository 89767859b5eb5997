import numpy as np
import pytest
from PySide6.QtWidgets import QToolButton

from segapp.core.gates import Gate
from segapp.workspace.layers import put_gate
from tests.gui.conftest import LEFT, written
from tests.pictures import CENTRES, discs


def with_channels(path, names, planes):
    metadata = {"axes": "CYX", "Channel": {"Name": names}}
    return written(
        path / "a.ome.tif", np.array(planes), metadata=metadata, photometric="minisblack"
    )


def test_tools_are_a_narrow_column_with_cursors_and_hints(user, disc_file):
    user.open(disc_file, mode="objects")
    tools, hints, cursors = user.window.tools, [], set()
    tools.hinted.connect(hints.append)
    names = {x.text() for x in tools.findChildren(QToolButton) if x.isVisible()}
    assert {"Include", "Brush"} <= names
    assert not {"Coarser", "Snap brush"} & names
    for key in "sj-b":
        assert not tools.size_box.isVisible()
        user.key(key)
        picture = user.canvas.cursor().pixmap().toImage()
        cursors.add(bytes(picture.constBits()))
    user.qtbot.waitUntil(tools.size_box.isVisible)
    assert [hint.split(":")[0] for hint in hints] == ["Split", "Join", "Coarser", "Brush"]
    assert len(cursors) == 4
    assert tools.width() < 48


def test_a_composite_is_outlined_until_the_user_chooses(user, tmp_path):
    user.open(with_channels(tmp_path, ["GFP", "DAPI"], [discs()[0]] * 2), mode="objects")
    assert [np.argmax(display.colour) for display in user.workspace.displays] == [1, 2]
    seen = user.colour_at(*CENTRES[0])
    user.key("h")
    assert user.colour_at(*CENTRES[0]) == seen
    user.key("h")
    user.choose(user.window.view_bar.styles, "Fill")
    user.workspace.change(detection=0.1)
    user.wait()
    assert user.colour_at(*CENTRES[0]) != seen


def test_the_border_of_regions_is_lined_with_white_on_a_brown_stain(user, tmp_path):
    tissue = np.full((100, 100, 3), (170, 120, 70), np.uint8)
    tissue[:, 30:] = 190, 190, 200
    user.open(written(tmp_path / "a.tif", tissue), n_clusters=2)
    picture, border = user.canvas.grab().toImage(), user.at(30, 30)
    across = [
        picture.pixelColor(border.x() + step, border.y()).lightness() for step in range(-8, 5)
    ]
    first, last = np.flatnonzero(np.greater(across, 230))
    assert max(across[first + 1 : last]) < 150


def test_the_box_of_channels_is_padded_and_drops_its_menu(user, tmp_path):
    user.open(with_channels(tmp_path, ["GFP", "DAPI"], [discs()[0]] * 2))
    control = user.window.settings_panel.controls["channels"]
    picture = control.box.grab().toImage()
    margin = {picture.pixel(x, picture.height() // 2 + y) for x in range(2, 7) for y in (-2, 0, 2)}
    assert len(margin) == 1
    user.press(control.box)
    assert control.menu.isVisible()
    user.qtbot.mouseClick(
        control.menu, LEFT, pos=control.menu.actionGeometry(control.menu.actions()[0]).center()
    )
    user.wait()
    assert control.box.currentText() == "DAPI"


def test_many_channels_and_long_texts_fit(user, tmp_path):
    names = [f"a long name for marker {n}" for n in range(40)]
    user.open(with_channels(tmp_path, names, [discs()[0]] * 40))
    chips = user.window.viewer.chips
    assert user.canvas.rect().contains(chips.geometry())
    assert sum(chip.isVisible() for chip in chips.chips) + int(chips.adjust.text()) == 40
    user.window.status.summary.setText("long " * 200)
    user.qtbot.wait(20)
    assert user.window.width() == 1280


@pytest.mark.parametrize("cause", ["size", "channel", "gate"])
def test_a_result_of_nothing_offers_a_cure_that_works(user, tmp_path, cause):
    grey = discs()[0]
    user.open(with_channels(tmp_path, ["a", "b"], [grey, 0 * grey]), mode="objects")
    notice, count = user.window.viewer.notice, user.labels.max()
    user.workspace.hold(True)
    if cause == "gate":
        put_gate(user.workspace, None, Gate("all", "area_px", above=1, drop=True))
    else:
        user.workspace.change(**({"min_size": 9999} if cause == "size" else {"channels": ["b"]}))
    user.wait()
    assert not user.labels.any()
    assert not notice.isVisible()
    user.workspace.hold(False)
    user.qtbot.waitUntil(notice.cure.isVisible, timeout=30_000)
    user.press(notice.cure)
    assert user.labels.max() == count > 0
    assert not notice.isVisible()


def test_an_error_goes_once_the_next_step_succeeds(user, disc_file):
    user.open(disc_file)
    user.workspace.change(sigma=255)
    user.workspace.set_view(opacity=0.5)
    user.wait()
    assert user.error
    user.workspace.change(sigma=1)
    user.wait()
    assert not user.error
