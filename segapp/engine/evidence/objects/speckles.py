"""Tell the spots within objects, such as chromocentres, from objects that are small themselves."""

from dataclasses import replace

import numpy as np

from segapp.core.arrays import Mask
from segapp.engine.evidence.objects.blobs import Blobs
from segapp.engine.evidence.objects.signal import Signal
from segapp.engine.pixels.resample import values_at

_LARGEST_SPOT = 14.0  # pixels
_LEAST_RATIO, _MOST_RATIO = 3.5, 16.0  # of an object's diameter to its spots'; tissue has more
_TURNS = np.arange(64) * np.pi * (3 - np.sqrt(5))
_RING = np.column_stack([0 * _TURNS, np.sin(_TURNS), np.cos(_TURNS)])
_DISC = _RING * np.sqrt((np.arange(64)[:, None] + 0.5) / 64)


def speckled_diameter(signal: Signal, blobs: Blobs, voted: float) -> float | None:
    """The size of the bright objects that hold most blobs of the `voted` size, if there are any.

    Between its spots an object stays above its surroundings, and a colony of cells does not.
    Lengths are in the square pixels of `signal`.
    """
    is_large = (blobs.contrasts > 0) & (blobs.diameters > _LEAST_RATIO * voted)
    if voted > _LARGEST_SPOT or not is_large.any():
        return None
    diameter = replace(blobs, contrasts=blobs.contrasts * is_large).typical_diameter(bright=True)
    if diameter > _MOST_RATIO * voted:
        return None

    def strongest(size: float) -> Mask:
        contrasts = blobs.contrasts * (np.abs(np.log(blobs.diameters / size)) < 0.4)
        is_strong: Mask = contrasts > max(0.4 * contrasts.max(), 0)
        return is_strong

    spots, is_host = blobs.places[strongest(voted)][:300], strongest(diameter)
    hosts, sizes = blobs.places[is_host][:300], blobs.diameters[is_host][:300]
    is_within = np.linalg.norm(spots[:, None] - hosts, axis=2) < 0.6 * sizes
    if not is_within.size or is_within.any(1).mean() < 0.6:
        return None
    holds_spots = is_within.sum(0) >= 3
    if not holds_spots.any():
        return None
    hosts, sizes = hosts[holds_spots], sizes[holds_spots]
    inside, around = (
        values_at(signal.values, (hosts[:, None] + shape * sizes[:, None, None]).reshape(-1, 3))
        for shape in (0.35 * _DISC, 0.8 * _RING)
    )
    floor = np.quantile(around, 0.3)
    gaps, body = np.quantile(inside, [0.1, 0.4]) - floor
    peak = np.median(values_at(signal.values, spots)) - floor
    return diameter if gaps > max(0.1 * peak, 0.65 * body) and body < 0.6 * peak else None
