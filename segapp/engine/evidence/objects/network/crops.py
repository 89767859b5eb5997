"""Random views of labelled images, so that a network holds on images unlike those it was given."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.evidence.objects.network.architecture import DIAMETER, INPUTS
from segapp.engine.evidence.objects.network.targets import UNKNOWN
from segapp.engine.jit import kernel
from segapp.engine.pixels.blur import blur
from segapp.engine.pixels.resample import resize
from segapp.engine.pixels.runs import encode

SIDE = 96


@dataclass(frozen=True, eq=False)
class LabelledPlane:
    levels: tuple[Floats, ...]
    """Linear inputs with axes (input, Y, X), each half the size of the last."""
    labels: Ints
    diameters: Floats
    """Of each id from 0."""
    centres: Floats
    """(y, x) of each object."""
    diameter: float
    """Of a typical object."""
    trust: Floats | None = None
    """For each pixel, how much its label counts; by default 1."""


def labelled_plane(inputs: Floats, labels: Ints, diameter: float = DIAMETER) -> LabelledPlane:
    """`labels` may be `UNKNOWN` in places. `diameter` counts only if there are no objects."""
    ids, runs = encode(labels.clip(0)[None]).compacted()
    sums = runs.sums(np.empty((0, *runs.shape), np.float32), len(ids) - 1)
    diameters = 2 * np.sqrt(np.maximum(sums[:, 0], 1) / np.pi)
    if len(ids) > 1:
        diameter = typical_diameter(diameters[1:])
    levels: list[Floats] = [np.ascontiguousarray(inputs, np.float32)]
    while diameter / 2 ** len(levels) > DIAMETER / 5 and min(levels[-1].shape[1:]) > 8:
        finer = levels[-1][:, : levels[-1].shape[1] // 2 * 2, : levels[-1].shape[2] // 2 * 2]
        rows = finer[:, ::2] + finer[:, 1::2]
        levels.append((rows[..., ::2] + rows[..., 1::2]) / 4)
    compact = np.where(labels < 0, UNKNOWN, runs.paint()[0]).astype(np.int32)
    return LabelledPlane(tuple(levels), compact, diameters, sums[1:, 2:4] / sums[1:, :1], diameter)


def typical_diameter(diameters: Floats) -> float:
    """Between the median by number, which crumbs pull down, and that by area."""
    return float(np.quantile(diameters, 0.5, weights=diameters, method="inverted_cdf"))


@dataclass(eq=False)
class Crop:
    inputs: Floats
    """Linear, with axes (`INPUTS`, `SIDE`, `SIDE`)."""
    labels: Ints
    sizes: Floats
    """The network's `SIZE` of each id."""
    trust: Floats | float = 1
    """For each answer."""


def take_crop(plane: LabelledPlane, scale: float, stretch: float, rng: np.random.Generator) -> Crop:
    """Turned, mirrored and stretched at random, with objects `scale` times the usual size."""
    step = plane.diameter / DIAMETER / scale
    squeeze, mirror = np.exp(rng.normal(0, stretch)), rng.choice([-1, 1])
    # A crop along the axes loses no corners of a small image.
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else rng.integers(4) * np.pi / 2
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = step * turn * (squeeze, mirror / squeeze)
    shape = np.array(plane.labels.shape)
    centre = rng.uniform(0, shape)
    if len(plane.centres) and rng.random() < 0.85:
        centre = rng.choice(plane.centres) + rng.uniform(-0.4, 0.4, 2) * SIDE * step
    reach = np.minimum(0.5 * SIDE * step, (shape - 1) / 2)
    centre = centre.clip(reach, shape - 1 - reach)
    level = int(np.clip(np.log2(step) + 0.25, 0, len(plane.levels) - 1))
    inputs, labels = np.zeros((INPUTS, SIDE, SIDE), np.float32), np.empty((SIDE, SIDE), np.int32)
    _warp(plane.levels[level], 2.0**-level, plane.labels, matrix, centre, inputs, labels)
    crop = Crop(inputs, labels, np.log(plane.diameters / step / DIAMETER))
    if plane.trust is not None:
        trust = np.empty((1, SIDE, SIDE), np.float32)
        _warp(plane.trust[None], 1.0, plane.labels, matrix, centre, trust, labels)
        crop.trust = trust[0, ::2, ::2]
    return crop


