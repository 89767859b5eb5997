"""Whole runs on a plate: subfolders, joined files, named channels, conditions and gates."""

import csv
import os
import shutil
import tomllib

import numpy as np
import pytest
import tifffile

import segapp
from segapp.batch import run_gates
from segapp.batch.arranging import find_sources
from segapp.cli import main
from segapp.core.arrangement import Arrangement
from segapp.core.errors import FileError
from segapp.core.project import Entry, Project
from segapp.io.projects import load_project, save_project
from segapp.io.verifying import ChangedImage, MissingImage, relocated, verify
from tests.pictures import discs

CENTRES = [(20 + 30 * row, 20 + 30 * column) for row in range(4) for column in range(4)]
NUCLEI, TRUTH = discs(CENTRES, radius=8, shape=(130, 130))
PATTERN = "{drug}/{well}_w{channel}"
RECIPE = """
channel_names = ["DAPI", "Ki67"]
[layers.nuclei]
mode = "objects"
channels = ["DAPI"]
gates.positive = { column = "Ki67_mean", above = "auto" }
[layers.ring]
around = "nuclei"
distance = 3
"""


def marker(positives, seed=0):
    levels = np.random.default_rng(seed).normal(20, 2, 17)
    levels[1 : positives + 1] *= 8
    return levels[TRUTH].astype(np.uint16)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(path, name):
    return [row[name] for row in rows(path)]


@pytest.fixture
def plate(tmp_path):
    for drug, positives in ("DMSO", 0), ("EGF", 12):
        (tmp_path / "plate" / drug).mkdir(parents=True)
        tifffile.imwrite(tmp_path / f"plate/{drug}/A1_w1.tif", NUCLEI)
        tifffile.imwrite(tmp_path / f"plate/{drug}/A1_w2.tif", marker(positives, positives))
    (tmp_path / "recipe.toml").write_text(RECIPE)
    return tmp_path / "plate"


@pytest.fixture
def run(plate, capsys):
    def segment(*more, status=0, out=plate / "out"):
        recipe = plate.parent / "recipe.toml"
        words = plate, "-o", out, "--subfolders", "--pattern", PATTERN, "--settings", recipe
        assert main(["segment", *map(str, [*words, *more])]) == status
        return "".join(capsys.readouterr())

    return segment


def test_a_gate_is_settled_on_the_whole_run_and_moves_without_segmenting(plate, run):
    assert "'positive' is at Ki67_mean above" in run()
    images, nuclei = plate / "out/images.csv", plate / "out/nuclei.csv"
    assert column(images, "image") == ["DMSO/A1.tif", "EGF/A1.tif"]
    assert column(images, "nuclei_mask") == ["DMSO_A1_nuclei_masks.tif", "EGF_A1_nuclei_masks.tif"]
    assert column(images, "nuclei_positive_fraction") == ["0", "0.75"]
    assert column(nuclei, "positive").count("TRUE") == 12
    (level,) = set(column(images, "nuclei_positive_threshold"))
    used = tomllib.loads((plate / "out/recipe.toml").read_text("utf-8"))
    assert used["layers"]["nuclei"]["gates"]["positive"]["above"] == pytest.approx(float(level))

    before = nuclei.read_bytes()
    assert "2 unchanged" in run("--settings", plate / "out/recipe.toml")
    assert nuclei.read_bytes() == before
    (plate.parent / "recipe.toml").write_text(RECIPE.replace('"auto"', "5"))
    assert "2 unchanged" in run()
    assert column(images, "nuclei_positive_count") == ["16", "16"]


def test_a_report_opens_joined_images(plate, run):
    run()
    segapp.write_report(plate / "out", plate.parent / "report.html")
    assert "since the run" not in (plate.parent / "report.html").read_text("utf-8")


def test_one_population_is_told_and_stays_negative(plate, run):
    shutil.rmtree(plate / "EGF")
    assert "one population" in run()
    assert column(plate / "out/images.csv", "nuclei_positive_count") == ["0"]


def test_a_films_frames_each_get_their_own_figures(tmp_path):
    for t, positives in enumerate((0, 4, 12)):
        tifffile.imwrite(tmp_path / f"t{t}_w1.tif", NUCLEI)
        tifffile.imwrite(tmp_path / f"t{t}_w2.tif", marker(positives, t))
    for _ in range(2):  # the second time, the masks are among the files
        images = segapp.analyze_folder(
            tmp_path, tomllib.loads(RECIPE), tmp_path, pattern="t{t}_{channel}"
        )
        assert images["nuclei_positive_count"].tolist() == [0, 4, 12]


def test_very_many_values_are_thinned_evenly(monkeypatch):
    monkeypatch.setattr(run_gates, "_MOST_POOLED", 100)
    pooled = run_gates._pooled(np.array_split(np.arange(1000.0), 37))
    assert np.array_equal(pooled, np.arange(0, 1000, 16))


