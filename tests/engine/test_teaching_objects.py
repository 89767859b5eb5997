import numpy as np
import pytest
from scipy import ndimage

import segapp
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network import tuning
from segapp.engine.evidence.objects.network.lessons import Lesson, source_among
from segapp.engine.evidence.objects.network.teaching import teach_objects
from segapp.engine.modes import make_pipeline
from segapp.io.models import PRESETS, preset
from tests.pictures import discs, f1


def rings_among_discs(seed, side=240):
    """Both look like objects, but only the rings are wanted. Also the centres of the discs."""
    rng = np.random.default_rng(seed)
    centres = np.argwhere(np.ones((side // 40,) * 2)) * 40 + rng.integers(
        16, 25, ((side // 40) ** 2, 2)
    )
    _, every = discs(centres, 11, (side, side))
    is_ring = np.append(False, np.arange(len(centres)) % 5 < 3)
    hollow = ndimage.binary_erosion(is_ring[every], iterations=4)
    array = 30 + 120 * (every > 0) - 70 * hollow + rng.normal(0, 5, every.shape)
    return array, every * is_ring[every], centres[~is_ring[1:]]


def test_objects_are_told_from_others_also_through_a_file(tmp_path):
    array, truth, _ = rings_among_discs(1)
    model = segapp.teach([array], [truth])
    array, truth, _ = rings_among_discs(2)
    assert all(f1(truth, segapp.segment(array, name).labels) < 0.8 for name in PRESETS)
    labels = segapp.segment(array, model=model).labels
    assert f1(truth, labels) == 1
    segapp.save_model(tmp_path / "a.segmodel", model)
    assert np.array_equal(segapp.segment(array, model=tmp_path / "a.segmodel").labels, labels)


def test_ten_fixes_mend_the_rest_of_the_image():
    array, truth, unwanted = rings_among_discs(3, side=400)
    result = segapp.segment(array, "cells")
    for centre in unwanted[::4]:
        result = result.delete(tuple(centre))
    assert f1(truth, result.labels) < 0.82
    model = segapp.teach([array], [result.labels])
    assert f1(truth, segapp.segment(array, model=model).labels) > 0.95


def test_teaching_that_goes_wrong_leaves_a_preset(monkeypatch):
    monkeypatch.setattr(tuning, "_RATE", 3.0)
    monkeypatch.setattr(tuning, "_LEAST_STEPS", 5)
    monkeypatch.setattr(tuning, "_STEPS_PER_PLANE", 5)
    array, truth = discs()
    model = segapp.teach([array], [truth])
    assert model.weights is preset(model.subject).weights
    assert f1(truth, segapp.segment(array, model=model).labels) == 1


def test_a_model_taught_on_oblong_pixels_keeps_their_size(monkeypatch):
    monkeypatch.setattr(tuning, "_LEAST_STEPS", 30)
    array, truth = (picture[:, ::3] for picture in discs())
    volume = Volume(array[None, :, :, None], ("a",), pixel_size_um=(None, 1, 3))
    samples = [(volume, truth[None].astype(np.int32))]
    model = teach_objects(samples, segapp.Settings(mode="objects"), [preset("cells")])
    pipeline = make_pipeline(volume, model.settings, model)
    assert 9 < pipeline.used["diameter"] < 12
    assert f1(truth, pipeline.labels[0]) == 1


def test_a_result_gets_no_credit_for_the_objects_that_a_correction_only_touched():
    array, result = discs()
    corrected, (y, x) = result.copy(), np.argwhere(result == 1)[0]
    corrected[y - 6 : y + 4, x - 9 : x + 9] = 9  # a missed object, drawn over another's rim
    assert 0.5 < (corrected == 1).sum() / (result == 1).sum() < 0.95
    source = source_among([np.zeros_like(result)[None], result[None]], corrected[None])
    lesson = Lesson(Volume(array[None, ..., None], ("",)), corrected[None], source)
    assert lesson.score(result[None])[0] == pytest.approx(0.5)
    assert lesson.score(corrected[None])[0] == 1
