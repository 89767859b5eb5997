"""The images that a network learns from, and the batches that are made of them."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels
from segapp.core.errors import FileError
from segapp.core.model import Subject
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.crops import (
    LabelledPlane,
    take_crop,
    vary_light,
)
from segapp.engine.evidence.objects.network.inputs import compressed
from segapp.engine.evidence.objects.network.lessons import Lesson
from segapp.engine.evidence.objects.network.presenting import present_as_labelled
from segapp.engine.evidence.objects.network.targets import targets_for
from segapp.io.labels import read_labels
from segapp.io.opening import open_image
from segapp.training.drawing.canvas import Canvas
from segapp.training.drawing.cells import draw_cells, draw_cytoplasm_alone
from segapp.training.drawing.nuclei import draw_nuclei
from segapp.training.drawing.particles import draw_particles
from segapp.training.drawing.spoilers import (
    add_specks,
    burn_in,
    coarsely_stored,
    draw_nothing,
    recorded,
)

Drawer = Callable[[Canvas], tuple[Floats, Ints, bool]]

BACKGROUNDS = "the empty parts of nuclei_training"

# The share of the crops that each public set, or each kind of drawing, gives to each preset.
MIXES: dict[Subject, dict[str | Drawer, float]] = {
    "nuclei": {
        "nuclei_training": 44,
        "training/aitslab_nuclei": 6,
        "training/bitdepth_dapi": 8,
        "training/tnbc_he": 14,
        draw_nuclei: 26,
        draw_cytoplasm_alone: 2,
        draw_nothing: 3.5,
        BACKGROUNDS: 2,
    },
    "cells": {
        "training/usiigaci_phase": 6,
        "training/bbbc030_dic": 1.5,
        "training/bbbc009_rbc": 1,
        "training/codex_hubmap": 3,
        "training/baby_yeast": 1,
        "training/drosophila_epithelium": 1.5,
        "training/ecoli_fluorescent": 2.5,
        "training/cornea_cwru": 3,
        "training/axons_sem": 1.5,
        "training/ampis_powder": 2,
        "training/imagegrains_pebbles": 2,
        "training/bitdepth_dapi": 1.5,
        "training/aitslab_nuclei": 1,
        draw_cells: 58,
        draw_particles: 13,
        draw_nothing: 2,
        BACKGROUNDS: 1.5,
    },
    "particles": {
        "training/ampis_powder": 9,
        "training/imagegrains_pebbles": 12,
        "training/bbbc009_rbc": 1,
        "training/axons_sem": 2,
        "training/ecoli_fluorescent": 1,
        draw_particles: 66,
        draw_cells: 7,
        draw_nothing: 2.5,
        BACKGROUNDS: 1.5,
    },
}

_DRAWN_AT_FIRST, _MOST_DRAWN = 30, 900
_CROPS_PER_DRAWING = 70
_HELD_OUT = 10  # one group in so many


def is_held_out(path: Path) -> bool:
    """A group, such as a slide or a patient, is the part of a name before two underscores."""
    return zlib.crc32(path.stem.partition("__")[0].encode()) % _HELD_OUT == 0


def read_set(folder: Path, held_out: bool) -> Iterator[tuple[Volume, Labels]]:
    """From `images` and `masks` in a folder. A set of under ten images is all for training."""
    if not (folder / "images").is_dir():
        raise FileError(f"There is no folder {folder / 'images'}.")
    paths = sorted((folder / "images").iterdir())
    for path in paths:
        if (len(paths) >= _HELD_OUT and is_held_out(path)) == held_out:
            image = open_image(path)
            if image.sizes["Z"] == 2:  # two channels, in a file that does not say so
                image = open_image(path, axes="CYX")
            volume = image.volume()
            yield volume, read_labels(folder / "masks" / f"{path.stem}.tif", volume.shape)


def planes_of(volume: Volume, labels: Labels, subject: Subject) -> list[LabelledPlane]:
    return Lesson(volume, labels).planes(present_as_labelled(volume, labels, subject))


def _backgrounds(folder: Path, subject: Subject) -> Iterator[LabelledPlane]:
    """Squares without an object. Scaled by themselves, their grain is as strong as any signal."""
    rng = np.random.default_rng(0)
    for volume, labels in read_set(folder, held_out=False):
        side = min(int(rng.integers(80, 200)), *labels.shape[1:])
        for y, x in rng.integers(np.array(labels.shape[1:]) - side + 1, size=(40, 2)):
            box = np.s_[:, y : y + side, x : x + side]
            if not labels[box].any():
                (plane,) = planes_of(replace(volume, data=volume.data[box]), labels[box], subject)
                yield replace(plane, diameter=rng.uniform(10, 24))
                break


class Photographs:
    """Images with more objects, and those of the rarer look, are taken more often."""

    def __init__(self, planes: list[LabelledPlane]) -> None:
        looks = np.array([len(plane.levels[0]) for plane in planes])
        odds = np.array([len(plane.centres) + 2 for plane in planes]) ** 0.4
        odds /= np.bincount(looks)[looks] ** 0.3
        self._planes, self._bounds = planes, np.cumsum(odds / odds.sum())

    def pick(self, canvas: Canvas) -> LabelledPlane:
        return self._planes[int(self._bounds[:-1].searchsorted(canvas.rng.random()))]


class Drawings:
    """A stock that is renewed as it is used."""

    def __init__(self, draw: Drawer, subject: Subject) -> None:
        self._draw, self._subject, self._uses = draw, subject, 0
        self._planes: list[LabelledPlane] = []

    def pick(self, canvas: Canvas) -> LabelledPlane:
        self._uses += 1
        is_short = len(self._planes) < min(_DRAWN_AT_FIRST + self._uses / 12, _MOST_DRAWN)
        if is_short or self._uses % _CROPS_PER_DRAWING == 0:
            light, labels, is_rgb = self._draw(canvas)
            names = tuple(map(str, range(light.shape[2])))
            is_coarse = self._draw is draw_nothing and canvas.chance(0.5)
            light = coarsely_stored(canvas) if is_coarse else recorded(canvas, light)
            volume = Volume(light[None], names, is_rgb)
            (plane,) = planes_of(volume, labels[None].astype(np.int32), self._subject)
            plane = replace(plane, diameter=canvas.between(9, 18)) if is_coarse else plane
            self._planes = [*self._planes[-_MOST_DRAWN:], plane]
        return self._planes[canvas.rng.integers(len(self._planes))]


@dataclass(frozen=True)
class Batches:
    sources: dict[Photographs | Drawings, float]
    subject: Subject
    canvas: Canvas

    def take(self, count: int) -> tuple[Floats, Floats, Floats]:
        """Inputs, answers and weights."""
        inputs, answers, weights = zip(*(self._one() for _ in range(count)), strict=True)
        return compressed(np.array(inputs)), np.array(answers), np.array(weights)

    def _one(self) -> tuple[Floats, Floats, Floats]:
        canvas = self.canvas
        # Some crops are at the wrong scale, from which the network learns to tell the size.
        scales = {canvas.rng.lognormal(0, 0.2): 73, canvas.about(0.33, 3): 19}
        scale = canvas.one_of(scales | {canvas.about(3, 8): 3.5, canvas.about(0.12, 0.33): 4.5})
        stretch = 0.3 if canvas.chance(0.1) else 0.08
        crop = take_crop(canvas.one_of(self.sources).pick(canvas), scale, stretch, canvas.rng)
        inputs = crop.inputs
        if inputs[3].any():  # the nuclear channel may come first, or be absent
            order = canvas.one_of({(0, 3): 1, (3, 0): 1, (0, 1): 0.7})
            inputs[[0, 3]] = inputs[list(order)]
        elif canvas.chance(0.025 if self.subject == "nuclei" else 0.2):
            inputs *= -1
            inputs[0] += 1
            if self.subject == "nuclei":  # they are shown bright, so these are gaps
                crop = replace(crop, labels=crop.labels.clip(max=0))
        vary_light(crop, 0.5 if canvas.chance(0.3) else 1, canvas.rng)
        if canvas.chance(0.06):
            burn_in(canvas, crop)
        if self.subject != "particles" and 0.7 < scale < 2 and canvas.chance(0.06):
            add_specks(canvas, crop)
        return crop.inputs, *targets_for(crop.labels, crop.sizes)


def preset_sources(subject: Subject, data: Path) -> dict[Photographs | Drawings, float]:
    def source(kind: str | Drawer) -> Photographs | Drawings:
        if not isinstance(kind, str):
            return Drawings(kind, subject)
        if kind == BACKGROUNDS:
            return Photographs(list(_backgrounds(data / "nuclei_training", subject)))
        samples = read_set(data / kind, held_out=False)
        return Photographs([plane for sample in samples for plane in planes_of(*sample, subject)])

    return {source(kind): share for kind, share in MIXES[subject].items()}
