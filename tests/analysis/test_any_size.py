"""An image in tiles gives what it gives in one piece."""

import json

import numpy as np
import pytest
import roifile
import shapely.geometry
import tifffile
from hypothesis import given
from hypothesis import strategies as st

import segapp
from segapp.analysis import frame
from segapp.core.labels import PackedLabels
from segapp.engine.editing.editor import adopted
from segapp.engine.measure.outlines import outlines, outlines_by_bands
from segapp.engine.measure.scores import compare
from segapp.io.writers import common
from tests.pictures import blobs, crowd, discs, f1, phases

CROWD = crowd(400)
SPOTS = discs([(60, 70), (128, 128), (200, 256), (250, 90), (120, 300)], 30, (300, 380))[0]


def balls(depth=12):
    z, y, x = np.indices((depth, 200, 290))
    inside = (z - depth / 2) ** 2 + (y % 42 - 2) ** 2 + (x % 42 - 2) ** 2 < 0
    for cy, cx in [(30, 40), (126, 60), (70, 128), (128, 256), (170, 190)]:
        inside |= (2 * (z - depth / 2)) ** 2 + (y - cy) ** 2 + (x - cx) ** 2 < 100
    return (30 + 150 * inside + np.random.default_rng(0).normal(0, 3, z.shape)).astype(np.uint8)


STACK = {"axes": "ZYX", "spacing": (2, 1, 1)}
CASES = {
    "objects": (CROWD, {"mode": "objects"}),
    "preset": (CROWD, {"settings": "nuclei"}),
    "oblong": (CROWD[:, ::2], {"mode": "objects", "spacing": (1, 2)}),
    "regions": (SPOTS, {"n_clusters": 6}),
    "cuts": (SPOTS, {"method": "ncut"}),
    "classes": (phases(shape=(300, 380))[0], {"mode": "classes", "n_clusters": 3}),
    "stack": (balls(), {"mode": "objects", "diameter": 20, **STACK}),
    "stack of regions": (balls(), {"n_clusters": 6, "n_segments": 4000, **STACK}),
}


@pytest.fixture(params=CASES)
def pair(request):
    array, options = CASES[request.param]
    return segapp.segment(array, **options), segapp.segment(array, tile=128, **options)


def test_labels_columns_and_settings_agree(pair):
    whole, tiled = pair
    assert compare(whole.labels, tiled.labels).covering > 0.96
    assert tiled.summary()["count"] == pytest.approx(whole.summary()["count"], rel=0.02)
    assert list(tiled.measure()) == list(whole.measure())
    assert list(tiled.summary()) == list(whole.summary())
    for name in ("diameter", "polarity", "channels"):
        assert getattr(tiled.settings, name) == getattr(whole.settings, name)


def test_the_same_labels_have_the_same_table(pair):
    mask = adopted(pair[0].stack.copy(), pair[0].settings.mode, 0)
    whole, tiled = (result.with_edits((mask,)) for result in pair)
    assert np.array_equal(whole.labels, tiled.labels)
    assert tiled.summary() == whole.summary()
    for name, column in whole.measure().items():
        assert tiled.measure()[name].tolist() == pytest.approx(column.tolist(), abs=1e-6), name


def test_a_part_is_read_without_the_rest(pair):
    for result in pair:
        part = result.read(y=slice(100, 150), x=slice(-20, 3, -3))
        assert "labels" not in vars(result)
        assert np.array_equal(part, result.labels[..., 100:150, -20:3:-3])


@pytest.mark.parametrize("tile", [None, 128])
def test_gestures_work_across_a_border_and_between_far_tiles(tile):
    first = segapp.segment(SPOTS, mode="objects", diameter=60, tile=tile)
    before = first.labels.copy()
    halved = first.split((128, 128))
    assert len(np.unique(halved.labels[before == before[128, 128]])) == 2
    assert halved.measure()["edited"].sum() == 2
    joined = first.join((60, 70), (200, 256))
    assert joined.labels[60, 70] == joined.labels[200, 256]
    assert joined.measure()["area_px"][-1] == np.isin(before, before[[60, 200], [70, 256]]).sum()
    deleted = first.delete((128, 128))
    assert (deleted.summary()["count"], deleted.labels[100:156, 100:156].max()) == (4, 0)
    assert f1(before, deleted.add((128, 128)).labels) == 1
    assert first.delete((5, 5)) is first.add((60, 70)) is first.join((60, 70), (61, 70)) is first
    assert np.array_equal(first.read(), before)