def test_conditions_lead_every_table_and_a_new_sheet_redoes_nothing(plate, run):
    sheet = plate.parent / "sheet.csv"
    for dose, outcome in ("-1", "2 done"), ("0,5", "2 unchanged"):
        sheet.write_text(f"drug;dose;Label;my_mask\nDMSO;{dose};=1+1;\nEGF;2;b;\n")
        assert outcome in run("--conditions", sheet)
        for table in "images", "nuclei", "ring":
            first = rows(plate / f"out/{table}.csv")[0]
            assert list(first.items())[2:6] == [
                ("drug", "DMSO"),
                ("well", "A01"),
                ("dose", dose.replace(",", ".")),
                ("Label_condition", "'=1+1"),
            ]
            assert list(first)[6:8] in (["my_mask_condition", m] for m in ("mask", "nuclei_mask"))


def test_a_changed_missing_or_misfit_member_concerns_its_image_alone(plate, run):
    run()
    member = plate / "EGF/A1_w2.tif"
    tifffile.imwrite(member, marker(8))
    assert "1 unchanged, 1 done" in run()
    tifffile.imwrite(member, marker(8)[:50])
    assert f"{member} does not fit A1_w1.tif" in run(status=1)
    member.unlink()
    assert f"{member} is missing" in run(status=1)
    assert column(plate / "out/images.csv", "image") == ["DMSO/A1.tif"]


def test_the_default_is_as_before_and_hints(plate, capsys):
    words = ["segment", "-o", str(plate.parent / "out"), "--mode", "objects"]
    assert main([*words, str(plate)]) == 1
    assert "Add --subfolders" in capsys.readouterr().err
    assert main([*words, str(plate / "EGF")]) == 0
    assert '--pattern "*_w{channel}"' in capsys.readouterr().err
    assert column(plate.parent / "out/images.csv", "image") == ["A1_w1.tif", "A1_w2.tif"]


def test_a_wrong_count_of_names_is_an_error(run):
    assert "their number is 3, and that of its channels 2" in run(
        "--channel-names", "DAPI,Ki67,GFP", status=1
    )


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_the_search_avoids_results_hidden_folders_stores_and_loops(plate):
    for folder in ".trash", "old/.segapp", "store.zarr/0":
        (plate / folder).mkdir(parents=True)
    for name in ".trash/a.tif", "old/a_masks.tif", "store.zarr/0/a.tif":
        tifffile.imwrite(plate / name, NUCLEI)
    for name, target in ("DMSO/up", plate.parent), ("DMSO/top", plate), ("Alias", plate / "EGF"):
        (plate / name).symlink_to(target)
    tifffile.imwrite(plate.parent / "outside.tif", NUCLEI)
    found = find_sources(Arrangement((plate,), subfolders=True), pytest.fail)
    assert [source.name for source in found] == [
        *(f"{drug}/A1_w{c}.tif" for drug in ("DMSO", "EGF") for c in (1, 2)),
        "store.zarr",
    ]


def test_a_project_follows_and_guards_all_members(plate, tmp_path):
    arrangement = Arrangement((plate,), True, PATTERN)
    entries = [Entry(source) for source in find_sources(arrangement, pytest.fail)]
    entries = tuple(Entry(entry.source, verify(entry)) for entry in entries)
    project = Project(entries, arrangement=arrangement).with_channel_names(("DAPI", "Ki67"))
    save_project(tmp_path / "p.segapp", project)
    assert load_project(tmp_path / "p.segapp") == project
    with pytest.raises(FileError, match="overwrite the input"):
        save_project(plate / "EGF/A1_w2.tif", project)

    (tmp_path / "far/away").mkdir(parents=True)
    moved = plate.rename(tmp_path / "far/away/plate")
    with pytest.raises(MissingImage):
        verify(project.entries[0])
    found = relocated(project, moved / "DMSO")
    assert found.files == [moved / path.relative_to(plate) for path in project.files]
    tifffile.imwrite(moved / "EGF/A1_w2.tif", marker(1))
    with pytest.raises(ChangedImage):
        verify(found.entries[1])


def test_a_gate_in_pixels_suits_a_run_with_some_calibrated_images(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", NUCLEI, imagej=True, metadata={"unit": "um"})
    tifffile.imwrite(tmp_path / "b.tif", NUCLEI)
    recipe = {"mode": "objects", "gates": {"mask": {"column": "area_px", "above": 50}}}
    images = segapp.analyze_folder(tmp_path, recipe, tmp_path / "out")
    assert images["mask_fraction"].tolist() == [1, 1]
    first = rows(tmp_path / "out/objects.csv")[0]
    assert (first["mask"], first["mask_gate"]) == ("a_masks.tif", "TRUE")


def test_a_gate_whose_count_would_take_the_place_of_a_layers_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", NUCLEI)
    gates = {"big": {"column": "area_px", "above": 9999, "drop": True}}
    layers = {"a_big": {"mode": "objects"}, "a": {"mode": "objects", "gates": gates}}
    with pytest.raises(segapp.SegappError, match="both give a_big_count"):
        segapp.analyze_folder(tmp_path, {"layers": layers}, tmp_path / "out")
