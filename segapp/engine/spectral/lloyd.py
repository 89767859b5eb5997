"""Lloyd's k-means. scikit-learn gives the same groups, but takes 60 MB and 0.6 s to import."""

import numpy as np

from segapp.core.arrays import Floats, Ints

_MOST_STEPS = 300
_SETTLED = 1e-4  # the centres' squared move, as a share of the points' variance


def from_centres(points: Floats, centres: Floats) -> Ints:
    """Each point's group, counted from 0."""
    mean = points.mean(0)  # distances round less near the origin
    return _settle(points - mean, centres - mean)[0]


def best_of(starts: int, points: Floats, count: int, seed: int) -> Ints:
    """The tightest `count` groups from several starts by chance."""
    points, chance = points - points.mean(0), np.random.RandomState(seed)
    tries = [_settle(points, _spread_centres(points, count, chance)) for _ in range(starts)]
    return min(tries, key=lambda found: np.square(points - found[1][found[0]]).sum())[0]


def _settle(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    count, least_move = len(centres), _SETTLED * points.var(0).mean()
    groups, ids = _nearest(points, centres), np.arange(count)[:, None]
    sums, summed = np.zeros_like(centres), np.full_like(groups, -1)
    for _ in range(_MOST_STEPS):
        if (empty := np.flatnonzero(np.bincount(groups, minlength=count) == 0)).size:
            misfits = np.square(points - centres[groups]).sum(1)
            if misfits.max() > 0:  # or else there are fewer distinct points than groups
                groups[np.argsort(-misfits, kind="stable")[: len(empty)]] = empty
        sizes = np.bincount(groups, minlength=count)[:, None]
        moved = np.flatnonzero(groups != summed)  # soon only a few
        sums += np.subtract(groups[moved] == ids, summed[moved] == ids, dtype=float) @ points[moved]
        summed = groups
        before, centres = centres, np.where(sizes, sums / np.maximum(sizes, 1), centres)
        groups = _nearest(points, centres)
        if np.square(centres - before).sum() <= least_move:
            break
    return groups, centres


def _nearest(points: Floats, centres: Floats) -> Ints:
    scores = points @ (-2 * centres.T)
    scores += np.square(centres).sum(1)
    nearest: Ints = scores.argmin(1)
    return nearest


def _spread_centres(points: Floats, count: int, chance: np.random.RandomState) -> Floats:
    """Greedy k-means++, after Arthur and Vassilvitskii (2007)."""
    size, squares = len(points), np.square(points).sum(1)

    def distances(chosen: Ints) -> Floats:
        squared: Floats = squares[chosen, None] - 2 * points[chosen] @ points.T + squares
        return squared.clip(0)

    chosen = [chance.choice(size, p=np.full(size, 1 / size))]
    closest = distances(np.array(chosen))[0]
    for _ in range(count - 1):
        draws = chance.uniform(size=2 + int(np.log(count))) * closest.sum()
        candidates = np.searchsorted(closest.cumsum(), draws).clip(max=size - 1)
        outcomes = np.minimum(closest, distances(candidates))
        best = outcomes.sum(1).argmin()
        chosen.append(candidates[best])
        closest = outcomes[best]
    return points[chosen]
