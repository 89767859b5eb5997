import numpy as np
import pytest
import tifffile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog
from scipy.ndimage import distance_transform_edt

import segapp
from segapp.analysis import frame as frames
from segapp.io.samples import sample_images
from tests.gui.conftest import LEFT, rows, written
from tests.pictures import CENTRES, crowd, discs, f1, phases

GREY, TRUTH = discs([*CENTRES, (35, 68)])


def test_the_preset_is_one_click_from_the_first_screen(user):
    user.monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(sample_images()["nuclei"]), "")
    )
    user.press(user.window.welcome.nuclei)
    assert np.array_equal(user.labels, segapp.segment(sample_images()["nuclei"], "nuclei").labels)
    assert user.window.settings_panel.finder.currentText() == "Nuclei"


def test_diameter_and_area_are_set_by_dragging(user, disc_file, tmp_path):
    user.open(disc_file)
    user.choose(user.window.settings_panel.finder, "Objects")
    user.key("l")
    user.drag((85, 70), (85, 100))
    assert user.workspace.settings.diameter == pytest.approx(30, abs=1)
    user.key("o")
    user.drag((108, -9), (140, 90), (175, 185))
    assert user.labels.max() == 3
    user.key("i")
    user.drag((5, 5), (5, 110), (120, 110), (120, 5))
    user.menu("Export table", tmp_path / "t")
    assert [row["label"] for row in rows(tmp_path / "t.csv")] == ["1", "2"]
    user.menu("Clear analysis area")
    assert user.labels.max() == 5


def test_the_table_sorts_and_is_linked_both_ways(user, tmp_path):
    user.open(written(tmp_path / "a.tif", GREY), mode="objects", splitting=-4)
    user.window.details.bring_forward("Table")
    user.wait()
    tab = user.window.details.tabs["Table"]
    header, plain = tab.view.horizontalHeader(), user.colour_at(*CENTRES[0])
    for _ in range(2):
        user.qtbot.mouseClick(
            header.viewport(), LEFT, pos=QPoint(header.sectionPosition(1) + 20, 8)
        )
    user.qtbot.mouseClick(tab.view.viewport(), LEFT, pos=QPoint(20, 5))
    assert user.colour_at(*CENTRES[0]) != plain  # the merged pair is the largest
    user.drag(CENTRES[3])
    assert tab.view.currentIndex().siblingAtColumn(0).data() == str(user.labels[CENTRES[3]])
    assert tab.model.headerData(1, Qt.Orientation.Horizontal) == "▾ Area (px)"
    user.window.details.bring_forward("Plot")
    user.wait()
    plot = user.window.details.tabs["Plot"]
    assert plot.ring.getData()[0] == plot.data.points[user.labels[CENTRES[3]] - 1, 0]
    user.choose(plot.forms[0].columns, "Area (px)")
    user.qtbot.keyClick(plot.colouring, Qt.Key.Key_Space)
    user.wait()
    assert np.allclose(user.colour_at(*CENTRES[1]), user.colour_at(*CENTRES[2]), atol=25)
    assert not np.allclose(user.colour_at(*CENTRES[1]), user.colour_at(*CENTRES[0]), atol=25)


def test_a_click_on_the_contact_sheet_adopts_its_settings(user, tmp_path):
    user.open(written(tmp_path / "a.tif", GREY), mode="objects")
    user.menu("Contact sheet")
    cells = user.window.sheet.cells
    assert len(cells) == 15
    assert not any(cell.icon().isNull() for cell in cells.values())
    caption = cells[2, 4].text()
    user.press(cells[2, 4])
    assert (user.workspace.settings.splitting, user.workspace.settings.detection) == (1, 1)
    assert caption.endswith(f"{user.labels.max()} objects")


def test_compare_then_fit(user, tmp_path):
    user.open(written(tmp_path / "a.tif", GREY), mode="objects", splitting=-2)
    user.menu("Fit to my corrections")
    assert "nothing to fit" in user.error
    user.menu("Compare with a true mask", written(tmp_path / "truth.tif", TRUTH))
    red, _, blue = user.colour_at(*CENTRES[0])
    assert red > blue + 100  # merged, in orange
    assert "clustering limits" in user.window.details.tabs["Score"].verdict.text()
    user.menu("Fit to my corrections")
    assert "is now" in user.window.banner.text.text()
    assert f1(TRUTH, user.labels) == 1


