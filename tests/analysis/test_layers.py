import tracemalloc

import numpy as np
import pytest
import tifffile

import segapp
from segapp.analysis import spool
from segapp.io.methods import load_layers, save_method
from tests.batch.test_command import rows, run
from tests.pictures import CENTRES, discs

PAIR = np.array([discs()[0], discs(CENTRES[:2], 24)[0]])
LAYERS = {
    "nuclei": {"model": "nuclei", "channels": [0]},
    "large cells": {"mode": "objects", "channels": [1]},
    "phases": {"mode": "classes", "n_clusters": 2, "channels": [1]},
}


def test_each_layer_is_what_segment_gives():
    analysis = segapp.analyze(PAIR, {"layers": LAYERS}, axes="CYX")
    assert list(analysis) == list(LAYERS)
    for name, settings in LAYERS.items():
        alone = segapp.segment(PAIR, axes="CYX", **settings)
        assert np.array_equal(analysis[name].labels, alone.labels)
        assert list(analysis.measure(name)) == list(alone.measure())
    assert [analysis.summary()[f"{name}_count"] for name in LAYERS] == [5, 2, 2]
    assert "cell" not in analysis
    with pytest.raises(segapp.SegappError, match="Did you mean 'nuclei'"):
        analysis.measure("nucleus")


def test_a_recipe_without_layers_is_one_with_plain_columns():
    analysis = segapp.analyze(PAIR[0], {"mode": "objects"})
    assert analysis.summary() == segapp.segment(PAIR[0], mode="objects").summary()


def test_a_film_gives_a_series_for_each_layer():
    analysis = segapp.analyze([PAIR] * 3, {"layers": LAYERS}, axes="TCYX")
    assert analysis.summary()["nuclei_count"].tolist() == [5] * 3
    assert len(analysis["large cells"].tracks["label"]) == 2


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ({}, "1 to 64 layers"),
        ({"../a": {}}, "cannot be called"),
        ({"images": {}}, "reserved"),
        ({"a": {}, "A": {}}, "Two layers"),
        ({"a": 3}, "is a table"),
        ([{"name": "a"}], "is a table"),
        ({"a": {"diamter": 3}}, "Layer 'a'.*Did you mean 'diameter'"),
        ({"a": {"model": "nucleus"}}, "Did you mean 'nuclei'"),
        ({"a": {"model": 3}}, "model must be"),
        ({"a": {}, "b": {"channels": ["DAPI"]}}, "no channel 'DAPI'"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(layers, message):
    with pytest.raises(segapp.SegappError, match=message):
        segapp.analyze(PAIR[0], {"layers": layers})


def test_the_command_writes_files_for_each_layer(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.tif", np.array([PAIR] * 2), imagej=True, metadata={"axes": "TCYX"}
    )
    save_method(tmp_path / "r.toml", load_layers({"layers": LAYERS}))
    out = tmp_path / "out"
    assert run("segment", tmp_path / "a.tif", "-o", out, "--settings", tmp_path / "r.toml") == 0
    assert tifffile.imread(out / "a_large cells_masks.tif").max() == 2
    assert [len(rows(out / f"{name}.csv")) for name in LAYERS] == [10, 4, 4]
    assert len(rows(out / "nuclei_tracks.csv")) == 5
    last = rows(out / "images.csv")[-1]
    assert (last["t"], last["nuclei_count"], last["phases_mask"]) == (
        "1",
        "5",
        "a_phases_masks.tif",
    )
    assert load_layers(out / "recipe.toml") == load_layers({"layers": LAYERS})
    with pytest.raises(segapp.SegappError, match="analyze"):
        segapp.segment(PAIR[0], out / "recipe.toml")


@pytest.mark.parametrize(("number", "is_read"), [(1, True), (2, True), (3, False)])
def test_only_a_newer_format_is_called_newer(tmp_path, number, is_read):
    (tmp_path / "r.toml").write_text(f'format = {number}\nmode = "objects"')
    if is_read:
        assert segapp.segment(PAIR[0], tmp_path / "r.toml").labels.max() == 5
    else:
        with pytest.raises(segapp.SegappError, match="newer"):
            load_layers(tmp_path / "r.toml")


def test_saving_all_layers_as_one_mask_says_to_name_one(tmp_path):
    analysis = segapp.analyze(PAIR, {"layers": LAYERS}, axes="CYX")
    with pytest.raises(segapp.SegappError, match=r"analysis\['nuclei'\]"):
        segapp.save_labels(tmp_path / "a.tif", analysis)


def test_an_empty_model_frees_a_layer_from_the_shared_one():
    layers = load_layers({"model": "nuclei", "layers": {"a": {}, "b": {"model": ""}}})
    assert [layer.model is None for layer in layers] == [False, True]


def test_writing_into_labels_changes_only_what_is_saved(tmp_path):
    result = segapp.segment(PAIR[0], mode="objects")
    result.labels[:] = 0
    table = result.measure()
    assert table["perimeter_px"].min() > 90
    table["area_px"][:] = 0
    assert result.measure()["area_px"].all()
    segapp.save_labels(tmp_path / "a.tif", result)
    assert not tifffile.imread(tmp_path / "a.tif").any()


@pytest.mark.parametrize("stack", ["3d", "planes"])
def test_a_series_is_saved_whole(tmp_path, stack):
    film = np.array([[PAIR[0]] * 3] * 2)
    series = segapp.segment_series(film, axes="TZYX", mode="objects", diameter=32, stack=stack)
    segapp.save_labels(tmp_path / "a.tif", series)
    segapp.save_labels(tmp_path / "b.tif", series.labels, like=series)
    for name in "ab":
        assert np.array_equal(tifffile.imread(tmp_path / f"{name}.tif"), series.labels)


def test_a_film_is_not_held(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY", 1000)
    frame = np.tile(PAIR[0], (2, 2))

    def peak(count):
        tracemalloc.start()
        film = np.broadcast_to(frame, (count, *frame.shape))
        series = segapp.segment_series(film, axes="TYX", mode="objects", diameter=32)
        segapp.save_labels(tmp_path / "a.tif", series)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(60) < peak(6) + 10 * frame.size * 4
