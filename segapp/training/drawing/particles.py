"""Grains and particles under a camera or an electron microscope."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.training.drawing import layouts
from segapp.training.drawing.canvas import Canvas, blurred, depth_of, dome_of


def draw_particles(canvas: Canvas) -> tuple[Floats, Ints, bool]:
    """Light with axes (Y, X, C), its labels, and whether it is RGB."""
    look = canvas.one_of({photographed: 5, scanned: 2.5, transmitted: 2, polished: 0.6})
    shapes = layouts.grains if canvas.chance(0.93) else layouts.rods
    layout = (layouts.sheet if look is polished else shapes)(canvas)
    light = look(canvas, layout)
    return np.atleast_3d(light), layout.labels, light.ndim == 3


def _shading(canvas: Canvas, labels: Ints, depth: Floats) -> Floats:
    """Of rough domes under a slanting light; about 1."""
    rounding = canvas.between(0, 1)
    height = 9 * rounding * dome_of(labels, depth) + (1 - rounding) * 3 * np.tanh(depth / 2.5) * (
        labels > 0
    )
    facets = np.abs(canvas.grain(canvas.about(2, 7))) if canvas.chance(0.5) else canvas.mottle(1.5)
    down, across = np.gradient(blurred(height, 0.6) + canvas.about(0.1, 2) * facets * (labels > 0))
    angle, slant = canvas.between(0, 2 * np.pi), canvas.between(0, 1.2)
    lit = (1 + slant * (down * np.sin(angle) + across * np.cos(angle))) / np.sqrt(
        1 + down**2 + across**2
    )
    ambient = canvas.between(0.15, 0.8)
    return np.asarray(ambient + (1 - ambient) * lit.clip(0))


def _shadows(canvas: Canvas, labels: Ints) -> Floats:
    """What lies on top darkens what is beside and beneath it; up to 1."""
    level = np.where(labels > 0, 0.5 + labels / max(labels.max(), 1), 0).astype(np.float32)
    cast = np.roll(level, canvas.rng.integers(-3, 4, 2) * canvas.chance(0.7), (0, 1))
    above = blurred((cast > level).astype(np.float32), 1) + 2 * (
        blurred(level, canvas.between(1, 4)) - level
    ).clip(0)
    return np.asarray(1 - canvas.between(0.1, 0.85) * above.clip(0, 1))


def photographed(canvas: Canvas, layout: layouts.Layout) -> Floats:
    labels, depth = layout.labels, depth_of(layout.labels)
    inside = labels > 0
    albedo = canvas.each(labels, canvas.about(0.1, 0.6)) * np.exp(
        canvas.about(0.03, 0.3) * canvas.each(labels, 0.5) * canvas.mottle(canvas.about(0.5, 2))
    )
    ground = canvas.one_of(
        {canvas.about(0.05, 0.5): 3, canvas.about(0.5, 1.2): 1.5, canvas.about(1.2, 3): 1.5}
    )
    ground_light = ground * np.exp(canvas.about(0.01, 0.45) * canvas.mottle(canvas.about(0.5, 2)))
    if canvas.chance(0.25):  # clear grains show the ground, within a dark or a bright edge
        clear = canvas.each(labels, 1).clip(0, 0.9)
        edge = np.exp(-depth / canvas.between(1, 3)) * canvas.between(-0.8, 0.8)
        albedo = (albedo * (1 - clear) + clear * ground * np.exp(0.25 * canvas.mottle(1))) * (
            1 + edge
        )
    light = np.where(inside, albedo * _shading(canvas, labels, depth), ground_light) * _shadows(
        canvas, labels
    )
    light *= 1 - canvas.maybe(0.7, 0.1, 0.6) * np.exp(-depth / canvas.between(0.7, 2))
    light += (
        canvas.maybe(0.4, 0.3, 1.5)
        * canvas.dots(canvas.about(50, 700), canvas.between(0.5, 1.2))
        * inside
    )
    hues = canvas.rng.normal(0, canvas.about(0.03, 0.3), (labels.max() + 1, 1)) * np.array(
        [1, 0.1, -1.2]
    )
    hues += canvas.rng.normal(0, 0.04, hues.shape) + canvas.between(-0.05, 0.3) * np.array(
        [1, 0, -1.2]
    )
    hues[0] = canvas.rng.normal(0, 0.15, 3)
    rgb = (light[..., None] * np.exp(hues)[labels]) ** canvas.between(0.5, 1)
    return np.asarray(rgb if canvas.chance(0.75) else rgb.mean(2), np.float32)


def scanned(canvas: Canvas, layout: layouts.Layout) -> Floats:
    """Secondary electrons leave edges most easily."""
    labels, depth = layout.labels, depth_of(layout.labels)
    glow = 1 + canvas.maybe(0.8, 0.1, 1.5) * np.exp(-depth / canvas.about(0.8, 4))
    bodies = canvas.each(labels, canvas.about(0.03, 0.3)) * _shading(canvas, labels, depth) * glow
    bodies *= np.exp(canvas.about(0.01, 0.15) * canvas.mottle(0.8))
    bodies += canvas.maybe(0.3, 0.2, 0.7) * canvas.dots(canvas.about(30, 400), 1)
    ground = canvas.about(0.05, 0.8) * np.exp(
        canvas.about(0.02, 0.35) * canvas.mottle(canvas.about(0.6, 3))
    )
    return np.asarray(np.where(labels > 0, bodies, ground) * _shadows(canvas, labels))


def transmitted(canvas: Canvas, layout: layouts.Layout) -> Floats:
    """Electrons or light through particles on a grainy film."""
    labels, depth = layout.labels, depth_of(layout.labels)
    mass = canvas.each(labels, canvas.about(0.05, 0.45)) * dome_of(labels, depth) ** canvas.between(
        0, 1
    )
    mass *= (1 + canvas.between(0.2, 0.9) * (layout.cover - 1).clip(0, 2)) * np.exp(
        canvas.about(0.02, 0.25) * canvas.mottle(1.5)
    )
    mass *= 1 - canvas.maybe(0.15, 0.3, 0.9) * (depth > canvas.between(2, 5))
    fringe = canvas.maybe(0.5, 0, 1) * (mass - blurred(mass, 1.5))
    film = canvas.about(0.01, 0.2) * canvas.grain(canvas.about(0.5, 1.5)) + canvas.about(
        0.01, 0.12
    ) * canvas.grain(15)
    return np.asarray(np.exp(film - canvas.about(0.3, 2.5) * (mass + fringe)))


def polished(canvas: Canvas, layout: layouts.Layout) -> Floats:
    """An etched section."""
    labels = layout.labels
    faces = canvas.each(labels, canvas.about(0.03, 0.4)) + canvas.about(0.1, 1.5) * (labels == 0)
    grooves = canvas.between(0.2, 0.9) * np.exp(
        -((depth_of(labels) / canvas.between(0.7, 1.8)) ** 2)
    )
    return np.asarray(faces * (1 - grooves) * np.exp(canvas.about(0.01, 0.1) * canvas.fibres(0.6)))
