"""Whether some planes are a stack or a film.

In a stack objects swell and vanish where they are, and the ends are emptier. In a film they keep
their size, and move. The limits were set on drawn films and stacks, and on two stacks of embryos.
"""

from typing import Literal, NamedTuple

import numpy as np

from segapp.core.arrays import Array, Mask
from segapp.core.guessing.glimpse import ReadPlanes, busiest_window, foreground, smoothed

Guess = Literal["", "Z", "T"]
"""Empty where the pixels do not make it clear."""

_LEAST_PLANES = 4
_PLACES = 5
_LAGS = 1, 2, 4, 8, 16, 32
_LEAST_AREA = 20
_LEAST_PAIRS = 6
_LEAST_CHANGE = 0.1  # of an object's radius, to stand out from the noise of its outline
_EMPTIER = 0.4
_STEADY_CONTRAST = 0.25
_MOST_VANISHED = 0.2


class _Changes(NamedTuple):
    """Of the typical object from one plane to another, in its radius."""

    shift: float
    swelling: float
    vanished: float
    """The share of objects that overlap none in the other plane."""


def guess_axis(
    read: ReadPlanes, shape: tuple[int, int, int], may_be_neither: bool = False
) -> Guess:
    """With `may_be_neither`, the planes may be unrelated pictures, such as a well's fields."""
    count = shape[0]
    if count < _LEAST_PLANES or min(shape[1:]) < 16:
        return ""
    y, x, channel = busiest_window(read, shape)
    planes: dict[int, Array] = {}

    def plane(index: int) -> Array:
        if index not in planes:
            planes[index] = smoothed(read(slice(index, index + 1), y, x)[..., channel])[0]
        return planes[index]

    places = sorted({round(place) for place in np.linspace(0, count - 1, _PLACES).tolist()})
    if may_be_neither and not _are_related(plane(count // 2 - 1), plane(count // 2)):
        return ""
    contrasts = [float(plane(place).std()) for place in places]
    # Bleaching dims one end of a film, but never both.
    if max(contrasts[0], contrasts[-1]) < _EMPTIER * max(contrasts):
        return "Z"
    masks = {place: foreground(plane(place)) for place in places}
    is_steady = min(contrasts) > _STEADY_CONTRAST * max(contrasts)
    is_steady &= all(mask is not None for mask in masks.values())
    for lag in (lag for lag in _LAGS if lag <= count // 2):
        others = {place: place + lag if place + lag < count else place - lag for place in places}
        changes = _changes([(masks[a], foreground(plane(b))) for a, b in others.items()])
        if changes is None:
            break
        if max(changes.shift, changes.swelling) < _LEAST_CHANGE:
            continue
        if changes.swelling > 1.5 * changes.shift:
            return "Z"
        is_moving = changes.shift > 3 * changes.swelling and changes.vanished < _MOST_VANISHED
        return "T" if is_moving and is_steady else ""
    return ""


def _are_related(first: Array, second: Array) -> bool:
    ours, theirs = foreground(first), foreground(second)
    if ours is None or theirs is None:
        return False
    return bool(np.count_nonzero(ours & theirs) > 0.5 * np.count_nonzero(ours | theirs))


def _changes(pairs: list[tuple[Mask | None, Mask | None]]) -> _Changes | None:
    shifts, swellings, vanished = [], [], []
    for before, after in pairs:
        if before is None or after is None:
            continue
        (ours, radii, centres), (theirs, later_radii, later_centres) = map(
            _objects, (before, after)
        )
        both = (ours > 0) & (theirs > 0)
        codes, overlaps = np.unique(
            ours[both].astype(int) * len(later_radii) + theirs[both], return_counts=True
        )
        # Each object's greatest overlap comes last, and so stays.
        partners = dict(divmod(c, len(later_radii)) for c in codes[overlaps.argsort()].tolist())
        for a in np.flatnonzero(radii).tolist():
            vanished.append(a not in partners)
            if b := partners.get(a):
                shifts.append(np.hypot(*(centres[a] - later_centres[b])) / radii[a])
                swellings.append(abs(later_radii[b] / radii[a] - 1))
    if len(shifts) < _LEAST_PAIRS:
        return None
    return _Changes(float(np.median(shifts)), float(np.median(swellings)), float(np.mean(vanished)))


def _objects(mask: Mask) -> tuple[Array, Array, Array]:
    """Labels, and by label the radius and the centre. Specks and the background have radius 0."""
    from scipy import ndimage

    labels, _ = ndimage.label(mask)
    rows, columns = np.nonzero(labels)
    owners = labels[rows, columns]
    areas = np.bincount(owners, minlength=1)
    sums = [np.bincount(owners, along, len(areas)) for along in (rows, columns)]
    is_kept = areas >= _LEAST_AREA
    centres = np.column_stack(sums) / areas.clip(1)[:, None]
    return labels * is_kept[labels], np.sqrt(areas / np.pi) * is_kept, centres
