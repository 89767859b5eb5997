"""Overlays, drawn only at the points where a screen or figure has pixels.

The cost of an overlay thus follows the size of the window, not of the image, and outlines stay thin
at any zoom.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.core.boxes import Shape
from segapp.core.labels import LabelSource
from segapp.core.patched import PatchedPlane, sample_plane
from segapp.core.section import Section
from segapp.render.display import Pixels
from segapp.render.numbers import NumberOverlay


class Overlay(Protocol):
    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        """The overlay on a grid of evenly spaced image coordinates, all within the image."""


@dataclass(frozen=True, eq=False)
class LabelOverlay:
    labels: Ints | PatchedPlane
    """One plane."""
    fills: Pixels
    """The colour of each label."""
    edges: Pixels | None = None
    """The colour of each label's outline."""
    stack: LabelSource | None = None
    """What `labels` is a plane of. With it, the overlay can be drawn in any section."""
    repaint: "Callable[[Ints, Pixels], LabelOverlay] | None" = None
    """For colours that follow the picture: makes it anew for other labels and their picture."""
    width: int = 1
    """Of the outlines, inward from each label's edge."""
    lining: int = 0
    """The colour of one more line inside each outline, which sets it off from the image."""
    rings: "Rings | None" = None
    """They stand in for spots that are too small on the screen for an outline."""

    def through(self, stack: LabelSource) -> "LabelOverlay":
        return replace(self, stack=stack)

    def in_section(self, section: Section) -> "LabelOverlay | None":
        if self.stack is None or not 0 <= section.index < self.stack.shape[section.axis]:
            return None
        labels = section.flatten(self.stack[section.box(self.stack.shape)])
        return replace(self, labels=labels, rings=None)

    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        if self.rings and min(len(ys), len(xs)) > 1:
            is_tiny = self.rings.diameter / (xs[1] - xs[0]) < 7 * self.width
            if is_tiny:
                return self.rings.draw(ys, xs, self.width)
        seen = sample_plane(self.labels, ys.astype(np.intp), xs.astype(np.intp))
        pixels: Pixels = self.fills.take(seen, mode="clip")
        if self.edges is not None:
            down, across = seen[1:] != seen[:-1], seen[:, 1:] != seen[:, :-1]
            outline = np.zeros(seen.shape, bool)
            outline[1:] = down
            outline[:-1] |= down
            outline[:, 1:] |= across
            outline[:, :-1] |= across
            places = np.flatnonzero(outline)
            ids, flat = seen.ravel(), pixels.ravel()
            own = ids[places]
            colours = self.edges.take(own, mode="clip")
            lines = [colours] * (self.width - 1)
            if self.lining:
                lines.append(np.full_like(colours, self.lining))
            for step, line in reversed(list(enumerate(lines, 1))):  # the outer lines go on top
                for offset in (step, -step, step * len(xs), -step * len(xs)):
                    is_inside = (ids.take(places + offset, mode="clip") == own) & (own > 0)
                    flat.put(places[is_inside] + offset, line[is_inside], mode="clip")
            flat[places] = colours
        return pixels


@dataclass(frozen=True, eq=False)
class Rings:
    """One round each spot, of the same size at any zoom."""

    places: Floats
    """The (y, x) of each, in image coordinates."""
    colours: Pixels
    diameter: float
    """Of a typical spot."""

    def draw(self, ys: Floats, xs: Floats, width: int) -> Pixels:
        pixels = np.zeros((len(ys), len(xs)), np.uint32)
        places = (self.places - (ys[0], xs[0])) / (ys[1] - ys[0], xs[1] - xs[0])
        places = places.round().astype(int)
        seen = ((places >= 0) & (places < pixels.shape)).all(1)
        (y, x), colours = places[seen].T, self.colours[seen]
        is_crowded = len(y) * 300 * width**2 > pixels.size  # rings would be a carpet
        radius = (1 if is_crowded else 4) * width
        distances = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1])
        ring = (distances < radius + 0.4) & (distances > radius + 0.4 - width * (1 + is_crowded))
        for dy, dx in np.argwhere(ring) - radius:
            pixels[(y + dy).clip(0, len(ys) - 1), (x + dx).clip(0, len(xs) - 1)] = colours
        return pixels


