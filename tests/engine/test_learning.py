import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import segapp
from segapp.engine.evidence.classes.growing import grow_forest
from segapp.engine.evidence.classes.trees import vote
from segapp.engine.measure.scores import compare, what_limits
from segapp.engine.modes import make_pipeline
from segapp.engine.search import fit_settings
from segapp.io.arrays import array_image
from tests.pictures import CENTRES, blobs, discs, f1, phases

GREY, CLASSES = phases()
STROKES = np.array([0, 2, 5, 7])[CLASSES] * (np.indices(GREY.shape)[0] % 50 == 20)


@pytest.fixture(scope="module")
def class_model():
    return segapp.teach([GREY], [STROKES], mode="classes")


def test_strokes_keep_their_ids_also_through_a_file(class_model, tmp_path):
    labels = segapp.segment(GREY, model=class_model).labels
    assert (labels == np.array([0, 2, 5, 7])[CLASSES]).mean() > 0.95
    segapp.save_model(tmp_path / "a.segmodel", class_model)
    assert np.array_equal(
        segapp.segment(GREY, model=segapp.load_model(tmp_path / "a.segmodel")).labels, labels
    )


@pytest.mark.parametrize(("refines_rims", "number"), [(False, 1), (True, 2)])
def test_only_models_of_format_1_keep_to_superpixels(class_model, tmp_path, refines_rims, number):
    path = tmp_path / "a.segmodel"
    segapp.save_model(path, replace(class_model, refines_rims=refines_rims))
    with zipfile.ZipFile(path) as archive:
        header = json.loads(archive.read("header.json"))
    assert (header["format"], "refines_rims" in header["content"]) == (number, refines_rims)
    result = segapp.segment(GREY, model=path)
    by_superpixel = result.pipeline.node_labels[result.superpixels - 1]
    assert (result.labels != by_superpixel).any() == refines_rims


def test_trees_learn_what_no_one_feature_tells_and_share_what_none_does():
    seen, unseen = np.random.default_rng(0).normal(size=(2, 3, 800)).astype(np.float32)
    forest = grow_forest(seen, seen[0] * seen[1] > 0, seed=0)
    assert (vote(forest, unseen).argmax(1) == (unseen[0] * unseen[1] > 0)).mean() > 0.9
    alike = np.ones((2, 4), np.float32)
    votes = vote(grow_forest(alike, np.array([3, 3, 3, 8]), seed=0), alike)
    np.testing.assert_allclose(votes, [[0.75, 0.25]] * 4)


def test_misuse_is_explained(class_model):
    for call, message in [
        (
            lambda: segapp.segment(np.dstack([GREY, GREY]), model=class_model),
            "learned on the channels",
        ),
        (lambda: segapp.segment(GREY, model=class_model, mode="objects"), "finds classes"),
        (lambda: segapp.segment(GREY, "nucleus"), "Did you mean 'nuclei'"),
        (lambda: segapp.teach([GREY], [STROKES == 2], mode="classes"), "these have 1"),
        (lambda: segapp.teach([GREY], [STROKES[1:]]), "149 x 170"),
        (lambda: segapp.teach([GREY], [STROKES * 0]), "no objects"),
    ]:
        with pytest.raises(segapp.SegappError, match=message):
            call()


@pytest.mark.parametrize("spoil", [lambda a: a[:-1], lambda a: a - 1, lambda a: a.astype(object)])
def test_a_damaged_model_is_refused(class_model, tmp_path, spoil):
    segapp.save_model(tmp_path / "a.segmodel", class_model)
    with (
        zipfile.ZipFile(tmp_path / "a.segmodel") as good,
        zipfile.ZipFile(tmp_path / "b.segmodel", "w") as bad,
    ):
        for name in set(good.namelist()) - {"1.npy"}:
            bad.writestr(name, good.read(name))
        with bad.open("1.npy", "w") as member:
            np.save(member, spoil(class_model.forest.children))
    with pytest.raises(segapp.SegappError, match=r"b\.segmodel is damaged"):
        segapp.load_model(tmp_path / "b.segmodel")


def test_scores_and_kinds_of_error():
    truth = np.repeat([[1, 0, 2, 3, 0, 4, 4, 4, 0, 5, 0, 0]], 4, axis=1)
    found = np.repeat([[1, 0, 2, 2, 0, 3, 4, 5, 0, 0, 0, 6]], 4, axis=1)
    comparison = compare(truth, found)
    errors = {kind: ids.tolist() for kind, ids in comparison.errors.items()}
    assert errors == {"missed": [5], "extra": [6], "merged": [2], "split": [4]}
    assert comparison.f1() == 2 / 11
    first, second = blobs(1), blobs(1) + (blobs(2) > 2)
    assert compare(first, second).adjusted_rand == pytest.approx(
        adjusted_rand_score(first.ravel(), second.ravel())
    )


def test_the_limiting_stage_is_named():
    array, truth = discs()
    for options, culprit in ({"n_segments": 4}, "superpixels"), ({"n_clusters": 2}, "clustering"):
        result = segapp.segment(array, **options)
        assert f"The {culprit} limit" in what_limits(
            truth + 1, result.labels, result.superpixels, "regions"
        )


def test_a_search_mends_bad_settings():
    array, truth = discs([*CENTRES, (35, 68), (106, 103)])
    volume, start = array_image(array).volume(), segapp.Settings(mode="objects", splitting=-2)
    fit = fit_settings(lambda settings: make_pipeline(volume, settings), start, truth[None])
    assert fit.before < 0.7 < fit.after
    assert f1(truth, segapp.segment(array, fit.settings).labels) == 1


def test_taught_classes_are_uncertain_where_they_are_wrong(class_model):
    result = segapp.segment(GREY, model=class_model)
    uncertainty = result.pipeline.node_uncertainty[result.superpixels - 1]
    by_superpixel = result.pipeline.node_labels[result.superpixels - 1]
    is_right = by_superpixel == np.array([0, 2, 5, 7])[CLASSES]
    assert 0 <= uncertainty.min() <= uncertainty.max() <= 1
    assert uncertainty[~is_right].mean() > 1.5 * uncertainty[is_right].mean()
    assert segapp.segment(GREY, mode="classes").pipeline.node_uncertainty is None
