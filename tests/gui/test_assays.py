import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QFileDialog

from segapp.gui.commands.assays import RolesDialog
from segapp.gui.panels.arrange_dialog import ArrangeDialog
from segapp.io.samples import sample_images
from segapp.render.palette import GATE_COLOURS
from tests import assays
from tests.gui.conftest import CTRL, LEFT, rows, written


def saved(path, drawn, names=None):
    metadata = {"axes": drawn.axes, "Channel": {"Name": list(names or drawn.channel_names)}}
    return written(path, drawn.image, ome=True, metadata=metadata)


def gates_tab(user):
    user.window.details.bring_forward("Plot")
    user.wait()
    return user.window.details.tabs["Plot"]


def drag_line(user, tab, axis, to):
    """With the mouse, on the plot itself."""
    view = tab.plot.view
    middle = np.mean(view.viewRange(), axis=1)

    def at(level):
        point = QPointF(middle[0], level) if axis else QPointF(level, middle[1] * 1.9)
        return view.mapFromScene(view.getViewBox().mapViewToScene(point))

    start = tab.lines[axis, "above"].value()
    user.qtbot.mouseMove(view.viewport(), at(start))
    user.qtbot.mousePress(view.viewport(), LEFT, pos=at(start))
    for level in np.linspace(start, to, 4)[1:]:
        user.qtbot.wait(30)
        user.qtbot.mouseMove(view.viewport(), at(level))
    user.qtbot.mouseRelease(view.viewport(), LEFT, pos=at(to))
    user.wait()


def table(user):
    return user.workspace.outcome.result.measure()


def centre(user, row):
    return tuple(int(table(user)[f"centroid_{axis}_px"][row]) for axis in "yx")


@pytest.fixture
def nuclei(user, tmp_path):
    """Four channels, with the nuclei found."""
    path = saved(tmp_path / "a.ome.tif", assays.four_channels())
    user.window.files.open_with("nuclei", path)
    user.wait()
    user.workspace.change(channels=0)
    user.wait()
    return user


@pytest.mark.parametrize(
    ("title", "column", "figure"),
    [
        ("Nuclear translocation", "GFP_ratio_to_cytoplasm", "% nuclear"),
        ("Foci per nucleus", "foci_count", "foci in each"),
        ("Percent positive", "Ki67_mean_corrected", "33% positive"),
        ("Particle sizes", "equivalent_diameter_um", "D50"),
    ],
)
def test_one_click_gives_each_ready_recipe_its_answer(user, title, column, figure):
    user.press(user.window.welcome.assays[title][0])
    assert user.window.walk_through.title.text() == title
    assert user.window.details.tabs["Plot"].data.axes[0].column == column
    assert figure in user.window.status.summary.text()
    assert not user.error


def test_a_ready_recipe_asks_which_of_other_channels_is_which(user, tmp_path):
    drawn = assays.positive(256)
    path = written(
        tmp_path / "a.ome.tif",
        drawn.image[::-1],
        ome=True,
        metadata={"axes": "CYX", "Channel": {"Name": ["<b>A 647", "Hoechst"]}},
    )
    user.monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.press(user.window.welcome.assays["Percent positive"][1])
    dialog = user.window.findChild(RolesDialog)
    assert list(dialog.channels.values()) == ["Hoechst", "<b>A 647"]
    dialog.accept()
    user.wait()
    assert table(user)["positive"].mean() == pytest.approx(drawn.is_positive.mean(), abs=0.03)


def test_added_layers_follow_a_correction_and_return_from_a_project(nuclei, tmp_path):
    user = nuclei
    user.menu("Add cells and cytoplasm")
    assert user.workspace.outcome.used["channels"] == (1,)
    user.workspace.go_to_layer("nuclei")
    user.wait()
    user.menu("Add spots")
    user.workspace.go_to_layer("nuclei")
    user.wait()
    before, counts = table(user), user.workspace.outcome.counts
    busiest = int(before["spots_count"].argmax())
    user.drag(centre(user, busiest), modifiers=CTRL)
    after = user.workspace.outcome.counts
    assert after["cells"] == after["cytoplasm"] == counts["nuclei"] - 1
    assert after["spots"] == counts["spots"] - before["spots_count"][busiest]

    corrected = table(user)
    user.menu("Save project", tmp_path / "p.segapp")
    user.menu("Open", tmp_path / "p.segapp")
    assert all(layer.saved for layer in user.workspace.project.layers_on(user.workspace.entry))
    assert np.array_equal(table(user)["cells_area_px"], corrected["cells_area_px"])
    user.menu("Export table", tmp_path / "t.csv")
    assert [int(row["spots_count"]) for row in rows(tmp_path / "t.csv")] == [
        *corrected["spots_count"]
    ]
    user.drag(centre(user, 0), modifiers=CTRL)  # the saved cells no longer hold
    assert user.workspace.outcome.counts["cells"] == counts["nuclei"] - 2


