"""Find whether an image's objects are bright or dark, and how large, from its blobs.

Blobs are the extrema of differences of Gaussians over position and scale (Lindeberg, 1998).
"""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.resample import coarse_shape, resize, smooth, spacing_at

_LEVELS = 3  # per octave
_RATIO = 2 ** (1 / _LEVELS)
_MOST_PIXELS = 100_000  # that are searched in each octave
_MOST_PLANES = 6
_USUAL_DIAMETER = 20.0


@dataclass(frozen=True, eq=False)
class Blobs:
    places: Floats
    """(z, y, x) of each blob."""
    diameters: Floats
    contrasts: Floats
    """Negative for a dark blob."""
    counts: Floats
    """How many blobs each stands for, where only a busy part of the image was searched."""
    skew: float
    """Positive if what stands out from its surroundings is mostly bright."""

    def typical_diameter(self, bright: bool) -> float:
        """The size with the most votes, strong and large blobs having most."""
        among = (self.contrasts > 0) == bright
        if not among.any():
            return _USUAL_DIAMETER
        sizes, kinds = np.unique(self.diameters[among], return_inverse=True)
        weights = (self.counts * self.contrasts**2 * self.diameters**1.5)[among]
        trials = np.geomspace(4, 400, 200)
        nearness = np.exp(-(np.log(sizes / trials[:, None]) ** 2) / 0.18)
        votes = nearness @ np.bincount(kinds, weights)
        # A size that few blobs share counts for less: a whole embryo must not outvote its nuclei.
        voters = votes**2 / (nearness**2 @ np.bincount(kinds, weights**2) + 1e-300)
        return round(float(trials[np.argmax(votes * voters / (voters + 15))]), 1)

    def strongest(self, bright: bool, most: int = 80) -> Ints:
        """The indices of at most `most` blobs of each size, in order of size."""
        among = np.flatnonzero((self.contrasts > 0) == bright)
        among = among[np.lexsort((-np.abs(self.contrasts[among]), self.diameters[among]))]
        sizes = self.diameters[among]
        return among[np.arange(len(among)) - sizes.searchsorted(sizes) < most]


def find_blobs(signal: Signal) -> Blobs:
    """A stack is searched in a few of its busier planes."""
    zs = np.argsort(-signal.values[:, ::4, ::4].clip(0, 100).std((1, 2)), kind="stable")
    zs = zs[: (len(zs) + 1) // 2][:: 1 + len(zs) // (2 * _MOST_PLANES)]
    planes = signal.values[zs].clip(-20, 120)  # so that one brilliant speck does not decide
    flat = 1e9, *signal.spacing[1:]
    spacing, whole, sigma, skew = flat, planes.shape, 1.2, 0.0
    found = [np.empty((0, 6))]
    while min(planes.shape[1:]) >= 12 and sigma < 120:
        top, left, part = _busiest_part(planes)
        sigmas = sigma * _RATIO ** np.arange(-1, _LEVELS + 2)
        stack = np.array([smooth(part, s, spacing) for s in sigmas])
        responses = (stack[:-1] - stack[1:]) * np.float32(1 / np.log(_RATIO))
        if sigma < 30:
            some = responses[1:-1, :, ::2, ::2]
            skew += float((some * some * some).mean())
        level, z, y, x = peaks = _find_extrema(responses, 1 + 3 * signal.noise / sigma).T
        zoom = np.array(whole[1:]) / planes.shape[1:]
        places = (np.column_stack([top + y, left + x]) + 0.5) * zoom - 0.5
        diameters = 2 * np.sqrt(2 * _RATIO) * sigmas[level]
        counts = np.full(len(level), np.sqrt(planes.size / part.size))
        found.append(np.column_stack([zs[z], places, diameters, responses[tuple(peaks)], counts]))
        sigma *= 2
        shape = coarse_shape(planes.shape, spacing, sigma / 2)
        planes = resize(smooth(planes, sigma / 4, spacing), shape)
        spacing = spacing_at(shape, whole, flat)
    table = np.concatenate(found)
    return Blobs(table[:, :3], table[:, 3], table[:, 4], table[:, 5], skew)


def _busiest_part(planes: Floats) -> tuple[int, int, Floats]:
    side = int(np.sqrt(_MOST_PIXELS / len(planes)))
    tops, lefts = (
        np.linspace(0, max(n - side, 0), -(-n // side), dtype=int) for n in planes.shape[1:]
    )
    parts = [(y, x, planes[:, y : y + side, x : x + side]) for y in tops for x in lefts]
    return max(parts, key=lambda part: float(part[2][:, ::8, ::8].std()))


@kernel
def _find_extrema(responses: Floats, least: float) -> Ints:
    """Rows of (level, z, y, x) at which a response is further from 0 than all beside it."""
    levels, depth, height, width = responses.shape
    found, count = np.empty((responses.size // 8 + 8, 4), np.int64), 0
    for level in range(1, levels - 1):
        for z in range(depth):
            plane = responses[level, z]
            for y in range(1, height - 1):
                for x in range(1, width - 1):
                    value = plane[y, x]
                    if abs(value) <= least:
                        continue
                    sign = np.float32(1 if value > 0 else -1)
                    if sign * plane[y, x - 1] >= abs(value) or sign * plane[y, x + 1] > abs(value):
                        continue
                    rival = max(
                        sign * responses[level - 1, z, y, x], sign * responses[level + 1, z, y, x]
                    )
                    for dx in range(-1, 2):
                        rival = max(rival, sign * plane[y - 1, x + dx], sign * plane[y + 1, x + dx])
                    if rival <= abs(value) and _is_round(plane, y, x) and count < len(found):
                        found[count, 0], found[count, 1] = level, z
                        found[count, 2], found[count, 3] = y, x
                        count += 1
    return found[:count]


@helper
def _is_round(plane: Floats, y: int, x: int) -> bool:
    """Whether a peak falls off in all directions. The rim of a large object is a ridge."""
    down = plane[y - 1, x] + plane[y + 1, x] - 2 * plane[y, x]
    across = plane[y, x - 1] + plane[y, x + 1] - 2 * plane[y, x]
    twist = plane[y - 1, x - 1] + plane[y + 1, x + 1] - plane[y - 1, x + 1] - plane[y + 1, x - 1]
    return bool(down * across - twist**2 / 16 > 0.11 * (down + across) ** 2)
