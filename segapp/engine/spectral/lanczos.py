"""Kernels for the low end of a graph's spectrum, and for the cuts that follow from it.

All solve L v = λ M v, L being the Laplacian and M a diagonal matrix of node masses, in the
symmetric form A = M^-½ L M^-½. Lanczos iteration runs on (A + shift)^-1, through an up-looking
sparse LDLᵀ factorisation along the elimination tree. A recursive cut solves thousands of small
problems, for which the call overhead of SciPy's solvers would be most of the time.
"""

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.engine.jit import helper, kernel

Rows = tuple[Ints, Ints, Floats]
"""A sparse matrix: where each row starts, then the columns and values."""
Factor = tuple[Ints, Ints, Floats, Floats]
"""The columns of L, stored like `Rows`, then the pivots."""

SHIFT = 1e-8
NEGLIGIBLE = 1e-10
"""An entry of A below this does not hold a graph together."""
_HARMLESS = 1e-12  # a cosine between two Lanczos vectors; the method bears up to 1e-8


def writable(weights: Rows) -> Rows:
    """A copy of the kind that `subgraph` returns, and the other kernels are compiled for."""
    return weights[0].copy(), weights[1].copy(), weights[2].copy()


@kernel
def subgraph(weights: Rows, nodes: Ints, place: Ints, offset: int) -> Rows:
    """The rows among `nodes`, renumbered from 0; the `place` of `nodes[i]` is offset + i."""
    starts, neighbours, values = weights
    room = 0
    for node in nodes:
        room += starts[node + 1] - starts[node]
    sub_starts, columns = np.empty(len(nodes) + 1, np.int32), np.empty(room, np.int32)
    sub_values, count = np.empty(room), 0
    for i, node in enumerate(nodes):
        sub_starts[i] = count
        for entry in range(starts[node], starts[node + 1]):
            column = place[neighbours[entry]] - offset
            if 0 <= column < len(nodes):
                columns[count], sub_values[count] = column, values[entry]
                count += 1
    sub_starts[len(nodes)] = count
    return sub_starts, columns, sub_values


@kernel
def factorise(links: Rows, diagonal: Floats, shift: float) -> Factor:
    """Factor diag(diagonal + shift) - links. As many pivots are negative as eigenvalues are."""
    starts, neighbours, values = links
    size = len(diagonal)
    parent, seen = np.empty(size, np.uint32), np.empty(size, np.int32)
    first = np.zeros(size + 1, np.int64)
    for k in range(size):
        parent[k], seen[k] = size, k
        for entry in range(starts[k], starts[k + 1]):
            i = np.uint32(neighbours[entry])
            while i < k and seen[i] != k:
                parent[i] = min(parent[i], k)
                first[i + 1] += 1
                seen[i], i = k, parent[i]
    filled = np.empty(size, np.int64)
    for k in range(size):
        first[k + 1] += first[k]
        filled[k] = first[k]

    rows, lower = np.empty(first[size], np.uint32), np.empty(first[size])
    pivots, work, pending = np.empty(size), np.zeros(size), np.empty(size, np.int32)
    for k in range(size):
        top, seen[k] = size, k
        for entry in range(starts[k], starts[k + 1]):
            i, length = np.uint32(neighbours[entry]), 0
            if i < k:
                work[i] = -values[entry]
            while i < k and seen[i] != k:
                pending[length], seen[i] = i, k
                i, length = parent[i], length + 1
            for step in range(length - 1, -1, -1):
                top -= 1
                pending[top] = pending[step]
        pivot = diagonal[k] + shift
        for position in range(top, size):
            column = np.uintp(pending[position])
            value, end = work[column], np.uintp(filled[column])
            for p in range(np.uintp(first[column]), end):
                work[rows[p]] -= lower[p] * value
            share = value / pivots[column]
            rows[end], lower[end], work[column] = k, share, 0.0
            pivot -= value * share
            filled[column] += 1
        pivots[k] = pivot
    return first, rows, lower, pivots


@helper
def _solve(factor: Factor, vector: Floats) -> None:
    first, rows, lower, pivots = factor
    for k in range(len(pivots)):
        value = vector[k]
        for p in range(np.uintp(first[k]), np.uintp(first[k + 1])):
            vector[rows[p]] -= lower[p] * value
    for k in range(len(pivots) - 1, -1, -1):
        value = vector[k] / pivots[k]
        for p in range(np.uintp(first[k]), np.uintp(first[k + 1])):
            value -= lower[p] * vector[rows[p]]
        vector[k] = value


