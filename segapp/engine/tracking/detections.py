"""What the tracker knows of objects: one frame's, and a whole film's in one list."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask, Spacing
from segapp.core.lazy import lazy


@dataclass(frozen=True, eq=False)
class Detections:
    """One frame's objects. Row i is label i + 1, and a size of 0 says that it is absent."""

    sizes: Floats | Ints
    centroids: Floats
    """(N, 3), in pixels along Z, Y and X."""
    covariances: Floats
    """(N, 3, 3), likewise."""
    signal: Floats
    """The summed intensity over the background; positive for dark objects too."""
    is_edited: Mask


@dataclass(frozen=True, eq=False)
class Nodes:
    """The objects that are present in a film, in the order of frame and label.

    Places have only the film's own axes, and are in units of the X step.
    """

    starts: Ints
    """Each frame's first node, and at last their count."""
    times: Ints
    labels: Ints
    places: Floats
    covariances: Floats
    """In pixels, along all three axes."""
    sizes: Floats
    signal: Floats
    is_edited: Mask
    steps: Floats
    """The spacing along the film's own axes."""

    @classmethod
    def of(cls, frames: Sequence[Detections], spacing: Spacing, ndim: int) -> "Nodes":
        nothing = np.zeros(0)
        none = Detections(nothing, np.zeros((0, 3)), np.zeros((0, 3, 3)), nothing, nothing > 0)
        parts = [*frames, none]
        sizes = np.concatenate([part.sizes for part in parts])
        rows = np.flatnonzero(sizes > 0)
        counts = [len(part.sizes) for part in parts]
        times = np.repeat(np.arange(len(parts)), counts)[rows]
        steps, sizes = np.array(spacing[-ndim:], float), sizes[rows].astype(float)
        brightness = np.nan_to_num(np.concatenate([part.signal for part in parts])[rows] / sizes)
        # What is no brighter than its background still needs a logarithm.
        least = 0.01 * np.median(brightness[brightness > 0]) if (brightness > 0).any() else 1
        return cls(
            times.searchsorted(np.arange(len(parts))),
            times,
            rows + 1 - np.cumsum([0, *counts])[times],
            np.concatenate([part.centroids for part in parts]).take(rows, 0)[:, -ndim:] * steps,
            np.concatenate([part.covariances for part in parts]).take(rows, 0),
            sizes,
            brightness.clip(least) * sizes,
            np.concatenate([part.is_edited for part in parts])[rows].astype(bool),
            steps,
        )

    def __len__(self) -> int:
        return len(self.times)

    @property
    def ndim(self) -> int:
        return len(self.steps)

    @property
    def frame_count(self) -> int:
        return len(self.starts) - 1

    def frame(self, t: int) -> slice:
        return slice(int(self.starts[t]), int(self.starts[t + 1]))

    def find(self, t: int, label: int) -> int:
        """The node of a label, or -1."""
        if not 0 <= t < self.frame_count:
            return -1
        frame = self.frame(t)
        node = frame.start + int(self.labels[frame].searchsorted(label))
        return node if node < frame.stop and self.labels[node] == label else -1

    @lazy
    def log_sizes(self) -> Floats:
        return np.log(self.sizes)

    @lazy
    def log_signal(self) -> Floats:
        return np.log(self.signal)

    @lazy
    def diameters(self) -> Floats:
        ball = np.pi / (2 * self.ndim)
        diameters: Floats = (self.sizes * self.steps.prod() / ball) ** (1 / self.ndim)
        return diameters

    @lazy
    def diameter(self) -> float:
        return float(np.median(self.diameters)) if len(self) else 1.0

    def spreads(self, nodes: Ints) -> Floats:
        """Covariances in the units of places. A pixel is a box, so none is singular."""
        own = np.nan_to_num(self.covariances[nodes][:, -self.ndim :, -self.ndim :])
        spreads: Floats = (own + np.eye(self.ndim) / 12) * np.outer(self.steps, self.steps)
        return spreads


def squares(vectors: Floats) -> Floats:
    """The squared lengths along the last axis."""
    squared: Floats = np.einsum("...i,...i->...", vectors, vectors)
    return squared
