"""Regions with the help of a network, which sees rims and seams where colours hardly change."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Mask, Planes
from segapp.engine.evidence.colour import ColourEvidence
from segapp.engine.evidence.objects.evidence import LINK_SIGMA, ObjectEvidence
from segapp.engine.graph.weights import Distances
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

_NODES_PER_OBJECT = 12
_RIM_STEP = 100  # as from black to white, so that no superpixel crosses a rim
_BLANK = -2.0  # a log salience that noise does not reach
_SUREST = 1.5  # the log salience of a rim or a sure seam; a sure link has twice that, negative


@dataclass(eq=False)
class OutlinedEvidence(ColourEvidence):
    """The network judges the borders in and around its foreground, and colour all the others."""

    objects: ObjectEvidence

    @property
    def clustered(self) -> Planes:
        objects = self.objects
        return self.inputs.run(_joined, self.pixels.smoothed, objects.clustered, objects.foreground)

    @property
    def fewest_segments(self) -> int:
        room = self.inputs.sampled_pixels / self.objects.pixels.typical_size
        return max(super().fewest_segments, round(_NODES_PER_OBJECT * room))

    def salience(self, superpixels: Superpixels, borders: Borders) -> Floats:
        levels, objects = super().salience(superpixels, borders), self.objects
        if levels.max() < _BLANK:  # the network may see anything in an empty field
            return levels
        links = objects.detector.distances(superpixels, borders)
        return self.inputs.run(_overruled, levels, links, objects.foreground, superpixels, borders)


def _joined(colours: Planes, features: Planes, foreground: Mask) -> Planes:
    inside = foreground[None].astype(np.float32)
    return np.concatenate([colours * (1 - inside), features * inside, _RIM_STEP * inside])


def _overruled(
    levels: Floats, links: Distances, foreground: Mask, superpixels: Superpixels, borders: Borders
) -> Floats:
    sums = superpixels.runs.sums(foreground[None].astype(np.float32), len(superpixels))[1:]
    ends_inside = (sums[:, -1] > superpixels.areas / 2)[borders.pairs].sum(1)
    odds_apart = np.expm1(np.clip(links.squared / LINK_SIGMA, 1e-6, 20))
    seams = np.log(odds_apart).clip(-2 * _SUREST, _SUREST)
    judged: Floats = np.choose(ends_inside, [levels, np.maximum(levels, _SUREST), seams])
    return judged
