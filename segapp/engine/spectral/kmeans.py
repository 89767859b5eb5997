"""k-means on the spectral embedding, from a deterministic start where there is one."""

import numpy as np
from scipy import linalg

from segapp.core.arrays import Floats, Ints
from segapp.engine.spectral import lloyd
from segapp.engine.spectral.spectrum import Spectrum
from segapp.engine.threads import serial_blas

_FARTHEST = 30  # times as far from the origin as the median node


def cluster_embedding(spectrum: Spectrum, dimensions: int, n_clusters: int, seed: int) -> Ints:
    """Label the nodes from 1. Nodes that coincide in the embedding stay together."""
    points = spectrum.embedding[:, :dimensions]
    # A barely linked part lies so far out that, beside it, rounding would merge all the rest.
    lengths = np.abs(points).max(1, keepdims=True)
    points = np.round(points / np.maximum(lengths, _FARTHEST * np.median(lengths) or 1), 12)
    if n_clusters == 1 or np.ptp(points, axis=0).max() < 1e-6:
        return np.ones(len(points), np.int32)
    with serial_blas():
        if n_clusters <= dimensions:
            return number_in_order(lloyd.from_centres(points, _pivoted_centres(points, n_clusters)))
        return number_in_order(lloyd.best_of(3, points, n_clusters, seed))


def _pivoted_centres(points: Floats, n_clusters: int) -> Floats:
    """A start from pivoted QR, after Damle, Minden and Ying (2019), which uses no chance."""
    leading = points[:, :n_clusters]
    pivots = linalg.qr(leading.T, mode="r", pivoting=True, check_finite=False)[1][:n_clusters]
    left, _, right = np.linalg.svd(leading[pivots].T)
    groups = np.abs(leading @ (left @ right)).argmax(1)
    groups[pivots] = np.arange(n_clusters)
    members = (groups == np.arange(n_clusters)[:, None]).astype(float)
    centres: Floats = members @ points / members.sum(1, keepdims=True)
    return centres


def number_in_order(groups: Ints) -> Ints:
    """Renumber from 1 in order of first appearance."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return (np.argsort(np.argsort(first)) + 1).astype(np.int32)[inverse]
