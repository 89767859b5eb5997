import sys
import threading

import networkx as nx
import numpy as np
import pytest
import tifffile
from PIL import Image as Picture
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMenu, QMessageBox

import segapp
from segapp.engine import pipeline
from segapp.gui.commands.dialogs import recent_paths
from tests.gui.conftest import LEFT, PLAIN
from tests.pictures import CENTRES, discs


def test_open_drag_and_export_give_the_labels_of_python(user, disc_file, tmp_path, monkeypatch):
    threads, find = set(), pipeline.find_superpixels
    monkeypatch.setattr(
        pipeline, "find_superpixels", lambda *a: threads.add(threading.current_thread()) or find(*a)
    )
    user.open(disc_file)
    assert user.window.status.summary.text().startswith("6 regions")
    user.canvas.zoom_by(2)
    area, before = user.canvas.visible_area(), user.workspace.outcome.used["n_segments"]

    slider = user.window.settings_panel.controls["n_segments"].slider
    grip = QPoint(slider.width() * slider.value() // slider.maximum(), slider.height() // 2)
    user.qtbot.mousePress(slider, LEFT, pos=grip)
    for step in range(1, 6):
        user.qtbot.mouseMove(slider, grip - QPoint(3 * step, 0))
    user.wait()
    assert user.workspace.outcome.used["n_segments"] == user.workspace.settings.n_segments < before
    user.qtbot.mouseRelease(slider, LEFT, pos=grip - QPoint(15, 0))
    assert user.canvas.visible_area() == area
    assert threads
    assert threading.main_thread() not in threads

    user.menu("Export mask", tmp_path / "out")
    right = segapp.segment(disc_file, user.workspace.settings).labels
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), right)
    assert segapp.open_image(tmp_path / "out.tif").pixel_size_um["X"] == 0.5


def test_figure_graph_and_recipe(user, disc_file, tmp_path):
    user.open(disc_file, method="ncut")
    user.key("f")
    user.menu("Export figure", tmp_path / "a.png")
    figure = np.asarray(Picture.open(tmp_path / "a.png"))
    assert np.ptp(figure[35 * 6, 40 * 6]) > 20  # a grey disc is tinted
    user.menu("Export graph", tmp_path / "a.graphml")
    assert (
        len(nx.read_graphml(tmp_path / "a.graphml"))
        == user.workspace.outcome.result.superpixels.max()
    )
    user.menu("Save recipe", tmp_path / "a.toml")
    user.menu("Reset all settings")
    assert not user.window.settings_panel.controls["ncut_threshold"].isVisible()
    user.menu("Load recipe or model", tmp_path / "a.toml")
    assert user.window.settings_panel.controls["ncut_threshold"].isVisible()


def test_errors_keep_the_image_and_result(user, disc_file, tmp_path):
    user.open(disc_file)
    outcome = user.workspace.outcome
    cut = tmp_path / ("&lt;cut.tif" if sys.platform == "win32" else "<b>cut.tif")  # no < there
    cut.write_bytes(disc_file.read_bytes()[:900])
    user.menu("Open", cut)
    assert f"{cut.name} is cut off" in user.error
    user.type_in(user.window.settings_panel.controls["sigma"].box, "255")
    assert "weight_sigma" in user.error
    user.menu("Export mask", disc_file)
    assert "overwrite the input" in user.error
    assert user.workspace.outcome is outcome


def test_drop_samples_and_recent_files(user, disc_file):
    user.press(user.window.welcome.samples["cell"])
    assert user.labels.shape == (660, 550)
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(disc_file)])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, LEFT, PLAIN))
    user.wait()
    assert [path.name for path in recent_paths()] == [disc_file.name, "cell.png"]


def test_every_view_and_style_looks_different(user, disc_file):
    user.open(disc_file)
    bar, seen = user.window.view_bar, set()
    for box in (bar.styles, bar.views):
        for index in range(box.count()):
            box.setCurrentIndex(index)
            user.wait()
            picture = user.canvas.grab().toImage()  # it must outlive the view of its bits
            seen.add(bytes(picture.constBits()))
    assert len(seen) == bar.styles.count() + bar.views.count() - 3  # doubt and errors are idle


def test_keys_hide_the_overlay_and_fit_the_image(user, disc_file):
    user.open(disc_file, mode="objects")
    assert np.ptp(user.colour_at(*CENTRES[0])) > 20
    user.key("h")
    assert np.ptp(user.colour_at(*CENTRES[0])) == 0
    whole = user.canvas.visible_area()
    user.drag((80, 80), (20, 20), button=Qt.MouseButton.MiddleButton)
    assert user.canvas.visible_area().top() == pytest.approx(60, abs=1)
    user.key("0", Qt.KeyboardModifier.ControlModifier)
    assert user.canvas.visible_area() == whole


