import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QTextBrowser

from segapp.render.eigenvectors import robustly_scaled
from segapp.workspace.plots import heading
from tests.gui.conftest import LEFT, written
from tests.pictures import CENTRES, discs


def offered(user):
    tabs = user.window.details
    titles = [tabs.tabText(i) for i in range(tabs.count()) if tabs.isTabVisible(i)]
    return titles, tabs.tabText(tabs.currentIndex())


def spectrum_tab(user):
    user.window.details.bring_forward("Spectrum")
    user.wait()
    return user.window.details.tabs["Spectrum"]


def test_only_tabs_that_apply_are_offered_and_the_pane_folds(user, tmp_path):
    user.open(written(tmp_path / "a.tif", discs()[0]), mode="regions")
    assert offered(user) == (["Table", "Plot", "Spectrum"], "Spectrum")
    user.workspace.change(mode="spots")
    user.wait()
    assert offered(user) == (["Table", "Plot"], "Table")

    details = user.window.details
    height, room = details.height(), user.canvas.height()
    user.qtbot.mouseDClick(details.tabBar(), LEFT, pos=QPoint(10, 10))
    user.qtbot.waitUntil(lambda: user.canvas.height() > room + height - 45)
    user.press(details.folder)
    user.qtbot.waitUntil(lambda: details.height() == height)


def test_a_hot_blob_flattens_no_plot(user, tmp_path):
    image = np.random.default_rng(0).normal(100, 3, (200, 300)) + np.linspace(0, 60, 300)
    image[50:58, 50:58] = 1000
    user.open(written(tmp_path / "a.tif", image.astype(np.uint16)), mode="regions")
    nodes = spectrum_tab(user).nodes
    for values in (*nodes.embedding.points.T, nodes.cut.cloud.points[:, 1]):
        assert np.ptp(np.percentile(values, [15, 85])) > 0.3 * np.ptp(values)
    assert nodes.cut.left_out > 0


def test_outliers_stay_at_the_rim_and_count_by_their_area():
    vector, areas = np.append(np.linspace(-1, 1, 50), [1e5] * 10), np.repeat([100, 1], [50, 10])
    scaled = robustly_scaled(vector, areas)
    assert scaled[-1] == 1
    assert 0.7 < scaled[49] < 0.9
    assert not robustly_scaled(np.full(5, 0.3), np.ones(5)).any()


def test_a_click_chooses_the_clump_whose_spectrum_is_shown(user, tmp_path):
    user.open(written(tmp_path / "a.tif", discs()[0]), mode="objects")
    tab = spectrum_tab(user)
    superpixels = user.workspace.outcome.result.superpixels
    for centre, other in CENTRES[2:4], CENTRES[3:1:-1]:
        user.drag(centre)
        assert superpixels[centre] in tab.nodes.embedding.superpixels
        assert superpixels[other] not in tab.nodes.embedding.superpixels


def test_a_blank_image_has_a_spectrum_or_says_why_not(user, tmp_path):
    user.open(written(tmp_path / "a.tif", np.zeros((60, 60), np.uint8)), mode="regions")
    assert np.isfinite(spectrum_tab(user).nodes.embedding.points).all()
    user.workspace.change(n_segments=1)
    user.wait()
    user.workspace.change(mode="objects")
    spectrum_tab(user)
    assert "no graph" in user.window.details.excuses["Spectrum"].text()
    assert not user.error


def test_the_embedding_catches_up_with_a_slider_that_rests(user, tmp_path):
    user.open(written(tmp_path / "a.tif", discs()[0]), mode="regions")
    tab = spectrum_tab(user)
    user.workspace.hold(True)
    user.workspace.change(n_segments=60)
    user.qtbot.waitUntil(lambda: len(tab.embedding.cloud.points) < 120, timeout=20_000)


def test_a_row_stays_chosen_in_another_frame(user, tmp_path):
    grey = discs()[0]
    film = np.array([grey, np.roll(grey, 3, axis=1)])
    user.open(
        written(tmp_path / "a.tif", film, imagej=True, metadata={"axes": "TYX"}), mode="objects"
    )
    assert "Tracks" in offered(user)[0]
    table = user.window.details.tabs["Table"].view
    user.drag(CENTRES[3])
    chosen = table.currentIndex().siblingAtColumn(0).data()
    user.workspace.go_to_time(1)
    user.wait()
    assert table.currentIndex().siblingAtColumn(0).data() == chosen is not None
    assert user.canvas.overlays["highlight"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [("label", "Id"), ("volume_um3", "Volume (µm³)"), ("mCherry_mean", "mCherry mean")],
)
def test_headings(name, shown):
    assert heading(name) == shown


def test_the_guide_has_a_picture_of_the_steps_and_of_each_slider(user):
    user.menu("Short guide")
    document = user.window.findChild(QTextBrowser).document()
    names = [part.split('"')[0] for part in document.toHtml().split('<img src="')[1:]]
    assert len(names) == 5
    assert all(document.resource(2, name).width() >= 600 for name in names)


def test_an_image_that_fails_shows_no_numbers_of_the_last(user, tmp_path):
    two = np.stack([discs()[0]] * 2)
    path = written(tmp_path / "a.tif", two, imagej=True, metadata={"axes": "CYX"})
    user.open(path, mode="objects")
    user.workspace.change(channels=(1,))
    user.wait()
    table = user.window.details.tabs["Table"]
    assert table.isVisible()
    user.menu("Open", written(tmp_path / "b.tif", discs()[0]))
    assert user.workspace.outcome is None
    assert not table.isVisible()
