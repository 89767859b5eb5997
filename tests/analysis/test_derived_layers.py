import numpy as np
import pytest
import tifffile
from scipy import spatial
from skimage import segmentation

import segapp
from segapp.cli import main
from segapp.core.edits import Paint
from segapp.engine.measure.scores import compare
from segapp.io.methods import load_layers, save_method
from segapp.io.samples import sample_images
from tests import assays

NUCLEI = {"model": "nuclei", "channels": [0]}
LAYERS = {
    "nuclei": NUCLEI,
    "cells": {"around": "nuclei", "channels": [1]},
    "cytoplasm": {"of": "cells", "minus": "nuclei"},
    "foci": {"mode": "spots", "channels": [3], "within": "nuclei"},
}


def analyze(drawn, layers=LAYERS, **options):
    return segapp.analyze(drawn.image, {"layers": layers}, axes=drawn.axes, **options)


def true_rows(drawn, table):
    places = [table[f"centroid_{axis}_px"].round().astype(int) for axis in drawn.axes[1:].lower()]
    return drawn.nuclei[tuple(places)] - 1


def centres(table):
    return np.column_stack([table["centroid_y_px"], table["centroid_x_px"]])


def with_gates(**gates):
    return LAYERS | {"nuclei": NUCLEI | {"gates": gates}}


@pytest.fixture(scope="module")
def drawn():
    return assays.four_channels()


@pytest.fixture(scope="module")
def analysis(drawn):
    return analyze(drawn)


def test_cells_hold_their_nuclei_and_cytoplasm_is_the_rest(analysis):
    nuclei, cells, cytoplasm = (analysis[name].labels for name in list(LAYERS)[:3])
    assert np.array_equal(cells[nuclei > 0], nuclei[nuclei > 0])
    assert np.array_equal(cytoplasm, cells * (nuclei == 0))
    table = analysis.measure("nuclei")
    assert np.array_equal(table["area_px"] + table["cytoplasm_area_px"], table["cells_area_px"])
    assert np.array_equal(analysis.measure("cells")["nuclei_area_px"], table["area_px"])


def test_ratios_and_counts_are_the_true_ones(drawn, analysis):
    table, foci = analysis.measure("nuclei"), analysis.measure("foci")
    rows = true_rows(drawn, table)
    assert np.median(abs(table["channel_2_ratio_to_cytoplasm"] / drawn.ratios[rows] - 1)) < 0.12
    assert (table["foci_count"] == drawn.counts[rows]).mean() > 0.85
    assert np.array_equal(
        np.bincount(foci["parent"], minlength=len(rows) + 1)[1:], table["foci_count"]
    )
    assert np.median(spatial.KDTree(drawn.places).query(centres(foci))[0]) < 0.3
    assert analysis.summary()["foci_per_parent"] == pytest.approx(table["foci_count"].mean())


def test_a_stack_has_the_same_layers():
    drawn = assays.stack()
    analysis = analyze(drawn, spacing=(2, 1, 1))
    nuclei, table = analysis["nuclei"].labels, analysis.measure("nuclei")
    assert np.array_equal(analysis["cells"].labels[nuclei > 0], nuclei[nuclei > 0])
    assert (table["cytoplasm_volume_um3"] > 0).all()
    assert table["foci_count"].sum() == pytest.approx(drawn.counts.sum(), rel=0.2)


def test_an_expansion_is_that_of_scikit_image_and_less_its_nuclei_a_ring(drawn):
    layers = {
        "ring": {"of": "wide", "minus": "nuclei"},  # a recipe may list them in any order
        "wide": {"around": "nuclei", "distance": 4},
        "nuclei": NUCLEI,
    }
    analysis = analyze(drawn, layers)
    nuclei = analysis["nuclei"].labels
    assert list(analysis) == list(layers)
    expected = segmentation.expand_labels(nuclei, 4) * (nuclei == 0)
    assert (analysis["ring"].labels != expected).mean() < 1e-3


