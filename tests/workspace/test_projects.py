"""The workspace without Qt: a queue stands in for the window's event loop."""

import json
import queue
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import segapp
from segapp.cli import main
from segapp.core import edits
from segapp.core.layer import LayerSpec
from segapp.core.patched import sample_plane
from segapp.core.project import Project
from segapp.io.projects import load_project
from segapp.workspace.corrections import Corrections
from segapp.workspace.document import Document
from segapp.workspace.workspace import Workspace
from tests.pictures import crowd, phases

STORED = Path(__file__).parent / "stored"


class Desk:
    def __init__(self):
        self.calls, self.errors = queue.SimpleQueue(), []
        self.workspace = Workspace(self.calls.put)
        self.corrections, self.document = Corrections(self.workspace), Document(self.workspace)
        self.workspace.failed.connect(self.errors.append)

    def do(self, command, *arguments, **keywords):
        command(*arguments, **keywords)
        while self.workspace.busy:
            self.calls.get(timeout=120)()
        assert not self.errors

    @property
    def labels(self):
        outcome = self.workspace.outcome
        rows, columns = map(np.arange, outcome.result.labels.shape)
        shown = outcome.result.numbering[sample_plane(outcome.shown.plane(0), rows, columns)]
        assert np.array_equal(shown, outcome.result.labels), "the window and exports disagree"
        return shown

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.workspace.close()


@pytest.fixture
def image(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGAPP_STATE", str(tmp_path / "state"))
    tifffile.imwrite(tmp_path / "a.tif", crowd(90))
    return tmp_path / "a.tif"


def of_mode(mode):
    return Project(layers=(LayerSpec(settings=segapp.Settings(mode=mode)),))


PLACES = st.floats(-5, 95)
POINTS = st.lists(st.tuples(st.just(0.5), PLACES, PLACES), min_size=2, max_size=3).map(tuple)
GESTURES = {
    "split": lambda p: edits.Split(p[:1]),
    "line": edits.Split,
    "join": lambda p: edits.Join(p, is_path=True),
    "delete": edits.Delete,
    "add": lambda p: edits.Add(p[:1]),
    "finer": lambda p: edits.Split(p[:1], leeway=3),
    "coarser": lambda p: edits.JoinNeighbour(p[:1]),
    "brush": lambda p: edits.Paint(p, radius=3),
    "snap": lambda p: edits.Paint(p, tool="snapping brush", radius=2),
    "erase": lambda p: edits.Paint(p, radius=2, erases=True),
}
CHANGES = [
    {"splitting": 2},
    {"splitting": -3},
    {"detection": 1},
    {"detection": -1},
    {"n_segments": 90},
]
STEPS = st.one_of(
    st.tuples(st.sampled_from(list(GESTURES)), POINTS),
    st.tuples(st.just("change"), st.sampled_from(CHANGES)),
    st.tuples(st.sampled_from(["undo", "redo", "reopen"]), st.none()),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.sampled_from(["objects", "regions"]), st.lists(STEPS, min_size=4, max_size=12))
def test_any_history_saves_reopens_and_undoes_to_the_same_mask(image, mode, steps):
    path = image.with_suffix(".segapp")
    with Desk() as desk:
        workspace, document = desk.workspace, desk.document
        desk.do(document.open_images, [image], of_mode(mode))
        masks = {}  # by depth of history
        for name, argument in steps:
            before = masks[len(workspace.history.past)] = desk.labels
            if name in GESTURES:
                desk.do(desk.corrections.make, GESTURES[name](argument))
            elif name == "change":
                desk.do(workspace.change, **argument)
                assert_fixed_pixels_hold(workspace, before, desk.labels)
            elif name == "reopen":
                desk.do(document.save, path)
                desk.do(document.open_project, path)
                assert np.array_equal(desk.labels, before)
            else:
                desk.do(workspace.undo, name == "redo")
                assert np.array_equal(desk.labels, masks[len(workspace.history.past)])
            assert np.array_equal(np.union1d(0, desk.labels), np.arange(desk.labels.max() + 1))
        desk.do(document.save, path)
        shutil.rmtree(image.parent / "out", ignore_errors=True)
        assert main(["segment", str(path), "-o", str(image.parent / "out")]) == 0
        assert np.array_equal(tifffile.imread(image.parent / "out/a_masks.tif"), desk.labels)


def assert_fixed_pixels_hold(workspace, before, after):
    is_fixed = np.zeros((1, *before.shape), bool)
    for edit in workspace.image_layer.edits:
        is_fixed[edit.box] |= edit.pins.unpack() != edits.UNTOUCHED
    is_fixed = is_fixed[0]
    pairs = set(zip(before[is_fixed], after[is_fixed], strict=True))
    assert len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})
    assert not np.isin(after[~is_fixed], np.setdiff1d(after[is_fixed], 0)).any()