@pytest.mark.parametrize("tile", [None, 128])
def test_gestures_take_whole_objects_in_a_stack(tile):
    first = segapp.segment(balls(), mode="objects", diameter=20, tile=tile, **STACK)
    sizes = first.measure()["volume_um3"]
    joined = first.join((4, 126, 60), (8, 70, 128))
    assert joined.labels[6, 126, 60] == joined.labels[6, 70, 128]
    assert joined.measure()["volume_um3"].sum() == sizes.sum()
    assert first.split((6, 70, 128)).summary()["count"] == 6
    deleted = first.delete((6, 128, 256))
    assert not deleted.labels[:, 115:141, 243:269].any()
    added = deleted.add((6, 128, 256)).measure()["volume_um3"][-1]
    assert added == pytest.approx(np.median(sizes), rel=0.25)
    with pytest.raises(segapp.SegappError, match=r"\(z, y, x\)"):
        first.delete((128, 256))


def test_tiles_are_linked_through_time():
    film = np.stack([np.roll(SPOTS, 6 * t, 1) for t in range(3)])
    whole, tiled = (
        segapp.segment_series(film, axes="TYX", mode="objects", diameter=60, tile=tile)
        for tile in (None, 128)
    )
    assert list(tiled.measure()) == list(whole.measure())
    assert tiled.tracks["last_t"].tolist() == [2] * 5
    assert len({tiled.read(t)[0, 128, 128 + 6 * t] for t in range(3)}) == 1


@pytest.mark.parametrize("mode", ["objects", "regions", "classes"])
def test_every_format_holds_the_labels_uncut(mode, tmp_path, monkeypatch):
    monkeypatch.setattr(common, "BAND_ROWS", 64)
    monkeypatch.setattr(common, "_BAND_PIXELS", 1)
    result = segapp.segment(SPOTS, mode=mode, tile=128)
    for kind in ("tif", "png", "npy", "zarr", "zip", "geojson"):
        segapp.save_labels(tmp_path / f"a.{kind}", result)
    assert "labels" not in vars(result)
    for kind in ("tif", "png", "zarr"):
        stored = segapp.open_image(tmp_path / f"a.{kind}").plane()[..., 0]
        assert np.array_equal(stored, result.labels)
    assert np.array_equal(np.load(tmp_path / "a.npy"), result.labels)
    with tifffile.TiffFile(tmp_path / "a.tif") as file:  # as ImageJ needs it
        assert (file.is_imagej, file.is_bigtiff, file.pages[0].is_tiled) == (True, False, False)
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert all(shape.is_valid for shape in shapes)
    assert [s.area for s in shapes] == [
        f["properties"]["measurements"]["area_px"] for f in features
    ]
    assert len(roifile.roiread(tmp_path / "a.zip")) == len(shapes) == result.labels.max()


@pytest.mark.parametrize("case", ["objects", "regions", "classes", "stack"])
def test_an_image_too_large_to_hold_is_judged_by_a_sample(case, monkeypatch):
    array, options = CASES[case]
    whole = segapp.segment(array, **options).labels
    monkeypatch.setattr(frame, "_MOST_PIXELS", 100_000)
    monkeypatch.setattr(frame, "tile_side", lambda image: 256)
    monkeypatch.setattr("segapp.analysis.sampling.tile_side", lambda image: 512)
    monkeypatch.setattr("segapp.analysis.sampling._OVERVIEW_PIXELS", 25_000)
    tiled = segapp.segment(array, **options)
    assert tiled.segmentation.is_tiled
    assert compare(whole, tiled.labels).covering > 0.93


@pytest.mark.parametrize("tile", [None, 128])
def test_what_is_left_out_counts_for_nothing_even_in_a_loaded_mask(tile):
    area = np.ones(SPOTS.shape, bool)
    area[:, :170] = False
    result = segapp.segment(SPOTS, mode="objects", area=area, tile=tile)
    loaded = result.with_edits((adopted((SPOTS > 100).astype(np.int32)[None], "objects", 0),))
    assert loaded.summary()["count"] == result.summary()["count"] == 2
    assert loaded.summary()["analysed_area_px"] == area.sum()


@given(st.integers(0, 999), st.integers(1, 40))
def test_outlines_are_the_same_in_bands(seed, rows):
    plane = blobs(seed, levels=7)
    bands = [slice(top, min(top + rows, len(plane))) for top in range(0, len(plane), rows)]

    def plain(found):
        return {label: [[r.tolist() for r in rings] for rings in shape] for label, shape in found}

    assert plain(outlines_by_bands(plane.__getitem__, bands)) == plain(outlines(plane))


@given(st.integers(0, 999), st.lists(st.integers(0, 9), min_size=6, max_size=6))
def test_any_box_of_packed_labels_is_read_right(seed, limits):
    labels = blobs(seed, (9, 9, 9)) - 1
    box = tuple(slice(*sorted(limits[i : i + 2])) for i in (0, 2, 4))
    assert np.array_equal(PackedLabels.of(labels)[box], labels[box])
