import csv

import numpy as np
import pytest
import tifffile
from skimage.measure import regionprops

import segapp
from segapp.cli import main
from segapp.core.layer import LayerSpec
from segapp.core.project import Entry, Project
from segapp.core.source import Source
from segapp.io.projects import save_project
from segapp.io.tracks import write_tracks
from segapp.io.writers.common import MaskExport, TrackExport
from tests.pictures import CENTRES, discs

FILM = np.stack([np.roll(discs(CENTRES[:3])[0], 2 * t, axis=1) for t in range(3)])


def tracks_of(frames, parents):
    """Each frame is a row of pixels with these ids."""
    labels = np.array(frames)[:, None, None]
    mask = MaskExport(labels.shape, lambda *key: labels[key], labels.max(), (None,) * 3, "")

    def tables():
        for t, row in enumerate(labels[:, 0, 0]):
            x = np.flatnonzero(row)
            yield {"track_id": row[x], "t": 0 * x + t, "y": 0 * x, "x": x}

    return TrackExport(mask, tables, parents)


def lineage(folder):
    """After checking it against the masks by the challenge's rules."""
    lines = np.loadtxt(folder / "res_track.txt", int, ndmin=2).tolist()
    ends = {label: last for label, _, last, _ in lines}
    assert len(ends) == len(lines)
    assert all(ends[parent] < first for _, first, _, parent in lines if parent)
    for t, path in enumerate(sorted(folder.glob("mask*.tif"))):
        mask = tifffile.imread(path)
        assert mask.dtype == np.uint16
        assert set(mask[mask > 0]) == {n for n, first, last, _ in lines if first <= t <= last}
    return lines


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def series():
    return segapp.segment_series(FILM, axes="TYX", mode="objects", spacing=0.3)


def test_a_gap_splits_a_track_and_daughters_name_its_last_part(tmp_path):
    frames = [[1, 0], [0, 0], [1, 0], [2, 3], [2, 3]]
    write_tracks(tmp_path / "res", tracks_of(frames, {2: 1, 3: 1}))
    assert lineage(tmp_path / "res") == [[1, 0, 0, 0], [2, 3, 4, 4], [3, 3, 4, 4], [4, 2, 2, 1]]


def test_an_object_that_is_missed_in_one_frame(tmp_path):
    film = np.stack([discs(CENTRES[: 2 if t == 2 else 3])[0] for t in range(5)])
    segapp.save_tracks(tmp_path / "res", segapp.segment_series(film, axes="TYX", mode="objects"))
    *_, (label, first, last, parent) = lineage(tmp_path / "res")
    assert (label, first, last, parent > 0) == (4, 3, 4, True)


def test_a_mother_that_goes_on_ends_where_her_daughter_begins(tmp_path):
    write_tracks(tmp_path / "res", tracks_of([[1, 0], [1, 2], [1, 2]], {2: 1}))
    assert lineage(tmp_path / "res") == [[1, 0, 0, 0], [2, 1, 2, 1], [3, 1, 2, 1]]


def test_the_ids_that_gaps_add_count_towards_the_limit(tmp_path):
    with pytest.raises(segapp.SegappError, match="65,535, and these tracks need 65,536"):
        write_tracks(tmp_path / "res", tracks_of([[65_535], [0], [65_535]], {}))
    assert not list(tmp_path.iterdir())


def test_a_long_film_has_four_digits(tmp_path):
    write_tracks(tmp_path / "res", tracks_of([[1]] * 1001, {}))
    assert min(path.name for path in (tmp_path / "res").iterdir()) == "mask0000.tif"


def test_napari_rows_are_sorted_and_name_only_parents_that_are_there(tmp_path):
    write_tracks(tmp_path / "a.csv", tracks_of([[5, 1], [5, 0], [3, 2]], {2: 1, 3: 4}))
    found = [
        [int(row[name]) for name in ("track_id", "t", "parent")] for row in rows(tmp_path / "a.csv")
    ]
    assert found == [[1, 0, 0], [2, 2, 1], [3, 2, 0], [5, 0, 0], [5, 1, 0]]


