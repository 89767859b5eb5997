import csv
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import tifffile
from PIL import Image as Picture

import segapp
from segapp.cli import main
from tests.pictures import CENTRES, crowd, discs, phases

GREY, TRUTH = discs()
COMMAND = sys.executable, "-m", "segapp"


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def run(*words):
    return main([str(word) for word in words])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for count in (3, 4, 5):
        tifffile.imwrite(tmp_path / f"in/{count}.tif", discs(CENTRES[:count])[0])
    return tmp_path / "in"


def test_the_command_gives_pythons_labels_without_qt(disc_file, tmp_path):
    script = "import sys; from segapp.cli import main; main(); assert 'PySide6' not in sys.modules"
    words = "segment", disc_file, "-o", tmp_path / "out", "--n-segments", "500", "--figure"
    subprocess.run([sys.executable, "-c", script, *words], check=True)
    labels = tifffile.imread(tmp_path / "out" / f"{disc_file.stem}_masks.tif")
    assert np.array_equal(labels, segapp.segment(disc_file, n_segments=500).labels)
    assert np.array_equal(labels, segapp.segment(disc_file, tmp_path / "out/recipe.toml").labels)
    assert (tmp_path / "out" / f"{disc_file.stem}_overlay.png").exists()


def test_a_bad_file_is_named_and_the_rest_go_on(folder, capsys):
    (folder / "bad.tif").write_bytes(b"")
    (folder / "._hidden.tif").write_bytes(b"")
    for _ in range(2):  # the second run finds the first one's outputs among its inputs
        assert run("segment", folder, "-o", folder, "--mode", "objects") == 1
        lines = capsys.readouterr().err.splitlines()
        assert [line for line in lines if "bad.tif" in line or "hidden" in line] == [
            f"segapp: {folder / 'bad.tif'} is empty (0 bytes)."
        ]
        assert [row["count"] for row in rows(folder / "images.csv")] == ["3", "4", "5"]
        assert len(rows(folder / "objects.csv")) == 12


@pytest.mark.parametrize(
    "words", [("--sigma", "255"), ("--settings", "nucleus"), ("--pixel-size", "0,5")]
)
def test_wrong_usage_exits_with_two(folder, tmp_path, words):
    assert run("segment", folder, "-o", tmp_path / "out", *words) == 2
    assert not (tmp_path / "out").exists()


def test_only_what_is_missing_or_changed_is_redone(folder, tmp_path, capsys):
    def again(*words):
        assert (
            run("segment", folder / "*.tif", "-o", tmp_path / "out", "--mode", "objects", *words)
            == 0
        )
        return sorted(capsys.readouterr().out.split(";")[0].split(", "))

    assert again() == ["3 done"]
    (tmp_path / "out/3_masks.tif").unlink()
    tifffile.imwrite(folder / "4.tif", GREY)
    assert again() == ["1 unchanged", "2 done"]
    assert [row["count"] for row in rows(tmp_path / "out/images.csv")] == ["3", "5", "5"]
    assert again("--min-size", "9999") == ["3 done"]
    assert rows(tmp_path / "out/objects.csv") == []


def test_a_mask_that_was_changed_elsewhere_is_not_overwritten(folder, tmp_path, capsys):
    run("segment", folder, "-o", tmp_path / "out")
    tifffile.imwrite(tmp_path / "out/3_masks.tif", TRUTH)
    assert run("segment", folder, "-o", tmp_path / "out", "--n-clusters", "2") == 1
    assert "not overwritten" in capsys.readouterr().err
    assert np.array_equal(tifffile.imread(tmp_path / "out/3_masks.tif"), TRUTH)


