import base64
import io
import re
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image as Picture

import segapp
from segapp.cli import main
from tests.pictures import CENTRES, crowd, discs

CROP = 10, 20, 50, 100  # holds the whole of the first disc, and a sliver of the second


@pytest.fixture(scope="module")
def result():
    return segapp.segment(discs()[0], mode="objects", spacing=(0.5, 0.5))


def test_a_png_has_its_crop_its_size_and_a_true_bar(result, tmp_path):
    segapp.save_figure(tmp_path / "a.png", result, crop=CROP, width_mm=50.8, dpi=500, bar=12)
    picture = Picture.open(tmp_path / "a.png")
    assert (picture.size, round(picture.info["dpi"][0])) == ((1000, 500), 500)
    pixels = np.asarray(picture)
    assert np.ptp(pixels[250, 200]) > 20 > np.ptp(pixels[250, 600])  # only the disc is tinted
    assert (pixels[477] == 255).all(1).sum() == 12 / 0.5 * 10
    segapp.save_figure(tmp_path / "a.png", result, bar=0)
    assert not (np.asarray(Picture.open(tmp_path / "a.png")) == 255).all(2).any()


def test_an_svg_has_vectors_over_the_bare_image(result, tmp_path):
    segapp.save_figure(tmp_path / "a.svg", result, crop=CROP, width_mm=50.8, dpi=500, bar=12)
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert (root.get("width"), root.get("height")) == ("50.8mm", "25.4mm")
    address = root.find("{*}image").get("{http://www.w3.org/1999/xlink}href")
    ground = np.asarray(Picture.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))
    assert not np.ptp(ground, axis=2).any()
    rings = [re.findall(r"[\d.]+", path.get("d")) for path in root.findall(".//{*}path")]
    corners = np.array(max(rings, key=len), float).reshape(-1, 2)
    assert corners.mean(0) == pytest.approx((205, 255), abs=8)
    assert root.findall(".//{*}rect")[-1].get("width") == "240"
    assert root.findall(".//{*}text")[-1].text == "12 µm"


def test_a_pdf_has_its_size_on_paper_and_a_sound_index(result, tmp_path):
    segapp.save_figure(tmp_path / "a.pdf", result, width_mm=88, bar=10)
    data = (tmp_path / "a.pdf").read_bytes()
    size = np.array(re.search(rb"MediaBox \[0 0 (\S+) (\S+)\]", data).groups(), float)
    assert size / 72 * 25.4 == pytest.approx((88, 84), abs=0.05)
    index = data[int(data.split()[-2]) :]
    for number, place in enumerate(re.findall(rb"(\d{10}) 00000 n", index), 1):
        assert data[int(place) :].startswith(b"%d 0 obj" % number)
    steps = zlib.decompressobj().decompress(data.partition(b"stream\n")[2]).decode()
    assert steps.count(" m ") == len(CENTRES)
    assert "10 µm".encode("cp1252").hex() in steps


