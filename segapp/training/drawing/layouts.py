"""Where objects lie and what shapes they have."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Ints
from segapp.training.drawing.canvas import RADIUS, SIDE, Canvas

Outline = Callable[[Floats, Floats], Floats]
"""From places along and across an object to 0 in its middle and 1 at its rim."""


@dataclass(frozen=True, eq=False)
class Layout:
    labels: Ints
    reach: Floats
    """From 0 in the middle of the object that owns a pixel to 1 at its uncrowded rim."""
    cover: Floats
    """How many objects lie over each pixel."""


class _Field:
    def __init__(self, canvas: Canvas, warp: float, warp_size: float) -> None:
        self.canvas, self.centres = canvas, list[tuple[float, float, float, float]]()
        self.labels = np.zeros((SIDE, SIDE), np.int32)
        self.reach, self.cover = np.full((SIDE, SIDE), 9, np.float32), np.zeros((SIDE, SIDE), "f4")
        bends = np.array([canvas.grain(warp_size), canvas.grain(warp_size)])
        self._places = np.indices((SIDE, SIDE), np.float32) + warp * bends
        self._slack = 2.5 * warp + 2

    def place(
        self,
        at: tuple[float, float, float, float],
        outline: Outline,
        most_overlap: float,
        is_on_top: bool = False,
    ) -> None:
        """`at` is y, x, angle and the longest radius. Objects press together, or lie on top."""
        y, x, angle, radius = at
        if not (-5 < y < SIDE + 5 and -5 < x < SIDE + 5):
            return
        if most_overlap < 0.5 and self.labels[int(y) % SIDE, int(x) % SIDE]:
            return
        box = tuple(
            slice(max(int(c - radius - self._slack), 0), int(c + radius + self._slack) + 1)
            for c in (y, x)
        )
        down, across = self._places[0][box] - y, self._places[1][box] - x
        sine, cosine = float(np.sin(angle)), float(np.cos(angle))
        reach = outline(across * cosine + down * sine, down * cosine - across * sine)
        inside = reach < 1
        if not inside.any() or (self.labels[box][inside] > 0).mean() > most_overlap:
            return
        self.centres.append(at)
        self.cover[box] += inside
        owned = inside if is_on_top else inside & (reach < self.reach[box])
        self.labels[box][owned], self.reach[box][owned] = len(self.centres), reach[owned]

    def somewhere(self, clumping: float, radius: float) -> tuple[float, float]:
        canvas = self.canvas
        if not (self.centres and canvas.chance(clumping)):
            return canvas.between(0, SIDE), canvas.between(0, SIDE)
        y, x, _, other = self.centres[canvas.rng.integers(len(self.centres))]
        way, far = canvas.between(0, 2 * np.pi), (radius + other) * canvas.between(0.55, 1)
        return y + far * np.sin(way), x + far * np.cos(way)

    def layout(self) -> Layout:
        """Of an object that others have cut up, only the largest part is kept."""
        for label, box in enumerate(ndimage.find_objects(self.labels), 1):
            if box:
                parts, count = ndimage.label(self.labels[box] == label)
                if count > 1:
                    largest = np.bincount(parts.ravel())[1:].argmax() + 1
                    self.labels[box][(parts > 0) & (parts != largest)] = -1
        if (self.labels < 0).any() and (self.labels >= 0).any():
            nearest = ndimage.distance_transform_edt(self.labels < 0, None, False, True)
            self.labels = self.labels[tuple(nearest)]
        return Layout(self.labels, self.reach.clip(0, 1), self.cover)


def _oval(canvas: Canvas, length: float, width: float, lobes: float) -> Outline:
    orders = np.arange(2, 7, dtype=np.float32)[:, None]
    turns = np.linspace(-np.pi, np.pi, 48, dtype=np.float32)
    waves = (
        canvas.rng.normal(0, lobes, (5, 1))
        / orders
        * np.cos(orders * turns + canvas.rng.uniform(0, 7, (5, 1)))
    )
    rim = np.exp(waves.sum(0).clip(-0.9, 0.55))

    def outline(along: Floats, across: Floats) -> Floats:
        along, across = along / length, across / width
        return np.asarray(
            np.hypot(along, across) / np.interp(np.arctan2(across, along), turns, rim)
        )

    return outline


def _polygon(
    canvas: Canvas, length: float, width: float, corners: int, sharpness: float
) -> Outline:
    jitter = 0.25 if corners > 4 else 0.05
    turns = (np.arange(corners) + canvas.rng.normal(0, jitter, corners)) * 2 * np.pi / corners
    sides = np.array([np.cos(turns) / length, np.sin(turns) / width]).T
    sides = (sides * canvas.rng.uniform(1, 1 + jitter, (corners, 1))).astype(np.float32)

    def outline(along: Floats, across: Floats) -> Floats:
        beyond = np.tensordot(sides, np.array([along, across]), 1).clip(1e-3)
        return np.asarray((beyond**sharpness).sum(0) ** (1 / sharpness))

    return outline


def _radii(canvas: Canvas, count: int, spread: float) -> list[float]:
    radii = RADIUS * canvas.rng.lognormal(0, spread, count).clip(0.25, 3)
    if canvas.chance(0.12):  # two kinds, of very different sizes
        ratio = canvas.between(1.4, 2)
        radii *= np.where(canvas.rng.random(count) < 0.2, ratio, 1 / ratio)
    return (
        sorted(radii.clip(2.5, 45).tolist(), reverse=True)
        if canvas.chance(0.5)
        else list(radii.clip(2.5, 45))
    )


def ovals(canvas: Canvas, lobes: float, crowding: float, is_piled: bool = False) -> Layout:
    """Round or spread things, from lone ones to clumps. `crowding` is how much they may overlap."""
    field = _Field(canvas, canvas.between(0, 0.4) + 4 * lobes, canvas.between(3, 7))
    elongation, clumping = canvas.about(0.08, 0.7), canvas.between(0, 0.95)
    lean, disorder = canvas.between(0, np.pi), canvas.about(0.2, 4)
    for radius in _radii(canvas, int(canvas.about(12, 330)), canvas.about(0.06, 0.4)):
        ratio = float(np.exp(min(abs(canvas.rng.normal(0, elongation)), 0.85)))
        angle, length = canvas.rng.normal(lean, disorder), radius * ratio
        at = *field.somewhere(clumping, length), angle, length * (1.1 + min(3 * lobes, 0.65))
        field.place(at, _oval(canvas, length, radius / ratio, lobes), crowding, is_piled)
    return field.layout()


def sheet(canvas: Canvas) -> Layout:
    """Cells that press on each other, as a closed sheet or as islands."""
    field = _Field(canvas, canvas.about(0.2, 2.5), canvas.between(3, 9))
    spread, ratio = canvas.about(0.05, 0.3), 1 + canvas.maybe(0.5, 0, 0.9)
    leans = canvas.grain(40) * canvas.between(0.3, 3) + canvas.between(0, 3)
    is_grown = canvas.grain(canvas.between(12, 30)) > (
        -9 if canvas.chance(0.5) else canvas.between(-1.2, 0.3)
    )
    overgrowth, seeds = canvas.between(1.15, 2.2), np.empty((0, 2))
    least = RADIUS * canvas.between(1.2, 1.7)
    for y, x in canvas.rng.uniform(0, SIDE, (600, 2)).tolist():
        angle = float(leans[int(y), int(x)])
        offsets = (seeds - (y, x)) @ [
            [np.sin(angle), np.cos(angle)],
            [np.cos(angle), -np.sin(angle)],
        ]
        gaps = np.hypot(offsets[:, 0] / ratio, offsets[:, 1] * ratio)
        if is_grown[int(y), int(x)] and gaps.min(initial=99) > least:
            seeds = np.vstack([seeds, (y, x)])
            radius = RADIUS * overgrowth * canvas.rng.lognormal(0, spread)
            outline = _oval(canvas, radius * ratio, radius / ratio, 0.08)
            field.place((y, x, angle, 1.2 * radius * ratio), outline, 1)
    return field.layout()


def rods(canvas: Canvas) -> Layout:
    """Capsules, which grow end to end and side by side."""
    field = _Field(canvas, canvas.between(0, 2), canvas.between(9, 20))
    ratio = canvas.between(2, 6.5)
    width = RADIUS * float(np.sqrt(np.pi / 4 / ratio))
    clumping, crowding, gap = (
        canvas.between(0.6, 1),
        canvas.between(0.05, 0.25),
        canvas.between(1.9, 2.4),
    )
    for _ in range(int(canvas.about(60, 1100))):
        length = width * max(ratio * canvas.rng.lognormal(0, 0.25), 1.3)
        y, x, angle = canvas.between(0, SIDE), canvas.between(0, SIDE), canvas.between(0, np.pi)
        if field.centres and canvas.chance(clumping):
            y, x, angle, other = field.centres[canvas.rng.integers(len(field.centres))]
            sign = canvas.rng.choice([-1, 1])
            along, across = sign * (length + other) * canvas.between(0.9, 1.02), 0.0
            if canvas.chance(0.65):
                along, across = canvas.between(-1, 1) * length, sign * gap * width
            y += along * np.sin(angle) + across * np.cos(angle)
            x += along * np.cos(angle) - across * np.sin(angle)
            angle += canvas.rng.normal(0, 0.2)

        def capsule(along: Floats, across: Floats, core: float = length - width) -> Floats:
            return np.asarray(np.hypot((np.abs(along) - core).clip(0), across) / width)

        field.place((y, x, angle, length), capsule, crowding)
    return field.layout()


def grains(canvas: Canvas) -> Layout:
    """Spheres, crystals or broken grains, from scattered to heaped."""
    kind = canvas.one_of({"spheres": 2, "grains": 6, "crystals": 1})
    field = _Field(
        canvas, 0 if kind != "grains" else canvas.between(0.2, 1.1), canvas.between(2, 6)
    )
    crowding = canvas.about(0.02, 0.45) if canvas.chance(0.7) else 0.8
    clumping, elongation = canvas.between(0, 0.9), canvas.between(0.1, 0.35)
    sharpness, corners = canvas.about(3, 14), int(canvas.rng.choice([3, 4, 4, 6]))
    count = int(canvas.about(25, 200 if crowding > 0.5 else 500))
    for radius in _radii(canvas, count, canvas.about(0.08, 0.55)):
        ratio = float(np.exp(abs(canvas.rng.normal(0, 0.03 if kind == "spheres" else elongation))))
        length, width = radius * ratio, radius / ratio
        if kind == "spheres":
            outline = _oval(canvas, length, width, 0.02)
        elif kind == "crystals":
            outline = _polygon(canvas, 0.8 * length, 0.8 * width, corners, 14)
        else:
            outline = _polygon(canvas, length, width, int(canvas.rng.integers(5, 9)), sharpness)
        at = *field.somewhere(clumping, length), canvas.between(0, 7), length * 1.4
        field.place(at, outline, crowding, is_on_top=True)
    return field.layout()
