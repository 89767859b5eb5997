"""Mistakes of the presets on training and drawn images, and the clicks that would mend them."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from segapp.engine.editing.rays import Rays
from segapp.engine.evidence.objects.network.doubts import describe_objects
from segapp.engine.measure.scores import overlaps
from segapp.engine.modes import make_pipeline
from segapp.io.models import PRESETS, preset
from segapp.training.drawing.canvas import Canvas
from segapp.training.drawing.cells import draw_cells
from segapp.training.drawing.nuclei import draw_nuclei
from segapp.training.drawing.particles import draw_particles
from segapp.training.sets import read_set
from tests.benchmarks.presets import drawn

SOURCES = {  # the preset that suits each, and its share of the images
    "nuclei_training": ("nuclei", 9),
    "training/aitslab_nuclei": ("nuclei", 2),
    "training/bitdepth_dapi": ("nuclei", 6),
    "training/tnbc_he": ("nuclei", 6),
    "training/usiigaci_phase": ("cells", 6),
    "training/bbbc030_dic": ("cells", 2),
    "training/bbbc009_rbc": ("cells", 1),
    "training/codex_hubmap": ("cells", 6),
    "training/baby_yeast": ("cells", 2),
    "training/drosophila_epithelium": ("cells", 2),
    "training/ecoli_fluorescent": ("cells", 3),
    "training/cornea_cwru": ("cells", 5),
    "training/axons_sem": ("cells", 2),
    "training/ampis_powder": ("particles", 1),
    "training/imagegrains_pebbles": ("particles", 3),
    draw_nuclei: ("nuclei", 9),
    draw_cells: ("cells", 22),
    draw_particles: ("particles", 3),
}


def spoiled_runs(data, rng):
    """Pipelines and true masks, without end.

    The presets know these images, so they are made to err as they do on others: by a wrong
    diameter, blur, noise, or another preset than the one that suits.
    """
    canvas = Canvas(rng)
    sets = {k: list(read_set(data / k, held_out=False)) for k in SOURCES if isinstance(k, str)}
    while True:
        kind = canvas.one_of({kind: share for kind, (_, share) in SOURCES.items()})
        pairs = sets.get(kind) or [drawn(kind, canvas)]
        volume, truth = pairs[rng.integers(len(pairs))]
        areas = np.bincount(truth.ravel())[1:]
        if not areas.any():
            continue
        diameter = 2 * np.sqrt(np.median(areas[areas > 0]) / np.pi)
        side, anchors = int(11 * diameter), np.argwhere(truth[0, ::2, ::2]) * 2
        y, x = (rng.choice(anchors) - side // 2).clip(0) if len(anchors) else (0, 0)
        box = np.s_[:, y : y + side, x : x + side]
        pixels = volume.data[box].astype(np.float32)
        if canvas.chance(0.35):
            blur = diameter * rng.uniform(0, 0.07)
            pixels = ndimage.gaussian_filter(pixels, (0, blur, blur, 0))
            pixels += rng.normal(0, pixels.std() * rng.uniform(0, 0.5), pixels.shape).astype("f4")
        model = preset(str(rng.choice(PRESETS)) if canvas.chance(0.3) else SOURCES[kind][0])
        settings = model.settings.replace(diameter=max(diameter * rng.lognormal(0, 0.3), 6.0))
        truth = np.unique(np.append(0, truth[box]), return_inverse=True)[1][1:]
        pipeline = make_pipeline(replace(volume, data=pixels), settings, model)
        yield pipeline, truth.reshape(pipeline.labels.shape).astype(np.int32)


def matched(first, second):
    """For each id of `first` from 0, whether one of `second` has an IoU over 0.5 with it."""
    table, is_matched = overlaps(first, second), np.zeros(first.max() + 1, bool)
    is_matched[table.firsts[table.of_objects & (table.ious > 0.5)]] = True
    return is_matched


def doubt_samples(pipeline, truth):
    """The features of the computed objects, and whether each is wrong."""
    answers, lengths = pipeline.objects.detector.answers, pipeline.links.distances.strengths
    nodes = pipeline.superpixels, pipeline.node_labels
    features = describe_objects(answers, *nodes, pipeline.graph, lengths)
    return features, ~np.resize(matched(pipeline.labels, truth), len(features) + 1)[1:]


def click_samples(pipeline, truth, rng):
    """What the rays show of a click on some of the true objects, and where those lie on them."""
    labels, areas = pipeline.labels, np.bincount(truth.ravel())
    is_right, sizes = matched(truth, labels), np.bincount(labels.ravel())
    ids = rng.permutation(np.flatnonzero(areas[1:] > 0.25 * np.median(areas[1:])) + 1)
    usual = np.median(sizes[1:]) if len(sizes) > 1 else pipeline.objects.pixels.typical_size
    boxes = ndimage.find_objects(truth)
    for label in [*ids[~is_right[ids]][:14], *ids[is_right[ids]][:4]]:
        target = truth[0] == label
        host, others, cleared = _before_the_click(labels[0], sizes, target, is_right[label], rng)
        box = boxes[label - 1][1:]
        open_part = (target & (host if host.any() else ~others))[box]
        if not open_part.any():
            continue
        depths = ndimage.distance_transform_edt(np.pad(open_part, 1))[1:-1, 1:-1]
        least = rng.choice([1, 0.7, 0.25], p=[0.55, 0.3, 0.15]) * depths.max()
        y, x = rng.choice(np.argwhere(depths >= least)) + 0.5
        rays = Rays(pipeline.objects.detector, (y + box[0].start, x + box[1].start))
        planes = (plane[rays.box[1:]] for plane in (host, others, cleared))
        yield rays.describe(*planes, usual).astype("f2"), rays.read(target[rays.box[1:]])


def _before_the_click(labels, sizes, target, is_right, rng):
    """The object to be split, all others, and what has just been deleted."""
    held, nothing = np.bincount(labels[target], minlength=len(sizes)), np.zeros_like(target)
    held[0] = 0
    own = labels == held.argmax() if held.any() else nothing
    if is_right and rng.random() < 0.5:  # as if it had been merged with a neighbour
        touching = np.setdiff1d(labels[ndimage.binary_dilation(own) & ~own], 0)
        if len(touching):
            host = own | (labels == rng.choice(touching))
            return host, (labels > 0) & ~host, nothing
    if not is_right and held.max() > target.sum() / 2:
        return own, (labels > 0) & ~own, nothing
    pieces = own if is_right else (2 * held > sizes)[labels]
    return nothing, (labels > 0) & ~pieces, pieces if rng.random() < 0.8 else nothing
