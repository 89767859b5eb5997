"""After Run all: the plot, the plate map, the report, and figures for print."""

import numpy as np
import pytest
from PIL import Image as Picture
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QToolTip

from segapp.analysis import frame as frames
from tests.gui.conftest import LEFT, written
from tests.pictures import CENTRES, discs

COUNTS = {"A01": 2, "A02": 3, "B01 &amp;": 5}


def run(user, tmp_path, counts):
    (tmp_path / "in").mkdir()
    for name, count in counts.items():
        written(tmp_path / f"in/{name}.tif", discs(CENTRES[:count])[0])
    user.workspace.change(mode="objects")
    user.menu("Open folder", tmp_path / "in")
    user.menu("Run all images", tmp_path / "out")


def drawn(user):
    page = user.window.stage.page
    user.qtbot.waitUntil(lambda: page.plot.chart is not None and not user.workspace.busy)
    return page


def at(mark):
    return QPoint(round(mark.x), round(mark.y))


@pytest.mark.parametrize("chart", ["plot", "plate"])
def test_a_dot_or_a_well_names_its_image_and_opens_it(user, tmp_path, chart):
    run(user, tmp_path, COUNTS)
    view = getattr(drawn(user), chart)
    assert view.isVisible()
    assert (user.window.width(), user.window.height()) == (1280, 720)
    assert "Masks and tables" in user.note
    assert user.window.stage.page.title.y() > user.window.banner.geometry().bottom() + 4
    user.window.banner.hide()
    user.qtbot.wait(50)
    user.wait()
    mark = view.chart.marks[-1]
    colours = [view.grab().toImage().pixelColor(place) for place in (at(mark), QPoint(1, 1))]
    assert colours[0] != colours[1]
    user.qtbot.mouseMove(view, at(mark) + QPoint(1, 0))
    user.qtbot.mouseMove(view, at(mark))
    user.qtbot.waitUntil(lambda: "B01 &amp;amp;.tif" in QToolTip.text())
    user.qtbot.mouseClick(view, LEFT, pos=at(mark))
    user.wait()
    assert user.canvas.isVisible()
    assert (user.workspace.frame.image.name, user.labels.max()) == ("B01 &amp;.tif", 5)


def test_any_column_is_plotted_and_reported_and_a_change_is_told(user, tmp_path):
    run(user, tmp_path, COUNTS)
    page = drawn(user)
    assert [mark.text[-1] for mark in page.plot.chart.marks] == ["2", "3", "5"]
    user.choose(page.subject, "objects")
    user.choose(page.column, "eccentricity")
    user.choose(page.by, "row")
    assert page.title.text() == "eccentricity of objects by row"
    assert ">n = 2<" in page.plot.chart.svg
    user.menu("Export report", tmp_path / "report")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "<h3>eccentricity of objects by row" in text
    assert text.count("<img") == 3

    assert not page.stale.isVisible()
    user.workspace.change(min_size=20)
    assert page.stale.isVisible()
    user.menu("Undo")
    assert not page.stale.isVisible()
    user.workspace.change(min_size=20)
    user.menu("Run all images", tmp_path / "out")
    assert drawn(user).title.text() == "eccentricity of objects by row"
    assert not page.stale.isVisible()


def test_without_conditions_the_image_stays_until_results_are_asked_for(user, tmp_path):
    results = user.window.commands.named("Results")
    assert not results.isVisible()
    run(user, tmp_path, {"one": 2, "two": 3})
    size = user.canvas.size()
    assert user.canvas.isVisible()
    user.menu("Results")
    assert (drawn(user).title.text(), drawn(user).plate.isVisible()) == ("count by image", False)
    user.menu("Results")
    assert (user.canvas.isVisible(), user.canvas.size()) == (True, size)
    user.menu("Results")
    user.menu("Open", tmp_path / "in/one.tif")
    assert (user.canvas.isVisible(), results.isVisible()) == (True, False)


def test_the_button_of_the_results_keeps_its_icon_while_they_are_on_show(user, tmp_path):
    run(user, tmp_path, COUNTS)
    drawn(user)
    button = user.window.top_bar.widgetForAction(user.window.commands.named("Results"))
    picture = button.grab().toImage()
    lightness = [picture.pixelColor(x, y).lightness() for x in range(9, 26) for y in range(8, 22)]
    assert button.isChecked()
    assert np.ptp(lightness) > 40


def test_a_figure_for_print_shows_what_is_in_view(user, tmp_path):
    user.open(written(tmp_path / "a.tif", discs()[0]), mode="objects")
    user.canvas.zoom_by(4)
    rows, columns = user.canvas.visible_region()
    user.menu("Export figure for print", tmp_path / "figure.png")
    dialog = QApplication.activeModalWidget()
    dialog.width_mm.setValue(127)
    dialog.dpi.setValue(100)
    user.qtbot.keyClick(dialog, Qt.Key.Key_Return)
    user.wait()
    picture = Picture.open(tmp_path / "figure.png")
    assert picture.size == (500, round(500 * len(rows) / len(columns)))
    middle = picture.getpixel((250, picture.height // 2))
    assert max(middle) - min(middle) > 20  # the disc there is tinted
    user.menu("Export figure", tmp_path / "whole", "PDF (*.pdf)")
    assert (tmp_path / "whole.pdf").read_bytes().startswith(b"%PDF")


def test_a_figure_of_a_slide_shows_the_marked_part_or_all(user, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_MOST_PIXELS", 100_000)
    monkeypatch.setattr(frames, "tile_side", lambda image: 256)
    user.open(written(tmp_path / "a.tif", np.tile(discs()[0], (3, 3))), mode="objects")
    for part, count in ("The marked part", user.labels.max()), ("The whole image", 45):
        user.menu("Export figure for print", tmp_path / "figure.svg")
        dialog = QApplication.activeModalWidget()
        user.choose(dialog.part, part)
        user.qtbot.keyClick(dialog, Qt.Key.Key_Return)
        user.wait()
        outlines = (tmp_path / "figure.svg").read_text("utf-8").partition('id="outlines"')[2]
        assert outlines.count("Z") == count
