"""A square field to draw on, with its source of chance and the textures that all drawings use."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Ints
from segapp.engine.pixels.resample import resize, smooth

T = TypeVar("T")

SIDE = 224
RADIUS = 13.0
"""Of a typical drawn object."""


@dataclass(frozen=True)
class Canvas:
    rng: np.random.Generator

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def about(self, low: float, high: float) -> float:
        """Evenly on a logarithmic scale."""
        return float(low * (high / low) ** self.rng.random())

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def maybe(self, share: float, low: float, high: float) -> float:
        return self.between(low, high) if self.chance(share) else 0.0

    def one_of(self, shares: dict[T, float]) -> T:
        odds = np.array(list(shares.values()))
        return list(shares)[self.rng.choice(len(odds), p=odds / odds.sum())]

    def each(self, labels: Ints, spread: float) -> Floats:
        """A factor about 1 for each object, and 0 for the background."""
        factors = self.rng.lognormal(0, spread, labels.max() + 1).astype(np.float32)
        factors[0] = 0
        return np.asarray(factors[labels])

    def grain(self, size: float) -> Floats:
        """Noise of unit deviation, with features of some size."""
        side = max(3, min(SIDE, round(SIDE / size)))
        coarse = blurred(self.rng.standard_normal((side, side), np.float32), size * side / SIDE)
        field = resize(coarse, (SIDE, SIDE))
        normalized: Floats = (field - field.mean()) / field.std()
        return normalized

    def mottle(self, finest: float) -> Floats:
        """The same at three sizes."""
        shares = self.rng.dirichlet([1, 1, 1]) ** 0.5
        return np.asarray(
            sum(s * self.grain(finest * 2.4**n) for n, s in enumerate(shares.tolist()))
        )

    def dots(self, count: float, size: float) -> Floats:
        """Spots of about unit height."""
        field = np.zeros(SIDE * SIDE, np.float32)
        field[self.rng.integers(0, len(field), int(count))] = self.rng.lognormal(0, 0.4, int(count))
        return np.asarray(blurred(field.reshape(SIDE, SIDE), size) * 2 * np.pi * size**2)

    def fibres(self, width: float) -> Floats:
        """Wavy streaks of unit deviation."""
        streaks = self.rng.standard_normal((1, SIDE, SIDE), np.float32)
        streaks = smooth(streaks, width, (1, 1, 1 / self.about(3, 12)))[0]
        places = np.indices((SIDE, SIDE)) + np.array([self.grain(25), self.grain(25)]) * 8
        field = ndimage.map_coordinates(streaks, places, order=1, mode="reflect")
        return np.asarray(field / field.std())


def blurred(image: Floats, sigma: float) -> Floats:
    plane: Floats = smooth(image[None], round(sigma, 1), (1, 1, 1))[0]
    return plane


def depth_of(labels: Ints) -> Floats:
    """How far each pixel is from the nearest border between labels."""
    border = np.zeros(labels.shape, bool)
    down, across = labels[1:] != labels[:-1], labels[:, 1:] != labels[:, :-1]
    border[1:] |= down
    border[:-1] |= down
    border[:, 1:] |= across
    border[:, :-1] |= across
    return np.asarray(ndimage.distance_transform_edt(~border) + 0.5, np.float32)


def dome_of(labels: Ints, depth: Floats) -> Floats:
    """The height of objects that are as thick as they are wide, up to 1 in each one's middle."""
    deepest = np.ones(labels.max() + 1, np.float32)
    np.maximum.at(deepest, labels.ravel(), depth.ravel())
    dome: Floats = np.sqrt(1 - (1 - depth / deepest[labels]) ** 2) * (labels > 0)
    return dome
