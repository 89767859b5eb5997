"""How large the cells are, which decides the network's scale, and how far they may reach."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Mask
from segapp.core.model import NetworkModel
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.answers import ask
from segapp.engine.evidence.objects.network.architecture import DIAMETER, SIZE
from segapp.engine.evidence.objects.network.inputs import Presentation

# Cells' diameters over their nuclei's, and how far the network is believed against the usual one.
# They were chosen by F1 on all the sets of tests/benchmarks/cells.py.
_USUAL, _LIMITS = 2.3, (1.3, 5.0)
_TRUST = 0.7
_GAIN = 1.05  # shown the nuclei, the network takes cells for a little smaller than they are
_LOOKS = 2
_REACH = 2.0  # cell diameters; spindle-shaped cells reach that far
# Where nuclei cover much of their surroundings, as in lymphoid tissue, a cell is a thin rim. A lone
# nucleus covers a ninth. These were chosen on the one set of real tissue with nuclei.
_CROWDED = 0.3, 0.38
_RIM = 0.2  # nucleus diameters
_WINDOW = 8  # cells across


def cell_diameter(
    volume: Volume,
    nuclei: Mask,
    nucleus_diameter: float,
    shown: Presentation,
    network: NetworkModel,
) -> float:
    """Start from the nuclei's size, and ask the network where they lie thickest."""
    usual = diameter = _USUAL * nucleus_diameter
    for _ in range(_LOOKS if nuclei.any() else 0):
        part, inside = _busiest_part(volume, nuclei, int(_WINDOW * diameter))
        answers = ask(network, part, shown, diameter, inside)
        sizes = answers.grid.give(answers.values[:, SIZE])[inside]
        seen = _GAIN * answers.grid.x.step * DIAMETER * np.exp(np.median(sizes))
        ratio = seen**_TRUST * usual ** (1 - _TRUST) / nucleus_diameter
        diameter = nucleus_diameter * float(np.clip(ratio, *_LIMITS))
    return steadied(diameter)


def usual_reach(distances: Floats, nucleus_diameter: float, diameter: float) -> float:
    """The automatic `distance`, from how far each pixel is from a nucleus."""
    some = distances[:, ::2, ::2]
    cover = int(np.sum(some == 0)) / max(int(np.sum(some < nucleus_diameter)), 1)
    reaches = np.log([_REACH * diameter, _RIM * nucleus_diameter])
    return float(max(round(np.exp(np.interp(round(cover, 2), _CROWDED, reaches))), 2))


def steadied(diameter: float) -> float:
    """In steps of 9%, so that correcting one nucleus seldom changes the scale for all."""
    return round(float(2 ** (round(8 * np.log2(diameter)) / 8)), 1)


def _busiest_part(volume: Volume, nuclei: Mask, side: int) -> tuple[Volume, Mask]:
    """A square of one plane, which holds some of the nuclei."""
    z, step = int(np.count_nonzero(nuclei, axis=(1, 2)).argmax()), max(side // 32, 1)
    if not nuclei[z, ::step, ::step].any():
        step = 1
    coarse = nuclei[z, ::step, ::step].astype(np.float32)
    crowding = coarse * ndimage.uniform_filter(coarse, max(side // step, 1), mode="constant")
    centre = step * np.array(np.unravel_index(crowding.argmax(), coarse.shape))
    top, left = np.minimum(centre - side // 2, np.array(volume.shape[1:]) - side).clip(0)
    box = np.s_[z : z + 1, top : top + side, left : left + side]
    area = None if volume.area is None else volume.area[box[1:]]
    return replace(volume, data=volume.data[box], area=area, placement=None), nuclei[box]
