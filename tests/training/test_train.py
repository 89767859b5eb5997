import numpy as np
import pytest
import tifffile

import segapp
from segapp.cli import main
from segapp.io.models import preset
from tests.pictures import discs, f1

pytest.importorskip("torch")

from segapp.training import sets
from segapp.training.drawing.canvas import Canvas

ARRAY, TRUTH = discs()


def train(*words):
    return main(["train", *map(str, words)])


def write_set(folder):
    for part, picture in ("images", ARRAY), ("masks", TRUTH.astype(np.uint16)):
        (folder / part).mkdir(parents=True)
        tifffile.imwrite(folder / part / "a.tif", picture)


def test_a_preset_is_tuned_on_masks_and_a_stopped_run_goes_on(tmp_path, capsys):
    write_set(tmp_path)
    model = tmp_path / "a.segmodel"
    words = "cells", tmp_path / "images", "--masks", tmp_path / "masks", "-o", model
    assert train(*words, "--minutes", 0.02) == 0
    first = segapp.load_model(model)
    assert not np.array_equal(first.weights[3], preset("cells").weights[3])
    assert f1(TRUTH, segapp.segment(ARRAY, model=first).labels) == 1
    assert train(*words, "--minutes", 0.02) == 0  # its time is spent, so nothing moves
    assert np.array_equal(segapp.load_model(model).weights[3], first.weights[3])


def test_a_preset_is_made_from_sets_and_drawings(tmp_path):
    for name in "nuclei_training", *sets.MIXES["particles"]:
        if isinstance(name, str) and name != sets.BACKGROUNDS:
            write_set(tmp_path / name)
    tifffile.imwrite(tmp_path / "nuclei_training/masks/a.tif", np.zeros(TRUTH.shape, np.uint16))
    model = tmp_path / "a.segmodel"
    assert train("particles", "--data", tmp_path, "--minutes", 0.02, "-o", model) == 0
    assert segapp.load_model(model).subject == "particles"


def test_missing_data_is_named(tmp_path, capsys):
    assert train("nuclei", "--data", tmp_path, "-o", tmp_path / "a.segmodel") != 0
    assert "nuclei_training" in capsys.readouterr().err


DRAWERS = {kind.__name__: kind for mix in sets.MIXES.values() for kind in mix if callable(kind)}


@pytest.mark.parametrize("name", DRAWERS)
def test_drawings_make_sound_batches(name):
    source = sets.Drawings(DRAWERS[name], "cells")
    batch = sets.Batches({source: 1}, "cells", Canvas(np.random.default_rng(0))).take(24)
    assert all(np.isfinite(part).all() for part in batch)
    has_objects = name not in ("draw_nothing", "draw_cytoplasm_alone")
    assert batch[1][:, 0].any() == has_objects
