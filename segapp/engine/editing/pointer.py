"""Which object a click means, by a few convolutions over the rays around it.

Their weights are fitted on the presets' mistakes in drawn and training images, by
tests/benchmarks/clicks.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Mask
from segapp.core.boxes import Box, corner_of
from segapp.engine.editing.rays import RADII, RAYS, STEPS, Rays
from segapp.engine.editing.selections import without_holes

WEIGHTS = Path(__file__).parents[2] / "presets" / "pointer.npz"
DILATIONS = 1, 2, 4, 1
_OTHER_SIZES = 2, 0.5, 4, 0.25  # times the likeliest area
_RIM_LOGITS = 1.0  # what the foreground adds, which is sharper than the rays


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: values.astype(np.float32) for name, values in stored.items()}


def ray_logits(features: Floats) -> Floats:
    """From what `Rays.describe` gives to the odds that each step lies in the object."""
    weights = _weights()

    def layer(name: str, inputs: Floats) -> Floats:
        kernel = weights[f"{name}.weight"].reshape(len(weights[f"{name}.bias"]), -1)
        outputs = kernel @ inputs.reshape(kernel.shape[1], -1) + weights[f"{name}.bias"][:, None]
        return outputs.reshape(len(kernel), -1, STEPS)

    hidden = layer("first", features).clip(0)
    for index, gap in enumerate(DILATIONS):
        closed = np.concatenate([hidden[:, -gap:], hidden, hidden[:, :gap]], 1)
        closed, shifts = np.pad(closed, ((0, 0), (0, 0), (gap, gap))), (0, gap, 2 * gap)
        near = np.stack([closed[:, r : r + RAYS, s : s + STEPS] for r in shifts for s in shifts], 1)
        hidden += (layer(f"near.{index}", near) + layer(f"ring.{index}", hidden.mean(1))).clip(0)
    logits: Floats = layer("last", hidden)[0]
    return logits


@dataclass(frozen=True, eq=False)
class Pointed:
    rays: Rays
    logits: Floats

    def pixels(self, box: Box, allowed: Mask, level: float = 0) -> Mask:
        """The piece at the click of what is `allowed` in a box, and likelier than a level."""
        odds = self.rays.spread(self.logits, box)
        odds += np.where(self.rays.detector.foreground[box][0], _RIM_LOGITS / 2, -_RIM_LOGITS / 2)
        pieces = ndimage.label((odds > level) & allowed[0])[0]
        y, x = np.floor(self.rays.centre).astype(int) - corner_of(box)[1:]
        if not pieces[y, x]:
            return np.zeros_like(allowed)
        return without_holes(pieces == pieces[y, x]) & allowed

    def sizes(self) -> Iterator[tuple[Box, float]]:
        """Boxes and levels for `pixels`: the likeliest object, and then larger and smaller ones."""
        order = np.argsort(-self.logits, axis=None)
        levels, areas = self.logits.ravel()[order], np.cumsum(RADII[order % STEPS] ** 2)
        # The click says that there is something, however unlikely it looks.
        first = min(0.0, float(self.logits[:, :4].mean()) - 1)
        likeliest = areas[levels > first][-1]
        for level in first, *np.interp(likeliest * np.array(_OTHER_SIZES), areas, levels):
            yield self.rays.box_of(self.logits > level - _RIM_LOGITS), level
