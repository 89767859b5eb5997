"""The presets on their validation images, and the coefficients that turn answers into links.

    python -m tests.benchmarks.presets DATA

DATA is the folder that `segapp train --data` takes. No preset has learned from these images.
"""

import sys
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.credibility import describe_parts
from segapp.engine.evidence.objects.network.links import describe_links
from segapp.engine.measure.scores import compare, overlaps
from segapp.engine.modes import make_pipeline
from segapp.io.models import PRESETS, preset
from segapp.training.drawing.canvas import Canvas
from segapp.training.drawing.spoilers import recorded
from segapp.training.sets import BACKGROUNDS, MIXES, read_set


def validation(subject, data):
    """For each set that gives a preset 2% of its crops or more, its (volume, labels) pairs."""
    canvas, sets = Canvas(np.random.default_rng(2**40)), {}
    for kind, share in MIXES[subject].items():
        if isinstance(kind, str) and share >= 2 and kind != BACKGROUNDS:
            sets[kind] = list(islice(read_set(data / kind, held_out=True), 60))
        elif share > 20:
            sets["drawn"] = [drawn(kind, canvas) for _ in range(60)]
    return {name: pairs for name, pairs in sets.items() if pairs}


def drawn(draw, canvas):
    light, labels, is_rgb = draw(canvas)
    names = tuple(map(str, range(light.shape[2])))
    return Volume(recorded(canvas, light)[None], names, is_rgb), labels[None]


def true_ends(pipeline, truth):
    """For each end of each link, the true object that covers most of its superpixel."""
    table = overlaps(pipeline.superpixel_labels, truth)
    order = np.argsort(table.counts)
    owners = np.zeros(len(pipeline.superpixels) + 1, int)
    owners[table.firsts[order]] = table.seconds[order]
    return owners[1:][pipeline.borders.pairs.T]


def link_samples(pipeline, truth):
    """The features of links that touch an object, whether they lie within one, and their length."""
    superpixels, pairs = pipeline.superpixels, pipeline.borders.pairs
    first, second = true_ends(pipeline, truth)
    answers = pipeline.objects.detector.answers
    places = answers.grid.answer_places(superpixels.centroids)[:, 1:]
    features = describe_links(answers.values[0], places, pairs)
    known = (first > 0) & (second > 0)
    return features[known], (first == second)[known], pipeline.links.distances.strengths[known]


def fit_links(samples):
    """Seams count four times: one firm link across a seam joins two objects."""
    features, is_within, lengths = map(np.concatenate, zip(*samples, strict=True))
    fit = LogisticRegression(max_iter=500).fit(features, is_within, lengths * (4 - 3 * is_within))
    return fit.coef_[0].astype(float).round(2).tolist(), round(float(fit.intercept_[0]), 2)


def part_samples(pipeline, truth):
    """The features of the parts, and whether each is an object or a clump of them."""
    parts = pipeline.parts
    table = overlaps(pipeline.superpixels.paint(parts), truth)
    features = describe_parts(pipeline.objects.detector.answers, pipeline.superpixels, parts)
    is_real = np.zeros(len(features), bool)
    is_real[table.firsts[table.of_objects & (table.ious > 0.5)]] = True
    holds = table.of_objects & (table.counts > table.second_sizes[table.seconds] / 2)
    held = np.bincount(table.firsts[holds], table.counts[holds], len(features))
    is_real |= held > 0.6 * np.resize(table.first_sizes, len(features))
    return features[np.unique(parts)], is_real[np.unique(parts)]


def fit_parts(samples):
    """Each image counts by the root of its number of parts."""
    weights = np.concatenate([[len(real) ** -0.5] * len(real) for _, real in samples if len(real)])
    features, is_real = map(np.concatenate, zip(*samples, strict=True))
    fit = LogisticRegression(max_iter=500).fit(features, is_real, weights / weights.mean())
    return fit.coef_[0].astype(float).round(2).tolist(), round(float(fit.intercept_[0]), 2)


if __name__ == "__main__":
    links, parts = [], []
    for name in PRESETS:
        for kind, pairs in validation(name, Path(sys.argv[1])).items():
            scores = []
            for volume, truth in pairs:
                pipeline = make_pipeline(volume, preset(name).settings, preset(name))
                scores.append(compare(truth, pipeline.labels).f1())
                links.append(link_samples(pipeline, truth))
                parts.append(part_samples(pipeline, truth))
            print(f"| {name} | {kind} | {len(pairs)} | {np.mean(scores):.2f} |")
    print("Coefficients and intercept of the links:", *fit_links(links))
    print("Of the parts:", *fit_parts(parts))
