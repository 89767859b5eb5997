"""Nuclei in fluorescence and in stained tissue."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.training.drawing import layouts
from segapp.training.drawing.canvas import Canvas, blurred, depth_of, dome_of

# Optical densities in red, green and blue: haematoxylin, Giemsa, methyl green, fast red and DAB.
_NUCLEAR = {
    (0.65, 0.7, 0.29): 7.0,
    (0.55, 0.8, 0.25): 2.0,
    (0.9, 0.3, 0.3): 0.3,
    (0.3, 0.85, 0.45): 0.3,
    (0.4, 0.57, 0.72): 0.8,
}
# Eosin, saffron, a light green, pale haematoxylin and DAB.
_COUNTER = {
    (0.12, 0.9, 0.35): 6.0,
    (0.1, 0.5, 0.8): 0.7,
    (0.7, 0.35, 0.4): 0.7,
    (0.5, 0.65, 0.35): 2.0,
    (0.27, 0.57, 0.78): 1.0,
}


def chromatin(canvas: Canvas, labels: Ints, spread: float | None = None) -> Floats:
    """The stain in nuclei, about 1: even, speckled, hollow or with dark nucleoli."""
    depth = depth_of(labels)
    light = canvas.each(labels, spread or canvas.about(0.08, 0.5))
    light *= dome_of(labels, depth) ** canvas.maybe(0.7, 0, 0.9)
    light *= np.exp(canvas.about(0.03, 0.3) * canvas.mottle(canvas.about(0.5, 1.6)))
    light *= 1 + canvas.maybe(0.35, 0.3, 2.5) * canvas.dots(
        canvas.about(200, 1300), canvas.between(0.6, 1.3)
    ).clip(0, 1.2)
    light *= 1 - canvas.maybe(0.4, 0.3, 0.8) * canvas.dots(
        canvas.about(80, 350), canvas.between(1.2, 2.2)
    ).clip(0, 1) * (depth > 2)
    hollow = canvas.maybe(0.3, 0.2, 0.7) * canvas.each(labels, 0.4).clip(0, 1.25)
    return np.asarray(light * (1 - hollow * (1 - np.exp(-((depth / canvas.between(1.2, 3)) ** 2)))))


def absorbed(canvas: Canvas, nuclear: Floats, counter: Floats) -> Floats:
    """The RGB light that two stains let through."""
    first, second = (
        np.array(canvas.one_of(s)) * canvas.rng.lognormal(0, 0.15, 3) for s in (_NUCLEAR, _COUNTER)
    )
    density = 2.2 * (nuclear[..., None] * first + counter[..., None] * second)
    return np.asarray(np.exp(-density) * canvas.rng.uniform(0.85, 1, 3) + 0.02, np.float32)


def draw_nuclei(canvas: Canvas) -> tuple[Floats, Ints, bool]:
    """Light with axes (Y, X, C), its labels, and whether it is RGB."""
    lobes = canvas.about(0.03, 0.3)
    layout = layouts.ovals(canvas, lobes, canvas.about(0.01, 0.35), is_piled=canvas.chance(0.4))
    if canvas.chance(0.4):
        return _in_tissue(canvas, layout), layout.labels, True
    return _fluorescent(canvas, layout)[..., None], layout.labels, False


def _fluorescent(canvas: Canvas, layout: layouts.Layout) -> Floats:
    labels = layout.labels
    light = chromatin(canvas, labels, 1.0 if canvas.chance(0.15) else None)
    light *= 1 + canvas.maybe(0.6, 0.1, 0.8) * (layout.cover > 1)
    if canvas.chance(0.12):  # some a tenth as bright as their neighbours
        light *= np.where(canvas.each(labels, 1) > 1, 1, canvas.about(0.06, 0.3))
    haze = canvas.between(0, 0.6) * blurred(light, canvas.between(3, 12))
    haze *= np.exp(canvas.maybe(0.5, 0.1, 0.4) * canvas.mottle(1.2))
    haze += canvas.maybe(0.25, 0.02, 0.15) * np.exp(0.5 * canvas.fibres(canvas.about(0.8, 3)))
    debris = canvas.maybe(0.3, 0.2, 1.5) * canvas.dots(
        canvas.about(2, 40), canvas.between(0.5, 1.1)
    )
    return np.asarray(0.03 + light + haze + debris)


def _in_tissue(canvas: Canvas, layout: layouts.Layout) -> Floats:
    labels = layout.labels
    inside = (labels > 0).astype(np.float32)
    if canvas.chance(0.25):  # each in a large, flat cell
        body = blurred(inside, canvas.between(8, 20))
        tissue = (body > canvas.between(0.1, 0.9) * body.mean()) * np.exp(0.25 * canvas.mottle(2))
    else:
        weave = (
            canvas.fibres(canvas.about(0.7, 3))
            if canvas.chance(0.6)
            else canvas.mottle(canvas.about(0.7, 3))
        )
        tissue = (1 + canvas.between(0.15, 0.6) * weave + 0.2 * canvas.grain(15)).clip(0)
        tissue *= canvas.grain(canvas.about(3, 20)) < canvas.between(0.4, 3)
    near = blurred(inside, canvas.between(2, 6))
    tissue = tissue * (1 + canvas.between(-1, 1.2) * near).clip(0) * canvas.about(0.1, 0.6)
    if canvas.chance(0.2):  # red cells
        tissue += 0.9 * (canvas.dots(canvas.about(3, 40), 4) > 0.45)
    nuclear = chromatin(canvas, labels) * (1 + canvas.between(0, 0.4) * (layout.cover > 1))
    nuclear = canvas.about(0.3, 1) * nuclear + canvas.between(0, 0.5) * tissue
    return absorbed(canvas, nuclear, tissue * (1 - canvas.between(0, 0.7) * inside))
