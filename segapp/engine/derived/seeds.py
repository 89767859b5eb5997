"""What is read off the nuclei that cells are grown from."""

import numpy as np

from segapp.core.arrays import Labels, Spacing
from segapp.engine.pixels.runs import ROW, encode

_USUAL_DIAMETER = 20.0  # pixels, where there is no nucleus to measure


def typical_diameter(seeds: Labels, spacing: Spacing) -> float:
    """The median diameter of the nuclei's widest sections along Z, in pixels along X."""
    ids, runs = encode(seeds).compacted()
    if len(ids) == 1:
        return _USUAL_DIAMETER
    depth, height, _ = seeds.shape
    sections = runs.labels.astype(np.int64) * depth + runs.spans[:, ROW] // height
    areas = np.bincount(sections, np.diff(runs.spans[:, 1:])[:, 0], len(ids) * depth)
    widest = areas.reshape(-1, depth)[1:].max(1)
    return float(2 * np.sqrt(np.median(widest) * spacing[1] * spacing[2] / np.pi))
