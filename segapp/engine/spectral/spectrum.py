"""The lowest eigenvalues and eigenvectors of a graph's Laplacian, with none missed.

Image graphs nearly fall apart, so eigenvalues repeat, and one run of an iterative solver skips
some. The graph is split where its links are negligible, and in each block Sylvester's law of
inertia counts the eigenvalues that there should be; the solver runs again until it has them all.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from segapp.core.arrays import Floats, Ints, frozen
from segapp.core.progress import checkpoint
from segapp.core.settings import Laplacian
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral import lanczos

ZERO = 1e-9
"""An eigenvalue below this belongs to a part that has come loose."""
_TOLERANCE = 2e-5  # of an eigenvector's residual; its eigenvalue is good to the square of this
_DENSE_SIZE = 100


@dataclass(frozen=True, eq=False)
class Spectrum:
    values: Floats
    """Ascending. Where more parts are loose than values were asked for, the largest are kept."""
    embedding: Floats
    """One eigenvector per column; those of the normalized Laplacian are rescaled by D^-½."""


def find_spectrum(graph: Graph, laplacian: Laplacian, count: int) -> Spectrum:
    """The `count` lowest eigenpairs of D - W (weighted) or I - D^-½ W D^-½ (normalized)."""
    size, degrees = len(graph), graph.degrees()
    count = min(count, size)
    starts, neighbours, weights = graph.rows()
    scale, diagonal = np.ones(size), degrees
    if laplacian == "normalized":
        diagonal = (degrees > 0).astype(float)  # an isolated node has eigenvalue 0
        scale = 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
    scaled = weights * np.repeat(scale, np.diff(starts)) * scale[neighbours]
    links = starts, neighbours, frozen(scaled)

    order, bounds = _blocks(links, graph.topology.order)
    place = np.argsort(order).astype(np.int32)
    found: list[tuple[float, Ints, Floats]] = []
    loose = 0
    for start, stop in itertools.pairwise(bounds):
        nodes = order[start:stop]
        block = lanczos.subgraph(links, nodes, place, start)
        values, vectors = _lowest(block, diagonal[nodes], min(count, len(nodes)))
        found += [(value, nodes, vector) for value, vector in zip(values, vectors, strict=True)]
        loose += int((values < ZERO).sum())
        if loose >= count:
            break
    found.sort(key=lambda pair: max(pair[0], ZERO))  # stable, so large blocks stay first
    values, embedding = np.empty(count), np.zeros((count, size))
    for row, (value, nodes, vector) in enumerate(found[:count]):
        values[row] = max(value, 0)
        embedding[row, nodes] = vector * scale[nodes] * np.sign(vector[np.abs(vector).argmax()])
    embedding = np.ascontiguousarray(embedding.T)
    if laplacian == "normalized":
        _settle_weak_nodes(graph, degrees, values, embedding)
    return Spectrum(np.sort(values), embedding)


def _blocks(links: lanczos.Rows, order: Ints) -> tuple[Ints, Ints]:
    """Sort the nodes by connected block, largest first, and return where the blocks start."""
    blocks, _ = lanczos.components(lanczos.writable(links), np.ones(len(order)), lanczos.NEGLIGIBLE)
    sizes = np.bincount(blocks)
    ranking = np.argsort(-sizes, kind="stable")[:-1]
    rank = np.empty_like(sizes)
    rank[ranking] = np.arange(len(ranking))
    starts = np.append(0, sizes[ranking].cumsum()).astype(np.int32)
    return order[np.argsort(rank[blocks[order]], kind="stable")], starts


def _lowest(links: lanczos.Rows, diagonal: Floats, count: int) -> tuple[Floats, Floats]:
    """The lowest eigenpairs of diag(diagonal) - links, with one eigenvector per row."""
    size = len(diagonal)
    if size == 1:
        return diagonal, np.ones((1, 1))
    if size <= max(_DENSE_SIZE, 3 * count):
        matrix = np.diag(diagonal) - sparse.csr_array(links[::-1], shape=(size, size)).toarray()
        values, vectors = linalg.eigh(matrix, driver="evd", check_finite=False)
        return values[:count], vectors.T[:count]

    factor = lanczos.factorise(links, diagonal, lanczos.SHIFT)
    values, vectors = np.empty(0), np.empty((0, size))
    wanted = count
    while wanted > 0:
        more_values, more_vectors = _converge(factor, vectors, wanted)
        values, vectors = np.append(values, more_values), np.vstack([vectors, more_vectors])
        last = np.sort(values)[count - 1]
        below = last - max(1e-7 * last, ZERO)
        pivots = lanczos.factorise(links, diagonal, -below)[3]
        missed = np.count_nonzero(pivots < 0) - np.count_nonzero(values < below)
        progressed = wanted == count == len(values) or more_values.min() < last
        wanted = min(int(missed), count, size - len(values)) if progressed else 0
    lowest = np.argsort(values, kind="stable")[:count]
    return values[lowest], vectors[lowest]


def _converge(factor: lanczos.Factor, known: Floats, count: int) -> tuple[Floats, Floats]:
    """Iterate at right angles to the `known` eigenvectors until `count` more have converged."""
    offset, size = known.shape
    basis, alpha, beta = known, np.empty(size), np.empty(size)
    steps = 0
    while True:
        checkpoint()
        stop = min(size - offset, steps + 6 + count // 4 if steps else 2 * count + 18)
        if len(basis) <= offset + stop:
            basis = np.vstack([basis, np.empty((stop + count + 12, size))])
        lanczos.iterate(factor, basis, offset, steps, stop, alpha, beta)
        steps = stop
        inverses, mixtures = linalg.eigh_tridiagonal(
            alpha[:steps], beta[: steps - 1], check_finite=False
        )
        inverses, mixtures = inverses[-count:], mixtures[:, -count:]
        residuals = np.abs(beta[steps - 1] * mixtures[-1])
        if (residuals <= _TOLERANCE * inverses).all() or steps == size - offset:
            return 1 / inverses - lanczos.SHIFT, mixtures.T @ basis[offset : offset + steps]


def _settle_weak_nodes(graph: Graph, degrees: Floats, values: Floats, embedding: Floats) -> None:
    """D^-½ magnifies rounding at a barely linked node; its neighbours give its true value."""
    weak = np.flatnonzero((degrees > 0) & (degrees < 1e-6 * degrees.mean()))
    low = np.flatnonzero(values < 0.5)
    if len(weak):
        links = graph.matrix()[weak]
        links.data /= np.repeat(degrees[weak], np.diff(links.indptr))
        embedding[np.ix_(weak, low)] = links @ embedding[:, low] / (1 - values[low])