def test_the_brush_moves_a_cells_rim_and_undo_takes_it_back(nuclei):
    user = nuclei
    y, x = centre(user, 3)
    user.menu("Add a ring")
    before = user.labels
    assert not user.window.commands.named("Split").isVisible()
    user.key("b")
    user.drag((y, x), (y, x + 24))
    assert user.labels[y, x + 24] == before[y, x] != before[y, x + 24]
    user.menu("Undo")
    assert np.array_equal(user.labels, before)


def test_dragging_the_line_makes_a_gate_that_colours_the_objects_in_one_step(nuclei):
    user, tab = nuclei, gates_tab(nuclei)
    user.choose(tab.forms[0].columns, "GFP mean")
    values, steps = table(user)["GFP_mean"], len(user.workspace.history.past)
    drag_line(user, tab, 0, np.median(values))
    (gate,) = user.workspace.layer.gates
    assert gate.above == pytest.approx(np.median(values), rel=0.02)
    assert len(user.workspace.history.past) == steps + 1
    user.workspace.set_view(style="fill", opacity=1)
    user.wait()
    for row, colour in (values.argmin(), GATE_COLOURS[0]), (values.argmax(), GATE_COLOURS[1]):
        assert user.colour_at(*centre(user, row)) == pytest.approx(colour, abs=2)

    user.choose(tab.forms[1].columns, "Area (px)")
    drag_line(user, tab, 1, np.median(table(user)["area_px"]))
    assert [gate.column for gate in user.workspace.layer.gates] == ["GFP_mean", "area_px"]
    assert "both" in tab.plot.caption.text()
    tab.plot.clicked.emit(QPointF(*tab.data.points[2]))
    assert np.array_equal(np.ravel(tab.ring.getData()), tab.data.points[2])


def test_a_gate_drops_objects_from_the_table_and_the_export(nuclei, tmp_path):
    user, form = nuclei, gates_tab(nuclei).forms[0]
    areas = table(user)["area_px"]
    user.choose(form.columns, "Area (px)")
    user.press(form.toggle)
    user.type_in(form.level, "1,5")
    assert "must be a number" in user.error
    user.type_in(form.level, str(np.median(areas)))
    user.choose(form.side, "below")
    user.type_in(form.name, "small")
    form.drop.click()
    user.wait()
    user.menu("Export table", tmp_path / "t.csv")
    exported = [float(row["area_px"]) for row in rows(tmp_path / "t.csv")]
    assert exported == areas[areas >= np.median(areas)].tolist()
    assert "dropped as small" in user.window.status.summary.text()
    user.press(form.toggle)
    assert len(table(user)["label"]) == len(areas)


def test_no_gate_is_proposed_for_one_population_until_it_is_asked_for(user):
    user.press(user.window.welcome.assays["Particle sizes"][0])
    tab = gates_tab(user)
    line, form, sizes = tab.lines[0, "above"], tab.forms[0], tab.data.axes[0].values
    assert (line.isVisible(), form.level.isVisible()) == (False, False)
    assert f"median of {np.nanmedian(sizes):.3g}" in tab.plot.caption.text()
    assert tab.plot.view.viewRange()[0][1] < 1.1 * np.nanmax(sizes)
    user.press(form.toggle)
    assert (line.isVisible(), form.level.isVisible()) == (True, True)
    assert len(user.workspace.layer.gates) == 1


def test_a_gate_whose_layer_has_gone_rests_and_says_why(user):
    user.press(user.window.welcome.assays["Nuclear translocation"][0])
    user.workspace.go_to_layer("cells")
    user.menu("Remove layer")
    assert [layer.name for layer in user.workspace.project.layers] == ["nuclei"]
    assert "needs a column 'GFP_ratio_to_cytoplasm'" in user.window.status.summary.text()
    assert user.labels.any()


def test_columns_are_filled_in_as_they_come_into_view(nuclei):
    nuclei.window.details.bring_forward("Table")
    nuclei.wait()
    tab = nuclei.window.details.tabs["Table"]
    last = tab.model.index(0, len(tab.model.names) - 1)
    assert tab.model.data(last) is None
    tab.view.scrollTo(last)
    nuclei.wait()
    assert tab.model.data(last)


def test_after_a_run_the_window_gates_a_wholly_positive_well_as_the_run_did(user, tmp_path):
    (tmp_path / "in").mkdir()
    for name, share in ("a", 1), ("b", 0):
        saved(tmp_path / f"in/{name}.ome.tif", assays.positive(320, ord(name), share))
    user.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "in"))
    user.press(user.window.welcome.assays["Percent positive"][2])
    user.window.findChild(RolesDialog).accept()
    user.wait()
    assert "one population" in user.window.details.tabs["Plot"].plot.caption.text()
    user.menu("Run all images", tmp_path / "out")
    shares = [float(row["positive_fraction"]) for row in rows(tmp_path / "out/images.csv")]
    assert shares == pytest.approx([1, 0], abs=0.03)
    assert table(user)["positive"].mean() == pytest.approx(shares[0])


