"""What the public calls take, and how they refuse the rest."""

import json

import numpy as np
import pytest

import segapp
from tests.pictures import CENTRES, crowd, discs

PIXELS = discs()[0]


@pytest.fixture(scope="module")
def result():
    return segapp.segment(PIXELS, mode="objects")


def test_a_model_is_taken_in_place_of_settings(result):
    model = segapp.teach([PIXELS], [(result.labels > 0) + 1], "classes")
    by_keyword = segapp.segment(PIXELS, model=model)
    assert np.array_equal(segapp.segment(PIXELS, model).labels, by_keyword.labels)


def test_what_is_no_model_is_neither_used_nor_saved(result, tmp_path):
    for wrong in result, 3:
        with pytest.raises(segapp.SegappError, match="model must be"):
            segapp.segment(PIXELS, model=wrong)
    with pytest.raises(segapp.SegappError, match="not 'nuclei'"):
        segapp.save_model(tmp_path / "a.segmodel", "nuclei")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("mode", ["regions", "spots"])
def test_only_objects_and_classes_are_taught(result, mode):
    with pytest.raises(segapp.SegappError, match=f"objects or classes, not {mode}"):
        segapp.teach([PIXELS], [result.labels], mode)


def test_teaching_from_a_bare_path_asks_for_lists():
    with pytest.raises(segapp.SegappError, match="takes lists"):
        segapp.teach("image.tif", "mask.tif")


def test_an_array_gives_a_mask_no_calibration(result, tmp_path):
    with pytest.raises(segapp.SegappError, match=r"like must be .* not ndarray"):
        segapp.save_labels(tmp_path / "a.tif", result.labels, like=PIXELS)


def test_a_tile_may_be_a_numpy_integer():
    plain, ours = (segapp.segment(crowd(200), mode="objects", tile=n) for n in (128, np.int64(128)))
    assert np.array_equal(plain.labels, ours.labels)


def test_links_may_come_from_an_iterator(result):
    film = np.stack([PIXELS] * 2)
    y, x = np.argwhere(result.labels == 1).mean(0)
    cut = segapp.segment_series(film, axes="TYX", mode="objects").unlink((1, y, x))
    again = segapp.segment_series(film, axes="TYX", mode="objects", links=iter(cut.links))
    assert again.links == cut.links != ()


def test_classes_that_were_written_to_are_still_saved_as_classes(tmp_path):
    classes = segapp.segment(PIXELS, mode="classes", n_clusters=2)
    classes.labels[0, 0] = 3 - classes.labels[0, 0]
    segapp.save_labels(tmp_path / "a.geojson", classes)
    features = json.loads((tmp_path / "a.geojson").read_text("utf-8"))["features"]
    assert [f["properties"]["classification"]["name"] for f in features] == ["Class 1", "Class 2"]


def test_adding_outside_the_area_is_no_correction():
    y, x = CENTRES[0]
    area = np.ones(PIXELS.shape, bool)
    area[: y + 22, : x + 22] = False
    part = segapp.segment(PIXELS, mode="objects", area=area)
    assert part.add((y, x)) is part
