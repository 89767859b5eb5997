"""Playing a film, and stepping through it."""

import itertools
import threading
import time

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.gui.conftest import CTRL, LEFT, written


@pytest.fixture
def viewer(user, tmp_path):
    t, y, x = np.indices((4, 60, 120))
    light = np.random.default_rng(0).normal(20, 2, t.shape)
    light[(y - 30) ** 2 + (x - 20 - 25 * t) ** 2 < 81] += 150
    metadata = {"axes": "TYX", "finterval": 90}
    film = written(tmp_path / "film.tif", light.astype(np.uint8), imagej=True, metadata=metadata)
    user.open(film, mode="objects", diameter=18)
    return user.window.viewer


def test_a_film_loops_through_every_frame_until_an_edit(user, viewer):
    seen = []

    def note():
        outcome = user.workspace.outcome
        seen.append((user.workspace.frame.t, outcome.request.frame.t, time.perf_counter()))

    user.workspace.frame_changed.connect(note)
    user.qtbot.mouseClick(viewer.player, LEFT)
    user.qtbot.waitUntil(lambda: len(seen) >= 6, timeout=30_000)
    assert [row[:2] for row in seen[:5]] == [(1, 0), (2, 1), (3, 2), (0, 3), (1, 0)]
    assert sum(b[2] - a[2] for a, b in itertools.pairwise(seen[:6])) > 0.4
    user.drag((30, 20 + 25 * user.workspace.frame.t), modifiers=CTRL)
    assert user.workspace.image_layer.edits
    assert not viewer.player.isChecked()
    user.window.commands.of(viewer.commands[1]).trigger()
    assert viewer.player.isChecked()
    user.key(Qt.Key.Key_Left)
    assert not viewer.player.isChecked()


def test_a_slow_frame_is_shown_without_the_last_overlay(user, viewer, monkeypatch):
    assert viewer.t.caption.text() == "T 0 / 3 · 0:00 min"
    user.canvas.zoom_by(1.1)
    area, analyse, gate = (
        user.canvas.visible_area(),
        user.workspace.analyst.analyse,
        threading.Event(),
    )
    monkeypatch.setattr(user.workspace.analyst, "analyse", lambda r: gate.wait(20) and analyse(r))
    user.qtbot.keyClick(user.canvas, Qt.Key.Key_Right)
    user.qtbot.waitUntil(lambda: min(user.colour_at(30, 45)) > 150)
    left_behind = user.colour_at(30, 20)
    gate.set()
    user.wait()
    assert np.ptp(left_behind) == 0
    assert np.ptp(user.colour_at(36, 45)) > 20
    assert viewer.t.caption.text() == "T 1 / 3 · 1:30 min"
    assert user.canvas.visible_area() == area