@helper
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@helper
def _remove(vector: Floats, unit: Floats, least: float) -> float:
    """Take away the share of `unit` in `vector`, if it is above `least`, and return it."""
    share = _dot(vector, unit)
    for i in range(len(vector) if abs(share) > least else 0):
        vector[i] -= share * unit[i]
    return share


@helper
def _orthonormalise(basis: Floats, row: int) -> float:
    """Make a row a unit vector at right angles to those above it; return its length before."""
    vector = basis[row]
    length = np.sqrt(_dot(vector, vector))
    for _ in range(3):
        for earlier in range(row):
            _remove(vector, basis[earlier], _HARMLESS * length)
        before, length = length, np.sqrt(_dot(vector, vector))
        if length > 0.5 * before:  # little cancelled, so little rounding error is left
            break
    scale = 1 / length if length > 0 else 0.0
    for i in range(len(vector)):
        vector[i] *= scale
    return float(length)


@helper
def _start(basis: Floats, row: int) -> None:
    """Fill a row with noise that is the same on every machine."""
    state = 12345 + 7919 * row
    for i in range(basis.shape[1]):
        state = (state * 48271) % 2147483647
        basis[row, i] = state / 2147483647 - 0.5
    _orthonormalise(basis, row)


@kernel
def iterate(
    factor: Factor, basis: Floats, known: int, start: int, stop: int, alpha: Floats, beta: Floats
) -> None:
    """Do Lanczos steps start..stop, whose vectors follow `known` eigenvectors in `basis`.

    `alpha` and `beta` receive the diagonal and off-diagonal of the tridiagonal matrix.
    """
    if start == 0:
        _start(basis, known)
    for step in range(start, stop):
        row = known + step
        vector = basis[row + 1]
        for i in range(len(vector)):
            vector[i] = basis[row, i]
        _solve(factor, vector)
        if step:
            _remove(vector, basis[row - 1], 0.0)
        alpha[step] = _remove(vector, basis[row], 0.0)
        beta[step] = _orthonormalise(basis, row + 1)
        if beta[step] <= 1e-12 * alpha[step]:  # the space is exhausted: eigenvalues repeat
            beta[step] = 0.0
            _start(basis, row + 1)


@helper
def _top_eigenvector(
    alpha: Floats, beta: Floats, size: int, vector: Floats, pivots: Floats
) -> float:
    """The largest eigenvalue of a tridiagonal matrix by bisection; `vector` gets its vector."""
    low = high = 0.0
    for i in range(size):
        low = max(low, alpha[i])
        high = max(high, alpha[i] + beta[i] + (beta[i - 1] if i else 0.0))
    high *= 1.001
    for attempt in range(25):
        trial = (low + high) / 2 if attempt < 24 else high * (1 + 1e-12)
        definite = True
        for i in range(size):
            pivots[i] = trial - alpha[i] - (beta[i - 1] ** 2 / pivots[i - 1] if i else 0.0)
            definite &= pivots[i] > 0
        low, high = (low, trial) if definite else (trial, high)
    for i in range(size):
        vector[i] = 1.0
    for _ in range(2):  # inverse iteration, through the pivots of the last trial
        for i in range(1, size):
            vector[i] += beta[i - 1] / pivots[i - 1] * vector[i - 1]
        for i in range(size - 1, -1, -1):
            vector[i] = (vector[i] + (beta[i] * vector[i + 1] if i < size - 1 else 0.0)) / pivots[i]
    length = np.sqrt(_dot(vector[:size], vector[:size]))
    for i in range(size):
        vector[i] /= length
    return high


@kernel
def fiedler(weights: Rows, masses: Floats) -> Floats:
    """The eigenvector of the second-lowest eigenvalue, for a graph of two or more nodes."""
    starts, neighbours, values = weights
    size = len(masses)
    most = min(size - 1, 48)
    basis, scaled, diagonal = np.empty((most + 2, size)), np.empty(len(values)), np.zeros(size)
    scale, largest = np.empty(size), 1e-300
    for i in range(size):
        basis[0, i] = np.sqrt(masses[i])
        scale[i] = 1 / basis[0, i]
    for i in range(size):
        for entry in range(starts[i], starts[i + 1]):
            scaled[entry] = values[entry] * scale[i] * scale[neighbours[entry]]
            diagonal[i] += values[entry] / masses[i]
        largest = max(largest, diagonal[i])
    known, steps = min(size, 1), min(size, 0)  # as literals, they would compile the callees anew
    _orthonormalise(basis, steps)
    factor = factorise((starts, neighbours, scaled), diagonal, SHIFT * max(largest, NEGLIGIBLE))

    alpha, beta, ritz, pivots = np.empty(most), np.empty(most), np.empty(most), np.empty(most)
    while steps < most:
        stop = min(most, steps + 3 if steps else 6)
        iterate(factor, basis, known, steps, stop, alpha, beta)
        steps = stop
        value = _top_eigenvector(alpha, beta, steps, ritz, pivots)
        if abs(beta[steps - 1] * ritz[steps - 1]) < 1e-3 * value:
            break
    vector = np.zeros(size)
    for step in range(steps):
        for i in range(size):
            vector[i] += ritz[step] * basis[step + 1, i] * scale[i]
    return vector


