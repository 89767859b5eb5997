"""What a network says of a stack's XY, XZ and YZ sections, as one field of answers."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Spacing
from segapp.core.guessing.z_step import estimate_z_step
from segapp.core.model import NetworkModel
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.answers import Answers, shown_plane
from segapp.engine.evidence.objects.network.architecture import (
    CENTREWARD,
    DEPTH,
    FOREGROUND,
    INWARD,
    OUTPUTS,
    SEAM,
)
from segapp.engine.evidence.objects.network.grid import Axis, axis_for, grid_for, resampled_rows
from segapp.engine.evidence.objects.network.inputs import Presentation, compressed
from segapp.engine.evidence.objects.network.runtime import answer_plane
from segapp.engine.pixels.blur import blur

INWARD_3D = OUTPUTS, INWARD.start, INWARD.start + 1
"""The outputs that hold (z, y, x) of that vector."""
CENTREWARD_3D = OUTPUTS + 1, CENTREWARD.start, CENTREWARD.start + 1

_THICKNESS = 4  # of a side section, in the network's pixels: five of them cross a typical object
_PLANES_ACROSS = 1.0, 2.0  # of a typical object; between them side sections come to count in full
_LEAST_PLANES = 4
# These were chosen on drawn stacks.
_SQUEEZE = 0.9  # the network parts flat objects better than long ones
_USUAL, _LONGEST = 1.4, 2.5  # times its true length that optics make an object look
_DEPTH_BLUR = 1.2  # of an XY plane, in the network's pixels; its neighbours lessen its noise


@dataclass(frozen=True, eq=False)
class StackAnswers(Answers):
    """Two more outputs give the vectors' parts along Z."""

    spacing: Spacing
    """Of the answers, in their own steps along X."""


def section_step(volume: Volume, channels: tuple[int, ...]) -> float:
    """Optics draw objects out along Z, so the step at which they look round may be the shorter."""
    step = volume.spacing[0]
    seen = estimate_z_step(lambda z, y, x: volume.data[z, y, x][..., list(channels)], volume.shape)
    return _SQUEEZE * min(max(seen or step / _USUAL, step / _LONGEST), step)


def ask_sections(
    model: NetworkModel, volume: Volume, shown: Presentation, diameter: float, step: float
) -> StackAnswers:
    """Each answer is the mean over the sections that can give it. Planes are shown `step` apart."""
    grid, depth = grid_for(volume, diameter), volume.shape[0]
    z = axis_for(grid.x.step / step, 0, depth)
    weight = float(np.interp(diameter / step, _PLANES_ACROSS, (0, 1))) * (depth >= _LEAST_PLANES)
    values = np.zeros((depth, OUTPUTS + 2, grid.y.count // 2, grid.x.count // 2), np.float32)
    inputs = np.stack([grid.take(shown_plane(volume, i, shown)) for i in range(depth)], 1)
    planes = blur(inputs, _DEPTH_BLUR, (1 / z.step, np.inf, np.inf))
    for index in range(depth):
        values[index, :OUTPUTS] = answer_plane(model, compressed(planes[:, index]))
    del planes
    if weight:
        _add_sections(model, inputs, z, weight, values, 2)
        _add_sections(model, inputs.swapaxes(2, 3), z, weight, values.swapaxes(2, 3), 1)
        totals = np.ones(OUTPUTS + 2, np.float32)
        totals[FOREGROUND] = totals[[DEPTH, SEAM]] = 1 + 2 * weight
        totals[INWARD] = totals[CENTREWARD] = 1 + weight
        totals[OUTPUTS:] = 2
        values /= totals[:, None, None]
    return StackAnswers(values, grid, (1 / (2 * z.step), 1.0, 1.0))


def _add_sections(
    model: NetworkModel, inputs: Floats, z: Axis, weight: float, values: Floats, across: int
) -> None:
    """From (input, Z, row, column) to the `values`, with axes (Z, output, row, column).

    The columns run along the stack's axis `across`.
    """
    taking, giving, last = z.taking(), z.giving(2), inputs.shape[2] // _THICKNESS - 1
    rows = (np.arange(values.shape[2]) + 0.5) * 2 / _THICKNESS - 0.5
    for index in range(last + 1):
        section = inputs[:, :, index * _THICKNESS : (index + 1) * _THICKNESS].mean(2)
        found = answer_plane(model, compressed(resampled_rows(section, taking)))
        found = resampled_rows(found, giving)
        own = np.zeros(values[:, :, 0].shape, np.float32)
        own[:, FOREGROUND] = found[FOREGROUND].mean(0)[:, None]
        own[:, DEPTH], own[:, SEAM] = found[DEPTH], found[SEAM]
        for vector, outputs in (INWARD, INWARD_3D), (CENTREWARD, CENTREWARD_3D):
            own[:, outputs[0]], own[:, outputs[across]] = found[vector]
        shares = 1 - np.abs(rows.clip(0, last) - index)
        for row in np.flatnonzero(shares > 0):
            values[:, :, row] += np.float32(weight * shares[row]) * own
