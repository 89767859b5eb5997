import numpy as np
import pytest

import segapp
from tests.gui.conftest import CTRL, written
from tests.pictures import CENTRES, discs

IMAGE = np.tile(discs()[0], (3, 3))
MIDDLE, CORNER = np.add(CENTRES[2], (168, 176)), CENTRES[0]


@pytest.fixture
def large(user, tmp_path, monkeypatch):
    monkeypatch.setattr("segapp.workspace.glimpses._LARGE", 100_000)
    monkeypatch.setattr("segapp.workspace.glimpses._SIDE", 180)
    monkeypatch.setattr("segapp.workspace.contact_sheet._SIDE", 180)
    user.open(written(tmp_path / "a.tif", IMAGE), mode="objects")
    user.workspace.set_view(style="fill", opacity=1)
    user.wait()
    return user


def is_grey(colour):
    return np.ptp(colour) < 5


def test_a_held_slider_changes_the_middle_of_the_view_and_the_rest_follows(large):
    colour = large.colour_at(*MIDDLE)
    large.workspace.hold(True)
    large.workspace.change(detection=0.2)
    large.wait()
    assert large.colour_at(*MIDDLE) == colour
    large.workspace.change(min_size=5000)
    large.wait()
    assert is_grey(large.colour_at(*MIDDLE))
    assert not is_grey(large.colour_at(*CORNER))
    large.workspace.hold(False)
    large.wait()
    assert not large.labels.any()


def test_the_previewed_square_is_named_and_the_rest_fades_until_it_follows(large):
    def is_named():
        picture, above = large.canvas.grab().toImage(), large.at(162, 264)
        row = (picture.pixelColor(above.x() + x, above.y() - 14) for x in range(-20, 20))
        return any(colour.lightness() > 200 and not colour.saturation() for colour in row)

    tint = np.ptp(large.colour_at(*CORNER))
    large.workspace.hold(True)
    large.workspace.change(detection=0.2)
    large.wait()
    assert is_named()
    assert np.ptp(large.colour_at(*CORNER)) < tint / 2
    large.workspace.hold(False)
    large.wait()
    assert not is_named()
    assert np.ptp(large.colour_at(*CORNER)) == tint


def test_a_cancelled_result_is_no_longer_promised(large):
    large.workspace.hold(True)
    large.workspace.change(detection=0.2)
    large.wait()
    large.workspace.hold(False)
    large.window.status.cancel.click()
    large.wait()
    assert "only a preview" in large.window.status.summary.text()


def test_a_correction_stays_in_a_glimpse(large):
    large.drag(MIDDLE, modifiers=CTRL)
    large.workspace.hold(True)
    large.workspace.change(detection=0.2)
    large.wait()
    assert large.workspace.outcome.is_glimpse
    assert is_grey(large.colour_at(*MIDDLE))


@pytest.mark.parametrize("mode", ["regions", "classes", "objects"])
def test_quick_changes_end_in_the_result_of_the_last(large, mode):
    large.workspace.change(mode=mode)
    large.wait()
    for count in 300, 3000, 900:
        large.workspace.change(n_segments=count, sigma=2)
    large.wait()
    assert not large.workspace.outcome.is_glimpse
    expected = segapp.segment(IMAGE, mode=mode, n_segments=900, sigma=2)
    assert np.array_equal(large.labels, expected.labels)


def test_the_contact_sheet_of_a_large_frame_tries_its_middle(large):
    large.menu("Contact sheet")
    counts = [
        int(tile.text().split(": ")[1].split()[0]) for tile in large.window.sheet.cells.values()
    ]
    large.window.sheet.close()
    assert 5 <= np.median(counts) <= 9
