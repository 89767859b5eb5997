"""The two things that are trained: a preset, and a preset on a user's own masks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from segapp.core.arrays import Labels
from segapp.core.model import NetworkModel, Subject
from segapp.core.settings import Settings
from segapp.core.volume import Volume
from segapp.engine.threads import serial_blas, thread_count
from segapp.training.drawing.canvas import Canvas
from segapp.training.fitting import fit, load_state
from segapp.training.module import UNet
from segapp.training.sets import Batches, Photographs, planes_of, preset_sources

CHECKPOINT = ".checkpoint"

OnSave = Callable[[NetworkModel, float, float], object]
"""Gets the model so far, the share of the time that is spent, and the error."""


def train_preset(
    subject: Subject, data: Path, start: Path | None, seconds: float, state: Path, on_save: OnSave
) -> None:
    """`start` is the checkpoint of another preset."""
    network = UNet()
    if start:
        load_state(network, start)
    batches = Batches(preset_sources(subject, data), subject, Canvas(np.random.default_rng()))
    bare = NetworkModel(Settings(mode="objects"), subject, (), ())
    _run(network, bare, batches, seconds, state, on_save, pace=0.3 if start else 1)


def tune(
    model: NetworkModel,
    samples: Sequence[tuple[Volume, Labels]],
    seconds: float,
    state: Path,
    on_save: OnSave,
) -> None:
    network = UNet(is_normalized=False)
    network.take_weights(model.weights, model.biases)
    planes = [plane for sample in samples for plane in planes_of(*sample, model.subject)]
    batches = Batches({Photographs(planes): 1}, model.subject, Canvas(np.random.default_rng()))
    _run(network, model, batches, seconds, state, on_save, pace=0.1)


def _run(
    network: UNet,
    model: NetworkModel,
    batches: Batches,
    seconds: float,
    state: Path,
    on_save: OnSave,
    pace: float,
) -> None:
    def save(done: float, error: float) -> None:
        weights, biases = network.folded()
        on_save(replace(model, weights=weights, biases=biases), done, error)

    torch.set_num_threads(thread_count())
    with serial_blas():
        fit(network, batches, seconds, state, save, pace)
