"""Regions in a part of a large image: an overview says where they lie, and the part's own pixels
where exactly they end.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage, sparse

from segapp.core.arrays import Floats, Ints, Labels, Mask
from segapp.core.labels import PackedLabels
from segapp.core.lazy import lazy
from segapp.core.volume import Placement
from segapp.engine.evidence.colour import FINE_COMPACTNESS, Colours, colour_links
from segapp.engine.evidence.estimates import Overview
from segapp.engine.evidence.interface import Evidence, Inputs, Links, Verdict
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

# A superpixel spans a few of the overview's pixels, so that it outvotes their stairs, and two
# superpixels fit in a tile's margin.
_OVERVIEW_PIXELS_ACROSS = 3
_LEAST_SIDE, _MOST_SIDE = 5, 32


def overview_of(labels: Labels, area: Mask | None, used: Mapping[str, Any]) -> Overview:
    """Regions are carried on past the analysis area, whose rim lies elsewhere at full size."""
    if area is not None:
        ys, xs = ndimage.distance_transform_edt(~area, return_distances=False, return_indices=True)
        labels = labels[:, ys, xs]
    return Overview(PackedLabels.of(labels), used)


@dataclass(eq=False)
class OverviewEvidence(Evidence):
    """The settings have acted on the overview. These superpixels only follow its borders."""

    inputs: Inputs
    overview: Overview
    slic_iterations = 2

    @lazy
    def pixels(self) -> Colours:
        return Colours(self.inputs, self.inputs.scaling_of(self.channels), FINE_COMPACTNESS)

    @property
    def _placement(self) -> Placement:
        volume = self.inputs.volume
        return volume.placement or Placement((0, 0, 0), volume.shape)

    @property
    def n_segments(self) -> int:
        whole = self._placement.whole
        reduction = whole[2] / self.overview.labels.shape[2]
        side = np.clip(_OVERVIEW_PIXELS_ACROSS * reduction, _LEAST_SIDE, _MOST_SIDE)
        sides = np.clip(side / np.array(self.inputs.volume.spacing), 1, whole)
        return max(int(self.inputs.pixel_count / sides.prod()), int(self.value_of("n_segments")))

    def links(self, superpixels: Superpixels, borders: Borders) -> Links:
        return colour_links(self.inputs, superpixels, borders)

    def verdict(self, superpixels: Superpixels, borders: Borders, weights: Floats) -> Verdict:
        labels = self.overview.labels
        return Verdict(self.inputs.run(_majorities, superpixels, labels, self._placement))

    def value_of(self, name: str) -> Any:
        return self.overview.used.get(name, getattr(self.inputs.settings, name))


def _majorities(superpixels: Superpixels, overview: PackedLabels, placement: Placement) -> Ints:
    """For each superpixel, the region that most of its pixels have in the overview."""
    nodes = superpixels.runs.paint()
    axes = zip(placement.corner, nodes.shape, overview.shape, placement.whole, strict=True)
    places = [(start + np.arange(size)) * reduced // whole for start, size, reduced, whole in axes]
    block = overview[tuple(slice(axis[0], axis[-1] + 1) for axis in places)]
    regions = block[np.ix_(*(axis - axis[0] for axis in places))]
    votes = sparse.csr_array((np.ones(nodes.size, np.int32), (nodes.ravel(), regions.ravel())))
    # Each node's votes in rising order, so that its winner comes last.
    owners = np.arange(votes.shape[0]).repeat(np.diff(votes.indptr))
    ranked = votes.indices[np.lexsort((votes.data, owners))]
    winners: Ints = ranked[votes.indptr[2:] - 1].astype(np.int32)
    return winners