@pytest.mark.parametrize("is_stack", [False, True])
def test_both_formats_agree_with_the_labels(tmp_path, series, is_stack):
    if is_stack:
        film = np.stack([FILM[:2]] * 3, axis=1)
        series = segapp.segment_series(film, axes="TZYX", mode="objects", spacing=(2, 0.3, 0.3))
    labels = series.labels if is_stack else series.labels[:, 0]
    segapp.save_tracks(tmp_path / "a.csv", series)
    segapp.save_tracks(tmp_path / "res.1", series, format="ctc")
    expected = [(r.label, t, *r.centroid, 0) for t, x in enumerate(labels) for r in regionprops(x)]
    found = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1, encoding="utf-8")
    assert np.allclose(found, sorted(expected), atol=1e-3)
    assert len(lineage(tmp_path / "res.1")) == labels.max() >= 3
    assert np.array_equal(tifffile.imread(tmp_path / "res.1/mask001.tif"), labels[1])


def test_only_an_empty_folder_or_an_earlier_export_is_replaced(tmp_path, series):
    folder = tmp_path / "res"
    folder.mkdir()
    for _ in range(2):
        segapp.save_tracks(folder, series)
    (folder / "notes.txt").touch()
    with pytest.raises(segapp.SegappError, match="other contents"):
        segapp.save_tracks(folder, series)
    with pytest.raises(segapp.SegappError, match="a file has that name"):
        segapp.save_tracks(folder / "notes.txt", series, format="ctc")
    (folder / "notes.txt").unlink()
    tifffile.imwrite(folder / "mask000.tif", FILM[0])  # as from another tracker
    with pytest.raises(segapp.SegappError, match="other contents"):
        segapp.save_tracks(folder, series)


def test_what_cannot_be_exported_is_named(tmp_path, series):
    with pytest.raises(segapp.SegappError, match=r"\.csv for napari"):
        segapp.save_tracks(tmp_path / "a.xml", series)
    with pytest.raises(segapp.SegappError, match="has no tracks"):
        segapp.save_tracks(tmp_path / "a.csv", segapp.segment_series(FILM[0], mode="objects"))


def test_an_edit_of_links_is_work_on_the_film(tmp_path, series):
    film, project, out = tmp_path / "a.tif", tmp_path / "p.segapp", tmp_path / "out"
    tifffile.imwrite(film, FILM, imagej=True, metadata={"axes": "TYX"})
    spec = LayerSpec(settings=segapp.Settings(mode="objects"))
    plain = Project((Entry(Source(film)),), (spec,))
    for count in 1, 2:
        links = tuple(series.unlink((1, *centre)).links[0] for centre in CENTRES[:count])
        save_project(
            project, plain.with_entry(0, plain.entries[0].with_work(spec.name, links=links))
        )
        assert main(["segment", str(project), "-o", str(out), "--tracks", "ctc"]) == 0
        assert len(lineage(out / "a_ctc")) == 3 + count
    assert {row["corrected"] for row in rows(out / "images.csv")} == {"TRUE"}
    assert main(["segment", str(film), "-o", str(out), "--mode", "objects"]) == 0
    assert len(lineage(out / "a_ctc")) == 5


def test_a_run_keeps_its_tracks_true_and_leaves_changed_ones(tmp_path, capsys):
    film, out = tmp_path / "a.tif", tmp_path / "out"

    def run(*words, mode="objects"):
        status = main(["segment", str(film), "-o", str(out), "--mode", mode, *words])
        return status, "".join(capsys.readouterr())

    tifffile.imwrite(film, FILM, imagej=True, metadata={"axes": "TYX", "finterval": 30})
    assert "1 done" in run("--tracks", "ctc,napari")[1]
    assert len(lineage(out / "a_ctc")) == 3
    assert {row["seconds_per_frame"] for row in rows(out / "images.csv")} == {"30"}
    assert "1 unchanged" in run()[1]

    tifffile.imwrite(film, FILM[:2], imagej=True, metadata={"axes": "TYX"})
    run()
    assert len(rows(out / "a_tracks_napari.csv")) == 6
    assert not (out / "a_ctc/mask002.tif").exists()

    (out / "a_ctc/res_track.txt").write_text("mine")
    status, told = run("--tracks", "ctc")
    assert status == 1
    assert "a_ctc was made or changed elsewhere" in told

    assert "No tracks were exported" in run("--tracks", "napari", mode="regions")[1]
    assert not (out / "a_tracks_napari.csv").exists()
    assert (out / "a_ctc/res_track.txt").read_text() == "mine"


def test_exported_masks_are_no_inputs_of_the_next_run(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", FILM, imagej=True, metadata={"axes": "TYX"})
    words = ["segment", str(tmp_path), "-o", str(tmp_path), "--subfolders", "--mode", "objects"]
    for _ in range(2):
        assert main([*words, "--tracks", "ctc"]) == 0
    assert {row["image"] for row in rows(tmp_path / "images.csv")} == {"a.tif"}
