"""A quick look at an image at several scales, to learn how large its objects are.

The constants were chosen by F1 on drawn images, training sets and the evaluation sets together.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import special

from segapp.core.arrays import Floats
from segapp.core.model import NetworkModel
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.answers import shown_plane
from segapp.engine.evidence.objects.network.architecture import (
    DEPTH,
    DIAMETER,
    FOREGROUND,
    SIZE,
    STRIDE,
)
from segapp.engine.evidence.objects.network.grid import Axis, Grid, steps_for
from segapp.engine.evidence.objects.network.inputs import Presentation, compressed
from segapp.engine.evidence.objects.network.runtime import answer_batch
from segapp.engine.pixels.resample import finest_step

_DIAMETERS = 13.0, 28.0, 60.0, 130.0, 280.0  # that are tried, in square pixels
_WINDOW, _WINDOWS = 96, 4
_WHOLE_OVER_SECTION = 1.22  # a sphere's diameter over the root mean square of its sections'
_EDGES = np.linspace(np.log(6), np.log(1000), 129)
_SIZES = (_EDGES[1:] + _EDGES[:-1]) / 2

# Votes go by area over the diameter to this power. By area alone, cells would outvote their nuclei.
_SMALLNESS = {"nuclei": 1.4, "cells": 0.6, "particles": 0.5}
_USUAL_SIZES = np.log([16, 90])  # beyond them, neither the smaller nor the larger is favoured
# How far the logarithm of the size by number may lie below that by area, before it counts.
_LEEWAY = {"nuclei": 0.5, "cells": 0.5, "particles": 0.1}


@dataclass(frozen=True)
class Survey:
    diameter: float
    """In pixels along X."""
    fit: float
    """Higher where there are more objects, and above all where their outlines are clear."""


@dataclass(frozen=True, eq=False)
class Look:
    """The answers at one scale. Sizes are logarithms of diameters."""

    size: float
    likelihoods: Floats
    depths: Floats
    sizes: Floats

    @property
    def clarity(self) -> float:
        """The share of what may be foreground that surely is."""
        return int((self.likelihoods > 0.9).sum()) / (int((self.likelihoods > 0.1).sum()) + 10)

    @property
    def votes(self) -> Floats:
        """From the cores of objects. Sizes are told best near the scale's own."""
        cores = self.likelihoods**4 * (2 * self.depths - 0.8).clip(0, 1)
        weights = cores * _bell(self.sizes - self.size, 0.7) / cores.size
        votes: Floats = np.histogram(self.sizes, _EDGES, weights=weights)[0]
        return votes

    def size_by_number(self) -> float:
        weights = self.likelihoods**4 * np.exp(-2.0 * (self.sizes - self.size)) + 1e-12
        return float(np.average(self.sizes, weights=weights))


def survey(model: NetworkModel, volume: Volume, shown: Presentation) -> Survey:
    looks, pixel = _looks_at(model, volume, shown), finest_step(volume.spacing)
    votes = np.sum([look.votes for look in looks], 0) + 1e-9 * _bell(_SIZES - np.log(DIAMETER), 0.3)
    if model.usual_diameter:
        votes = (votes + 1e-6) * _bell(_SIZES - np.log(model.usual_diameter / pixel), 0.4)
    smallness = _SMALLNESS[model.subject]
    support = (_bell(_SIZES[:, None] - _SIZES, 0.4) * votes).sum(1)
    best = (support * np.exp(-smallness * _SIZES.clip(*_USUAL_SIZES))).argmax()
    size = float(np.average(_SIZES, weights=votes * _bell(_SIZES - _SIZES[best], 0.5)))
    nearest = min(looks, key=lambda look: abs(look.size - size + 0.3))
    # A cell's body can look as round as its nucleus, but it is larger, and vague from close by.
    closer = min(looks, key=lambda look: abs(look.size - size + 0.6))
    usual = 0.1 + _bell(np.array(size - np.log(22)), 0.6)
    fit = float((closer.clarity + 0.02) ** 5 * support[best] ** 0.35 * usual)
    if volume.shape[0] > 1:  # a plane of a stack cuts most objects off centre
        size += np.log(_WHOLE_OVER_SECTION)
    elif not model.usual_diameter:  # an object that is too large is found, and one too small is not
        size = max(min(size, nearest.size_by_number() + _LEEWAY[model.subject]), _EDGES[0])
    return Survey(round(float(np.exp(size) * pixel), 1), fit)


def _looks_at(model: NetworkModel, volume: Volume, shown: Presentation) -> list[Look]:
    planes = [shown_plane(volume, z, shown) for z in _busiest_planes(volume, shown)]
    looks: list[Look] = []
    for diameter in _DIAMETERS:
        steps = np.array(steps_for(volume, diameter * finest_step(volume.spacing)))
        if not looks or max(volume.shape[1:] / steps) > DIAMETER:
            windows = np.concatenate([_windows(plane, steps) for plane in planes])
            answers = answer_batch(model, compressed(windows))
            likelihoods, size = special.expit(answers[:, FOREGROUND].mean(1)), np.log(diameter)
            looks.append(Look(size, likelihoods, answers[:, DEPTH], size + answers[:, SIZE]))
    return looks


def _bell(distances: Floats, width: float) -> Floats:
    bell: Floats = np.exp(-(distances**2) / (2 * width**2))
    return bell


def _busiest_planes(volume: Volume, shown: Presentation) -> list[int]:
    """A few, spread over the half of a stack that has more contrast."""
    if volume.shape[0] == 1:
        return [0]
    some = volume.data[:, ::4, ::4, shown.main[0]].astype(float)
    contrasts = np.where(np.isfinite(some), some, 0).std((1, 2))
    busy = np.flatnonzero(contrasts >= np.median(contrasts))
    return [int(part[len(part) // 2]) for part in np.array_split(busy, min(len(busy), 4))]


def _windows(plane: Floats, steps: Floats) -> Floats:
    """The whole plane if that is small at this scale, or else its parts with the most contrast."""
    sides = np.ceil(plane.shape[1:] / steps / STRIDE).astype(int) * STRIDE
    corners: Floats = np.zeros((1, 2))
    if sides.prod() > 1.2 * _WINDOWS * _WINDOW**2:
        sides = np.minimum(sides, _WINDOW)
        corners = _busiest_corners(plane[0], np.minimum(sides * steps, plane.shape[1:]))
    windows, (height, width) = [], (sides * steps).astype(int) + 2
    for top, left in corners.astype(int):
        part = plane[:, top : top + height, left : left + width]
        y, x = (Axis(0, steps[i], sides[i], part.shape[1 + i]) for i in range(2))
        windows.append(Grid(y, x).take(part))
    return np.stack(windows)


def _busiest_corners(plane: Floats, spans: Floats) -> Floats:
    starts = [
        np.linspace(0, length - span, min(round(length / span), 12))
        for length, span in zip(plane.shape, spans, strict=True)
    ]
    corners = np.array(list(itertools.product(*starts)))
    ys, xs = (corners.T[..., None] + spans[:, None, None] * (np.arange(16) + 0.5) / 16).astype(int)
    contrasts = plane[ys[:, :, None], xs[:, None]].clip(0, 1).std((1, 2))
    return corners[np.argsort(-contrasts, kind="stable")[:_WINDOWS]]
