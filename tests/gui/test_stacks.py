"""The views from the sides of a stack, the tools in them, and the turning view."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from tests.gui.conftest import CTRL, LEFT, PLAIN, written

SHIFT = Qt.KeyboardModifier.ShiftModifier
SHAPE, Z_STEP = (30, 80, 100), 2
LOW, HIGH, ASIDE = (7, 40, 30), (22, 40, 30), (14, 18, 75)


def stack_file(path, shape=SHAPE):
    z, y, x = np.indices(shape)
    light = np.random.default_rng(0).normal(20, 2, shape)
    for a, b, c in LOW, HIGH, ASIDE:
        light[((z - a) * Z_STEP) ** 2 + (y - b) ** 2 + (x - c) ** 2 < 100] += 150
    metadata = {"axes": "ZYX", "spacing": Z_STEP, "unit": "um"}
    return written(path, light.astype(np.uint8), imagej=True, resolution=(1, 1), metadata=metadata)


class Side:
    """One of the three views, worked by voxels."""

    def __init__(self, user, name):
        self.user = user
        self.pane = dict(zip(("XY", "XZ", "YZ"), (user.canvas, *user.canvas.sides), strict=True))[
            name
        ]

    def at(self, voxel):
        row, column = self.pane.section.project(voxel)
        return self.pane.to_widget(QPointF(column + 0.5, row + 0.5)).toPoint()

    def drag(self, *voxels, keys=PLAIN):
        places, bot = [self.at(voxel) for voxel in voxels], self.user.qtbot
        assert all(self.pane.rect().contains(place) for place in places)
        bot.mousePress(self.pane, LEFT, keys, places[0])
        for place in places[1:]:
            bot.mouseMove(self.pane, place)
        bot.mouseRelease(self.pane, LEFT, keys, places[-1])
        self.user.wait()

    def hover(self, voxel):
        for shift in 2, 0:
            self.user.qtbot.mouseMove(self.pane, self.at(voxel) + QPoint(shift, 0))
        self.user.qtbot.wait(20)
        self.user.wait()

    def colour_at(self, voxel):
        """Beside the crosshair's lines."""
        return self.pane.grab().toImage().pixelColor(self.at(voxel) + QPoint(4, 4)).getRgb()[:3]


@pytest.fixture
def views(user, tmp_path):
    user.open(stack_file(tmp_path / "stack.tif"), mode="objects", diameter=20)
    assert user.labels.max() == 3
    xy, xz, yz = (Side(user, name) for name in ("XY", "XZ", "YZ"))
    xy.drag(LOW)
    return xy, xz, yz


def test_the_views_share_crosshair_zoom_and_true_proportions(user, views):
    xy, xz, yz = views
    xz.drag(HIGH)
    assert user.canvas.camera.crosshair == HIGH
    assert user.window.viewer.z.caption.text() == "Z 22 / 29"
    assert user.workspace.outcome.request.z == 22
    assert xy.colour_at(HIGH) == pytest.approx(xz.colour_at(HIGH), abs=15)
    assert np.ptp(yz.colour_at(HIGH)) > 20  # tinted by its overlay
    assert max(yz.colour_at((14, 40, 30))) < 40
    yz.hover(LOW)
    text = user.window.status.pointer.text()
    assert "x 30, y 40, z 7" in text
    assert text.endswith(f"label {user.labels[LOW]}")

    before = xy.at(HIGH)
    xz.pane.zoom_by(1.3)
    xz.drag(HIGH, (22, 40, 50))
    assert xy.at(HIGH) != before
    assert xy.at(HIGH).x() == xz.at(HIGH).x()
    assert xy.at(HIGH).y() == yz.at(HIGH).y()
    step = xz.at((17, 40, 50)) - xz.at((7, 40, 30))
    assert step.y() == pytest.approx(step.x(), abs=1)

    user.window.commands.of(user.window.viewer.commands[0]).trigger()
    assert not xz.pane.isVisible()
    assert user.canvas.size() == user.canvas.parentWidget().size()


def test_mean_colours_are_those_of_each_view(user, views):
    user.choose(user.window.view_bar.styles, "Mean colour")
    assert min(views[1].colour_at(HIGH)) > 200  # though XY, at LOW, does not pass through it
    user.choose(user.window.view_bar.views, "Superpixels")
    assert min(views[2].colour_at(HIGH)) > 150


