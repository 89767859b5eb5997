"""Correcting stacks, and images that are worked on in tiles."""

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPointF, Qt

from segapp.analysis import frame as frames
from tests.gui.conftest import CTRL, written
from tests.pictures import CENTRES, discs


def balls(shape, centres, radius):
    z, y, x = np.ogrid[tuple(map(slice, shape))]
    inside = [(z - a) ** 2 + (y - b) ** 2 + (x - c) ** 2 < radius**2 for a, b, c in centres]
    noise = np.random.default_rng(0).poisson(20, shape)
    return (150 * np.any(inside, 0) + noise).astype(np.uint8)


def stack_file(folder, array):
    return written(folder / "a.tif", array, imagej=True, metadata={"axes": "ZYX"})


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(frames, "_MOST_PIXELS", 100_000)
    monkeypatch.setattr(frames, "tile_side", lambda image: 256)


def near_the_middle(user, labels):
    """The (y, x) in the image of the centre of the object nearest to the marked part's."""
    places = [np.argwhere(labels == label).mean(0) for label in range(1, labels.max() + 1)]
    nearest = min(places, key=lambda place: np.hypot(*(place - np.divide(labels.shape, 2))))
    return tuple((nearest + user.workspace.frame.corner).astype(int).tolist())


def test_in_a_stack_objects_are_taken_whole_and_the_brush_keeps_to_its_plane(user, tmp_path):
    centres = (12, 20, 20), (12, 20, 36), (12, 55, 20), (12, 55, 55)
    array = balls((25, 75, 75), centres, 9)
    user.open(stack_file(tmp_path, array), mode="objects", diameter=18)
    assert user.labels.max() == 4
    user.key("j")
    user.drag((20, 20), (20, 36))
    assert user.labels[7, 20, 20] == user.labels[17, 20, 36] != 0
    user.key("s")
    user.drag((20, 20))
    assert 0 != user.labels[7, 20, 20] != user.labels[17, 20, 36] != 0
    user.drag((55, 55), modifiers=CTRL)
    assert not user.labels[:, 55, 55].any()
    user.key(Qt.Key.Key_Up)
    user.key("b")
    user.drag((20, 62))
    assert np.flatnonzero(user.labels[:, 20, 62]).tolist() == [13]
    user.menu("Export mask", tmp_path / "m.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "m.tif"), user.labels)


@pytest.mark.usefixtures("small_tiles")
def test_a_slide_is_corrected_and_taught_from_in_the_marked_part(user, tmp_path):
    user.open(written(tmp_path / "a.tif", np.tile(discs()[0], (3, 3))), mode="objects")
    user.drag(CENTRES[0], modifiers=CTRL)
    assert "marked part" in user.note
    deleted = near_the_middle(user, user.labels)
    user.drag(deleted, modifiers=CTRL)
    user.menu("Export mask", tmp_path / "m.tif")
    mask = tifffile.imread(tmp_path / "m.tif")
    assert (mask[deleted], mask.max()) == (0, 44)
    user.menu("Run all images", tmp_path / "out")
    assert np.array_equal(tifffile.imread(tmp_path / "out/a_masks.tif"), mask)
    user.menu("Teach from this and corrected images")
    assert user.workspace.layer.active_model
    assert user.labels.any()


@pytest.mark.usefixtures("small_tiles")
def test_the_classes_of_a_slide_are_learned_from_strokes(user, tmp_path):
    grey, truth = (np.tile(part, (3, 3)) for part in discs())
    user.open(written(tmp_path / "a.tif", grey), mode="classes", n_clusters=2)
    user.window.class_list.live.setChecked(True)
    user.key("b")
    y, x = np.add(CENTRES[2], discs()[0].shape).tolist()
    for row, stroke in enumerate([[(y, x - 9), (y, x + 9)], [(y, x + 20), (y, x + 60)]]):
        user.window.class_list.list.setCurrentRow(row)
        user.drag(*stroke)
    user.menu("Export mask", tmp_path / "m.tif")
    assert (tifffile.imread(tmp_path / "m.tif") == np.where(truth, 1, 2)).mean() > 0.95


@pytest.mark.usefixtures("small_tiles")
def test_a_large_stack_is_corrected_and_shows_one_plane_throughout(user, tmp_path):
    array = balls((21, 300, 300), [(10, 150, 150), (10, 110, 190), (10, 280, 280)], 8)
    user.open(stack_file(tmp_path, array), mode="objects", diameter=16)
    user.drag((150, 150), modifiers=CTRL)
    user.menu("Export mask", tmp_path / "m.tif")
    mask = tifffile.imread(tmp_path / "m.tif")
    assert (mask[:, 150, 150].max(), mask.max()) == (0, 2)
    user.drag((110, 190))
    for side in user.canvas.sides:
        row, column = side.section.project((12, 113, 193))
        seen = side.grab().toImage().pixelColor(side.to_widget(QPointF(column, row)).toPoint())
        assert seen.lightness() > 150
    bright = user.colour_at(280, 280)[0]
    user.window.viewer.z.slider.setValue(0)
    user.wait()
    assert user.colour_at(280, 280)[0] < bright / 2  # outside the marked part
