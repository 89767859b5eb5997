"""A run never loses a result, and never tables a wrong one."""

import errno
import json
import os
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image as Picture

import segapp
from segapp.batch.ledger import opened_for_run
from segapp.core.layer import LayerSpec
from segapp.core.project import Entry, Project
from segapp.core.source import Source
from segapp.io import fingerprint
from segapp.io.projects import load_project, save_project
from segapp.io.writers import tiff
from tests.batch.test_command import rows, run
from tests.pictures import CENTRES, crowd, discs

OBJECTS = LayerSpec(settings=segapp.Settings(mode="objects"))


@pytest.fixture(autouse=True)
def _images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name, count in ("a", 5), ("b", 3):
        tifffile.imwrite(f"in/{name}.tif", discs(CENTRES[:count])[0])


def segment(*words, source="in"):
    return run("segment", source, "-o", "out", "--mode", "objects", *words)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def column(tmp_path, name, table="images.csv"):
    return [row[name] for row in rows(tmp_path / "out" / table)]


def corrected_project(tmp_path, deleted=CENTRES[:1], **changes):
    result = segapp.segment("in/a.tif", mode="objects")
    for point in deleted:
        result = result.delete(point)
    first, second = (Entry(Source(tmp_path / f"in/{name}.tif")) for name in "ab")
    first = replace(first.with_work("objects", edits=result.edits), **changes)
    save_project(tmp_path / "p.segapp", Project((first, second), (OBJECTS,)))
    return "p.segapp"