def test_classes_follow_strokes_and_the_model_carries_their_names(user, tmp_path):
    array, truth = phases((0.5, 1))
    user.open(written(tmp_path / "a.tif", array), mode="classes", n_clusters=2)
    panel = user.window.class_list
    user.qtbot.keyClick(panel.live, Qt.Key.Key_Space)
    panel.list.item(0).setText("=bright")
    user.key("b")
    for row, phase in enumerate((2, 1)):
        panel.list.setCurrentRow(row)
        y, x = np.unravel_index(
            distance_transform_edt(np.pad(truth == phase, 1))[1:-1, 1:-1].argmax(), truth.shape
        )
        user.drag((y, x - 6), (y, x + 6))
    assert (user.labels == 3 - truth).mean() > 0.85
    user.workspace.set_view(name="doubt")
    user.menu("Save model", tmp_path / "m")
    user.menu("Export table", tmp_path / "t")
    assert rows(tmp_path / "t.csv")[0]["class"] == "'=bright"
    assert segapp.segment(array, model=tmp_path / "m.segmodel").measure()["class"][0] == "=bright"

    user.press(panel.add)
    user.qtbot.keyClick(panel.live, Qt.Key.Key_Space)
    user.key("g")
    user.drag((y, x))
    assert user.labels[y, x] == 3


def test_a_folder_is_run_reviewed_corrected_and_run_again(user, tmp_path):
    for seed in range(4):
        written(tmp_path / f"{seed}.tif", discs(CENTRES[: 1 if seed == 2 else 5], seed=seed)[0])
    (tmp_path / "out").mkdir()
    user.open(tmp_path, mode="objects")
    review, workspace = user.window.review, user.workspace
    user.key("d")
    assert workspace.index == 1
    user.menu("Run all images", tmp_path / "out")
    assert review.order()[0] == 2
    user.window.image_list.grab()
    user.wait()
    assert all(review.thumbnails.of(x.source).mask.any() for x in workspace.project.entries)
    user.drag(CENTRES[0], modifiers=Qt.KeyboardModifier.ControlModifier)
    assert review.status(workspace.entry) == "4 objects, corrected, changed since the run"
    user.press(user.window.image_list.approve)
    workspace.change(detection=0.5)
    user.menu("Run all images", tmp_path / "out")
    table = [(row["count"], row["approved"]) for row in rows(tmp_path / "out/images.csv")]
    assert table == [("5", "FALSE"), ("4", "TRUE"), ("1", "FALSE"), ("5", "FALSE")]


def test_sliders_act_on_the_visible_part_of_a_slide(user, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_MOST_PIXELS", 1_000_000)
    array = np.tile(crowd(700), (3, 4))
    user.open(written(tmp_path / "a.tif", array, tile=(256, 256)), mode="objects")
    assert "in the marked part" in user.window.status.summary.text()
    user.canvas.zoom_by(8, user.at(300, 300).toPointF())
    user.qtbot.waitUntil(lambda: user.workspace.outcome.request.frame.local((300, 300)) is not None)
    user.wait()
    frame = user.workspace.frame
    assert frame.region == user.canvas.visible_region()
    user.menu("Export mask", tmp_path / "m.tif")
    whole = tifffile.imread(tmp_path / "m.tif")
    assert whole.shape == array.shape
    assert f1(whole[np.ix_(*frame.region)], user.labels) > 0.85  # objects on the part's edge differ


def test_the_classes_of_a_slide_can_be_tuned(user, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_MOST_PIXELS", 100_000)
    user.open(written(tmp_path / "a.tif", np.tile(phases()[0], (4, 4))), mode="classes")
    control = user.window.settings_panel.controls["n_clusters"]
    assert control.isVisible()
    user.type_in(control.box, "2")
    assert user.labels.max() == 2