@dataclass(frozen=True, eq=False)
class LineOverlay:
    ends: Floats
    """With axes (line, end, y or x), in image coordinates."""
    colours: Pixels

    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        shape = np.array([len(ys), len(xs)])
        pixels = np.zeros(shape, np.uint32)
        if shape.min() < 2:
            return pixels
        ends = (self.ends - (ys[0], xs[0])) / (ys[1] - ys[0], xs[1] - xs[0])
        first, last = ends[:, 0], ends[:, 1]
        seen = ((np.maximum(first, last) >= 0) & (np.minimum(first, last) < shape)).all(1)
        first, travel = first[seen], (last - first)[seen]
        counts = np.abs(travel).max(1, initial=0).astype(int) + 1
        counts = np.ceil(counts / max(1, counts.sum() / pixels.size)).astype(int)  # bounds the work
        line = np.repeat(np.arange(len(counts)), counts)
        along = (np.arange(len(line)) - (counts.cumsum() - counts)[line]) / counts[line]
        y, x = ((first[line, i] + along * travel[line, i]).astype(int) for i in (0, 1))
        inside = (y >= 0) & (y < shape[0] - 1) & (x >= 0) & (x < shape[1] - 1)
        y, x, colours = y[inside], x[inside], self.colours[seen][line[inside]]
        pixels[y, x] = colours
        if len(line) < pixels.size / 8:  # there is room for bolder lines
            pixels[y + 1, x] = pixels[y, x + 1] = colours
        return pixels


@dataclass(frozen=True, eq=False)
class ShiftedOverlay:
    """An overlay that covers only a part of the image."""

    overlay: Overlay
    corner: tuple[int, int]
    shape: tuple[int, ...]

    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        pixels = np.zeros((len(ys), len(xs)), np.uint32)
        ys, xs = ys - self.corner[0], xs - self.corner[1]
        rows, columns = (
            slice(*v.searchsorted([0, n])) for v, n in zip((ys, xs), self.shape, strict=True)
        )
        if pixels[rows, columns].size:
            pixels[rows, columns] = self.overlay.draw(ys[rows], xs[columns])
        return pixels


@dataclass(frozen=True, eq=False)
class BlockOverlay:
    """Labels that fill only a block of a stack, seen in one section."""

    overlay: LabelOverlay
    """With the block as its stack."""
    corner: Shape
    section: Section

    def in_section(self, section: Section) -> "BlockOverlay":
        return replace(self, section=section)

    def draw(self, ys: Floats, xs: Floats) -> Pixels:
        plane = self.overlay.in_section(self.section.counted_from(self.corner))
        if plane is None:
            return np.zeros((len(ys), len(xs)), np.uint32)
        corner = self.section.project(self.corner)
        return ShiftedOverlay(plane, corner, plane.labels.shape).draw(ys, xs)


def bolder(overlay: Overlay, times: int) -> Overlay:
    """For a screen of several pixels to the point, on which a line of one would be a hair."""
    if times > 1 and isinstance(overlay, LabelOverlay):
        return replace(overlay, width=overlay.width + times - 1)
    if isinstance(overlay, NumberOverlay):
        return replace(overlay, density=max(times, 1))
    return overlay


def repainted(overlay: Overlay, picture: Pixels) -> Overlay:
    """An overlay that was cut from a stack, over the picture of its new plane."""
    if isinstance(overlay, LabelOverlay) and overlay.repaint:
        return overlay.repaint(np.asarray(overlay.labels), picture)
    return overlay


def in_section(overlays: Iterable[Overlay], section: Section) -> list[Overlay]:
    """The same overlays in another plane, without those that know only their own."""
    deep = [x for x in overlays if isinstance(x, LabelOverlay | BlockOverlay)]
    return [cut for overlay in deep if (cut := overlay.in_section(section))]