def test_a_cell_without_cytoplasm_has_no_row_there_and_no_ratio(drawn):
    layers = LAYERS | {"cells": {"around": "nuclei", "distance": 0}}
    analysis = analyze(drawn, layers)
    assert not len(analysis.measure("cytoplasm")["label"])
    assert np.isnan(analysis.measure("nuclei")["channel_2_ratio_to_cytoplasm"]).all()


def test_joining_two_nuclei_joins_their_cells_and_counts(analysis):
    before = analysis.measure("nuclei")
    places = centres(before)
    first = int(before["foci_count"].argmax())
    second = spatial.KDTree(places).query(places[first], 2)[1][1]
    after = analysis.corrected(analysis["nuclei"].join(places[first], places[second]))
    label = after["nuclei"].labels[tuple(places[first].astype(int))]
    assert after["cells"].labels[tuple(places[second].astype(int))] == label
    row = {name: column[label - 1] for name, column in after.measure("nuclei").items()}
    assert row["foci_count"] == before["foci_count"][[first, second]].sum()
    assert row["cells_area_px"] == pytest.approx(
        before["cells_area_px"][[first, second]].sum(), 0.1
    )
    assert after.summary()["cytoplasm_count"] == len(places) - 1


def test_a_stroke_extends_a_cell_under_its_id_and_never_takes_a_nucleus(analysis):
    first, second = centres(analysis.measure("nuclei"))[:2]
    stroke = Paint(((0.5, *first), (0.5, *second)), radius=2)
    after = analysis.corrected(analysis["cells"].after(stroke))
    nuclei, cells = after["nuclei"].labels, after["cells"].labels
    assert np.array_equal(cells[nuclei > 0], nuclei[nuclei > 0])
    grown = (
        after.measure("nuclei")["cytoplasm_area_px"]
        - analysis.measure("nuclei")["cytoplasm_area_px"]
    )
    assert grown[0] > 0 > grown[1]
    assert after.measure("cells")["edited"][:2].all()
    with pytest.raises(segapp.SegappError, match="follows 'nuclei'"):
        analysis["cells"].split(first)


def test_a_gate_that_drops_nuclei_takes_their_cells_and_spots_and_leaves_the_rest(drawn, analysis):
    table = analysis.measure("nuclei")
    is_kept = table["foci_count"] <= 3
    after = analyze(drawn, with_gates(busy={"column": "foci_count", "above": 3, "drop": True}))
    assert 0 < is_kept.sum() < len(is_kept)
    for name in "nuclei", "cells", "cytoplasm":
        labels = analysis[name].labels
        assert np.array_equal(after[name].labels, labels * np.append(False, is_kept)[labels])
        assert np.array_equal(after.measure(name)["label"], table["label"][is_kept])
    assert after.summary()["foci_count"] == table["foci_count"][is_kept].sum()
    assert after.summary()["nuclei_busy_count"] == (~is_kept).sum()
    nearest = after.measure("nuclei")["nearest_neighbour_px"]
    assert nearest.mean() > table["nearest_neighbour_px"][is_kept].mean()


def test_tiles_give_the_layers_of_the_whole():
    drawn = assays.four_channels(side=448, seed=2)
    whole, tiled = analyze(drawn), analyze(drawn, tile=160)
    nuclei = tiled["nuclei"].labels
    assert np.array_equal(tiled["cells"].labels[nuclei > 0], nuclei[nuclei > 0])
    for name in LAYERS:
        assert compare(whole[name].labels, tiled[name].labels).f1(0.5) > 0.95
    totals = [found.measure("nuclei")["foci_count"].sum() for found in (whole, tiled)]
    assert totals[1] == pytest.approx(totals[0], rel=0.03)


def test_in_a_film_cells_and_spots_follow_the_ids_of_the_tracks(drawn):
    film = np.array([drawn.image, np.roll(drawn.image, 3, -1)])
    film[0, :, :80] = film[0].min()  # so that the second frame has other labels than tracks
    analysis = segapp.analyze(film, {"layers": LAYERS}, axes="TCYX")
    nuclei, foci = analysis["nuclei"].labels, analysis.measure("foci")
    assert np.array_equal(analysis["cells"].labels[nuclei > 0], nuclei[nuclei > 0])
    y, x = centres(foci).round().astype(int).T
    assert (nuclei[foci["t"], 0, y, x] == foci["parent"]).mean() > 0.98


