"""Cells around nuclei, against a seeded watershed from the same nuclei.

    python -m tests.benchmarks.cells [FOLDER...]

Each folder has `images` and `masks`. Where an image has two channels, the `nuclei` preset finds the
seeds in the second. Otherwise they are drawn into the masks, and a tenth are left out.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import ndimage
from skimage import filters, segmentation

import segapp
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.derived.cells import grow_cells
from segapp.engine.derived.expansion import expand
from segapp.engine.measure.scores import compare
from segapp.engine.pixels.resample import resize
from segapp.engine.pixels.runs import encode
from segapp.io.models import preset
from segapp.training.drawing import cells as drawing
from segapp.training.drawing.canvas import Canvas, depth_of
from segapp.training.drawing.spoilers import recorded
from segapp.training.sets import read_set
from tests.benchmarks.common import row, took

AROUND = segapp.Settings(mode="around")
LOOKS = drawing.cytoplasm, drawing.membranes, drawing.phase_contrast, drawing.stained
MISSED = 0.1


def drawn(look, count=12):
    """Volumes, seeds and true cells, at twice the size at which they are drawn."""
    for seed in range(count):
        canvas = Canvas(np.random.default_rng([seed, LOOKS.index(look)]))
        cells = drawing.grow_cells(canvas, ("spread", "sheet", "spread")[seed % 3])
        light = np.moveaxis(recorded(canvas, np.atleast_3d(look(canvas, cells))), 2, 0)
        data = np.moveaxis(resize(light, (448, 448)), 0, 2)[None]
        truth, seeds = (a.repeat(2, 0).repeat(2, 1)[None] for a in (cells.labels, cells.nuclei))
        volume = Volume(data, tuple("rgb"[: len(light)]), is_rgb=len(light) == 3)
        if len(np.unique(seeds)) > 5:
            yield volume, some_of(seeds, canvas.rng), truth


def some_of(seeds, rng):
    return (seeds * (rng.random(seeds.max() + 1) > MISSED)[seeds]).astype(np.int32)


def nuclei_within(truth, rng):
    """A disc in the thick part of each cell, of a size that tells little of the cell's."""
    depth, seeds = depth_of(truth), np.zeros_like(truth)
    areas = np.bincount(truth.ravel())[1:]
    usual = np.sqrt(np.median(areas[areas > 0]) / np.pi) * rng.uniform(0.35, 0.6)
    for label, box in enumerate(ndimage.find_objects(truth), 1):
        if box:
            own = depth[box] * (truth[box] == label)
            centre = rng.choice(np.argwhere(own >= 0.75 * own.max()))
            away = np.hypot(*(np.indices(own.shape) - centre[:, None, None]))
            is_inner = own >= min(2, own.max())
            seeds[box][is_inner & (away < usual * rng.lognormal(0, 0.15))] = label
    return seeds


def labelled(folder, most=6):
    rng = np.random.default_rng(0)
    cases = list(read_set(folder, held_out=True)) + list(read_set(folder, held_out=False))
    for volume, truth in cases[:: -(-len(cases) // most)]:
        if volume.data.shape[3] == 2:
            seeds = segapp.segment(volume.data[0, ..., 1], model="nuclei").labels[None]
            volume = replace(volume, data=volume.data[..., :1], channel_names=("cells",))
            yield volume, seeds.astype(np.int32), truth
        else:
            yield volume, some_of(nuclei_within(truth[0], rng)[None], rng), truth


def watersheds(volume, seeds):
    """As CellProfiler's secondary objects, for two thresholds and two landscapes."""
    smooth = ndimage.gaussian_filter(volume.data[0].mean(2, dtype=float), 1.5)
    for level in filters.threshold_li(smooth), filters.threshold_triangle(smooth):
        inside = ndimage.binary_fill_holes((smooth > level) | (seeds[0] > 0))
        for landscape in -smooth, filters.sobel(smooth):
            yield segmentation.watershed(landscape, seeds[0], mask=inside)[None]


def scores(truth, labels):
    comparison = compare(truth, labels)
    return comparison.f1(0.5), comparison.f1(0.75)


def accuracy(name, cases):
    rows = []
    for volume, seeds, truth in cases:
        ours = grow_cells(volume, seeds, AROUND, preset("cells"), StageCache()).labels
        plain = expand(volume, seeds, AROUND, StageCache()).labels
        rows.append([scores(truth, a) for a in (ours, plain, *watersheds(volume, seeds))])
    ours, plain, *peers = np.mean(rows, 0)
    row(name, *(f"{a:.2f} / {b:.2f}" for a, b in (ours, plain, np.max(peers, 0))))


def cpu(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def speed():
    volume, seeds, _ = next(drawn(drawing.cytoplasm))
    more = (0, 0), (0, 1024 - 448), (0, 1024 - 448)
    volume = replace(volume, data=np.pad(volume.data, (*more, (0, 0)), "symmetric"))
    seeds = encode(np.pad(seeds, more, "symmetric")).pieces()[0].paint()
    joined, network, rounds = np.where(seeds == 2, 1, seeds), preset("cells"), []
    for _ in range(6):
        run = StageCache()
        calls = [
            (grow_cells, volume, seeds, AROUND, network, run),
            (grow_cells, volume, seeds, AROUND.replace(detection=0.5), network, run),
            (grow_cells, volume, joined, AROUND, network, run),
            (lambda: next(watersheds(volume, seeds)),),
            (expand, volume, seeds, AROUND.replace(distance=8), StageCache()),
            (segmentation.expand_labels, seeds[0], 8),
        ]
        rounds.append([cpu(*call) for call in calls])
    row("CPU at 1 MP", "Cells", "A slider", "A join", "Watershed", "Expansion", "expand_labels")
    row(f"{seeds.max()} nuclei", *map(took, np.median(rounds[1:], 0)))


if __name__ == "__main__":
    row("F1 at IoU 0.5 / 0.75", "Cells", "Expansion", "Best watershed")
    for look in LOOKS:
        accuracy(f"drawn, {look.__name__}", drawn(look))
    for folder in map(Path, sys.argv[1:]):
        accuracy(folder.name, labelled(folder))
    speed()
