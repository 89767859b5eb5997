"""Patterns, the groups that they make, and those that are proposed. No file is needed."""

import time
from pathlib import Path

import pytest

from segapp.batch.arranging import Listing, arrange
from segapp.batch.pattern import Pattern
from segapp.batch.proposing import proposals
from segapp.core.arrangement import Arrangement
from segapp.core.errors import SettingsError

TOP = Path("plate").absolute()
GUID = "{}BCDEF12-3456-4789-ABCD-0123456789A{}"


def sources(names, pattern):
    listing = Listing([TOP / name for name in names], TOP, [])
    return arrange(listing, Arrangement(pattern=pattern)).sources


@pytest.mark.parametrize(
    ("form", "parts", "title", "channels"),
    [
        ("{w}_s1_w{c}.tif", "12", "A01_s1.tif", ("w1", "w2")),
        ("P1_{w}_s1_w{c}" + GUID.format("{c}", 0) + ".TIF", "12", "P1_A01_s1.TIF", ("w1", "w2")),
        ("x_w{c}_{w}.tif", ["1DAPI", "2CSU-488"], "x_A01.tif", ("DAPI", "CSU-488")),
        ("Series {w}_ch{c}.tif", ["00", "01"], "Series A01.tif", ("ch00", "ch01")),
        ("r01c{n}f01p01-ch{c}sk1fk1fl1.tiff", "12", "r01c01f01p01-sk1fk1fl1.tiff", ("ch1", "ch2")),
        ("C{c}-my-image{n}.ome.tif", "12", "my-image01.ome.tif", ("C1", "C2")),
        ("0.5_uM_{n}_{c}.png", ["DAPI", "Cy5"], "0.5_uM_01.png", ("DAPI", "Cy5")),
        ("my-{n}-{c}.png", ["DAPI", "Ki67"], "my-01.png", ("DAPI", "Ki67")),
        ("scan_{w}f00d{c}.TIF", "01", "scan_A01f00.TIF", ("d0", "d1")),
    ],
)
def test_each_makers_channel_files_are_proposed_and_joined(form, parts, title, channels):
    names = sorted(form.format(w=f"A0{n}", n=f"0{n}", c=c) for n in (1, 2, 3) for c in parts)
    (pattern,) = proposals([TOP / name for name in names])
    found = sources(names, pattern.text)
    assert [len(source.paths) for source in found] == [2, 2, 2]
    assert (found[0].name, found[0].group.channel_names) == (title, channels)
    assert ("well" in pattern.fields) == ("{w}" in form or form.startswith("r01"))


@pytest.mark.parametrize(
    "names",
    [
        ["a.tif", "b.tif"],
        ["img_1.tif", "img_2.tif"],
        ["a_DAPI.tif", "b_DAPI.tif"],
        ["mouse_w1.tif", "rat_w2.tif"],
        ["field1.tif", "field2.tif"],
    ],
)
def test_nothing_is_proposed_for_unrelated_files(names):
    assert proposals([TOP / name for name in names]) == []


def test_channels_are_seen_among_thumbnails_and_far_apart():
    forms = "C1-{}.tif", "C1-{}_thumb.tif", "C2-{}.tif", "C2-{}_thumb.tif"
    paths = [TOP / form.format(f"image{n}") for form in forms for n in range(300)]
    assert [pattern.text for pattern in proposals(paths)] == ["C{channel}-*"]


@pytest.mark.parametrize(
    ("folders", "field"), [("DMSO EGF", "folder"), ("A1 B2", "well"), ("DAPI GFP", "channel")]
)
def test_subfolders_are_proposed_for_what_they_seem(folders, field):
    paths = [TOP / folder / name for folder in folders.split() for name in ("a.tif", "b.tif")]
    assert [pattern.text for pattern in proposals(paths, TOP)] == [f"{{{field}}}/*"]


def test_time_and_depth_are_proposed_last_and_stack_in_order():
    names = [f"a_t{t}_z{z}_c{c}.tif" for t in (10, 8, 9) for z in (0, 1) for c in (1, 2)]
    texts = [pattern.text for pattern in proposals([TOP / name for name in names])]
    assert (texts[0], texts[-1]) == ("*_c{channel}", "*_t{t}_z{z}_c{channel}")
    (film,) = sources(names, texts[-1])
    assert (film.name, film.group.shape) == ("a.tif", (3, 2, 2))
    assert [path.stem for path in film.paths[1:5]] == [
        "a_t8_z0_c2", "a_t8_z1_c1", "a_t8_z1_c2", "a_t9_z0_c1"
    ]  # fmt: skip


def test_a_gap_keeps_its_place_under_the_missing_files_name():
    _, second = sources(["a_w1.tif", "a_w2.tif", "b_w2.tif", "a_w1_thumb.tif"], "*_w{channel}")
    assert [path.name for path in second.paths] == ["b_w1.tif", "b_w2.tif"]
    (film,) = sources(["t000.tif", "t001.tif", "t003.tif"], "t{t}")
    assert (film.name, film.paths[2].name) == ("plate.tif", "t002.tif")
    (uneven,) = sources([f"t{t}.tif" for t in (0, 5, 10, 30, 60)], "t{t}")
    assert len(uneven.paths) == 5


def test_folders_give_conditions_or_channels():
    path = TOP / "DMSO 1%/exp_slow_b7_s2_w1.tif"
    pattern = Pattern("{drug}\\*_{well}_s{site}_w{channel}.tif")
    assert pattern.conditions_of(path) == {"drug": "DMSO 1%", "well": "B07", "site": "2"}
    (image,) = sources(["x/GFP/a.tif", "x/DAPI/a.tif"], "{channel}/*")
    assert (image.name, image.group.channel_names) == ("x/a.tif", ("DAPI", "GFP"))


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{well", "brace"),
        ("{a}{b}", "where {a} ends"),
        ("{a}_{A}", "twice"),
        ("{=1}", "no field"),
        ("*_" * 17, "more than 16"),
        ("x" * 201, "at most 200"),
        ("{a}-{b}", "No file fits"),
        ("*_w{channel}", "same part"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(SettingsError) as refusal:
        sources(["a_w1.tif", "a_w1.png"], pattern)
    assert cause in str(refusal.value)


def test_a_name_that_repeats_itself_does_not_hang():
    start = time.process_time()
    assert Pattern("*a" * 15 + "*b").match(Path("a" * 250 + ".tif")) is None
    assert time.process_time() - start < 2


def test_a_typed_accent_matches_one_that_macos_has_taken_apart():
    path = TOP / "Mu\u0308ller_ko\u0308rper_A1.tif"
    found = Pattern("Müller_{part}_{well}").conditions_of(path)
    assert found["part"] == "körper"
