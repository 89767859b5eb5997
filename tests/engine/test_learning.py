import zipfile
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score

import segapp
from segapp.core.model import Network
from segapp.core.volume import Volume
from segapp.engine.editing.local import graph_within
from segapp.engine.evidence.objects.perceptron.patches import LINK_FEATURES
from segapp.engine.evidence.objects.perceptron.teaching import teach_objects
from segapp.engine.measure.scores import compare, what_limits
from segapp.engine.modes import make_pipeline
from segapp.engine.search import fit_settings
from segapp.engine.warm_up import warm_up
from segapp.io.arrays import array_image
from segapp.io.models import preset
from segapp.io.samples import sample_images
from tests.pictures import CENTRES, blobs, discs, f1, phases

NUCLEI = tifffile.imread(sample_images()["nuclei"])
NUCLEI_TRUTH = tifffile.imread(sample_images()["nuclei"].with_stem("nuclei_true_masks"))
GREY, CLASSES = phases()
STROKES = np.array([0, 2, 5, 7])[CLASSES] * (np.indices(GREY.shape)[0] % 50 == 20)


@pytest.fixture(scope="module")
def class_model():
    return segapp.teach([GREY], [STROKES], mode="classes")


@pytest.mark.parametrize(
    "array",
    [
        NUCLEI,
        NUCLEI * 40 + 3000,
        NUCLEI + np.random.default_rng(0).normal(0, 8, NUCLEI.shape),
        (np.array([240, 225, 235]) - NUCLEI[..., None] * np.array([0.9, 0.9, 0.5])).astype(
            np.uint8
        ),
        np.dstack([NUCLEI * 0, NUCLEI * 0, NUCLEI]).astype(np.uint8),
    ],
    ids=["plain", "deep", "noisy", "stained", "blue"],
)
def test_the_preset_needs_nothing_set(array):
    assert f1(NUCLEI_TRUTH, segapp.segment(array, "nuclei").labels) > 0.8


@pytest.mark.parametrize("zoom", [0.4, 3.5])
def test_the_preset_finds_the_scale(zoom):
    crop = np.s_[:512, :512] if zoom < 1 else np.s_[:220, :220]
    array = ndimage.zoom(NUCLEI[crop], zoom, order=1)
    truth = ndimage.zoom(NUCLEI_TRUTH[crop], zoom, order=0)
    assert f1(truth, segapp.segment(array, "nuclei").labels) > 0.7


def test_the_preset_picks_its_channel_by_name_or_else_by_fit(tmp_path):
    fibres = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=NUCLEI.shape), (12, 1))
    pair = np.stack([(fibres * 3000 + 500).astype(np.uint16), NUCLEI])
    assert segapp.segment(pair, "nuclei", axes="CYX").settings.channels == (1,)
    metadata = {"axes": "CYX", "Channel": {"Name": ["Hoechst 33342", "GFP"]}}
    tifffile.imwrite(tmp_path / "a.ome.tif", pair, metadata=metadata)
    assert segapp.segment(tmp_path / "a.ome.tif", "nuclei").settings.channels == (0,)


def test_the_preset_passes_over_a_colour_that_is_nearly_black():
    specks = discs()[0] // 60
    dim = discs([(80, 80)])[0]
    assert segapp.segment(np.dstack([dim, specks, specks]), "nuclei").settings.channels == (0,)


def test_the_preset_prefers_a_few_nuclei_to_many_specks():
    specks = discs([(y, x) for y in range(14, 160, 28) for x in range(14, 170, 28)], radius=4)[0]
    pair = np.dstack([specks, discs(radius=22)[0]])
    assert segapp.segment(pair, "nuclei").settings.channels == (1,)


def test_objects_are_learned_that_no_threshold_finds(tmp_path):
    def rings(seed):
        centres = np.array(CENTRES) + np.random.default_rng(seed).integers(-8, 8, (5, 2))
        _, truth = discs(centres)
        walls = (truth > 0) & ~ndimage.binary_erosion(truth > 0, iterations=2)
        return 100 - 60 * walls + np.random.default_rng(seed).normal(0, 5, truth.shape), truth

    model = segapp.teach(*zip(rings(1), rings(2), strict=True))
    array, truth = rings(3)
    labels = segapp.segment(array, model=model).labels
    assert f1(truth, labels) == 1
    segapp.save_model(tmp_path / "a.segmodel", model)
    assert np.array_equal(segapp.segment(array, model=tmp_path / "a.segmodel").labels, labels)


def test_strokes_keep_their_ids_also_through_a_file(class_model, tmp_path):
    labels = segapp.segment(GREY, model=class_model).labels
    assert (labels == np.array([0, 2, 5, 7])[CLASSES]).mean() > 0.95
    segapp.save_model(tmp_path / "a.segmodel", class_model)
    assert np.array_equal(
        segapp.segment(GREY, model=segapp.load_model(tmp_path / "a.segmodel")).labels, labels
    )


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


@pytest.mark.parametrize("steps", [(3, 1), (1, 3)])
def test_the_preset_finds_real_nuclei_on_oblong_pixels(steps):
    rows = np.s_[:: steps[0], :: steps[1]]
    assert (
        f1(NUCLEI_TRUTH[rows], segapp.segment(NUCLEI[rows], "nuclei", spacing=steps).labels) > 0.8
    )


def test_a_model_taught_on_oblong_pixels_finds_round_objects():
    array, truth = (picture[:, ::3] for picture in discs())
    volume = Volume(array[None, :, :, None], ("a",), pixel_size_um=(None, 1, 3))
    model = teach_objects([(volume, truth[None].astype(np.int32))], segapp.Settings(mode="objects"))
    assert model.settings.diameter == pytest.approx(32 / 3, 0.05)
    assert f1(truth, make_pipeline(volume, model.settings, model).labels[0]) == 1


def test_taught_classes_are_uncertain_where_they_are_wrong(class_model):
    result = segapp.segment(GREY, model=class_model)
    uncertainty = result.pipeline.node_uncertainty[result.superpixels - 1]
    is_right = result.labels == np.array([0, 2, 5, 7])[CLASSES]
    assert 0 <= uncertainty.min() <= uncertainty.max() <= 1
    assert uncertainty[~is_right].mean() > 1.5 * uncertainty[is_right].mean()
    assert segapp.segment(GREY, mode="classes").pipeline.node_uncertainty is None


def test_split_follows_the_links_that_a_model_has_learned():
    array, truth = discs([*CENTRES, (35, 68)])
    model = preset("nuclei")
    joined = segapp.segment(array, model=model).join(CENTRES[0], (35, 68))
    assert f1(truth, joined.split((35, 68)).labels) == 1

    def weights(model):
        box = np.s_[0:1, 10:80, 10:100]
        pipeline = segapp.segment(array, model=model).pipeline
        return graph_within(pipeline, box, truth[None][box] > 0).graph.weights

    unsure = Network((np.zeros((LINK_FEATURES, 1), np.float32),), (np.zeros(1, np.float32),))
    assert not np.allclose(weights(model), weights(replace(model, links=unsure)))


def test_warming_up_runs_through():
    warm_up(preset("nuclei"))