def test_equal_stems_and_scenes_never_share_an_output(folder, tmp_path):
    Picture.fromarray(GREY).save(folder / "3.png")
    shutil.copytree(folder, tmp_path / "other")
    with tifffile.TiffWriter(tmp_path / "=cmd.tif", ome=True) as file:
        file.write(GREY)
        file.write(GREY[:100])
    out = tmp_path / "out"
    run("segment", folder / "4.tif", "-o", out)
    run("segment", tmp_path / "other/4.tif", "-o", out)
    assert len(list(out.glob("*_masks.tif"))) == 2
    assert run("segment", folder, tmp_path / "other", tmp_path / "=cmd.tif", "-o", out) == 0
    table = rows(out / "images.csv")
    assert len({row["mask"] for row in table}) == len(list(out.glob("*_masks.tif"))) == 10
    assert [(row["image"], row["scene"]) for row in table[-2:]] == [
        ("'=cmd.tif", "0"),
        ("'=cmd.tif", "1"),
    ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_is_finished_by_the_next(tmp_path, stop):
    if sys.platform == "win32" and stop == signal.SIGINT:
        pytest.skip("Windows sends Ctrl+C to a whole console, and not to one process")
    for seed in range(40):
        tifffile.imwrite(tmp_path / f"{seed}.tif", crowd(300, seed))
    words = [*COMMAND, "segment", tmp_path, "-o", tmp_path / "out", "--mode", "objects"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        while len(list(tmp_path.glob("out/*_masks.tif"))) < 6 and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode
    output = subprocess.check_output(words, text=True)
    assert "unchanged" in output
    assert "done" in output
    assert len(rows(tmp_path / "out/images.csv")) == 40
    assert not list(tmp_path.glob("out/**/.segapp-*"))


def test_worker_processes_give_the_same_table(tmp_path):
    for seed in range(100):
        tifffile.imwrite(tmp_path / f"{seed}.tif", crowd(60, seed))
    for workers in "12":
        words = "-o", tmp_path / workers, "--settings", "nuclei", "--workers", workers
        subprocess.run([*COMMAND, "segment", tmp_path, *words], check=True)
    assert rows(tmp_path / "1/objects.csv") == rows(tmp_path / "2/objects.csv") != []


@pytest.mark.parametrize(
    ("stack", "shape", "count"),
    [("3d", (4, *GREY.shape), 5), ("planes", (4, *GREY.shape), 20), ("projection", GREY.shape, 5)],
)
def test_ways_to_take_a_stack(tmp_path, stack, shape, count):
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 3}
    tifffile.imwrite(
        tmp_path / "a.tif", np.stack([GREY] * 4), imagej=True, resolution=(1, 1), metadata=metadata
    )
    assert (
        run("segment", tmp_path / "a.tif", "-o", tmp_path, "--mode", "objects", "--stack", stack)
        == 0
    )
    mask = segapp.open_image(tmp_path / "a_masks.tif")
    assert (mask.read().squeeze().shape, mask.read().max()) == (shape, count)
    assert mask.pixel_size_um["Z"] == (None if stack == "projection" else 3)
    assert [int(row["label"]) for row in rows(tmp_path / "objects.csv")] == list(
        range(1, count + 1)
    )


def test_time_lapse_keeps_ids_and_notes_divisions(tmp_path):
    def frame(*objects):
        return np.max([discs([(y, x)], radius)[0] for y, x, radius in objects], axis=0)

    movie = np.stack(
        [
            frame((30, 30, 12), (100, 110, 15)),
            frame((56, 34, 12), (104, 110, 15)),  # the first jumps clear of its old place
            frame((125, 30, 12), (60, 40, 12), (104, 96, 11), (104, 124, 11)),
        ]
    )
    series = segapp.segment_series(movie, axes="TYX", mode="objects", diameter=24)
    labels = series.labels[:, 0]
    assert labels[0, 30, 30] == labels[1, 56, 34] == labels[2, 60, 40]
    parents = series.tracks["parent"][labels[2, [104, 104, 125], [96, 124, 30]] - 1]
    assert parents.tolist() == [labels[0, 100, 110]] * 2 + [0]
    tifffile.imwrite(tmp_path / "a.tif", movie, photometric="minisblack")
    run(
        "segment",
        tmp_path / "a.tif",
        "-o",
        tmp_path,
        "--axes",
        "TYX",
        "--mode",
        "objects",
        "--diameter",
        "24",
    )
    assert np.array_equal(tifffile.imread(tmp_path / "a_masks.tif"), labels)
    assert [row["divides"] for row in rows(tmp_path / "tracks.csv")].count("TRUE") == 1


def test_teach_segment_and_score(tmp_path, capsys):
    for name in ("images", "masks"):
        (tmp_path / name).mkdir()
    for seed in range(2):
        array, truth = phases(seed=seed)
        tifffile.imwrite(tmp_path / f"images/{seed}.tif", array)
        np.save(tmp_path / f"masks/{seed}.npy", truth)
    model, images, masks = tmp_path / "a.segmodel", tmp_path / "images", tmp_path / "masks"
    assert run("teach", images, "--masks", masks, "--mode", "classes", "-o", model) == 0
    assert run("segment", images, "--model", model, "-o", tmp_path / "out") == 0
    model.unlink()  # the recipe brings its own copy
    words = (
        "--images",
        images,
        "--settings",
        tmp_path / "out/recipe.toml",
        "-o",
        tmp_path / "scores.csv",
    )
    assert run("score", tmp_path / "out", masks, *words) == 0
    assert "These superpixels allow" in capsys.readouterr().out
    assert all(float(row["covering"]) > 0.9 for row in rows(tmp_path / "scores.csv"))


def test_info(disc_file, capsys):
    assert run("info", disc_file, disc_file.with_name("none.tif")) == 1
    output = capsys.readouterr()
    assert "Y 0.5 µm, X 0.5 µm" in output.out
    assert "none.tif" in output.err


def test_a_misspelt_command_and_an_idle_flag_are_pointed_out(folder, capsys):
    assert run("segmnet", folder, "-o", folder / "out") == 2
    assert "Did you mean 'segment'" in capsys.readouterr().err
    assert run("segment", folder, "-o", folder / "out", "--diameter", 30) == 0
    assert "ignore --diameter" in capsys.readouterr().err
