"""Tune all the weights of a network on a few labelled planes, in seconds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.model import NetworkModel
from segapp.core.progress import checkpoint
from segapp.engine.evidence.objects.network.backprop import backward, forward
from segapp.engine.evidence.objects.network.crops import LabelledPlane, take_crop, vary_light
from segapp.engine.evidence.objects.network.descent import Descent
from segapp.engine.evidence.objects.network.inputs import compressed
from segapp.engine.evidence.objects.network.runtime import answer_batch
from segapp.engine.evidence.objects.network.targets import loss_gradient, targets_for
from segapp.engine.threads import in_bands, serial_blas

Example = tuple[Floats, Floats, Floats]
"""Inputs, answers and weights."""

_BATCH = 4
_STEPS_PER_PLANE, _LEAST_STEPS, _MOST_STEPS = 30, 150, 1500
_RATE, _PLAIN_RATE = 0.01, 0.002
_WARM_UP_STEPS = 5
_WORK_PER_CROP = 1_000_000  # in pixels that take as long


def error_on(model: NetworkModel, planes: Sequence[LabelledPlane], seed: int) -> float:
    """How far a network's answers are from the labels. One seed gives all the same crops."""
    rng = np.random.default_rng(seed)
    examples = [_example(planes, rng, variety=0) for _ in range(32)]
    inputs, answers, weights = map(np.array, zip(*examples, strict=True))
    return loss_gradient(answer_batch(model, inputs), answers, weights)[0]


def tuned(model: NetworkModel, planes: Sequence[LabelledPlane], seed: int) -> NetworkModel:
    rng = np.random.default_rng(seed)
    filters = [weights.transpose(0, 2, 3, 1).copy() for weights in model.weights]
    biases = [bias.copy() for bias in model.biases]
    parameters = filters + biases
    descent = Descent(parameters, [i < len(filters) - 1 for i in range(len(parameters))])
    # Normalization is folded into the filters, so each has a scale of its own.
    scales = [float(np.linalg.norm(values)) / len(values) ** 0.5 for values in parameters]
    steps = int(np.clip(_STEPS_PER_PLANE * len(planes), _LEAST_STEPS, _MOST_STEPS))

    def fill(start: int, stop: int, examples: list[Example], found: list[list[Floats]]) -> None:
        for i in range(start, stop):
            found[i] = _gradients(filters, biases, examples[i])

    with serial_blas():
        for step in range(steps):
            checkpoint("Learning", step / steps)
            examples = [_example(planes, rng, variety=1) for _ in range(_BATCH)]
            found: list[list[Floats]] = [[]] * _BATCH
            in_bands(fill, _BATCH, _BATCH * _WORK_PER_CROP, examples, found)
            pace = min((step + 1) / _WARM_UP_STEPS, 1) * (1 - step / steps)
            gradients = [sum(parts[1:], parts[0]) for parts in zip(*found, strict=True)]
            descent.step(gradients, [_RATE * pace * scale for scale in scales], _PLAIN_RATE * pace)
    weights = tuple(values.transpose(0, 3, 1, 2).copy() for values in filters)
    return replace(model, weights=weights, biases=tuple(biases))


def halfway(start: NetworkModel, end: NetworkModel) -> NetworkModel:
    """Most of what was learned, with less of what was forgotten.

    Wortsman et al., "Robust fine-tuning of zero-shot models", CVPR 2022.
    """

    def means(first: Sequence[Floats], second: Sequence[Floats]) -> tuple[Floats, ...]:
        return tuple((a + b) / 2 for a, b in zip(first, second, strict=True))

    weights, biases = means(start.weights, end.weights), means(start.biases, end.biases)
    return replace(end, weights=weights, biases=biases)


def _example(planes: Sequence[LabelledPlane], rng: np.random.Generator, variety: float) -> Example:
    """A few crops are at quite the wrong scale, so that the network can still tell sizes."""
    spread = 0.6 if rng.random() < 0.12 else 0.15
    plane = planes[int(rng.integers(len(planes)))]
    crop = take_crop(plane, rng.lognormal(0, spread * variety), 0.08 * variety, rng)
    vary_light(crop, 0.4 * variety, rng)
    answers, weights = targets_for(crop.labels, crop.sizes)
    return compressed(crop.inputs), answers, weights * crop.trust


def _gradients(filters: list[Floats], biases: list[Floats], example: Example) -> list[Floats]:
    inputs, answers, weights = example
    outputs = forward(filters, biases, inputs.transpose(1, 2, 0))
    _, gradient = loss_gradient(outputs[-1].transpose(2, 0, 1)[None], answers[None], weights[None])
    return backward(filters, outputs, np.ascontiguousarray(gradient[0].transpose(1, 2, 0)))