@kernel
def components(weights: Rows, masses: Floats, weakest: float) -> tuple[Ints, int]:
    """Number the parts that links stronger than `weakest` times the lesser mass hold together."""
    starts, neighbours, values = weights
    size = len(masses)
    part, queue = np.zeros(size, np.int32), np.empty(size, np.int32)
    count = head = tail = 0
    for origin in range(size):
        if part[origin]:
            continue
        count += 1
        part[origin], queue[tail], tail = count, origin, tail + 1
        while head < tail:
            node, head = queue[head], head + 1
            for entry in range(starts[node], starts[node + 1]):
                other = neighbours[entry]
                if not part[other] and values[entry] > weakest * min(masses[node], masses[other]):
                    part[other], queue[tail], tail = count, other, tail + 1
    return part, count


@helper
def _argsort(keys: Floats) -> Ints:
    """A merge sort; Numba's own takes seconds to compile."""
    size = len(keys)
    order, spare = np.empty(size, np.uint32), np.empty(size, np.uint32)
    for i in range(size):
        order[i] = i
    width = 1
    while width < size:
        for start in range(0, size, 2 * width):
            middle, stop = min(start + width, size), min(start + 2 * width, size)
            a, b = start, middle
            for i in range(start, stop):
                if b == stop or (a < middle and keys[order[a]] <= keys[order[b]]):
                    spare[i], a = order[a], a + 1
                else:
                    spare[i], b = order[b], b + 1
        order, spare, width = spare, order, 2 * width
    return order


@kernel
def sweep(weights: Rows, masses: Floats, vector: Floats) -> tuple[Ints, Floats, Floats]:
    """Rank the nodes by `vector`. For each prefix, return the weight cut and the mass within."""
    starts, neighbours, values = weights
    order = _argsort(vector)
    ranks, cuts, within = np.empty(len(order), np.int32), np.empty(len(order)), np.empty(len(order))
    for rank, node in enumerate(order):
        ranks[node] = rank
    cut = mass = 0.0
    for rank, node in enumerate(order):
        for entry in range(starts[node], starts[node + 1]):
            cut += values[entry] if ranks[neighbours[entry]] > rank else -values[entry]
        mass += masses[node]
        cuts[rank], within[rank] = max(cut, 0.0), mass
    return ranks, cuts, within


@kernel
def bisect(
    start: int,
    stop: int,
    weights: Rows,
    all_masses: Floats,
    exponent: float,
    order: Ints,
    place: Ints,
    parts: Ints,
    middles: Ints,
    costs: Floats,
) -> None:
    """Find the best cut of each part, which is a range of `order`, and sort its sides apart.

    A cut costs its weight times (1 / mass of one side + 1 / mass of the other) ** exponent.
    """
    for part in range(start, stop):
        offset, size = parts[part, 0], parts[part, 1] - parts[part, 0]
        nodes, masses = np.empty(size, np.int32), np.empty(size)
        for i in range(size):
            nodes[i] = order[offset + i]
            masses[i] = all_masses[nodes[i]]
        links = subgraph(weights, nodes, place, offset)
        pieces, count = components(links, masses, np.float64(1e-7))
        if count > 1:
            vector = np.empty(size)
            for i in range(size):
                vector[i] = pieces[i]
        else:
            vector = fiedler(links, masses)
        ranks, cuts, within = sweep(links, masses, vector)
        total, best, chosen = within[size - 1], np.inf, 0
        for i in range(size - 1):
            balance = 1 / within[i] + 1 / max(total - within[i], 1e-300)
            if exponent != 1:
                balance **= exponent
            # The slight extra weight picks the most even of several free cuts: a shallower tree.
            score = (cuts[i] + 1e-7 * total) * balance
            if score < best:
                best, chosen, costs[part] = score, i, cuts[i] * balance
        middles[part] = offset + chosen + 1
        left, right = offset, middles[part]
        for i in range(size):  # each side keeps its order of elimination
            if ranks[i] <= chosen:
                order[left], place[nodes[i]], left = nodes[i], left, left + 1
            else:
                order[right], place[nodes[i]], right = nodes[i], right, right + 1
