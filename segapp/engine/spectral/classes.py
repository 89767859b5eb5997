"""From the spectrum's clusters to classes: how many, where their borders lie, and their ids."""

import numpy as np
import scipy  # it loads `spatial`, which is slow to import, on first use
from scipy import sparse

from segapp.core.arrays import Floats, Ints
from segapp.engine.spectral.kmeans import cluster_embedding, number_in_order
from segapp.engine.spectral.spectrum import Spectrum
from segapp.engine.superpixels.borders import Borders
from segapp.engine.superpixels.nodes import Superpixels

MOST_SUGGESTED = 8
_DISTINCT = 10  # feature units
# The next four are fitted on drawn phases, the alloy, and half of the blood and H&E images.
SPARE_CLUSTERS = 2
_CRUMB = 0.035  # of the image; a cluster with a core this small counts half
_FARTHEST = 1.3  # deviations of the whole image; dirt is no more distinct for lying farther out
_MINGLING = 0.3  # how much a long common border favours a join
_ROUNDS = 3
_REACH = 4  # steps over the graph, within which a class's own look is sought
_LOYALTY = 1.0  # how far a superpixel leans toward the class that surrounds it


def class_gap(spectrum: Spectrum, features: Floats, superpixels: Superpixels) -> int:
    """The widest relative step among the first few eigenvalues, less any that are due to crumbs."""
    values, is_even = spectrum.values, np.ptp(features, axis=0).max() < _DISTINCT
    if len(values) < 3 or is_even:
        return 1
    # The step up from the first eigenvalue, which is always 0, says nothing.
    count = int(np.diff(np.log(values[1:] + 0.015 * values[-1] + 1e-9)).argmax()) + 2
    groups, areas = cluster_embedding(spectrum, count, count, 0) - 1, superpixels.areas
    # A speck of a common material seems rough, since it is all rim.
    is_small = np.bincount(groups, areas) < _CRUMB * areas.sum()
    colours = _group_means(groups, superpixels.means, areas)
    is_alike = scipy.spatial.distance.cdist(colours[is_small], colours[~is_small]) < _DISTINCT
    return len(colours) - int(is_alike.any(1).sum())


def _group_means(groups: Ints, features: Floats, areas: Floats) -> Floats:
    sums = np.column_stack([np.bincount(groups, areas * column) for column in features.T])
    means: Floats = sums / np.bincount(groups, areas)[:, None]
    return means


def number_classes(classes: Ints, brightness: Floats, areas: Floats) -> Ints:
    """From dark to bright, so that their order repeats."""
    groups = classes - 1
    order = np.argsort(np.bincount(groups, areas * brightness) / np.bincount(groups, areas))
    labels: Ints = (np.argsort(order) + 1).astype(np.int32)[groups]
    return labels


def border_shares(size: int, borders: Borders) -> sparse.csr_array:
    """Row i has the share of node i's outline that each of its neighbours takes."""
    ends, others = borders.pairs.ravel(), borders.pairs[:, ::-1].ravel()
    lengths = borders.lengths.repeat(2)
    shares = lengths / np.bincount(ends, lengths, size)[ends]
    return sparse.csr_array((shares.astype(np.float32), (ends, others)), shape=(size, size))


def look_nearby(
    features: Floats, weights: Floats, contact: Floats, shares: sparse.csr_array, reach: int
) -> Floats:
    """Around each node, the mean features of the nodes that have weight. Cores count most."""
    weights = weights * _coreness(contact)
    nearby = np.column_stack([weights, features * weights[:, None]]).astype(np.float32)
    for _ in range(reach):
        nearby += shares @ nearby
    looks: Floats = nearby[:, 1:] / np.maximum(nearby[:, :1], 1e-20)
    return looks


def settle_rims(classes: Ints, features: Floats, areas: Floats, borders: Borders) -> Ints:
    """Of its own class and those that it touches, give each node the one most like it nearby.

    Superpixels along a border are mixtures, which the clustering gives to whichever class varies
    more. That would add to its area all along the border.
    """
    shares = border_shares(len(classes), borders)
    for _ in range(_ROUNDS):
        best, least = classes.copy(), np.full(len(classes), np.inf)
        for label in np.unique(classes):
            is_member = classes == label
            contact = shares @ is_member.astype(np.float32)
            looks = look_nearby(features, is_member * areas, contact, shares, _REACH)
            nodes = np.flatnonzero(is_member | (contact > 0))
            unlike = np.linalg.norm(features[nodes] - looks[nodes], axis=1)
            costs = unlike * np.exp(-_LOYALTY * contact[nodes])
            is_better = costs < least[nodes]
            best[nodes[is_better]], least[nodes[is_better]] = label, costs[is_better]
        classes = best
    return number_in_order(classes)


def join_clusters(
    clusters: Ints, count: int, features: Floats, areas: Floats, borders: Borders
) -> Ints:
    """Join the most alike clusters until `count` are left.

    Unlike in k-means, size hardly matters, so a wide background is joined before a rare class is
    lost. Only crumbs and rims, which have next to no core, are cheap to give up.
    """
    groups, (first, second) = clusters - 1, borders.pairs.T
    inner = borders.lengths * (groups[first] == groups[second])
    ends = borders.pairs.ravel()
    outlines = np.bincount(ends, borders.lengths.repeat(2), len(groups))
    contact = np.bincount(ends, inner.repeat(2), len(groups)) / np.maximum(outlines, 1e-9)
    cores = areas * _coreness(contact) / areas.sum()
    centred = features - areas @ features / areas.sum()
    farthest = _FARTHEST**2 * areas @ (centred**2).sum(1) / areas.sum()
    while (size := groups.max() + 1) > count:
        means = _group_means(groups, features, areas)
        unlike = np.minimum(scipy.spatial.distance.cdist(means, means, "sqeuclidean"), farthest)
        slightness = 1 + _CRUMB / np.bincount(groups, cores)
        shared = np.bincount(groups[first] * size + groups[second], borders.lengths, size**2)
        shared = shared.reshape(size, size) + shared.reshape(size, size).T
        around = np.sqrt(shared.sum(1)) + 1e-9
        mingling = (0.02 + shared / np.outer(around, around)) ** _MINGLING
        costs = unlike / np.add.outer(slightness, slightness) / mingling
        np.fill_diagonal(costs, np.inf)
        kept, joined = divmod(int(costs.argmin()), size)
        groups = number_in_order(np.where(groups == joined, kept, groups)) - 1
    return groups + 1


def _coreness(contact: Floats) -> Floats:
    """About 1 for a node that touches only its own class, and about 0 on a rim."""
    coreness: Floats = np.square(np.square(contact)) + 0.01
    return coreness


def classes_of(
    clusters: Ints,
    count: int,
    features: Floats,
    superpixels: Superpixels,
    borders: Borders,
    is_colour: bool,
) -> Ints:
    """At most `count` classes from the spectrum's clusters, which may be more."""
    areas, means = superpixels.areas, superpixels.means
    classes = join_clusters(clusters, count, features, areas, borders)
    classes = settle_rims(classes, features, areas, borders)
    return number_classes(classes, means[:, 0] if is_colour else means.mean(1), areas)
