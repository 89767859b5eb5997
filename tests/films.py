"""Drawn films of nuclei that wander and divide, with their true labels and parents."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from segapp.engine.tracking.detections import Detections


class Film(NamedTuple):
    images: np.ndarray
    """uint16, with axes TYX or TZYX."""
    labels: np.ndarray
    """A nucleus keeps its id, and each daughter has a new one."""
    parents: dict[int, int]


@dataclass
class Nucleus:
    place: np.ndarray
    radius: float
    brightness: float
    stretch: float
    angle: float
    due: int
    """The first frame of its daughters."""
    age: int = 99
    heading: np.ndarray | float = 0.0

    def looks(self, t):
        """Its area and its summed intensity as shares of the usual, and its elongation."""
        if self.due - t == 1:  # a metaphase plate
            return 0.55, 1.0, 2.0
        if self.due - t == 2:
            return 0.8, 1.0, self.stretch
        area, signal = min(1, 0.3 + 0.1 * self.age), min(1, 0.5 + 0.025 * self.age)
        return area, signal, 1.7 if self.age == 0 else self.stretch


def lives(rng, frames, extents, count, radius, step, persistence, dividing, dimmest):
    """For each frame the nuclei by id, and the parents. Places are in X steps."""
    ndim, parents, history = len(extents), {}, []
    margin = np.minimum(2 * radius, extents / 2.5)
    living = {
        i: Nucleus(
            rng.uniform(margin, extents - margin),
            radius * rng.uniform(0.85, 1.15),
            dimmest ** rng.random(),
            rng.uniform(1, 1.5),
            rng.uniform(0, np.pi),
            rng.integers(3, max(frames - 1, 4)) if rng.random() < dividing else -1,
        )
        for i in range(1, count + 1)
    }
    for t in range(frames):
        for i in [i for i, nucleus in living.items() if nucleus.due == t]:
            mother = living.pop(i)
            across = np.array([0, np.cos(mother.angle), -np.sin(mother.angle)])[-ndim:]
            across *= mother.radius * rng.uniform(0.9, 1.6)
            for sign, share in zip((1, -1), 1 + rng.normal(0, 0.05, 2), strict=True):
                place, brightness = mother.place + sign * across, mother.brightness * share
                new = count + len(parents) + 1
                living[new] = replace(mother, place=place, brightness=brightness, due=-1, age=0)
                parents[new] = i
        nuclei = list(living.values())
        for nucleus in nuclei:
            push = rng.normal(0, step, ndim) * np.array([0.4, 1, 1])[-ndim:]
            nucleus.heading = persistence * nucleus.heading + np.sqrt(1 - persistence**2) * push
            nucleus.angle += rng.normal(0, 0.12)
        places = np.array([nucleus.place + nucleus.heading for nucleus in nuclei])
        radii = np.array([n.radius * max(n.looks(t)[0], 0.5) ** 0.5 for n in nuclei])
        for _ in range(6 if t else 40):  # they jostle
            a, b = KDTree(places).query_pairs(3 * radius, output_type="ndarray").T
            lines = places[a] - places[b]
            gaps = np.linalg.norm(lines, axis=1) + 1e-9
            pushes = lines * ((1.1 * (radii[a] + radii[b]) - gaps).clip(0) / gaps / 3)[:, None]
            np.add.at(places, a, pushes)
            np.add.at(places, b, -pushes)
        history.append(
            {i: replace(living[i], place=p) for i, p in zip(living, places, strict=True)}
        )
        for nucleus, place in zip(nuclei, places, strict=True):
            nucleus.place, nucleus.age = place, nucleus.age + 1
    return history, parents


def film(
    seed=0,
    frames=12,
    shape=(192, 192),
    count=14,
    *,
    radius=10,
    step=1.5,
    persistence=0.0,
    dividing=0.3,
    dimmest=0.6,
    brightness=300,
    noise=6,
    offset=100,
    bleaching=1.0,
    drift=(0, 0),
    jumps=None,
    z_step=2.0,
):
    """A `shape` of three sides gives stacks, whose planes are `z_step` pixels apart.

    `step` is a frame's move in pixels, `dividing` the share of nuclei that divide, `dimmest` the
    least share of `brightness`, and `bleaching` what is left of it in the last frame. The stage
    moves by `drift` (y, x) each frame, and by `jumps[t]` before frame t.
    """
    rng, ndim = np.random.default_rng(seed), len(shape)
    steps = np.array([z_step, 1, 1])[-ndim:]
    history, parents = lives(
        rng, frames, shape * steps, count, radius, step, persistence, dividing, dimmest
    )
    images, labels = np.zeros((2, frames, *shape), np.uint16)
    grain, stage = (
        ndimage.gaussian_filter(rng.normal(size=(64, 64)), 1.5, mode="wrap"),
        np.zeros(ndim),
    )
    for t, nuclei in enumerate(history):
        stage[-2:] += np.add(drift, (jumps or {}).get(t, 0)) if t else 0
        light, nearest = np.zeros(shape), np.ones(shape)
        for i, nucleus in nuclei.items():
            centre, (area, signal, stretch) = nucleus.place + stage, nucleus.looks(t)
            ends = [((centre + way * 2 * radius) / steps).clip(0, shape) for way in (-1, 1)]
            box = tuple(map(slice, *np.array(ends, int)))
            *z, y, x = (a * s - c for a, s, c in zip(np.ogrid[box], steps, centre, strict=True))
            sin, cos = np.sin(nucleus.angle), np.cos(nucleus.angle)
            along, across = y * sin + x * cos, y * cos - x * sin
            depth = along**2 / stretch + across**2 * stretch + sum(a**2 for a in z)
            depth /= nucleus.radius**2 * area ** (2 / ndim)
            is_own = depth < nearest[box]
            texture = 1 + 0.7 * grain[(along + 7 * i).astype(int) % 64, across.astype(int) % 64]
            shine = nucleus.brightness * signal / area * texture * (1.15 - 0.3 * depth)
            nearest[box][is_own], labels[t][box][is_own] = depth[is_own], i
            light[box][is_own] = shine[is_own]
        light *= brightness * bleaching ** (t / max(frames - 1, 1))
        light = ndimage.gaussian_filter(light, 1.1 / steps)
        light += 0.1 * ndimage.gaussian_filter(light, 0.6 * radius / steps)  # stray light
        images[t] = (offset + rng.normal(light, np.sqrt(noise**2 + light.clip(0) / 2))).clip(0)
    return Film(images, labels, parents)


def detections(labels, image=None):
    """One frame's, for the tracker. Without an image all objects are equally bright."""
    labels = labels.reshape((1,) * (3 - labels.ndim) + labels.shape)
    places, owners, count = np.argwhere(labels), labels[labels > 0] - 1, int(labels.max())
    sizes, values = np.bincount(owners, minlength=count), np.ones(len(owners))
    if image is not None:
        image = image.reshape(labels.shape)
        values = image[labels > 0] - float(np.median(image[labels == 0]))

    def means(columns):
        sums = np.stack([np.bincount(owners, column, count) for column in columns.T], 1)
        return sums / np.where(sizes, sizes, np.nan)[:, None]

    centroids = means(places)
    offsets = places - centroids[owners]
    covariances = means((offsets[:, None] * offsets[..., None]).reshape(-1, 9)).reshape(-1, 3, 3)
    signal = np.bincount(owners, values, count)
    return Detections(sizes, centroids, covariances, signal, np.zeros(count, bool))