@kernel
def _warp(
    level: Floats,
    zoom: float,
    source: Ints,
    matrix: Floats,
    centre: Floats,
    inputs: Floats,
    labels: Ints,
) -> None:
    """Past the image's edge, pixels are mirrored and labels are unknown."""
    count, height, width = level.shape
    for row in range(SIDE):
        for column in range(SIDE):
            v, u = row - (SIDE - 1) / 2, column - (SIDE - 1) / 2
            y = centre[0] + matrix[0, 0] * v + matrix[0, 1] * u + 0.5
            x = centre[1] + matrix[1, 0] * v + matrix[1, 1] * u + 0.5
            is_inside = 0 <= y < source.shape[0] and 0 <= x < source.shape[1]
            labels[row, column] = source[int(y), int(x)] if is_inside else UNKNOWN
            y = max(height - 1 - abs(height - 1 - abs(y * zoom - 0.5)), 0)
            x = max(width - 1 - abs(width - 1 - abs(x * zoom - 0.5)), 0)
            top, left = int(y), int(x)
            bottom, right = min(top + 1, height - 1), min(left + 1, width - 1)
            down, across = y - top, x - left
            for c in range(count):
                upper = level[c, top, left] + across * (level[c, top, right] - level[c, top, left])
                lower = level[c, bottom, left]
                lower += across * (level[c, bottom, right] - lower)
                inputs[c, row, column] = upper + down * (lower - upper)


def vary_light(crop: Crop, strength: float, rng: np.random.Generator) -> None:
    """Other exposure, shading, focus, noise and colour. `strength` is from 0 to 1."""
    inputs = crop.inputs

    def chance(share: float) -> bool:
        return bool(rng.random() < share * strength)

    if chance(0.2):
        inputs[:] = blur(inputs[:, None], round(rng.uniform(0.4, 1.5), 1))[:, 0]
    if inputs[1].any():
        inputs[0] += rng.normal(0, 0.15 * strength) * (inputs[1] - inputs[1].mean())
        mixing = np.eye(2) + rng.normal(0, 0.3 * strength, (2, 2))
        inputs[1:3] = np.tensordot(mixing, inputs[1:3], 1) * (not chance(0.15))
        inputs[1:3] += rng.normal(0, 0.1 * strength, (2, 1, 1)) * inputs[0] * inputs[1].any()
    for signal in (inputs[0], inputs[3]) if inputs[3].any() else (inputs[0],):
        if chance(0.4):
            signal[:] = np.copysign(
                np.abs(signal) ** np.float32(np.exp(rng.normal(0, 0.25))), signal
            )
        if chance(0.35):
            signal *= np.exp(0.3 * smooth_field(rng))
            signal += rng.uniform(0, 0.15) * smooth_field(rng)
        if chance(0.4):
            grain = rng.standard_normal((1, 1, SIDE, SIDE), np.float32)
            grain = 2 * blur(grain, 0.7) if rng.random() < 0.4 else grain
            shot = np.sqrt(0.3 + np.abs(signal).clip(0, 2) * rng.uniform(0, 2))
            signal += np.exp(rng.uniform(-4.6, -1.9)) * grain[0, 0] * shot
        signal *= np.exp(rng.uniform(-2, 2) if chance(0.1) else rng.normal(0, 0.3 * strength))
        signal += rng.normal(0, (0.25 if chance(0.1) else 0.04) * strength)
    inputs.clip(-1, 50, out=inputs)


def smooth_field(rng: np.random.Generator) -> Floats:
    return resize(rng.standard_normal((3, 3), np.float32), (SIDE, SIDE))
