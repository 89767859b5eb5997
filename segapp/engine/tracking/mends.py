"""Carry out a frame's mends on its pixels."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Floats, Labels, Mask
from segapp.core.boxes import Box, corner_of, hull, padded, shape_of, whole_box, within
from segapp.core.edits import UNTOUCHED, Edit
from segapp.core.labels import PackedLabels
from segapp.core.volume import Volume

# These were set by trial on the films of tests/benchmarks/tracks.py.
_BRIGHTNESS = 0.25, 3.0  # of what is expected
_LEAST_SIGNIFICANCE = 7.0  # of the mean over the rim, in its standard errors
_SIZES = 0.35, 2.2  # of what is expected
_LEAST_FULLNESS = 0.85
_MOST_CONTACT = 0.45  # of the outline, with other objects: more is their halo


class Expected(NamedTuple):
    """An object as the neighbouring frames have it, in pixels along Z, Y and X."""

    centroid: Floats
    covariance: Floats
    size: float
    brightness: float
    leeway: Floats
    """The deviation of its place."""


class Mend(NamedTuple):
    kind: Literal["join", "part", "recover"]
    labels: tuple[int, ...]
    """The masks to join, or the one to part."""
    expected: tuple[Expected, ...] = ()


def apply(
    mends: Sequence[Mend],
    labels: Labels,
    volume: Volume,
    channels: Sequence[int],
    is_dark: bool,
    t: int,
) -> Edit | None:
    """One edit for all of a frame's mends, or None if the pixels bear none out."""
    boxes = ndimage.find_objects(labels) if any(mend.labels for mend in mends) else []
    is_taken, made = labels > 0, []
    for mend in mends:
        own = [boxes[label - 1] for label in mend.labels if label <= len(boxes)]
        if None in own or len(own) < len(mend.labels):
            continue
        if mend.kind == "join":
            box = hull(own)
            masks = _joined(labels[box], mend.labels)
        elif mend.kind == "part":
            box = own[0]
            masks = _parted(labels[box] == mend.labels[0], box, mend.expected)
        else:
            box = _surroundings(mend.expected[0], labels.shape)
            values = volume.data[box][..., list(channels)].sum(-1, dtype=float)
            is_barred = is_taken[box] | ~np.isfinite(values)
            if volume.mask is not None:
                is_barred |= ~volume.mask[box]
            masks = _recovered(-values if is_dark else values, is_barred, box, mend.expected[0])
        for mask in masks:
            is_taken[box] |= mask
            made.append((box, mask))
    if not made:
        return None
    whole = hull([box for box, _ in made])
    pins = np.full(shape_of(whole), UNTOUCHED, np.int32)
    for number, (box, mask) in enumerate(made, 1):
        pins[within(box, whole)][mask] = number
    return Edit("objects", t, corner_of(whole), PackedLabels.of(pins), by_hand=False)


def _joined(labels: Labels, pieces: tuple[int, ...]) -> list[Mask]:
    """With the crack between them. Pieces with more than a crack between them stay apart."""
    one, other = (_grown(labels == piece, 2) for piece in pieces)
    if not (one & other).any():
        return []
    mask = np.isin(labels, pieces)
    closed = ~_grown(~(one | other), 2)
    return [mask | (closed & _grown(one, 2) & _grown(other, 2) & (labels == 0))]


def _parted(mask: Mask, box: Box, expected: Sequence[Expected]) -> list[Mask]:
    """Each pixel goes to the ellipsoid that it is deepest in, as those settle on their pixels."""
    places = np.argwhere(mask) + corner_of(box)
    centres = [one.centroid for one in expected]
    metrics = [np.linalg.inv(_spread(one)) for one in expected]
    for _ in range(4):
        offsets = places - np.array(centres)[:, None]
        owners = np.einsum("kni,kij,knj->kn", offsets, metrics, offsets).argmin(0)
        if np.bincount(owners, minlength=2).min() < 0.3 * min(one.size for one in expected):
            return []
        centres = [places[owners == part].mean(0) for part in (0, 1)]
    parts = np.full(mask.shape, -1)
    parts[mask] = owners
    return [parts == 0, parts == 1]


def _spread(expected: Expected) -> Floats:
    return np.nan_to_num(expected.covariance) + np.eye(3) / 12


def _radii(expected: Expected) -> Floats:
    """Of a round object, since it may have turned."""
    radii: Floats = 2 * np.sqrt(_spread(expected).diagonal())
    radii[1:] = np.sqrt(np.mean(radii[1:] ** 2))
    return radii


def _roaming(expected: Expected) -> Floats:
    """How far from where it is expected an object is looked for."""
    radii = _radii(expected)
    reach: Floats = np.minimum(0.5 * radii + 2.5 * expected.leeway, 2.5 * radii)
    return reach


def _surroundings(expected: Expected, shape: tuple[int, ...]) -> Box:
    reach = 1.8 * _radii(expected) + _roaming(expected) + 2
    starts, stops = ((expected.centroid + way * reach).astype(int).clip(0) for way in (-1, 1))
    return padded(tuple(map(slice, starts.tolist(), (stops + 1).tolist())), 0, shape)


