"""Statistics, groups, wells and outliers, from tables whose answers are known."""

from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from segapp import SegappError
from segapp.report.charts.drawing import Look
from segapp.report.findings import Findings
from segapp.report.grouping import order
from segapp.report.measures import Measure
from segapp.report.outliers import find_outliers

AREA = Measure("area_px", "objects")


def texts(chart):
    return [node.text for node in ElementTree.fromstring(chart.svg).findall(".//{*}text")]


def named(*names, **conditions):
    return [
        (name, {key: levels[i] for key, levels in conditions.items()}, {"area_px": [10.0 + i]})
        for i, name in enumerate(names)
    ]


def test_images_are_the_replicates_however_crowded_one_is(tabled):
    areas = [[10.0] * 1000, [19, 21], [30, ""], []]
    findings = Findings(
        tabled([(f"{i}.tif", {"dose": 1}, {"area_px": a}) for i, a in enumerate(areas)])
    )
    (group,) = findings.groups(AREA, "dose")
    low, high = stats.t.interval(0.95, 2, 20, stats.sem([10, 20, 30]))
    assert (group.mean - group.margin, group.mean + group.margin) == pytest.approx((low, high))
    assert (group.images.tolist(), len(group.objects)) == ([0, 1, 2], 1003)
    chart = findings.plot(AREA, "dose", Look())
    assert "n = 3" in texts(chart)
    assert "with no value: 1 image" in chart.caption
    heights = [mark.y for mark in chart.marks]
    assert heights[0] - heights[1] == pytest.approx(heights[1] - heights[2])
    assert heights[0] > heights[1]


def test_a_gate_is_plotted_as_a_fraction_and_comes_first(tabled):
    calls = ["TRUE", "FALSE", "FALSE", "FALSE", ""]
    gates = {"positive": {"column": "area_px", "above": 3}}
    folder = tabled(
        [("a.tif", {}, {"positive": calls})], {"gates": gates}, positive_fraction=[0.25]
    )
    findings = Findings(folder)
    assert findings.likeliest[0] == Measure("positive_fraction")
    values = findings.values(Measure("positive", "objects"))
    assert (values.means.tolist(), values.title) == ([0.25], "fraction positive of objects")


@pytest.mark.parametrize(
    "levels",
    [
        ["-1", "0", "1e-3", "0.25", "0.5", "2", "10", ""],
        ["DMSO", "500 pM", "10 nM", "100nM", "1 µM", "2 uM", "1 mM"],
        ["day", "day2", "Day10", "week1"],
    ],
)
def test_levels_are_in_the_order_of_their_numbers(levels):
    assert sorted(levels[1::2] + levels[::2], key=order) == levels


def test_treatments_come_before_places_and_two_are_not_pooled(tabled):
    wells, drugs, doses = (
        [f"B{n}" for n in range(1, 9)],
        ["'+x"] * 4 + ["b"] * 4,
        [10, 10, 2, 2] * 2,
    )
    groupings = Findings(tabled(named(*"abcdefgh", well=wells, drug=drugs, dose=doses))).groupings
    assert list(groupings)[:4] == ["drug and dose", "drug", "dose", "well"]
    assert list(groupings["drug and dose"]) == ["+x, 2", "+x, 10", "b, 2", "b, 10"]
    assert groupings["dose"]["2"] == [2, 3, 6, 7]


@pytest.mark.parametrize(
    ("names", "shape"),
    [
        (["A1.tif", "B3.tif"], (2, 3)),
        (["x_A01_s1.tif", "x_A12_s1.tif"], (8, 12)),
        (["P01_B02_T01.tif", "P01_O23_T02.tif"], (16, 24)),
        (["r01c01f01.tif", "r32c48f01.tif"], (32, 48)),
        (["WellA01.nd2", "WellAF48.nd2"], (32, 48)),
        (["S1.tif", "S2.tif"], None),
        (["T01.tif", "T02.tif"], None),
        (["C1-image.tif", "C2-image.tif"], None),
        (["A01.tif", "control.tif"], None),
        (["H2AX_1.tif", "H2AX_2.tif"], None),
    ],
)
def test_wells_are_found_in_names_that_have_them(tabled, names, shape):
    plates = Findings(tabled(named(*names))).plates
    assert (plates and plates.shape) == shape


def test_a_well_is_the_mean_of_its_images_on_its_own_plate(tabled):
    findings = Findings(tabled(named(*"abcd", plate=[1, 1, 2, 2], well=["b2", "B02", "B2", "?"])))
    chart = findings.plate_map(AREA, Look())
    assert [(mark.images, mark.text[:9]) for mark in chart.marks] == [
        ((0, 1), "B02: 10.5"),
        ((2,), "B02: 12 ("),
    ]
    assert chart.mark_at(chart.marks[1].x + 2, chart.marks[1].y) is chart.marks[1]
    assert chart.mark_at(1, 1) is None


def test_an_outlier_is_judged_within_its_condition(tabled):
    counts = {"low": [20, 22, 19, 21, 100], "high": [100, 104, 95, 98, 0]}
    images = [
        (f"{dose}{i}.tif", {"dose": dose}, {"area_px": [5.0] * count})
        for dose, some in counts.items()
        for i, count in enumerate(some)
    ]
    findings = Findings(tabled(images))
    assert find_outliers(findings, AREA, findings.groupings["dose"]) == {
        4: ["count is 100; the median of low is 21."],
        9: ["No objects were found."],
    }


@pytest.mark.parametrize(
    "areas", [[0, 0], [7, 7], [-1e-9, 3e-9], [1e15, 3e15], ["", ""], ["inf", 1]]
)
def test_odd_values_are_plotted(tabled, areas):
    images = [(f"A0{i + 1}.tif", {"dose": 1}, {"area_px": [a]}) for i, a in enumerate(areas)]
    findings = Findings(tabled(images))
    for chart in (
        findings.plot(AREA, "dose", Look(240, 150)),
        findings.plate_map(AREA, Look(240, 150)),
    ):
        assert texts(chart)
        assert "nan" not in chart.svg
        assert np.isfinite([(mark.x, mark.y) for mark in chart.marks]).all()


def test_cells_with_commas_and_line_breaks_stay_whole(tabled):
    findings = Findings(tabled(named("a,1.tif", "b.tif", drug=['say "x",\nthen y', "z"])))
    assert findings.values(AREA).means.tolist() == [10, 11]
    assert list(findings.groupings["drug"]) == ['say "x",\nthen y', "z"]


def test_tables_that_are_not_a_runs_are_refused_with_the_cause(tabled, tmp_path):
    with pytest.raises(SegappError, match=r"no images\.csv"):
        Findings(tmp_path)
    folder = tabled(named("a.tif", "b.tif"))
    (folder / "objects.csv").write_bytes((folder / "objects.csv").read_bytes()[:-12])
    with pytest.raises(SegappError, match="row 3 is too short"):
        Findings(folder).values(AREA)
    (folder / "images.csv").write_bytes((folder / "images.csv").read_bytes().replace(b",", b";"))
    with pytest.raises(SegappError, match="spreadsheet"):
        Findings(folder)


def test_only_files_with_scenes_are_titled_by_them(tabled):
    images = [(name, {}, {"area_px": [1]}) for name in ("a.tif", "b.lif", "b.lif", "c.lif")]
    run = Findings(tabled(images, scene_name=["Scene 0", "Scene 0", "Scene 1", "left"])).run
    titles = ["a.tif", "b.lif · Scene 0", "b.lif · Scene 1", "c.lif · left"]
    assert [image.title for image in run.images] == titles
