"""Classes on drawn phases, beside k-means on blurred pixels, and their time on a megapixel."""

import numpy as np
from scipy import ndimage
from sklearn.cluster import KMeans

import segapp
from tests.benchmarks.common import race, row, tissue, took
from tests.materials import KINDS, class_iou, material

SEEDS = range(10, 15)  # the constants were fitted on seeds 0 and 1


def untaught(image, truth=None):
    return segapp.segment(image, mode="classes", n_clusters=3).labels


def taught(image, truth):
    strokes = truth * (np.indices(truth.shape)[0] % 32 == 16)
    return segapp.segment(image, model=segapp.teach([image], [strokes], mode="classes")).labels


def pixels(image, truth):
    blurred = ndimage.gaussian_filter(image.astype(np.float32), 1.5, axes=(0, 1))
    labels = KMeans(3, random_state=0).fit_predict(blurred.reshape(truth.size, -1))
    return labels.reshape(truth.shape)


def run(folder):
    row("Phases", "Untaught", "k-means", "Taught")
    row(*["---"] * 4)
    for kind in KINDS:
        cases = [material(kind, seed) for seed in SEEDS]
        scores = [[class_iou(t, f(i, t)) for f in (untaught, pixels, taught)] for i, t in cases]
        row(kind, *(f"{score:.2f}" for score in np.mean(scores, 0)))
    row("1024 x 1024, RGB", took(*race(lambda turn: tissue(1024, turn), untaught)), "", "")
