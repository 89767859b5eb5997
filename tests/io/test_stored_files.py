"""What segapp 0.1.0 wrote opens whole. The files in `stored` are its own."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile

import segapp
from segapp.io.projects import load_project, save_project
from tests.batch.test_command import rows, run
from tests.pictures import crowd

STORED = Path(__file__).parent / "stored"


def test_an_object_model_of_format_1_gives_the_labels_that_it_gave():
    labels = segapp.segment(crowd(120, 2), model=STORED / "format_1_objects.segmodel").labels
    assert np.array_equal(labels, tifffile.imread(STORED / "format_1_objects_masks.tif"))


@pytest.mark.parametrize("is_saved_again", [False, True])
def test_a_project_of_format_1_gives_its_masks_to_the_pixel(tmp_path, is_saved_again):
    path = shutil.copytree(STORED, tmp_path / "copy") / "format_1_film.segapp"
    if is_saved_again:
        save_project(path, load_project(path))
    project = load_project(path)
    (layer,) = project.layers_on(project.entries[0])
    assert (len(layer.edits), len(layer.saved), layer.spec.settings.detection) == (4, 2, 0.3)
    assert run("segment", path, "-o", tmp_path / "out", "--splitting", 3) == 0
    name = "format_1_film_masks.tif"
    found, stored = (tifffile.imread(folder / name) for folder in (tmp_path / "out", STORED))
    assert np.array_equal(found[0], stored[0])
    # Links were not stored, so a later frame has the same objects, perhaps under other ids.
    pairs = np.unique([found[1].ravel(), stored[1].ravel()], axis=1)
    assert len(pairs.T) == len(np.unique(found[1])) == len(np.unique(stored[1]))
    assert {(r["corrected"], r["approved"]) for r in rows(tmp_path / "out/images.csv")} == {
        ("TRUE", "TRUE")
    }
    assert [row["edited"] for row in rows(tmp_path / "out/objects.csv")].count("TRUE") >= 4
