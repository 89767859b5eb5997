import csv

import numpy as np
import pytest
import tifffile

from segapp import SegappError
from segapp.batch.finding import find_images, pair_up
from segapp.cli import main
from segapp.io.labels import read_labels
from tests.io.microscope_files import write_ome_set
from tests.pictures import discs


def touch(folder, names):
    for name in names.split():
        (folder / name).touch()
    return [folder / name for name in names.split()]


def write_film(path, frames):
    tifffile.imwrite(path, np.array(frames, np.uint16), imagej=True, metadata={"axes": "TYX"})


def run(*words):
    return main([str(word) for word in words])


def test_a_set_is_found_once(tmp_path):
    paths = write_ome_set(tmp_path, np.zeros((3, 40, 50), np.uint16), companion=True)
    for names in [tmp_path], [tmp_path / "p*"], paths[:0:-1]:
        assert find_images(names) == paths[:1]
    assert find_images(paths[2:]) == paths[2:]


def test_outputs_are_skipped_only_beside_their_image(tmp_path):
    inputs = touch(tmp_path, "a.tif b.ome.tif c_overlay.tif face_masks.png")
    outputs = touch(tmp_path, "a_overlay.png a_s0_masks.tif a_flows.tif b.ome_cp_masks.png")
    skipped = []
    assert find_images([tmp_path], on_skip=skipped.append) == inputs
    assert set(skipped) == set(outputs)
    assert find_images(outputs) == outputs


def test_a_cellpose_training_folder_pairs_up(tmp_path):
    images = touch(tmp_path, "a.tif b_img.tif")
    masks = touch(tmp_path, "a_masks.tif b_cp_masks.png")
    touch(tmp_path, "a_cp_masks.png a_flows.tif a_seg.npy b_outlines.png b_dP_cp_masks.tif")
    pairs = pair_up(find_images([tmp_path]), find_images([tmp_path], masks=True))
    assert list(pairs) == list(zip(images, masks, strict=True))


@pytest.mark.parametrize("name", ["mask.tif", "mask.npy"])
def test_score_pools_the_frames_of_a_film(tmp_path, name):
    truth = discs()[1]
    frames = [truth, 0 * truth, 0 * truth]
    write_film(tmp_path / "truth.tif", [truth] * 3)
    write_film(tmp_path / "mask.tif", frames)
    np.save(tmp_path / "mask.npy", frames)
    assert run("score", tmp_path / name, tmp_path / "truth.tif", "-o", tmp_path / "a.csv") == 0
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (float(row["f1_at_0.5"]), int(row["missed"])) == (0.5, 2 * truth.max())


def test_films_of_other_lengths_do_not_fit(tmp_path, capsys):
    truth = discs()[1]
    write_film(tmp_path / "long.tif", [truth] * 3)
    write_film(tmp_path / "short.tif", [truth] * 2)
    assert run("score", tmp_path / "short.tif", tmp_path / "long.tif") == 1
    assert "has 3 frames" in capsys.readouterr().err
    with pytest.raises(SegappError, match="none for frame 2"):
        read_labels(tmp_path / "short.tif", t=2)


def test_teach_uses_the_labelled_frames_of_a_film(tmp_path, capsys):
    picture, truth = discs()
    strokes = 1 + (truth > 0)
    write_film(tmp_path / "a.tif", [picture] * 3)
    write_film(tmp_path / "a_masks.tif", [0 * strokes, strokes, strokes])
    words = "--masks", tmp_path, "--mode", "classes", "-o", tmp_path / "a.segmodel"
    assert run("teach", tmp_path, *words) == 0
    assert "from 2 images" in capsys.readouterr().out
