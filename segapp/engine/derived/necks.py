"""A mask as a graph: its nodes are the bulges of the mask, and its links the necks between them."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask, Spacing
from segapp.engine.graph.topology import connect
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.distance import labels_by_power, squared_depths
from segapp.engine.pixels.resample import finest_step
from segapp.engine.pixels.runs import Runs, encode

# Fitted on drawn discs, rods, cuboids and rough particles, and on outlines of a metal powder.
_NECK = 0.12  # the narrowing at which a neck is cut
_ROUGHNESS = 0.6  # pixels of narrowing that the grid alone can make


@dataclass(frozen=True, eq=False)
class Bulges:
    runs: Runs
    """Labelled from 1. They meet along the chords of the necks."""
    count: int
    pairs: Ints
    """The links of a forest that joins touching bulges through their widest necks."""
    narrowings: Floats
    """For each link, up to 1: how much and how abruptly its thinner side narrows to it."""

    def parts(self, splitting: float) -> Ints:
        """For each label from 0, the part that the cuts leave it in. The background's is 0."""
        is_firm = self.narrowings < _NECK * 2 ** (-splitting / 1.5)
        parts = connect(self.count + 1, self.pairs[is_firm], reorder=False).components()
        firsts = np.unique(parts, return_index=True)[1]
        in_raster_order: Ints = firsts.argsort().argsort()[parts]
        return in_raster_order


def find_bulges(mask: Mask, spacing: Spacing) -> Bulges:
    depths = squared_depths(mask, spacing)
    steps = _neighbours(len(mask))
    basins, summits = _climb(depths, steps, 1 / np.linalg.norm(steps * spacing, axis=1))
    radii = np.append(0, np.sqrt(depths.ravel()[summits], dtype=float))
    pairs, saddles = _saddles(basins, depths, steps[: len(steps) // 2].copy())
    order = np.argsort(-depths.take(saddles), kind="stable")
    thin = _thinner_sides(pairs[order], radii)
    links, thin = order[thin > 0], thin[thin > 0]
    necks, sides = np.sqrt(depths.take(saddles[links])), radii[thin]
    narrowings = 1 - (necks + _ROUGHNESS * finest_step(spacing)) / sides
    # A ball's rim runs through its neck. A rough rod's thickest place lies farther from its waist.
    ends = np.array(
        [np.unravel_index(at, mask.shape) for at in (saddles[links], summits[thin - 1])]
    )
    lengths = np.linalg.norm((ends[0] - ends[1]).T * spacing, axis=1)
    abruptness = (np.sqrt(np.maximum(sides**2 - necks**2, 0)) + 1) / np.maximum(lengths, 1)
    narrowings *= np.maximum(abruptness.clip(0, 1) ** 2, narrowings)
    runs = encode(labels_by_power(basins, depths, spacing))
    return Bulges(runs, len(summits), pairs[links], narrowings)


def _neighbours(depth: int) -> Ints:
    """Steps to the pixels around one, in raster order."""
    steps = np.argwhere(np.ones((3, 3, 3))) - 1
    return np.ascontiguousarray(steps[steps.any(1) & ((steps[:, 0] == 0) | (depth > 1))])


@kernel
def _climb(depths: Floats, steps: Ints, nearness: Floats) -> tuple[Labels, Ints]:
    """Label each pixel by the summit that the steepest way up leads to, and list the summits."""
    depth, height, width = depths.shape
    above, basins = np.empty(depths.size, np.int64), np.zeros(depths.size, np.int32)
    summits, count = np.empty(depths.size, np.int64), 0
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                here = depths[z, y, x]
                if here == 0:
                    continue
                at = best = (z * height + y) * width + x
                steepest = -1.0
                for i in range(len(steps)):
                    w, v, u = z + steps[i, 0], y + steps[i, 1], x + steps[i, 2]
                    if 0 <= w < depth and 0 <= v < height and 0 <= u < width:
                        slope = (depths[w, v, u] - here) * nearness[i]
                        is_up = slope > 0 or (slope == 0 and 2 * i < len(steps))
                        if is_up and slope > steepest:
                            best, steepest = (w * height + v) * width + u, slope
                above[at], basins[at] = best, -1
                if best == at:
                    summits[count] = at
                    count += 1
                    basins[at] = count
    for at in range(len(basins)):
        top = at
        while basins[top] < 0:
            top = above[top]
        on_way = at
        while basins[on_way] < 0:
            basins[on_way] = basins[top]
            on_way = above[on_way]
    return basins.reshape(depths.shape), summits[:count].copy()


@kernel
def _saddles(basins: Labels, depths: Floats, steps: Ints) -> tuple[Ints, Ints]:
    """The pairs of basins that touch, and the flat index of the deepest place where each does."""
    flat = depths.ravel()
    _, height, width = basins.shape
    highest = {np.int64(0): np.int64(0)}
    for z in range(len(basins)):
        for y in range(height):
            for x in range(width):
                own = basins[z, y, x]
                if own == 0:
                    continue
                for i in range(len(steps)):
                    w, v, u = z + steps[i, 0], y + steps[i, 1], x + steps[i, 2]
                    if w >= 0 and 0 <= v < height and 0 <= u < width:
                        other = basins[w, v, u]
                        if other != own and other != 0:
                            pair = np.int64(min(own, other)) << 32 | max(own, other)
                            at, beside = (z * height + y) * width + x, (w * height + v) * width + u
                            lower = at if flat[at] < flat[beside] else beside
                            if pair not in highest or flat[lower] > flat[highest[pair]]:
                                highest[pair] = lower
    pairs, places = np.empty((len(highest), 2), np.int32), np.empty(len(highest), np.int64)
    for i, (pair, place) in enumerate(highest.items()):
        pairs[i, 0], pairs[i, 1], places[i] = pair >> 32, pair & 0xFFFFFFFF, place
    return pairs[1:], places[1:]


@kernel
def _thinner_sides(pairs: Ints, radii: Floats) -> Ints:
    """Join pairs in order. For each, the thinner clump's thickest bulge, or 0 if both were one."""
    thickest, sides = np.arange(len(radii)), np.zeros(len(pairs), np.int64)
    for i in range(len(pairs)):
        thick, thin = _thickest_of(thickest, pairs[i, 0]), _thickest_of(thickest, pairs[i, 1])
        if radii[thick] < radii[thin]:
            thick, thin = thin, thick
        if thick != thin:
            thickest[thin], sides[i] = thick, thin
    return sides


@helper
def _thickest_of(thickest: Ints, bulge: int) -> int:
    while thickest[bulge] != bulge:
        thickest[bulge] = thickest[thickest[bulge]]
        bulge = thickest[bulge]
    return bulge
