"""Stacks: scores on drawn ones, and the coefficients of their links and parts.

    python -m tests.benchmarks.volumes [fit]

The coefficients are fitted on other seeds than those that are scored.
"""

import sys

import numpy as np
from scipy import ndimage
from skimage import feature, filters, segmentation
from sklearn.linear_model import LogisticRegression

import segapp
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.stack_links import describe_stack_links
from segapp.engine.evidence.objects.network.stack_parts import describe_stack_parts
from segapp.engine.measure.scores import compare, overlaps
from segapp.engine.modes import make_pipeline
from segapp.io.models import preset
from tests.benchmarks.common import row
from tests.benchmarks.presets import true_ends
from tests.stacks import SCENES, draw_stack

FITTED, HELD_OUT = (100, 200), 900
SEAM_WEIGHT = 6  # one firm link across a seam joins two objects


def preset_for(scene):
    return "cells" if scene.stain == "membrane" else "nuclei"


def threshold_and_watershed(image, diameter, spacing):
    smooth = ndimage.gaussian_filter(image.astype(np.float32), max(0.7, diameter / 20))
    mask = ndimage.binary_fill_holes(smooth > filters.threshold_otsu(smooth))
    depths = ndimage.distance_transform_edt(mask, sampling=spacing)
    depths = ndimage.gaussian_filter(depths, diameter / 12 / np.array(spacing))
    peaks = feature.peak_local_max(depths, int(diameter / 3), 0.5, exclude_border=False)
    markers = np.zeros(mask.shape, int)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    labels = segmentation.watershed(-depths, markers, mask=mask)
    return labels * (np.bincount(labels.ravel())[labels] >= 0.08 * diameter**2)


def scores(scene, seed):
    image, truth = draw_stack(scene, seed)
    step, sizes = scene.spacing[0], np.bincount(truth.ravel())[1:]
    diameter = float(np.cbrt(6 / np.pi * step * np.median(sizes[sizes > 0])))

    def found(model, error=1.0, **settings):
        spacing = step * error, 1, 1
        return segapp.segment(image, model, axes="ZYX", spacing=spacing, **settings).labels

    results = [found(preset_for(scene), error) for error in (1, 0.7, 1.3)]
    results.append(found(None, mode="objects", diameter=diameter))
    results.append(threshold_and_watershed(image, diameter, scene.spacing))
    return [compare(truth, labels).f1() for labels in results]


def link_samples(pipeline, truth):
    """The features of links between objects' supervoxels, whether they lie in one, and weights."""
    superpixels, pairs = pipeline.superpixels, pipeline.borders.pairs
    first, second = true_ends(pipeline, truth)
    known = (first > 0) & (second > 0)
    answers, is_within = pipeline.objects.detector.answers, (first == second)[known]
    features = describe_stack_links(answers, superpixels.centroids, pairs[known])
    return features, is_within, np.where(is_within, 1, SEAM_WEIGHT) * min(1, 1e4 / known.sum())


def part_samples(pipeline, truth):
    """The features of the parts that are large enough, and whether each holds an object."""
    parts, objects, superpixels = pipeline.parts, pipeline.objects, pipeline.superpixels
    typical = objects.pixels.typical_size
    features = describe_stack_parts(objects.detector.answers, superpixels, parts, typical)
    table = overlaps(superpixels.paint(parts + 1), truth)
    holds = table.of_objects & (table.counts > 0.4 * table.second_sizes[table.seconds])
    is_real = np.isin(np.arange(len(features)) + 1, table.firsts[holds])
    judged = np.bincount(parts, superpixels.areas) >= objects.min_size
    return features[judged], is_real[judged], np.ones(judged.sum())


def fit():
    """A third of the stacks are given too short a step, and a third too long a one."""
    links, parts = [], []
    for first in FITTED:
        for seed, scene in enumerate(SCENES.values(), first):
            image, truth = draw_stack(scene, seed)
            size = scene.spacing[0] * (1, 0.7, 1.3)[seed % 3], 1.0, 1.0
            model = preset(preset_for(scene))
            volume = Volume(image[..., None], ("0",), pixel_size_um=size)
            pipeline = make_pipeline(volume, model.settings, model)
            links.append(link_samples(pipeline, truth))
            parts.append(part_samples(pipeline, truth))
    for name, samples, c in ("links", links, 1), ("parts", parts, 3):
        columns = map(np.concatenate, zip(*samples, strict=True))
        found = LogisticRegression(C=c, max_iter=500).fit(*columns)
        row(name, found.coef_[0].astype(float).round(2).tolist(), f"{found.intercept_[0]:.2f}")


def score():
    row("Scene", "Preset", "Step x 0.7", "Step x 1.3", "Objects", "Watershed")
    table = []
    for seed, (name, scene) in enumerate(SCENES.items(), HELD_OUT):
        table.append(scores(scene, seed))
        row(name, *(f"{f1:.2f}" for f1 in table[-1]))
    row("Mean", *(f"{f1:.3f}" for f1 in np.mean(table, 0)))


if __name__ == "__main__":
    fit() if sys.argv[1:] == ["fit"] else score()