@pytest.fixture
def project(image):
    with Desk() as desk:
        desk.do(desk.document.open_images, [image], of_mode("objects"))
        desk.do(desk.corrections.make, edits.Delete(((0, 12, 12),)))
        desk.do(desk.document.save, image.with_suffix(".segapp"))
    return image.with_suffix(".segapp")


def test_a_deleted_object_leaves_no_rim_when_more_is_detected(project):
    with Desk() as desk:
        desk.do(desk.document.open_project, project)
        count = desk.labels.max()
        desk.do(desk.workspace.change, detection=2, sigma=2)
        assert desk.labels.max() == count == 8


def test_an_outcome_stays_as_it_was_after_later_edits(project):
    with Desk() as desk:
        desk.do(desk.document.open_project, project)
        outcome, grid = desk.workspace.outcome, np.arange(90) + 0.5

        def seen():
            drawn = [overlay.draw(grid, grid).tolist() for overlay in outcome.overlays]
            labels = [outcome.label_at(0, (45, x)) for x in range(90)]
            return drawn, labels, outcome.colours.tolist(), outcome.summary

        before = seen()
        desk.do(desk.corrections.make, edits.Paint(((0, 45, 0), (0, 45, 89)), radius=9))
        assert len(np.unique(desk.labels[45])) == 1
        for _ in range(2):
            assert seen() == before
            desk.do(desk.workspace.undo)


def test_a_class_model_of_format_1_gives_the_labels_that_it_was_taught():
    array, truth = phases(seed=1)
    labels = segapp.segment(array, model=STORED / "format_1.segmodel").labels
    assert (labels == truth).mean() > 0.95


def test_format_1_opens_whole_with_its_stored_pixels():
    with Desk() as desk:
        desk.do(desk.document.open_project, STORED / "format_1.segapp")
        assert np.array_equal(desk.labels, tifffile.imread(STORED / "format_1_masks.tif"))
        layer, area = desk.workspace.image_layer, desk.workspace.entry.area
        assert (len(layer.edits), len(area), layer.spec.class_names) == (2, 1, ("µ",))
        assert not np.array_equal(desk.workspace.outcome.result.pipeline.labels[0], desk.labels)


def test_corrected_masks_outlive_a_plain_run(project, image, tmp_path, capsys):
    main(["segment", str(project), "-o", str(tmp_path / "out")])
    before = (tmp_path / "out/a_masks.tif").read_bytes()
    assert main(["segment", str(image), "-o", str(tmp_path / "out")]) == 0
    assert "corrected by hand" in capsys.readouterr().err
    assert (tmp_path / "out/a_masks.tif").read_bytes() == before


def test_a_project_moves_with_its_image_and_reports_a_changed_one(project, tmp_path, capsys):
    moved = shutil.copytree(tmp_path, tmp_path / "moved", ignore=shutil.ignore_patterns("moved"))
    tifffile.imwrite(tmp_path / "a.tif", crowd(90, seed=1))
    assert main(["segment", str(moved / project.name), "-o", str(moved / "out")]) == 0
    assert main(["segment", str(project), "-o", str(tmp_path / "out")]) == 1
    assert "has changed" in capsys.readouterr().err


def test_damaged_and_newer_projects_are_refused(project):
    whole = project.read_bytes()
    with zipfile.ZipFile(project) as archive:
        header = json.loads(archive.read("header.json"))
    with zipfile.ZipFile(project, "w") as archive:
        archive.writestr("header.json", json.dumps(header | {"format": 99, "segapp": "9.0"}))
    with pytest.raises(segapp.SegappError, match=r"segapp 9\.0, which is newer"):
        load_project(project)
    project.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(segapp.SegappError, match="damaged"):
        load_project(project)


def test_a_kill_during_a_save_loses_nothing_saved_before(project):
    script = (
        "import sys, pathlib, dataclasses, numpy; from segapp.io.projects import *\n"
        "path = pathlib.Path(sys.argv[1]); project = load_project(path)\n"
        "from segapp.core.labels import PackedLabels\n"
        "noise = numpy.random.default_rng(0).integers(0, 99, (1, 1500, 1500), 'i1')\n"
        "entry, pins = project.entries[0], PackedLabels.of(noise)\n"
        "edits = [dataclasses.replace(entry.work['objects'].edits[0], pins=pins)] * 100\n"
        "save_project(path, project.with_entry(0, entry.with_work('objects', edits=edits)))"
    )
    before = project.read_bytes()
    with subprocess.Popen([sys.executable, "-c", script, project]) as process:
        while not any(draft.stat().st_size for draft in project.parent.glob(".segapp-*")):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    assert project.read_bytes() == before
    assert len(load_project(project).entries[0].work["objects"].edits) == 1