def test_rows_and_objects_select_each_other_in_any_plane(user, views):
    _, xz, _ = views
    table = user.window.details.tabs["Table"].view
    plain = xz.colour_at(HIGH)
    xz.drag(HIGH)
    assert table.currentIndex().row() == user.labels[HIGH] - 1
    assert min(xz.colour_at(HIGH)) > min(plain) + 10
    row = table.model().index(int(user.labels[ASIDE]) - 1, 0)
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(row).center())
    user.wait()
    assert user.canvas.camera.crosshair == pytest.approx(ASIDE, abs=1)
    user.key(Qt.Key.Key_Up)
    assert table.currentIndex() == row
    assert user.canvas.overlays["highlight"]
    assert xz.pane.overlays["highlight"]


def test_objects_above_each_other_are_joined_parted_and_deleted(user, views):
    _, xz, yz = views
    user.menu("Split")
    xz.hover(LOW)
    assert yz.pane.overlays["preview"]
    xz.drag((7, 40, 16), (7, 40, 30), (7, 40, 44))
    assert user.labels.max() == 4
    below, above = user.labels[5, 34:47, 30], user.labels[9, 34:47, 30]
    assert len({*below}) == len({*above}) == 1
    assert below[0] != above[0]
    user.menu("Join")
    xz.drag((5, 40, 30))
    yz.drag((9, 40, 30))
    assert user.labels.max() == 3
    yz.drag(HIGH, keys=CTRL)
    assert not user.labels[HIGH]
    assert user.labels[LOW]
    user.menu("Add")
    xz.drag(HIGH)
    assert (user.labels == user.labels[HIGH]).sum() == pytest.approx(2100, rel=0.3)
    xz.drag(HIGH, keys=SHIFT)
    assert user.workspace.z == 22
    assert len(user.workspace.image_layer.edits) == 4
    user.menu("Delete")
    yz.drag(LOW, (14, 40, 30), HIGH)
    assert user.labels.max() == 1


@pytest.mark.parametrize("name", ["XZ", "YZ"])
def test_brush_and_wand_work_in_their_view_and_are_truly_round(user, views, name):
    side, across = Side(user, name), 1 + (name == "YZ")
    user.window.tools.size_box.setValue(13)
    user.menu("Brush")
    spot = (14, 40, 70) if name == "XZ" else (14, 65, 30)
    side.drag(spot)
    extent = np.ptp(np.argwhere(user.labels == user.labels[spot]), axis=0) + 1
    assert (extent[0], extent[across], extent[3 - across]) == (7, 1, 13)
    user.menu("Eraser")
    side.drag(spot)
    assert user.labels.max() == 3

    ball = user.labels == user.labels[LOW]
    side.drag(LOW, keys=CTRL)
    user.menu("Wand")
    side.drag(LOW, (9, 40, 30), (14, 40, 30))
    found = user.labels == user.labels[LOW]
    assert found.sum() == found.take(LOW[across], across).sum()
    disc = ball.take(LOW[across], across).sum()
    assert (found & ball).sum() > 0.75 * max(found.sum(), disc)


def test_the_clicked_objects_turn(user, views):
    _, xz, _ = views
    turning = user.window.viewer.turning
    xz.drag(LOW)
    extent = np.ptp(turning.solids.chosen.points, axis=0)
    assert extent == pytest.approx([extent.mean()] * 3, rel=0.15)
    xz.drag(HIGH, keys=SHIFT)
    extent = np.ptp(turning.solids.chosen.points, axis=0)
    assert extent[0] > 2 * extent[1]
    before = turning.grab().toImage()
    user.qtbot.mousePress(turning, LEFT, PLAIN, QPoint(50, 50))
    user.qtbot.mouseMove(turning, QPoint(90, 80))
    user.qtbot.mouseRelease(turning, LEFT, PLAIN, QPoint(90, 80))
    assert turning.grab().toImage() != before

    xz.drag((5, 40, 30))
    assert not len(turning.solids.neighbours.points)
    user.menu("Split")
    xz.drag((7, 40, 16), (7, 40, 30), (7, 40, 44))
    assert len(turning.solids.neighbours.points)


@pytest.mark.parametrize(("shape", "share"), [((3, 80, 100), 0.85), ((150, 50, 50), 0.55)])
def test_the_sides_leave_room_for_xy(user, tmp_path, shape, share):
    user.open(stack_file(tmp_path / "stack.tif", shape), mode="objects", diameter=20)
    assert user.canvas.height() > share * user.canvas.parentWidget().height()
    user.window.viewer.z.slider.setValue(shape[0] - 1)
    xz = Side(user, "XZ")
    assert xz.pane.rect().contains(xz.at((shape[0] - 1, 25, 25)))