@pytest.mark.parametrize("name", ["images.csv", "objects.csv", "a_masks.tif", "a_overlay.png"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_file_that_someone_else_made_or_changed_stays(tmp_path, capsys, name, after_a_run):
    (tmp_path / "out").mkdir()
    if after_a_run:
        segment("--figure")
    (tmp_path / "out" / name).write_text("mine")
    assert segment("--figure", "--diameter", 30) == 1
    assert (tmp_path / "out" / name).read_text() == "mine"
    assert f"{name} was made or changed elsewhere" in capsys.readouterr().err


def test_ones_own_recipe_and_tracks_stay_beside_the_runs(tmp_path):
    (tmp_path / "out").mkdir()
    own = {"recipe.toml": b'# notes\nmode = "objects"', "tracks.csv": b"from elsewhere"}
    for name, text in own.items():
        (tmp_path / "out" / name).write_bytes(text)
    for _ in range(2):
        assert segment("--settings", "out/recipe.toml", "--diameter", 30) == 0
    assert own.items() < contents(tmp_path / "out").items()
    assert "diameter = 30" in (tmp_path / "out/recipe_used.toml").read_text()


def test_a_mistyped_input_or_channel_changes_nothing(tmp_path):
    segment()
    before = contents(tmp_path / "out")
    assert segment(source="inn") == segment("--channels", "DAPl") == 1
    assert contents(tmp_path / "out") == before


def test_a_full_disk_leaves_the_last_run_whole_and_the_next_goes_on(tmp_path, monkeypatch, capsys):
    segment()
    before, write, calls = contents(tmp_path / "out"), tiff.write, []

    def fill_up(path, mask):
        if calls:
            raise OSError(errno.ENOSPC, "No space left on device")
        calls.append(write(path, mask))

    with monkeypatch.context() as patch:
        patch.setattr(tiff, "write", fill_up)
        assert segment("--max-size", 10, "--workers", 1) == 1
    assert f"Cannot write {tmp_path / 'out/b_masks.tif'}: no space" in capsys.readouterr().err
    assert contents(tmp_path / "out") == before
    assert segment("--max-size", 10) == 0
    assert column(tmp_path, "count") == ["0", "0"]
    assert not tifffile.imread("out/a_masks.tif").any()


def test_tables_that_lack_a_failed_image_do_not_take_the_last_complete_ones_along(tmp_path):
    segment()
    image = (tmp_path / "in/b.tif").read_bytes()
    (tmp_path / "in/b.tif").write_bytes(image[:300])
    assert segment() == segment() == 1
    assert column(tmp_path, "count") == ["5"]
    assert column(tmp_path, "count", "images_last_complete.csv") == ["5", "3"]
    (tmp_path / "in/b.tif").write_bytes(image)
    assert segment() == 0
    assert not list(tmp_path.glob("out/*last_complete*"))


def test_a_corrected_mask_stands_for_its_image_under_the_same_method(tmp_path):
    segment(source=corrected_project(tmp_path))
    shutil.move("in", "moved")
    assert segment(source="moved") == 0
    assert column(tmp_path, "count") == ["4", "3"]
    assert column(tmp_path, "corrected") == ["TRUE", "FALSE"]


@pytest.mark.parametrize("words", [("--max-size", 10), ("--mode", "classes")])
def test_under_another_method_it_stays_but_is_not_tabled(tmp_path, capsys, words):
    segment(source=corrected_project(tmp_path))
    assert segment(*words) == segment(*words) == 0
    assert "a_masks.tif was corrected by hand" in capsys.readouterr().err
    assert tifffile.imread("out/a_masks.tif").max() == 4
    assert column(tmp_path, "mask") == ["a_tif_masks.tif", "b_masks.tif"]
    assert column(tmp_path, "corrected") == ["FALSE", "FALSE"]


def test_only_its_own_project_replaces_a_corrected_mask(tmp_path):
    segment(source=corrected_project(tmp_path))
    own = load_project(tmp_path / "p.segapp")
    segment(source=corrected_project(tmp_path, CENTRES[:2]))
    assert tifffile.imread("out/a_masks.tif").max() == 4
    assert column(tmp_path, "count") == ["3", "3"]
    save_project(tmp_path / "p.segapp", own.with_entry(0, replace(own.entries[0], work={})))
    segment(source="p.segapp")
    assert tifffile.imread("out/a_masks.tif").max() == 5


def test_approved_and_corrected_are_true_of_the_tabled_mask(tmp_path):
    project = corrected_project(tmp_path, approved=(OBJECTS,))

    def tabled(*words):
        assert segment(*words, source=project) == 0
        return [
            (r["count"], r["corrected"], r["approved"]) for r in rows(tmp_path / "out/images.csv")
        ]

    assert tabled("--max-size", 10) == [("4", "TRUE", "TRUE"), ("0", "FALSE", "FALSE")]
    assert tabled("--mode", "classes", "--n-clusters", 2) == [("2", "FALSE", "FALSE")] * 2


def test_another_image_of_the_same_name_gets_its_own_mask(tmp_path):
    segment()
    shutil.move("in", "archive")
    (tmp_path / "later").mkdir()
    tifffile.imwrite("later/a.tif", discs(CENTRES[:2])[0])
    segment(source="later")
    assert tifffile.imread("out/a_masks.tif").max() == 5
    (mask,) = column(tmp_path, "mask")
    assert tifffile.imread(f"out/{mask}").max() == 2


def test_a_change_to_any_byte_is_seen_though_the_date_is_restored(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "_SETTLED", -1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    path = tmp_path / "large.mrc"
    with path.open("wb") as file:
        file.truncate(140 << 20)
    before, old, stat = (
        fingerprint.image_fingerprint(path),
        fingerprint.format_1_fingerprint(path),
        path.stat(),
    )
    with monkeypatch.context() as patch:
        patch.setattr(fingerprint, "_blocks", None)  # an unchanged file is not read again
        assert fingerprint.image_fingerprint(path) == before
    with path.open("rb+") as file:
        file.seek(3 << 19)
        file.write(b"1")
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert fingerprint.image_fingerprint(path) != before
    assert fingerprint.matches([path], old)


def test_every_chunk_of_a_zarr_counts(tmp_path, capsys):
    segment("--format", "zarr")
    zarr.open_array("out/a_masks.zarr/labels/segapp/0", mode="r+")[60:70, 60:70] = 99
    assert segment("--format", "zarr", "--diameter", 30) == 1
    assert segapp.open_image("out/a_masks.zarr").plane().max() == 99


def test_a_second_run_into_one_folder_is_told(tmp_path, capsys):
    with opened_for_run(tmp_path / "out"):
        assert segment() == 1
    assert "Another run is writing" in capsys.readouterr().err
    assert segment() == 0


@pytest.mark.parametrize("name", ["objects.csv", "b_masks.tif"])
def test_a_read_only_file_is_told_and_nothing_changes(tmp_path, capsys, name):
    segment()
    before = contents(tmp_path / "out")
    (tmp_path / "out" / name).chmod(0o444)
    assert segment("--max-size", 10) == 1
    assert f"{name}: it is read-only" in capsys.readouterr().err
    assert contents(tmp_path / "out") == before


def test_a_damaged_record_or_ledger_line_only_costs_time(tmp_path):
    segment()
    for record in tmp_path.glob("out/.segapp/records/*"):
        record.write_bytes(record.read_bytes()[:99])
    with (tmp_path / "out/.segapp/written.jsonl").open("a") as log:
        log.write('\n{"name": "a_ma')
    assert segment() == 0
    assert column(tmp_path, "count") == ["5", "3"]


def test_one_table_has_one_unit(tmp_path, capsys):
    tifffile.imwrite(
        "in/c.tif", discs()[0], imagej=True, resolution=(2, 2), metadata={"unit": "um"}
    )
    segment()
    assert "All sizes are in pixels" in capsys.readouterr().err
    table = rows(tmp_path / "out/objects.csv")
    assert all(all(row.values()) for row in table)
    assert table[0]["area_px"] == table[-5]["area_px"]
    assert column(tmp_path, "um_per_pixel") == ["", "", "0.5"]


def test_the_channel_is_chosen_once_and_automatic_values_are_tabled(tmp_path):
    nuclei, noise = crowd(200), np.random.default_rng(0).integers(0, 9, (200, 200), np.uint8)
    for name, channels in {
        "a": (noise, nuclei),
        "b": (noise, nuclei),
        "c": (nuclei, noise),
    }.items():
        tifffile.imwrite(
            f"in/{name}.tif", np.array(channels), imagej=True, metadata={"axes": "CYX"}
        )
    for _ in range(2):
        assert segment("--settings", "nuclei") == 0
        assert column(tmp_path, "channels") == ["channel 1"] * 3
    used = segapp.segment("in/a.tif", "nuclei").settings
    assert float(column(tmp_path, "diameter")[0]) == used.diameter
    assert column(tmp_path, "polarity")[0] == used.polarity == "bright"


def test_reading_flags_act_on_a_project_or_are_refused(tmp_path, capsys):
    project = corrected_project(tmp_path)
    assert segment("--pixel-size", 0.1, source=project) == 0
    assert column(tmp_path, "count") == ["4", "3"]
    assert float(column(tmp_path, "area_um2", "objects.csv")[0]) == pytest.approx(8, 0.05)
    assert segment("--axes", "XY", source=project) == 2
    assert "does not fit" in capsys.readouterr().err


def test_what_is_skipped_or_idle_is_said(tmp_path, capsys):
    for name in ("a_overlay.png", "c_overlay.png"):
        Picture.fromarray(discs()[0]).save(f"in/{name}")
    segment("--napari", "--format", "png")
    said = capsys.readouterr()
    assert column(tmp_path, "image") == ["a.tif", "b.tif", "c_overlay.png"]
    assert all(text in said.err for text in ("a_overlay.png", "--napari"))
    assert said.out.count("looks black") == 1


@pytest.mark.skipif(os.name == "nt", reason="a path over 260 characters needs a system setting")
@pytest.mark.parametrize("stem", ["n" * 240, "n" * 247, "細" * 82])
def test_a_long_name_and_many_channels(tmp_path, stem):
    tifffile.imwrite(f"{stem}.ome.tif", np.array([discs()[0]] * 150), metadata={"axes": "CYX"})
    assert segment("--channels", 0, "--figure", "--format", "geojson", source="*.tif") == 0
    assert len(column(tmp_path, "channel_149_max", "objects.csv")) == 5
    assert (tmp_path / "out" / column(tmp_path, "mask")[0]).exists()


def test_scenes_are_tabled_with_their_names(tmp_path):
    with tifffile.TiffWriter("plate.ome.tif") as file:
        for well in ("A1", "=B2"):
            file.write(discs()[0], metadata={"Name": well})
    segment(source="plate.ome.tif")
    assert column(tmp_path, "scene_name") == ["A1", "'=B2"]


def test_an_old_figure_follows_its_mask(tmp_path):
    segment("--figure")
    before = (tmp_path / "out/a_overlay.png").read_bytes()
    segment("--max-size", 10)
    assert (tmp_path / "out/a_overlay.png").read_bytes() != before


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_folder_of_the_first_release_is_taken_over_unless_edited(tmp_path, is_edited):
    (tmp_path / "out/.segapp").mkdir(parents=True)
    for stem in "ab":
        mask = tmp_path / f"out/{stem}_masks.tif"
        tifffile.imwrite(mask, np.full((9, 9), 77, np.uint8))
        record = {
            "path": str(tmp_path / f"in/{stem}.tif"),
            "scene": 0,
            "mask": fingerprint.format_1_fingerprint(mask),
            "is_corrected": stem == "b",
        }
        header = {"kind": "record", "format": 1}
        header["content"] = {"record": record, "summaries": [{"count": 1}]}
        with zipfile.ZipFile(f"out/.segapp/{mask.name}.record", "w") as archive:
            archive.writestr("header.json", json.dumps(header))
    table = "image,scene,mask,count,corrected,approved\na.tif,0,a_masks.tif,{},FALSE,FALSE\n"
    (tmp_path / "out/images.csv").write_text(table.format(2 if is_edited else 1), "utf-8-sig")
    assert segment() == is_edited
    assert tifffile.imread("out/a_masks.tif").max() == (77 if is_edited else 5)
    assert tifffile.imread("out/b_masks.tif").max() == 77