def test_percent_positive_goes_by_dab_in_a_stained_section(user):
    user.open(sample_images()["immunohistochemistry"])
    user.window.commands.named("Percent positive").trigger()
    user.wait()
    measured = table(user)
    assert measured["DAB_density"][measured["positive"]].min() > 0.1
    assert 0.1 < measured["positive"].mean() < 0.9


def test_slow_layers_wait_for_the_end_of_a_drag(nuclei):
    user, slider = nuclei, nuclei.window.settings_panel.controls["min_size"].slider
    user.monkeypatch.setattr("segapp.workspace.analyst._PATIENCE", 0)
    user.menu("Add a ring")
    user.workspace.go_to_layer("nuclei")
    user.wait()
    before = user.workspace.outcome.counts["nuclei"]
    slider.setSliderDown(True)
    user.workspace.change(min_size=int(np.median(table(user)["area_px"])))
    user.wait()
    assert list(user.workspace.outcome.counts) == ["nuclei"]
    slider.setSliderDown(False)
    user.wait()
    counts = user.workspace.outcome.counts
    assert 0 < counts["ring"] == counts["nuclei"] < before


@pytest.mark.parametrize("subfolder", ["", "DMSO"])
def test_a_ready_recipe_waits_until_the_channels_files_are_joined(user, tmp_path, subfolder):
    (folder := tmp_path / "in" / subfolder).mkdir(parents=True)
    for well in "A01", "A02":
        for channel, plane in enumerate(assays.positive(192).image, 1):
            written(folder / f"{well}_s1_w{channel}.tif", plane)
    user.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "in"))
    user.press(user.window.welcome.assays["Percent positive"][2])
    assert user.window.findChild(RolesDialog) is None
    user.window.findChild(ArrangeDialog).buttons.accepted.emit()
    user.wait()
    dialog = user.window.findChild(RolesDialog)
    assert len(set(dialog.channels.values())) == 2
    dialog.accept()
    user.wait()
    assert table(user)["positive"].mean() == pytest.approx(1 / 3, abs=0.05)


def test_a_ready_recipe_that_was_called_off_leaves_later_images_alone(user, tmp_path):
    (folder := tmp_path / "in/DMSO").mkdir(parents=True)
    path = saved(folder / "a.ome.tif", assays.positive(128))
    user.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder.parent))
    user.press(user.window.welcome.assays["Percent positive"][2])
    user.window.findChild(ArrangeDialog).reject()
    user.open(path)
    assert user.window.findChild(RolesDialog) is None


def test_nuclei_are_proposed_by_their_looks_where_channels_have_no_names(user, tmp_path):
    image = assays.foci(256).image[::-1]
    user.open(written(tmp_path / "a.tif", image, imagej=True, metadata={"axes": "CYX"}))
    user.window.commands.named("Foci per nucleus").trigger()
    user.wait()
    assert list(user.window.findChild(RolesDialog).channels.values()) == ["channel 1", "channel 0"]


def test_particle_sizes_are_those_of_dark_particles_too_and_in_rgb(user, tmp_path):
    drawn = assays.particles(256)
    grey = (255 - 200 * (drawn.image / drawn.image.max())).astype(np.uint8)
    user.open(written(tmp_path / "a.tif", np.dstack([grey] * 3), photometric="rgb"))
    user.window.commands.named("Particle sizes").trigger()
    user.wait()
    assert len(table(user)["label"]) == pytest.approx(len(drawn.diameters), rel=0.1)
    assert gates_tab(user).data.axes[0].column == "equivalent_diameter_px"


def test_the_plot_turns_to_the_gate_that_a_recipe_brings_to_the_same_layer(user):
    user.press(user.window.welcome.assays["Foci per nucleus"][0])
    user.window.commands.named("Percent positive").trigger()
    user.wait()
    user.window.findChild(RolesDialog).accept()
    user.wait()
    assert gates_tab(user).forms[0].own.name == "positive"


def test_a_ready_recipe_goes_on_from_nuclei_that_were_corrected(nuclei):
    nuclei.drag(centre(nuclei, 0), modifiers=CTRL)
    count = len(table(nuclei)["label"])
    nuclei.window.commands.named("Foci per nucleus").trigger()
    nuclei.wait()
    nuclei.window.findChild(RolesDialog).accept()
    nuclei.wait()
    assert list(nuclei.workspace.outcome.counts) == ["nuclei", "foci"]
    assert len(table(nuclei)["foci_count"]) == count


def test_of_two_channels_the_reporter_is_not_the_nuclear_one(user, tmp_path):
    image = assays.translocation(128).image[[1, 0]]
    metadata = {"axes": "CYX", "Channel": {"Name": ["A 647", "DAPI"]}}
    user.open(written(tmp_path / "a.ome.tif", image, ome=True, metadata=metadata))
    user.window.commands.named("Nuclear translocation").trigger()
    user.wait()
    assert list(user.window.findChild(RolesDialog).channels.values()) == ["DAPI", "A 647", "A 647"]
