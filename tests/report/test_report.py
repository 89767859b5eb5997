"""The HTML report of real runs."""

import base64
import csv
import io
import os
import re
from html.parser import HTMLParser
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image as Picture

import segapp
from segapp.cli import main
from segapp.report.gallery import choose_images
from segapp.report.overlays import Masked
from segapp.report.run import Run
from tests import assays
from tests.pictures import CENTRES, discs, phases

MARKUP = '<img src=x onerror="a()">&amp;{{ 7*7 }}</svg>'
DERIVED = """
[layers.nuclei]
mode = "objects"
channels = ["DAPI"]
gates.nuclear = { column = "GFP_ratio_to_ring", above = 1.2 }
[layers.grown]
around = "nuclei"
distance = 4
[layers.ring]
of = "grown"
minus = "nuclei"
[layers.foci]
mode = "spots"
channels = ["foci"]
within = "nuclei"
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source, self.tags, self.text = Path(path).read_text("utf-8"), [], ""
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def first_picture(self):
        address = next(attributes["src"] for tag, attributes in self.tags if tag == "img")
        data = io.BytesIO(base64.b64decode(address.partition(",")[2]))
        return np.asarray(Picture.open(data)).astype(int)

    def count(self, tag):
        return [name for name, _ in self.tags].count(tag)


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def segment(flags="--mode objects"):
    assert main(f"segment in -o out --workers 1 {flags}".split()) == 0


def report(**options):
    segapp.write_report("out", "report.html", **options)
    return Page("report.html")


def test_a_report_stands_alone_and_users_text_stays_text(tmp_path, capsys):
    odd = "B02 &lt;" if os.name == "nt" else "B02 <b>\x01"
    for name, count in ("A01", 3), (odd, 5):
        pixels = np.stack([discs(CENTRES[:count])[0]] * 2)
        channels = {"Name": [MARKUP, "other"]}
        tifffile.imwrite(
            f"in/{name}.tif", pixels, ome=True, metadata={"axes": "CYX", "Channel": channels}
        )
    with Path("sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["well", MARKUP], ["A1", MARKUP], ["B2", MARKUP]])
    segment("--mode objects --channels 0 --conditions sheet.csv")
    column = f"objects:{MARKUP.replace(' ', '_')}_mean"
    assert main(["report", "out", "--by", MARKUP, "--column", column, "--column", "count"]) == 0
    page = Page("out/report.html")
    assert (page.count("img"), page.count("svg"), page.count("script")) == (2, 4, 0)
    for _, attributes in page.tags:
        assert not [name for name in attributes if name.startswith("on")]
        assert attributes.get("src", "data:").startswith("data:")
        assert attributes.get("href", "#").startswith("#")
    assert f"was segmented in {MARKUP} on a graph" in page.text
    assert odd.replace("\x01", "") in page.text.replace("\x01", "")
    assert str(tmp_path) not in page.source
    assert "url(" not in page.source
    assert re.search(r"diameter \(px\)auto3\d", page.text)
    cited = {
        int(number) for number in re.findall(r" \[(\d+)\]", page.text.rpartition("Methods")[2])
    }
    assert cited == set(range(1, page.count("li") + 1))


def test_images_that_are_joined_from_files_are_drawn_and_kept(tmp_path):
    for drug, well, channel in product(["DMSO", "taxol"], ["A01", "B01"], [1, 2]):
        Path(f"in/{drug}").mkdir(exist_ok=True)
        Picture.fromarray(discs(seed=channel)[0]).save(f"in/{drug}/{well}_w{channel}.png")
    pattern = "--subfolders --pattern {drug}/{well}_w{channel} --channel-names DAPI,GFP"
    assert (
        main(
            [*f"segment -o out --workers 1 --mode objects {pattern}".split(), str(tmp_path / "in")]
        )
        == 0
    )
    page = report()
    assert "<h3>count by drug" in page.source
    assert (page.count("img"), page.text.count("n = 2")) == (4, 2)
    assert str(tmp_path) not in page.source
    assert main(["figure", "out", "DMSO/A01.png", "-o", "a.png"]) == 0
    assert main(["figure", "out", "DMSO/A01.png", "-o", "in/taxol/B01_w2.png"]) == 1


def test_an_image_that_has_gone_or_changed_gets_a_note(tmp_path):
    for name in "abcd":
        tifffile.imwrite(f"in/{name}.tif", discs()[0])
    segment()
    Path("in/a.tif").unlink()
    tifffile.imwrite("in/b.tif", discs(seed=1)[0])
    Path("out/c_masks.tif").write_bytes(b"II*\0")
    page = report()
    notes = (
        "a.tif has been moved or deleted",
        "b.tif has changed",
        "c_masks.tif is missing, or cannot",
    )
    assert all(note in page.text for note in notes)
    assert page.count("img") == 1
    assert str(tmp_path) not in page.source


@pytest.mark.parametrize("stack", ["3d", "planes", "projection"])
def test_a_stack_is_drawn_however_it_was_taken(stack):
    pixels = np.stack([discs(seed=z)[0] for z in range(5)])
    tifffile.imwrite("in/a.tif", pixels, imagej=True, metadata={"axes": "ZYX"})
    segment(f"--mode objects --stack {stack}")
    assert report().count("img") == 1


def test_a_large_image_is_shown_where_its_objects_are():
    pixels = np.random.default_rng(0).normal(30, 3, (200, 4000)).astype(np.uint8)
    pixels[:168, 2900:3076] = discs()[0]
    tifffile.imwrite("in/a.tif", pixels)
    segment("--mode objects --diameter 32")
    assert "a detail of 4,000 × 200 pixels" in report().text
    run = Run(Path("out"))
    _, left, _, width = Masked(run, run.images[0], {}).busiest(900)
    assert left < 2900 < 3076 < left + width


def test_classes_are_plotted_one_by_one():
    tifffile.imwrite("in/a.tif", phases()[0])
    segment("--mode classes --n-clusters 3")
    text = report().text
    assert "fraction_of_analysed_area of objects: Class 3" in text
    assert "into 3 classes by spectral clustering" in text


def test_overlays_are_few_and_come_from_all_groups():
    grouping = {str(dose): list(range(100 * dose, 100 * dose + 100)) for dose in range(5)}
    chosen = choose_images(grouping, [499, *range(10, 60)], 12)
    assert len(chosen) == 12
    assert {image // 100 for image in chosen} == set(range(5))
    assert 499 in chosen
    assert choose_images(grouping, [1], 0) == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o images.csv", "must end in .html"),
        ("-o nowhere/a.html", "there is no folder"),
        ("--column cuont", "Did you mean 'count'"),
        ("--by dose", "no condition 'dose'"),
        ("--overlays -1", "whole number from 0"),
    ],
)
def test_a_wrong_request_is_refused_and_changes_nothing(tabled, words, cause, capsys):
    folder = tabled([("a.tif", {}, {"area_px": [1.0]})])
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    assert main(["report", ".", *words.split()]) != 0
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_derived_layers_and_gates_are_plotted_drawn_and_described():
    for seed in range(2):
        assay = assays.four_channels(160, seed)
        names = {"axes": "CYX", "Labels": list(assay.channel_names)}
        tifffile.imwrite(f"in/{seed}.tif", assay.image, imagej=True, metadata=names)
    Path("r.toml").write_text(DERIVED, "utf-8")
    segment("--settings r.toml")
    page = report()
    assert re.findall(r"<h3>(.*) by image", page.source) == [
        "nuclei_nuclear_fraction",
        "GFP_ratio_to_ring of nuclei",
        "foci_count of nuclei",
        "nuclei_count",
        "foci_count",
    ]
    assert "nuclear: 1.2" in page.text  # the level, across the plot of its column
    for words in "expanding “nuclei” by 4 pixels", "GFP_ratio_to_ring was above 1.2", "Lindeberg":
        assert words in page.text
    assert "Grady" not in page.text

    nuclei = segapp.analyze("in/0.tif", "r.toml").measure("nuclei")
    Path("out/recipe.toml").write_text(re.sub("gates.*", "", DERIVED), "utf-8")
    picture, bare = page.first_picture(), report().first_picture()
    ys, xs = ((nuclei[f"centroid_{a}_px"] * len(picture) / 160).astype(int) for a in "yx")
    is_filled = np.abs(picture - bare)[ys, xs].max(1) > 15
    assert is_filled.tolist() == nuclei["nuclear"].tolist()
    assert 0 < is_filled.sum() < len(is_filled)


def test_particles_get_a_distribution_of_sizes():
    tifffile.imwrite("in/a.tif", assays.particles(200).image)
    layers = '[layers.phases]\nmode = "classes"\nn_clusters = 2\n'
    Path("r.toml").write_text(layers + '[layers.grains]\nof = "phases"\nclass = 2', "utf-8")
    segment("--settings r.toml")
    median = segapp.analyze("in/a.tif", "r.toml").summary()["grains_d50_px"]
    assert f"D50 {median:.3g}" in report().text