def test_a_class_becomes_particles_of_the_true_sizes():
    drawn = assays.particles()
    layers = {
        "phases": {"mode": "classes", "n_clusters": 2},
        "grains": {"of": "phases", "class": 2},
    }
    summary = segapp.analyze(drawn.image, {"layers": layers}).summary()
    found = [summary[f"grains_d{percent}_px"] for percent in (10, 50, 90)]
    assert found == pytest.approx(np.percentile(drawn.diameters, [10, 50, 90]), rel=0.08)


def test_a_recipe_is_written_as_it_is_read(tmp_path, analysis):
    layers = with_gates(big={"column": "area_px", "above": 5, "below": 900}) | {
        "wide": {"around": "nuclei", "distance": 3},
        "phases": {"mode": "classes"},
        "grains": {"of": "phases", "class": 2, "within": "wide"},
    }
    specs = load_layers({"layers": layers})
    save_method(tmp_path / "r.toml", specs)
    assert load_layers(tmp_path / "r.toml") == specs
    segapp.save_labels(tmp_path / "m.tif", analysis["cytoplasm"])
    with tifffile.TiffFile(tmp_path / "m.tif") as mask:
        assert 'around = "nuclei"' in mask.imagej_metadata["Info"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"cells": {"around": "nucleus"}}, "'cells' needs 'nucleus'.*Did you mean 'nuclei'"),
        ({"cells": {"around": "cytoplasm"}}, "circle: .*'cells' needs 'cytoplasm'"),
        ({"foci": {"mode": "spots", "within": "foci"}}, "circle: 'foci' needs 'foci'"),
        ({"foci": {"mode": "spots", "channels": ["GFP"]}}, "'foci'.*no channel 'GFP'"),
        ({"foci": {"of": "nuclei", "class": 2}}, "'nuclei', which has no classes"),
        ({"foci": {"of": "nuclei"}}, "`of` with `minus`"),
        ({"foci": {"arround": "nuclei"}}, "Did you mean 'around'"),
        ({"foci": {"mode": "minus"}}, "names no layer"),
        ({"foci": {"within": "nuclei"}}, "Only spots, objects and particles"),
        ({"nuclei": {"mode": "classes"}}, "'nuclei' has regions or classes|'nuclei', which has no"),
        (with_gates(a={"column": "cells_area", "above": 1}), "Did you mean 'cells_area_px'"),
        (with_gates(a={"column": "area_px"}), "needs a threshold"),
        (with_gates(a={"column": "area_px", "above": "1,5"}), "must be a number"),
        (with_gates(a={"column": "area_px", "above": 5, "below": 2}), "lets nothing pass"),
        (with_gates(a={"column": "area_px", "above": "auto", "drop": True}), "must be a number"),
        (with_gates(solidity={"column": "area_px", "above": 1}), "name of a column"),
    ],
)
def test_what_cannot_be_made_is_refused_before_anything_runs(changes, cause, drawn, monkeypatch):
    monkeypatch.setattr("segapp.analysis.segmentation.make_pipeline", pytest.fail)
    with pytest.raises(segapp.SegappError, match=cause):
        analyze(drawn, LAYERS | changes)


def test_channels_for_all_layers_leave_an_expansion_plain():
    layers = {"nuclei": {"mode": "objects"}, "wide": {"around": "nuclei", "distance": 3}}
    image = assays.positive(128).image
    analysis = segapp.analyze(image, {"channels": [0], "layers": layers}, axes="CYX")
    assert analysis["wide"].segmentation.spec.settings.mode == "expansion"


def test_a_flag_for_the_nuclei_leaves_their_foci_alone(tmp_path):
    sample = sample_images()["drawn_foci"]
    words = ["segment", sample, "-o", tmp_path, "--settings", sample.with_suffix(".toml")]
    assert main([*map(str, words), "--diameter", "45"]) == 0
    used = {spec.name: spec.settings.diameter for spec in load_layers(tmp_path / "recipe.toml")}
    assert used == {"nuclei": 45, "foci": "auto"}