def test_tiles_films_and_analyses_are_drawn(tmp_path):
    def drawn(done, **options):
        segapp.save_figure(tmp_path / "a.png", done, **options)
        return np.asarray(Picture.open(tmp_path / "a.png")).astype(int)

    tiled = segapp.segment(crowd(300), mode="objects", tile=128)
    is_tinted = np.ptp(drawn(tiled, crop=(100, 100, 100, 100), bar=0)[5::10, 5::10], axis=2) > 10
    assert (is_tinted == (tiled.labels[100:200, 100:200] > 0)).all()
    film = segapp.segment_series([discs()[0], discs([(60, 60)])[0]], axes="TYX", mode="objects")
    assert np.ptp(drawn(film, t=1)[360, 360]) > 20 > np.ptp(drawn(film)[360, 360])
    layers = {"a": {"mode": "objects"}, "b": {"mode": "classes", "n_clusters": 2}}
    assert np.ptp(drawn(segapp.analyze(discs()[0], {"layers": layers}))[5, 5]) > 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"crop": (0, 0, 500, 10)}, "does not lie within"),
        ({"crop": (1, 2, 3)}, "top, left, height and width"),
        ({"dpi": 0}, "resolution in dpi must be"),
        ({"width_mm": "wide"}, "width in mm must be"),
        ({"width_mm": 2000, "dpi": 2400}, "Lower its width"),
        ({"bar": 100}, "A bar of 100 µm does not suit a figure that is 88 µm wide"),
        ({"z": 1}, "Z runs from 0 to 0"),
    ],
)
def test_what_cannot_be_drawn_is_refused_and_the_old_figure_stays(result, tmp_path, options, cause):
    (tmp_path / "a.pdf").write_text("earlier")
    with pytest.raises(segapp.SegappError, match=cause):
        segapp.save_figure(tmp_path / "a.pdf", result, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("kind", ["tif", "npy", "zarr"])
def test_the_command_draws_an_image_of_a_run_as_python_does(tmp_path, monkeypatch, capsys, kind):
    monkeypatch.chdir(tmp_path)
    Picture.fromarray(discs()[0]).save("a.png")
    tifffile.imwrite("b.tif", discs([(60, 60)])[0])
    flags = f"--mode objects --pixel-size 0.5 --workers 1 --format {kind}"
    assert main(f"segment a.png b.tif -o out {flags}".split()) == 0
    assert (
        main(["figure", "out", "a.png", "-o", "1.png", "--crop", *map(str, CROP), "--dpi", "99"])
        == 0
    )
    done = segapp.segment("a.png", mode="objects", spacing=(0.5, 0.5))
    segapp.save_figure("2.png", done, crop=CROP, dpi=99)
    assert np.array_equal(Picture.open("1.png"), Picture.open("2.png"))
    for words, cause in (
        ("b.tif -o a.png", "overwrite the input"),
        ("-o 3.png", "2 images fit"),
        ("a.pgn -o 3.png", "Did you mean 'a.png'"),
        ("a.png -o 3.jpg", ".png, .svg or .pdf"),
    ):
        assert main(["figure", "out", *words.split()]) != 0
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("frames", [1, 2])
def test_the_record_of_a_derived_layer_makes_it_again(tmp_path, frames):
    film = np.stack([discs()[0]] * frames)
    layers = {"discs": {"mode": "objects"}, "wide": {"around": "discs", "distance": 3}}
    wide = segapp.analyze(film, {"layers": layers}, axes="TYX")["wide"]
    segapp.save_figure(tmp_path / "a.png", wide)
    with Picture.open(tmp_path / "a.png") as picture:
        (tmp_path / "a.toml").write_text(picture.text["Comment"], "utf-8")
    again = segapp.analyze(film, tmp_path / "a.toml", axes="TYX")["wide"]
    assert np.array_equal(again.labels, wide.labels)


def test_a_stack_that_was_done_plane_by_plane_still_has_planes(tmp_path):
    def is_tinted(**place):
        segapp.save_figure(tmp_path / "a.png", planes, bar=0, **place)
        return np.ptp(np.asarray(Picture.open(tmp_path / "a.png"))[360, 360]) > 20

    stack = np.stack([discs()[0], discs([(60, 60)])[0], discs()[0]])
    planes = segapp.segment_series(stack, axes="ZYX", stack="planes", mode="objects")
    assert [is_tinted(), is_tinted(z=1), is_tinted(z=2)] == [True, True, False]


def test_a_run_is_drawn_with_the_axes_that_it_was_told(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frames = np.stack([discs()[0], discs([(60, 60)])[0]])
    tifffile.imwrite("a.tif", frames, imagej=True, metadata={"axes": "CYX"})
    assert main(["segment", "a.tif", "-o", "out", "--mode", "objects", "--axes", "TYX"]) == 0
    assert main(["figure", "out", "a.tif", "-o", "run.png", "-t", "1"]) == 0
    series = segapp.segment_series("a.tif", axes="TYX", mode="objects")
    segapp.save_figure("call.png", series, t=1)
    with Picture.open("run.png") as run, Picture.open("call.png") as call:
        assert np.array_equal(run, call)
