"""Choose and scale eigenvectors for the eye.

A crumb that is barely linked has an eigenvector of its own, and huge entries in others. So nodes
count by their area here, and a crumb decides nothing.
"""

import numpy as np

from segapp.core.arrays import Floats, Ints, Mask

# Shares of the area, chosen by eye on photographs and on images of nuclei and tissue.
_OUTLYING = 0.03  # at each end of a vector
_CRUMB, _BROAD = 0.02, 0.12
_RIM = 0.2  # the room that outliers get, beside 1 for the rest
_ROUNDING = 1e-7


def robustly_scaled(vector: Floats, areas: Floats) -> Floats:
    """From -1 to 1: linear for nearly all of the area, and logarithmic in a rim for the rest."""
    if not len(vector):
        return vector
    shares = [_OUTLYING, 0.5, 1 - _OUTLYING]
    low, middle, high = np.quantile(vector, shares, weights=areas, method="inverted_cdf")
    centre = 0 if low < 0 < high else middle
    away, reach = np.abs(vector - centre), max(high - centre, centre - low)
    noise = _ROUNDING * np.abs(vector).max()
    if away.max() <= noise:
        return np.zeros(len(vector))
    away /= reach if reach > noise else away.max()
    beyond = np.log(np.maximum(away, 1))
    tones = np.minimum(away, 1) + _RIM * beyond / max(beyond.max(), _RIM)
    scaled: Floats = np.sign(vector - centre) * tones / tones.max()
    return scaled


def telling_vectors(embedding: Floats, areas: Floats, enough: float = _BROAD) -> Ints:
    """The columns in order; those spread over less than `enough` last, the broadest first."""
    breadths = _breadths(embedding, areas)
    return np.argsort(-np.minimum(breadths, enough), kind="stable")


def in_crumbs(embedding: Floats, areas: Floats) -> Mask:
    """The nodes that the eigenvectors before the first telling one point at."""
    earlier = embedding[:, : telling_vectors(embedding, areas, _CRUMB)[0]]
    away = np.abs(_centred(earlier, areas))
    return np.asarray((away > 0.3 * away.max(0)).any(1))


def _centred(embedding: Floats, areas: Floats) -> Floats:
    """A constant column becomes exactly 0."""
    centred = embedding - np.einsum("n,nk->k", areas / areas.sum(), embedding)
    varies = np.abs(centred).max(0) > 1e-4 * np.abs(embedding).max(0)
    return np.where(varies, centred, 0)


def _breadths(embedding: Floats, areas: Floats) -> Floats:
    """The share of the area that each column is spread over: its participation ratio."""
    squares = _centred(embedding, areas) ** 2
    squares /= np.maximum(squares.max(0), 1e-300)
    second, fourth = (np.einsum("n,nk->k", areas / areas.sum(), x) for x in (squares, squares**2))
    breadths: Floats = second**2 / np.maximum(fourth, 1e-300)
    return breadths
