"""What a network says of an image at one scale."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Mask
from segapp.core.model import NetworkModel
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.architecture import FOREGROUND, INPUTS
from segapp.engine.evidence.objects.network.grid import Grid, grid_for
from segapp.engine.evidence.objects.network.inputs import Presentation, compressed, linear_inputs
from segapp.engine.evidence.objects.network.runtime import answer_plane
from segapp.engine.evidence.objects.signal import filled_from_inside

_NUCLEAR_LEVEL = 0.3  # of the range. At 0.7 cells shrink toward their nuclei; at 0 tissue suffers


@dataclass(frozen=True, eq=False)
class Answers:
    values: Floats
    """With axes (Z, output, Y, X)."""
    grid: Grid


def shown_plane(volume: Volume, z: int, presentation: Presentation) -> Floats:
    """The linear inputs of one plane, which show nothing from outside the analysis area."""
    inputs = linear_inputs(volume.data[z], presentation)
    return inputs if volume.area is None else filled_from_inside(inputs, volume.area)


def ask(
    model: NetworkModel,
    volume: Volume,
    shown: Presentation,
    diameter: float,
    nuclei: Mask | None = None,
) -> Answers:
    """A stack is shown plane by plane. Known `nuclei` stand in for a nuclear channel."""
    grid, planes = grid_for(volume, diameter), []
    for z in range(volume.shape[0]):
        inputs = compressed(grid.take(shown_plane(volume, z, shown)))
        if nuclei is not None:
            second = compressed(grid.take(nuclei[z : z + 1] * np.float32(_NUCLEAR_LEVEL)))
            absent = np.zeros((INPUTS - 1 - len(inputs), *inputs.shape[1:]), np.float32)
            inputs = np.concatenate([inputs, absent, second])
        planes.append(answer_plane(model, inputs))
    return Answers(np.stack(planes) if len(planes) > 1 else planes[0][None], grid)


def foreground_logits(answers: Answers) -> Floats:
    """For each pixel of the image."""
    depth, _, height, width = answers.values.shape
    logits = np.empty((depth, 2 * height, 2 * width), np.float32)
    for output in range(FOREGROUND.stop):
        logits[:, output // 2 :: 2, output % 2 :: 2] = answers.values[:, output]
    return answers.grid.give(logits)
