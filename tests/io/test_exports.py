import json
import zipfile

import numpy as np
import pytest
import roifile
import shapely
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Picture

import segapp
from segapp.core.columns import Columns
from segapp.core.layer import LayerSpec
from segapp.engine.measure.outlines import outlines
from segapp.io.atomic import writing
from segapp.io.methods import load_method, save_method
from segapp.io.writers import geojson
from segapp.io.writers.common import MaskExport
from tests.pictures import blobs

LABELS = blobs(3)


@given(st.integers(0, 10_000))
def test_outlines_are_valid_and_exact(seed):
    labels = blobs(seed, (24, 30))
    y, x = np.indices(labels.shape) + 0.5
    found = dict(outlines(labels))
    assert list(found) == [1, 2, 3]
    for label, polygons in found.items():
        shape = shapely.MultiPolygon([(rings[0], rings[1:]) for rings in polygons])
        assert shape.is_valid
        assert shape.area == (labels == label).sum()
        assert np.array_equal(shapely.contains_xy(shape, x, y), labels == label)


@pytest.mark.parametrize("suffix", [".tif", ".PNG", ".zarr"])
def test_masks_read_back_exactly(tmp_path, suffix):
    for labels in (LABELS[::-1], LABELS * 999):  # the second replaces the first
        segapp.save_labels(tmp_path / f"a{suffix}", labels)
    assert np.array_equal(segapp.open_image(tmp_path / f"a{suffix}").plane()[..., 0], labels)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("suffix", [".tif", ".zarr"])
def test_a_stack_keeps_its_axes_and_calibration(tmp_path, suffix):
    stack = blobs(1, (3, 20, 30))
    result = segapp.segment(stack, axes="ZYX", spacing=(2, 0.5, 0.25))
    segapp.save_labels(tmp_path / f"a{suffix}", stack, like=result)
    image = segapp.open_image(tmp_path / f"a{suffix}")
    assert (image.axes, image.pixel_size) == ("ZYX", (2, 0.5, 0.25))


def test_every_export_records_its_settings(tmp_path, disc_file):
    result = segapp.segment(disc_file, n_segments=321)
    for suffix in ("tif", "png", "npy", "zip", "geojson", "zarr"):
        segapp.save_labels(tmp_path / f"a.{suffix}", result)
    with (
        tifffile.TiffFile(tmp_path / "a.tif") as tiff,
        Picture.open(tmp_path / "a.png") as png,
        (tmp_path / "a.npy").open("rb") as npy,
        zipfile.ZipFile(tmp_path / "a.zip") as rois,
    ):
        assert np.array_equal(np.load(npy), result.labels)
        records = {
            tiff.imagej_metadata["Info"],
            png.info["Comment"],
            str(np.load(npy)),
            rois.comment.decode(),
            json.loads((tmp_path / "a.geojson").read_text())["segapp"],
            json.loads((tmp_path / "a.zarr/.zattrs").read_text())["segapp"],
        }
    (record,) = records
    assert segapp.__version__ in record
    (tmp_path / "a.toml").write_text(record)
    assert load_method(tmp_path / "a.toml").settings == result.settings


def test_measurements_are_found_by_their_label(tmp_path):
    table = Columns(
        {
            "label": np.array([9, 4, 3]),
            "size": lambda: np.array([1.5, 7, np.nan]),
            "positive": np.array([True, True, False]),
        }
    )
    plane = np.array([[3, 0, 6, 9]])
    mask = MaskExport(
        (1, 1, 1, 4), lambda t, z, rows: plane[rows], 9, (None,) * 3, "", table=lambda t, z: table
    )
    geojson.write(tmp_path / "a.geojson", mask)
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert {f["properties"]["name"]: f["properties"].get("measurements") for f in features} == {
        "3": {"positive": 0},
        "6": None,
        "9": {"size": 1.5, "positive": 1},
    }


def test_ids_are_widened_or_refused(tmp_path):
    segapp.save_labels(tmp_path / "a.tif", LABELS * 70_000)
    assert np.array_equal(tifffile.imread(tmp_path / "a.tif"), LABELS * 70_000)
    segapp.save_labels(tmp_path / "a.tif", LABELS, napari=True)
    assert tifffile.imread(tmp_path / "a.tif").dtype == np.uint32
    huge = LABELS.astype(np.int64) << 40
    for name, labels, other in [("b.png", LABELS * 70_000, "tif"), ("b.tif", huge, "npy")]:
        with pytest.raises(segapp.SegappError, match=f"Use .{other}"):
            segapp.save_labels(tmp_path / name, labels)
    assert [path.name for path in tmp_path.iterdir()] == ["a.tif"]
    assert [label for label, _ in outlines(huge)] == [1 << 40, 2 << 40, 3 << 40]


def test_rois_have_holes_positions_and_far_coordinates(tmp_path):
    labels = np.zeros((2, 9, 40_010), np.uint8)
    labels[1, 1:8, 40_000:40_007], labels[0, 2:4, 39_000:39_003] = 1, 2
    labels[1, 3, 40_003] = 0
    segapp.save_labels(tmp_path / "a.zip", labels)
    plain, ring = roifile.roiread(tmp_path / "a.zip")
    assert (plain.z_position, ring.z_position) == (1, 2)
    assert shapely.Polygon(plain.coordinates()).bounds == (39_000, 2, 39_003, 4)
    assert [shapely.Polygon(part).area for part in ring.coordinates(multi=True)] == [49, 1]


@pytest.mark.parametrize(
    ("name", "labels", "message"),
    [
        ("a.jpg", LABELS, "must end in"),
        ("none/a.tif", LABELS, "no folder"),
        ("a.tif", LABELS - 1, "whole numbers"),
        ("a.tif", LABELS / 2, "whole numbers"),
        ("a.png", np.stack([LABELS] * 2), "one plane"),
    ],
)
def test_impossible_exports_are_explained(tmp_path, name, labels, message):
    with pytest.raises(segapp.SegappError, match=message):
        segapp.save_labels(tmp_path / name, labels)
    assert not list(tmp_path.iterdir())


def test_inputs_and_other_folders_are_never_overwritten(tmp_path, disc_file):
    before = disc_file.read_bytes()
    with pytest.raises(segapp.SegappError, match="overwrite the input"):
        segapp.save_labels(disc_file, segapp.segment(disc_file))
    assert disc_file.read_bytes() == before
    (tmp_path / "raw.zarr/0").mkdir(parents=True)
    with pytest.raises(segapp.SegappError, match="other contents"):
        segapp.save_labels(tmp_path / "raw.zarr", LABELS)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fill_the_disk():
        with writing(tmp_path / "a.txt") as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(segapp.SegappError, match="no space left"):
        fill_the_disk()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_recipes_survive_windows_editors(tmp_path):
    settings, path = segapp.Settings(channels=["µ", 2], sigma=1.5), tmp_path / "a.toml"
    save_method(path, [LayerSpec(settings=settings)])
    path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load_method(path).settings == settings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"n_segmets = 5", "Did you mean 'n_segments'"),
        (b"method = ncut", "line 1"),
        (b"", "no settings"),
        (b"format = 99", "newer segapp"),
        ("sigma = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_recipes_are_explained(tmp_path, content, message):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(segapp.SegappError, match=f"a.toml.*{message}"):
        load_method(tmp_path / "a.toml", None)
