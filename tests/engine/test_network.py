"""The network itself: what runs it, when it is run, and its gradients."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import segapp
from segapp.engine.cache import StageCache
from segapp.engine.evidence.objects.network import runtime
from segapp.engine.evidence.objects.network.backprop import backward, forward
from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Graph
from segapp.engine.modes import make_pipeline
from segapp.engine.spectral.objects import undo_firm_cuts
from segapp.io.arrays import array_image
from segapp.io.models import PRESETS, preset
from tests.pictures import crowd

MODEL = preset("cells")
FILTERS = [weights.transpose(0, 2, 3, 1).copy() for weights in MODEL.weights]
INPUTS = np.random.default_rng(0).random((4, 48, 32), np.float32)


def test_numpy_and_onnx_runtime_give_the_same_answers():
    ours = forward(FILTERS, list(MODEL.biases), INPUTS.transpose(1, 2, 0))[-1]
    assert np.allclose(ours.transpose(2, 0, 1), runtime.answer_plane(MODEL, INPUTS), atol=1e-3)


def test_gradients_are_those_of_pytorch():
    torch = pytest.importorskip("torch")
    from segapp.training.module import UNet

    network = UNet(is_normalized=False)
    network.take_weights(MODEL.weights, MODEL.biases)
    (network(torch.from_numpy(INPUTS[None])) ** 2 / 2).sum().backward()
    outputs = forward(FILTERS, list(MODEL.biases), INPUTS.transpose(1, 2, 0))
    theirs = [step.weight.grad.permute(0, 2, 3, 1) for step in network.convolutions]
    theirs += [step.bias.grad for step in network.convolutions]
    for ours, true in zip(backward(FILTERS, outputs, outputs[-1]), theirs, strict=True):
        assert np.abs(ours - true.numpy()).max() < 1e-3 * true.abs().max()


def test_blocks_leave_no_trace(monkeypatch):
    inputs = np.random.default_rng(0).random((1, 400, 336), np.float32)
    whole = runtime.answer_plane(MODEL, inputs)
    monkeypatch.setattr(runtime, "_BLOCK", 128)
    assert np.allclose(runtime.answer_plane(MODEL, inputs), whole, atol=1e-4)


def test_no_slider_but_the_diameter_runs_the_network_again(monkeypatch):
    volume, cache, runs = array_image(crowd(200)).volume(), StageCache(), []
    first = make_pipeline(volume, MODEL.settings, MODEL, cache)
    assert first.labels.any()
    session = runtime._session
    monkeypatch.setattr(runtime, "_session", lambda *key: runs.append(key) or session(*key))
    moves = {"detection": 2, "splitting": -10, "weight_sigma": 1, "n_segments": 300, "sigma": 4}
    for name, value in (moves | {"compactness": 300, "min_size": 500}).items():
        moved = make_pipeline(volume, MODEL.settings.replace(**{name: value}), MODEL, cache)
        is_same = np.array_equal(moved.superpixel_labels, first.superpixel_labels)
        assert not (is_same and np.array_equal(moved.labels, first.labels)), name
    assert not runs
    assert make_pipeline(volume, MODEL.settings.replace(diameter=25), MODEL, cache).labels.any()
    assert len(runs) == 1


def test_labels_depend_on_no_thread_count_and_need_no_pytorch():
    script = (
        "import sys, zlib, segapp; from tests.pictures import crowd;"
        "print(zlib.crc32(segapp.segment(crowd(700), 'nuclei').labels), 'torch' in sys.modules)"
    )
    outputs = set()
    for threads in "1", "3":
        environment = os.environ | {"SEGAPP_THREADS": threads}
        run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
        outputs.add(run.stdout.decode().strip())
    (output,) = outputs
    assert output.endswith(" False")


def test_a_network_of_another_shape_is_refused(tmp_path):
    for weights in MODEL.weights[:-1], (*MODEL.weights[:-1], MODEL.weights[-1] * np.nan):
        segapp.save_model(tmp_path / "a.segmodel", replace(MODEL, weights=weights))
        with pytest.raises(segapp.SegappError, match=r"a\.segmodel is damaged"):
            segapp.load_model(tmp_path / "a.segmodel")


def test_the_presets_are_small():
    assert sum(w.nbytes for name in PRESETS for w in preset(name).weights) < 12e6


def test_only_cuts_through_firm_links_are_undone():
    pairs = np.array([[0, 1], [1, 2], [2, 3], [0, 2]], np.int32)
    graph = Graph(connect(4, pairs), np.array([0.9, 0.6, 0.8, 0.1]))
    parts = np.arange(1, 5, dtype=np.int32)
    # 1 and 2 are firmly linked, but once 0 and 1 are one, the mean across that cut is 0.35.
    assert undo_firm_cuts(parts, graph, np.ones(4), 0).tolist() == [1, 1, 3, 3]
    assert undo_firm_cuts(parts, graph, np.ones(4), -1).tolist() == [1, 1, 1, 1]
