"""Cells as each kind of microscope shows them."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.training.drawing import layouts
from segapp.training.drawing.canvas import Canvas, blurred, depth_of, dome_of
from segapp.training.drawing.nuclei import absorbed, chromatin


@dataclass(frozen=True, eq=False)
class Cells:
    labels: Ints
    inside: Floats
    reach: Floats
    depth: Floats
    dome: Floats
    nuclei: Ints
    """Bacteria and red cells have none."""


def grow_cells(canvas: Canvas, kind: str) -> Cells:
    if kind == "rods":
        layout = layouts.rods(canvas)
    elif kind == "sheet":
        layout = layouts.sheet(canvas)
    else:
        lobes = canvas.between(0.25, 0.7) if kind == "spread" else canvas.between(0.02, 0.2)
        layout = layouts.ovals(canvas, lobes, canvas.between(0.05, 0.45))
    labels, depth = layout.labels, depth_of(layout.labels)
    share = {"rods": 0, "sheet": canvas.between(0.2, 0.4), "spread": canvas.between(0.3, 0.55)}
    size = share.get(kind, canvas.maybe(0.75, 0.3, 0.85)) * canvas.each(labels, 0.12)
    is_nuclear = blurred(((layout.reach < size) & (depth > 1.6)).astype(np.float32), 1.3) > 0.5
    inside = (labels > 0).astype(np.float32)
    return Cells(labels, inside, layout.reach, depth, dome_of(labels, depth), labels * is_nuclear)


def draw_cells(canvas: Canvas) -> tuple[Floats, Ints, bool]:
    """Light with axes (Y, X, C), its labels, and whether it is RGB."""
    kind = canvas.one_of({"sheet": 3, "spread": 3, "round": 2.8, "rods": 1.9})
    cells = grow_cells(canvas, kind)
    looks = {cytoplasm: 3, membranes: 2.5, phase_contrast: 3.5, relief: 1.3, bright_field: 1.3}
    looks |= {thickness: 1, dark_seams: 2.5 if kind == "sheet" else 0.2, stained: 0.8}
    if kind == "rods":
        looks |= {membranes: 0.5, phase_contrast: 6}
    look = canvas.one_of(looks)
    light = look(canvas, cells)
    if light.ndim == 3:
        return light, cells.labels, True
    if (
        look in (cytoplasm, membranes, phase_contrast)
        and cells.nuclei.any()
        and canvas.chance(0.35)
    ):
        nuclei = 0.03 + chromatin(canvas, cells.nuclei) + canvas.maybe(0.5, 0, 0.15) * light
        return np.dstack([light, nuclei]), cells.labels, False
    return light[..., None], cells.labels, False


def draw_cytoplasm_alone(canvas: Canvas) -> tuple[Floats, Ints, bool]:
    """A channel that shows no nuclei."""
    cells = grow_cells(canvas, canvas.one_of({"sheet": 1, "spread": 3}))
    light = canvas.one_of({cytoplasm: 1, membranes: 0.3})(canvas, cells)
    outside = blurred((cells.nuclei == 0).astype(np.float32), 1)
    light *= (0.3 + 0.7 * outside) * np.exp(canvas.maybe(0.6, 0.1, 0.5) * canvas.fibres(0.7))
    return light[..., None], np.zeros_like(cells.labels), False


def _rim(canvas: Canvas, cells: Cells) -> Floats:
    return np.asarray(np.exp(-((cells.depth / canvas.about(0.7, 2.6)) ** 2)))


def _organelles(canvas: Canvas, cells: Cells) -> Floats:
    """About 0 on average, and up to about 1."""
    texture = canvas.between(0.03, 0.25) * canvas.mottle(canvas.about(0.5, 1.5))
    texture += (
        canvas.maybe(0.5, 0.2, 1)
        * canvas.dots(canvas.about(100, 2500), canvas.between(0.5, 1.1))
        * (cells.nuclei == 0)
    )
    return texture + (canvas.between(0.05, 0.25) * canvas.fibres(0.7) if canvas.chance(0.2) else 0)


def cytoplasm(canvas: Canvas, cells: Cells) -> Floats:
    light = canvas.each(cells.labels, canvas.about(0.08, 0.7))
    light *= 1 - canvas.between(0, 0.85) * cells.reach ** canvas.between(0.7, 2)
    light *= cells.dome ** canvas.maybe(0.5, 0, 0.9) * (
        1 - canvas.maybe(0.6, 0.1, 0.6) * _rim(canvas, cells)
    )
    light *= 1 + canvas.maybe(0.2, 0.2, 1.5) * _rim(canvas, cells)
    in_nucleus = canvas.one_of({-canvas.between(0.2, 0.9): 5, 0.0: 2, canvas.between(0.2, 2): 2})
    light *= (1 + in_nucleus * blurred((cells.nuclei > 0).astype(np.float32), 0.8)) * np.exp(
        _organelles(canvas, cells)
    )
    return np.asarray(0.03 + light + canvas.between(0, 0.5) * blurred(light, 8))


def membranes(canvas: Canvas, cells: Cells) -> Floats:
    brightness = blurred(canvas.each(cells.labels, canvas.about(0.08, 1)), 1)
    patches = np.exp(canvas.between(0.1, 0.6) * canvas.mottle(canvas.about(1, 3)))
    light = (
        _rim(canvas, cells) * patches
        + canvas.between(0, 0.6)
        * (cells.nuclei == 0)
        * np.exp(_organelles(canvas, cells))
        * cells.inside
    )
    light = light * brightness + canvas.maybe(0.6, 0, 0.25) * cells.inside
    light = blurred(light, canvas.about(0.3, 1.6))  # small cells are seen coarsely
    tissue = canvas.maybe(0.5, 0.02, 0.25) * np.exp(0.6 * canvas.mottle(1.2)) * (1 - cells.inside)
    return np.asarray(0.03 + light + tissue + canvas.between(0, 0.5) * blurred(light, 6))


def dark_seams(canvas: Canvas, cells: Cells) -> Floats:
    """Specular and electron micrographs, and stained walls."""
    light = canvas.each(cells.labels, canvas.about(0.02, 0.15)) + canvas.between(0.3, 1) * (
        1 - cells.inside
    )
    strength = canvas.between(0.15, 0.8) * np.exp(canvas.between(0.1, 0.45) * canvas.mottle(2))
    light *= (1 - strength.clip(0, 0.95) * _rim(canvas, cells)) * (
        1 + canvas.maybe(0.6, 0, 0.5) * cells.dome
    )
    light *= np.exp(-canvas.between(0.1, 0.8) * _organelles(canvas, cells))
    return np.asarray(light * (1 - canvas.maybe(0.3, -0.2, 0.4) * (cells.nuclei > 0)))


def thickness(canvas: Canvas, cells: Cells) -> Floats:
    """The optical path, which quantitative phase shows as it is."""
    flatness = canvas.between(0, 1) if cells.nuclei.any() else canvas.between(0, 0.3)
    body = (1 - flatness) * cells.dome + flatness * (
        0.15 * cells.inside + (1 - cells.reach) ** 1.2 * cells.dome
    )
    path = canvas.each(cells.labels, canvas.about(0.05, 0.45)) * body
    nucleoli = canvas.dots(700, 1.0) * (cells.nuclei > 0)
    path *= 1 + canvas.between(0.1, 0.9) * _organelles(canvas, cells) * (
        1 if cells.nuclei.any() else 0.25
    )
    path += (
        canvas.between(-0.2, 0.1) * (cells.nuclei > 0) * path + canvas.between(0, 0.35) * nucleoli
    )
    debris = canvas.maybe(0.6, 0.1, 0.8) * canvas.dots(
        canvas.about(3, 60), canvas.between(0.6, 1.5)
    )
    return np.asarray(
        0.1
        + blurred(path + debris, canvas.between(0.3, 1))
        + canvas.about(0.003, 0.04) * canvas.mottle(2)
    )


def phase_contrast(canvas: Canvas, cells: Cells) -> Floats:
    """Dark where the path is longer than around it, with a halo. Thick parts turn bright again."""
    path = thickness(canvas, cells) * canvas.about(0.35, 1)
    excess = path - canvas.between(0.5, 1) * blurred(path, canvas.about(1.5, 9))
    light = 1 - canvas.between(0.5, 2) * excess + canvas.maybe(0.4, 0.5, 3) * excess.clip(0) ** 2
    near = blurred(path, canvas.between(1, 2.5))
    glow = blurred(canvas.each(cells.labels, 0.8), 2) * canvas.maybe(0.6, 0.5, 4)
    light += glow * (near - path).clip(0)
    return np.asarray(light.clip(0.05))


def relief(canvas: Canvas, cells: Cells) -> Floats:
    """Differential interference contrast."""
    path, angle = thickness(canvas, cells), canvas.between(0, 2 * np.pi)
    down, across = np.gradient(path)
    slope = down * np.sin(angle) + across * np.cos(angle)
    return np.asarray(
        1 + 0.6 * np.tanh(canvas.about(1, 6) * slope) + canvas.maybe(0.4, -0.2, 0.2) * path
    )


def bright_field(canvas: Canvas, cells: Cells) -> Floats:
    """Slightly out of focus, on either side."""
    path, focus = thickness(canvas, cells), canvas.between(0.5, 2.2)
    fringe = blurred(path, focus - 0.4) - blurred(path, 1.5 * focus)
    light = (
        1
        + canvas.between(1, 3) * canvas.rng.choice([-1, 1]) * fringe
        - canvas.between(0, 0.25) * path
    )
    return np.asarray((light - canvas.maybe(0.5, 0.05, 0.4) * _rim(canvas, cells)).clip(0.05))


def stained(canvas: Canvas, cells: Cells) -> Floats:
    """Smears and sections."""
    body = canvas.each(cells.labels, canvas.about(0.1, 0.5)) * np.exp(
        0.7 * _organelles(canvas, cells)
    )
    body *= 1 + canvas.between(-0.5, 1) * _rim(canvas, cells) - canvas.between(0, 0.5) * cells.reach
    return absorbed(
        canvas,
        canvas.between(0.5, 1.6) * chromatin(canvas, cells.nuclei),
        canvas.between(0.15, 0.7) * body,
    )