def test_plots_are_linked_to_settings_and_image(user, disc_file):
    user.open(disc_file)
    tab = user.window.details.tabs["Spectrum"]
    spectrum = tab.eigenvalues
    assert spectrum.gap.value() == 6.5
    view = spectrum.view
    place = view.mapFromScene(view.getViewBox().mapViewToScene(QPointF(12, 0.01)))
    user.qtbot.mouseClick(view.viewport(), LEFT, pos=place)
    user.wait()
    assert user.workspace.settings.embedding_dim == 12
    assert len(spectrum.used.points()) + len(spectrum.zeros.points()) == 12

    embedding, plain = tab.embedding, user.colour_at(*CENTRES[0])
    user.hover(*CENTRES[0])
    point = embedding.cloud.points[user.workspace.outcome.result.superpixels[CENTRES[0]] - 1]
    assert np.ravel(embedding.marked.getData()) == pytest.approx(point)
    assert user.colour_at(*CENTRES[0]) != plain
    embedding.pointed.emit(QPointF(*embedding.cloud.points[0]))
    assert user.colour_at(*CENTRES[0]) == plain

    tab.fiedler.costs.click()
    assert "Cheeger" in tab.fiedler.caption.text()
    spectrum.right_clicked.emit(QPointF(7, 0))
    assert (user.workspace.view.name, user.workspace.view.eigenvector) == ("eigenvector", 7)


def test_scenes_planes_channels_and_calibration(user, tmp_path):
    grey = discs()[0]
    stack = np.array([[[grey + t + z, grey[::-1]] for z in range(3)] for t in range(2)])
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        file.write(grey)
        file.write(stack, metadata={"axes": "TZCYX", "Channel": {"Name": ["A&B", "C"]}})
    user.open(tmp_path / "a.ome.tif")
    panel, workspace = user.window.image_panel, user.workspace
    user.window.panels.setCurrentIndex(1)
    user.qtbot.keyClick(panel.scenes, Qt.Key.Key_Down)
    user.wait()
    user.key(Qt.Key.Key_Right)
    user.key(Qt.Key.Key_Up)
    assert (workspace.frame.t, workspace.z, user.labels.shape) == (1, 2, (3, *grey.shape))

    result, picture = workspace.outcome.result, workspace.pictures[0][1]
    chips = user.window.viewer.chips
    user.press(chips.chips[1])
    user.press(chips.adjust)
    user.qtbot.mouseClick(chips.popup.contrast, LEFT, pos=QPoint(90, 30))
    chips.popup.hide()
    assert [display.visible for display in workspace.displays] == [True, False]
    user.wait()
    assert workspace.displays[0].low > workspace.frame.displays[0].low
    assert not np.array_equal(workspace.pictures[0][1], picture)
    assert workspace.outcome.result is result

    user.window.settings_panel.controls["channels"].menu.actions()[0].trigger()
    user.answer(QMessageBox.StandardButton.No)
    user.type_in(panel.pixel_size, "0.2")
    user.type_in(panel.axes, "ZTCYX")
    assert workspace.outcome.used["channels"] == (1,)
    assert (user.canvas.pixel_size_um, len(user.labels)) == (0.2, 2)


@pytest.mark.parametrize(
    "array", [discs()[0], np.zeros((40, 40), np.uint8)], ids=["discs", "blank"]
)
def test_every_mode_works_with_every_view_and_tab(user, tmp_path, array):
    tifffile.imwrite(tmp_path / "a.tif", array)
    user.open(tmp_path / "a.tif")
    window = user.window
    for mode in ("classes", "objects", "regions"):
        user.choose(window.settings_panel.finder, mode.capitalize())
        for index in range(window.view_bar.views.count()):
            window.view_bar.views.setCurrentIndex(index)
            window.details.setCurrentIndex(index % window.details.count())
            user.wait()
            user.hover(20, 20)
            assert not user.error
            assert user.workspace.outcome.request.settings.mode == mode


def test_the_theme_menu_ticks_the_theme_in_use(user):
    menu = next(menu for menu in user.window.findChildren(QMenu) if menu.title() == "&Theme")
    for name in "Dark", "System":
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == name).trigger()
        menu.aboutToShow.emit()
        assert [action.text() for action in menu.actions() if action.isChecked()] == [name]