def _recovered(values: Floats, is_barred: Mask, box: Box, expected: Expected) -> list[Mask]:
    """The blob near the expected place, if there is one of about that size and brightness."""
    if not values.size:
        return []
    is_clear, radii = ~_grown(is_barred, 1), _radii(expected)
    away = _squared_distances(box, expected.centroid, _roaming(expected))
    is_near = is_clear & (away < 1)
    if not is_near.any() or is_clear.sum() < 1.5 * expected.size:
        return []
    values = _flattened(values, is_barred, is_clear, radii)
    broad = _smoothed(values, is_clear, 0.45 * radii, least_weight=0.8)
    best = np.where(is_near, broad * (1 - 0.3 * away), -np.inf).argmax()
    peak = np.unravel_index(best, away.shape)
    if broad[peak] < 0.6 * _BRIGHTNESS[0] * expected.brightness:
        return []
    fine = _smoothed(values, is_clear, 0.18 * radii, least_weight=0.3)
    pieces, _ = ndimage.label((fine > 0.6 * broad[peak]) & ~is_barred)
    if not pieces[peak]:
        return []
    mask = (pieces == pieces[peak]) & (_squared_distances(whole_box(away.shape), peak, radii) < 3)
    mask = np.stack([ndimage.binary_fill_holes(plane) for plane in mask]) & ~is_barred
    size, grown = int(mask.sum()), _grown(mask, 1)
    rim = _grown(grown, max(2, round(radii[-1] / 3))) & ~grown & is_clear
    if not (_SIZES[0] < size / expected.size < _SIZES[1] and rim.any()):
        return []
    if is_barred[grown & ~mask].mean() > _MOST_CONTACT or _fullness(mask) < _LEAST_FULLNESS:
        return []
    contrast = values[mask].mean() - np.median(values[rim])
    # By the median, since the pixels next to a brilliant neighbour are far noisier than the rest.
    noise = 1.48 * np.median(np.abs(values - fine)[is_clear])
    # An object stands out on all sides; a slope, or the edge of something larger, does not.
    is_distinct = np.percentile(fine[rim], 85) < values[mask].mean() - 0.4 * contrast
    is_significant = contrast > _LEAST_SIGNIFICANCE * noise * np.sqrt(1 / size + 1 / rim.sum())
    is_alike = _BRIGHTNESS[0] < contrast / expected.brightness < _BRIGHTNESS[1]
    return [mask] if is_distinct and is_significant and is_alike else []


def _squared_distances(box: Box, centre: Iterable[float | np.integer], radii: Floats) -> Floats:
    z, y, x = (((a - c) / r) ** 2 for a, c, r in zip(np.ogrid[box], centre, radii, strict=True))
    squared: Floats = z + y + x
    return squared


def _flattened(values: Floats, is_barred: Mask, is_clear: Mask, radii: Floats) -> Floats:
    """Less a sloping background and the other objects' halos, which would pass for dim objects."""
    values = np.nan_to_num(values - np.median(values[is_clear]), posinf=0, neginf=0)
    terms = [np.ones(values.shape), *np.indices(values.shape)[1:]]
    if is_barred.any():
        terms += [_blurred(values * is_barred, width * radii) for width in (0.15, 0.6)]
    stacked = np.stack(terms, -1)
    step = 1 + int(is_clear.sum()) // 1000
    known, wanted = stacked[is_clear][::step], values[is_clear][::step]
    is_used = np.ones(len(wanted), bool)
    for _ in range(3):  # the object itself is left out as it comes to light
        weights = np.linalg.lstsq(known[is_used], wanted[is_used])[0]
        rest = wanted - known @ weights
        is_used = rest <= np.percentile(rest, 80)
    flat: Floats = values - stacked @ weights - np.median(rest)
    return flat


def _fullness(mask: Mask) -> float:
    """Of its largest plane: 1 for an ellipse, and less for a crescent or a ragged patch."""
    places = np.argwhere(mask[mask.sum((1, 2)).argmax()])
    spread = np.cov(places.T, bias=True) + np.eye(2) / 12
    return float(len(places) / (4 * np.pi * np.sqrt(np.linalg.det(spread))))


def _smoothed(values: Floats, is_used: Mask, sigmas: Floats, least_weight: float) -> Floats:
    weights = _blurred(is_used.astype(float), sigmas).clip(least_weight)
    smoothed: Floats = _blurred(values * is_used, sigmas) / weights
    return smoothed


def _blurred(values: Floats, sigmas: Floats) -> Floats:
    blurred: Floats = ndimage.gaussian_filter(
        values, sigmas * (np.array(values.shape) > 1), truncate=3
    )
    return blurred


def _grown(mask: Mask, steps: int) -> Mask:
    """Within each plane."""
    for _ in range(steps):
        mask, last = mask.copy(), mask
        mask[:, 1:] |= last[:, :-1]
        mask[:, :-1] |= last[:, 1:]
        mask[..., 1:] |= last[..., :-1]
        mask[..., :-1] |= last[..., 1:]
    return mask