def scores(truth, labels, tracks):
    """The share of nuclei found, of their links kept, and the F1 of divisions to within a frame."""
    seen = {}
    for true, ours in zip(truth.labels, labels.reshape(truth.labels.shape), strict=True):
        for i, box in enumerate(ndimage.find_objects(true), 1):
            if box:
                seen.setdefault(i, []).append(np.bincount(ours[box][true[box] == i]).argmax())
    found = np.mean([i > 0 for ids in seen.values() for i in ids])
    kept = np.mean([a == b for ids in seen.values() for a, b in pairwise(filter(None, ids))])
    ours = {i: p for i, p in zip(tracks["label"], tracks["parent"], strict=True) if p}
    families = {m: [c for c, p in truth.parents.items() if p == m] for m in truth.parents.values()}
    families = {m: pair for m, pair in families.items() if {m, *pair} <= set(seen)}
    right = 0
    for mother, pair in families.items():
        firsts = [{i for i in seen[c][:2] if ours.get(i) in seen[mother][-2:]} for c in pair]
        right += all(firsts) and len(set.union(*firsts)) > 1
    total = len(families) + len(set(ours.values()))
    return float(found), float(kept), 2 * right / total if total else 1.0


def mended(labels, edit):
    """A frame's labels with an edit's objects under new ids."""
    labels = labels.copy()
    if edit is not None:
        pins = edit.pins.unpack()
        labels[edit.box] = np.where(pins > 0, pins + labels.max(), labels[edit.box])
    return labels
