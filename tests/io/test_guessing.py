"""What a file leaves unsaid: whether it is a stack or a film, and its Z step."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile

import segapp
from segapp.analysis.frame import Frame
from segapp.analysis.sampling import read_sample
from segapp.batch.guessing import with_guessed_axes
from segapp.core.edits import Outline
from segapp.core.project import Entry, Project
from segapp.core.source import Source
from segapp.io.arrays import array_image
from segapp.io.opening import open_source
from segapp.io.projects import save_project
from tests.batch.test_command import rows, run
from tests.stacks_and_films import film, stack

FILM, (FINE, TRUTH) = film(frames=8), stack(1, count=20, side=96, depth=60)
STILL = film(frames=8, speed=0)


def plain(path, pixels):
    tifffile.imwrite(path, pixels, metadata=None, photometric="minisblack")
    return path


@pytest.mark.parametrize(
    ("pixels", "axes", "reason"),
    [
        (FILM, "TYX", "as in a film"),
        (2000 - FILM, "TYX", "as in a film"),
        (film(frames=8, fading=0.4), "TYX", "as in a film"),
        (FINE[::3], "ZYX", "as in a stack"),
        (FINE[20:40:2], "ZYX", "as in a stack"),
        (STILL, "ZYX", "taken as Z. "),
        (np.zeros((6, 40, 40), "u1"), "ZYX", "taken as Z. "),
    ],
)
def test_the_pixels_tell_a_film_from_a_stack(tmp_path, pixels, axes, reason):
    image = segapp.open_image(plain(tmp_path / "a.tif", pixels))
    assert image.axes == axes
    assert reason in image.notes[0]


def test_the_file_and_the_user_are_never_overruled(tmp_path):
    tifffile.imwrite(tmp_path / "z.tif", FILM, imagej=True, metadata={"axes": "ZYX"})
    assert segapp.open_image(tmp_path / "z.tif").axes == "ZYX"
    path = plain(tmp_path / "a.tif", FILM)
    assert segapp.open_image(path, pixel_size_um=(2, 1, 1)).axes == "ZYX"
    assert segapp.open_image(path, stack="projection").sizes["T"] == 1
    assert segapp.segment(path, spacing=(2, 1, 1), mode="objects").labels.shape == FILM.shape


def test_channel_files_are_a_film_together(tmp_path):
    paths = [plain(tmp_path / f"{name}.tif", FILM) for name in "ab"]
    assert segapp.open_image(paths).axes == "TYXC"


def test_like_files_are_read_alike_or_the_run_says_so(tmp_path, capsys):
    sources = [Source(plain(tmp_path / n, a)) for n, a in (("a.tif", FILM), ("b.tif", STILL))]
    assert [open_source(s).axes for s in with_guessed_axes(sources)] == ["TYX", "TYX"]
    plain(tmp_path / "b.tif", np.pad(FINE[::4], ((0, 0), (0, 32), (0, 32)), "reflect"))
    assert run("segment", tmp_path, "-o", tmp_path / "out", "--mode", "objects") == 0
    told = capsys.readouterr().err
    assert "a.tif is taken as a film, and b.tif as a stack" in told
    assert "No Z step is known" in told


def test_earlier_work_on_an_unnamed_axis_stays_a_stack(tmp_path, capsys):
    path, out = plain(tmp_path / "a.tif", FILM), tmp_path / "out"
    area = (Outline(((0, 0), (0, 90), (90, 90), (90, 0)), True),)
    project = Project((Entry(Source(path), area=area),))
    project = replace(project, layers=(project.layers[0].with_settings(mode="objects"),))
    save_project(tmp_path / "p.segapp", project)
    assert run("segment", tmp_path / "p.segapp", "-o", out) == 0
    before = (out / "a_masks.tif").read_bytes()
    assert run("segment", path, "-o", out, "--mode", "objects") == 0
    assert "1 kept" in capsys.readouterr().out
    assert (out / "a_masks.tif").read_bytes() == before
    assert "volume_px" in rows(out / "objects.csv")[0]


@pytest.mark.parametrize("step", [1, 2, 3, 6])
def test_the_z_step_is_estimated_from_round_objects(step):
    assert array_image(FINE[::step], "ZYX").z_step == (pytest.approx(step, rel=0.15), True)


@pytest.mark.parametrize(
    "pixels", [np.random.default_rng(0).random((20, 64, 64)), STILL, np.full((9, 32, 32), np.nan)]
)
def test_without_evidence_the_step_is_one(pixels):
    assert array_image(pixels, "ZYX").z_step == (1, False)


def test_an_estimate_guides_every_frame_and_tile_and_calibrates_nothing(monkeypatch):
    result = segapp.segment(FINE[::4], axes="ZYX", mode="objects")
    assert abs(int(result.labels.max()) - TRUTH.max()) <= 1
    table = result.table
    assert table["volume_px"].sum() == np.count_nonzero(result.labels)
    assert not [name for name in table if "_um" in name]
    assert result.image.pixel_size == (None, None, None)
    frame = Frame(array_image([FINE[::4], FINE[:15]], "TZYX"), t=1)
    part = frame.read((slice(0, 15), slice(0, 20), slice(0, 20)))
    monkeypatch.setattr("segapp.analysis.frame._MOST_PIXELS", 1000)
    assert part.spacing == read_sample(frame).spacing == result.image.spacing != (1, 1, 1)


def test_flags_override_the_estimate_and_the_interval(tmp_path, capsys):
    path = plain(tmp_path / "a.tif", FINE[::3])
    assert run("info", path) == 0
    assert "estimated from the objects' shapes" in capsys.readouterr().out
    assert run("info", path, "--z-step", 5) == 0
    assert "5 × the pixel width\n" in capsys.readouterr().out
    assert run("info", plain(tmp_path / "b.tif", FILM), "--frame-interval", 90) == 0
    assert "90 s" in capsys.readouterr().out
    assert run("info", path, "--z-step", "nan") == 2
    for flags in (), ("--z-step", 5):
        assert run("segment", path, "-o", tmp_path / "out", "--mode", "objects", *flags) == 0
        assert "1 done" in capsys.readouterr().out
