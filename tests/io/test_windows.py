"""Writing as Windows has it. Its refusals are acted out, so that every system tests them."""

import sys
from pathlib import Path

import pytest

import segapp
from segapp.io import atomic


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(atomic, "_IS_WINDOWS", True)
    monkeypatch.setattr(atomic, "_PAUSES", (0, 0))


def write(path, text="new"):
    with atomic.writing(path) as draft:
        draft.write_text(text, "ascii")


def hold(monkeypatch, times):
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")] * times

    def refusing(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", refusing)


def test_a_file_that_is_held_for_a_moment_is_replaced(windows, monkeypatch, tmp_path):
    hold(monkeypatch, 2)
    write(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("ascii") == "new"


def test_a_file_that_stays_open_is_told_and_kept(windows, monkeypatch, tmp_path):
    write(tmp_path / "a.csv", "old")
    hold(monkeypatch, 3)
    with pytest.raises(segapp.SegappError, match="open in another program"):
        write(tmp_path / "a.csv")
    assert [path.read_text("ascii") for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["NUL.tif", "aux", "com1.csv", "12:30.tif", "why?.png"])
def test_names_that_windows_keeps_are_refused(windows, tmp_path, name):
    with pytest.raises(segapp.SegappError, match="does not allow that name"):
        write(tmp_path / name)
    write(tmp_path / "control.tif")


@pytest.mark.skipif(sys.platform != "win32", reason="other systems replace an open file")
def test_a_dropped_image_does_not_hold_its_file(disc_file):
    cycle = [segapp.open_image(disc_file)]
    cycle.append(cycle)
    del cycle
    write(disc_file)
