"""The nuclei that cells are grown from."""

import math
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Ints, Labels, Mask, Spacing
from segapp.core.boxes import Shape
from segapp.engine.cache import StageCache
from segapp.engine.pixels.runs import ROW, START, STOP, Runs, encode

_USUAL_DIAMETER = 20.0  # pixels, where there is no nucleus to measure
_POINT = 2.0  # pixels across; such a seed marks a place, and tells nothing of size


@dataclass(frozen=True, eq=False)
class Nuclei:
    """Seeds within the analysis area, numbered from 1 without gaps."""

    ids: Ints
    """The seeds' own id for each number, from 0."""
    runs: Runs
    labels: Labels
    bits: bytes
    """Where there is any. A cache knows these again when nuclei were only joined or split."""

    def with_own_ids(self) -> Labels:
        return self.runs.relabelled(self.ids).paint()

    def mask(self, run: StageCache) -> Mask:
        return run(_unpacked, self.bits, self.labels.shape)


def number_nuclei(seeds: Labels, area: Mask | None) -> Nuclei:
    ids, runs = encode(seeds if area is None else seeds * area).compacted()
    labels = runs.paint()
    return Nuclei(ids, runs, labels, np.packbits(labels > 0).tobytes())


def _unpacked(bits: bytes, shape: Shape) -> Mask:
    flat = np.unpackbits(np.frombuffer(bits, np.uint8), count=int(np.prod(shape)))
    return flat.view(bool).reshape(shape)


def typical_diameter(seeds: Labels, spacing: Spacing) -> float:
    """The median diameter of the nuclei's widest sections along Z, in pixels along X."""
    ids, runs = encode(seeds).compacted()
    if len(ids) == 1:
        return _USUAL_DIAMETER
    depth, height, _ = seeds.shape
    sections = runs.labels.astype(np.int64) * depth + runs.spans[:, ROW] // height
    areas = np.bincount(sections, runs.spans[:, STOP] - runs.spans[:, START], len(ids) * depth)
    widest = areas.reshape(-1, depth)[1:].max(1)
    pixels = float(2 * np.sqrt(np.median(widest) / np.pi))
    return pixels * math.sqrt(spacing[1] * spacing[2]) if pixels > _POINT else _USUAL_DIAMETER
