"""Variations of a training image, so that a model holds on images unlike those it was given."""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.pixels.resample import resize, smooth

_FLAT = 1.0, 1.0, 1.0


def vary(
    signal: Floats, truth: Ints, zoom: float, strength: float, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """Flip, stretch, blur, shade and add noise to a plane scaled 0..100. `strength` is up to 1."""
    if rng.random() < 0.5:
        signal, truth = signal[::-1], truth[::-1]
    stretch = np.exp(rng.normal(0, 0.1 * strength))
    factors = zoom * stretch, zoom / stretch
    shape = tuple(max(8, round(n * f)) for n, f in zip(signal.shape, factors, strict=True))
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for new, old in zip(shape, truth.shape, strict=True)
    )
    blur = (
        max(0.4 / zoom - 0.4, 0) + strength * (rng.random() < 0.25) * rng.uniform(0.3, 1.2) / zoom
    )
    signal = resize(smooth(signal[None], blur, _FLAT)[0], shape)
    signal = 100 * np.sign(signal) * np.abs(signal / 100) ** np.exp(strength * rng.normal(0, 0.2))

    def field() -> Floats:
        return resize(rng.normal(size=(3, 3)).astype(np.float32), shape)

    if rng.random() < 0.4 * strength:
        signal = signal * np.exp(0.3 * field()) + rng.uniform(0, 12) * field()
    if rng.random() < 0.5 * strength:
        grain = smooth(rng.normal(size=(1, *shape)), rng.choice([0, 0, 0.7]), _FLAT)[0]
        shot = np.sqrt(0.3 + np.abs(signal) / 100 * rng.uniform(0, 2))
        signal = signal + np.exp(rng.uniform(0, np.log(20))) * grain * shot
    return signal.astype(np.float32), truth[rows][:, columns]


def empty_field(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Nothing but noise, from white to as grainy as a camera's smoothing leaves it."""
    grain = smooth(rng.normal(size=(1, *shape)), rng.uniform(0, 1.6), _FLAT)[0]
    shading = rng.uniform(0, 2) * resize(rng.normal(size=(3, 3)).astype(np.float32), shape)
    field: Floats = grain / grain.std() + shading * (rng.random() < 0.5)
    return field
