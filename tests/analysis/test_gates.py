import itertools

import numpy as np
import pytest

import segapp
from segapp.core.gates import Gate
from segapp.core.layer import LayerSpec
from segapp.engine.measure.gates import automatic_level
from tests import assays

GATES = {"positive": {"column": "channel_1_mean", "above": "auto"}}
RECIPE = {"layers": {"nuclei": {"model": "nuclei", "channels": [0], "gates": GATES}}}


def mixture(rng, count, share, offset, fold=6, spread=0.25):
    is_positive = np.arange(count) < round(share * count)
    return offset + 60 * np.where(is_positive, fold, 1) * rng.lognormal(
        0, spread, count
    ), is_positive


@pytest.mark.parametrize("offset", [0, 120, 2000])
@pytest.mark.parametrize(
    ("share", "count"),
    [*itertools.product([0, 0.01, 0.1, 0.5], [30, 300, 30_000]), (0.7, 30), (0.9, 300)],
)
def test_the_automatic_level_tells_positive_from_negative(share, count, offset):
    right = []
    for seed in range(10):
        values, is_positive = mixture(np.random.default_rng(seed), count, share, offset)
        right.append(((values > automatic_level(values).value) == is_positive).mean())
    assert np.mean(right) > 0.985


@pytest.mark.parametrize(
    "values",
    [[], [np.nan], [5], [5] * 40, [1, 2, 3], np.linspace(100, 130, 200)],
)
def test_one_population_is_not_cut_in_two(values):
    values = np.array(values, float)
    assert (values > automatic_level(values).value).sum() <= 0.04 * len(values)
    assert not (values < automatic_level(values, is_upper_tail=False).value).any()


def test_percent_positive_is_the_true_share():
    drawn = assays.positive()
    analysis = segapp.analyze(drawn.image, RECIPE, axes=drawn.axes)
    table, summary = analysis.measure("nuclei"), analysis.summary()
    assert summary["nuclei_positive_fraction"] == pytest.approx(drawn.is_positive.mean(), abs=0.02)
    passing = table["channel_1_mean"] > summary["nuclei_positive_threshold"]
    assert np.array_equal(table["positive"], passing)


def test_a_film_has_one_level_so_that_a_wholly_positive_frame_is_seen_as_such():
    film = [assays.positive(256, seed, share).image for seed, share in enumerate([0, 0.5, 1])]
    analysis = segapp.analyze(film, RECIPE, axes="TCYX")
    summary, table = analysis.summary(), analysis.measure("nuclei")
    assert summary["nuclei_positive_fraction"][[0, 2]] == pytest.approx([0, 1], abs=0.03)
    assert len(set(summary["nuclei_positive_threshold"])) == 1
    assert table["positive"].sum() == summary["nuclei_positive_count"].sum()


def test_gates_follow_new_names_of_layers_and_channels():
    columns = "GFP_mean", "GFP_area_px", "cyto_GFP_sd", "CD_3_ratio_to_GFP", "GFP_count"
    gates = tuple(Gate(f"g{number}", column, 1) for number, column in enumerate(columns))
    layer = LayerSpec(gates=gates).with_settings(channels=["gfp", 2])
    renamed = layer.with_layer_renamed("GFP", "green")
    expected = ["GFP_mean", "green_area_px", "cyto_GFP_sd", "CD_3_ratio_to_green", "green_count"]
    assert [gate.column for gate in renamed.gates] == expected
    assert layer.with_layer_renamed("GFP", "green", ["GFP_area"]).gates[1].column == "GFP_area_px"
    swapped = layer.with_channels_renamed(["GFP", "CD 3"], ["CD 3", "GFP"])
    expected = ["CD_3_mean", "GFP_area_px", "cyto_CD_3_sd", "GFP_ratio_to_GFP", "GFP_count"]
    assert [gate.column for gate in swapped.gates] == expected
    assert swapped.settings.channels == ("CD 3", 2)


def test_a_gate_stays_on_a_channel_whose_name_ends_in_that_of_a_renamed_one():
    layer = LayerSpec(gates=(Gate("a", "anti_GFP_mean", 1), Gate("b", "cells_GFP_mean", 1)))
    renamed = layer.with_channels_renamed(["GFP", "anti GFP"], ["YFP", "anti GFP"])
    assert [gate.column for gate in renamed.gates] == ["anti_GFP_mean", "cells_YFP_mean"]


def test_a_missing_column_is_told_in_a_line():
    recipe = {"mode": "objects", "gates": {"a": {"column": "q", "above": 1}}}
    with pytest.raises(segapp.SegappError, match=r"needs a column 'q'.{,120}$"):
        segapp.analyze(assays.positive(128).image, recipe, axes="CYX")


def test_a_gate_and_a_layer_cannot_share_a_count():
    gated = {"mode": "objects", "gates": {"big": {"column": "area_px", "above": 1}}}
    layers = {"nuclei": gated, "nuclei_big": {"mode": "objects"}}
    with pytest.raises(segapp.SegappError, match="both give nuclei_big_count"):
        segapp.analyze(assays.positive(128).image, {"layers": layers}, axes="CYX")


def test_a_dozen_objects_are_enough_to_tell_two_clear_populations():
    values = np.array([168, 175, 190, 204, 217, 347, 390, 440, 470, 530, 581], float)
    assert 217 < automatic_level(values).value < 347
