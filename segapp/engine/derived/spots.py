"""Spots: the peaks that stand clear of the noise and texture around them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from segapp.core.arrays import Floats, Ints, Labels, Mask, Spacing
from segapp.core.fields import AUTO
from segapp.core.settings import Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.derived.clutter import Clutter, measure_clutter
from segapp.engine.derived.found import Found
from segapp.engine.derived.peaks import REACH, Filtered, Peaks, filter_at, measure_peaks
from segapp.engine.derived.spot_masks import HALF_MAXIMUM, draw_spots
from segapp.engine.derived.spot_signal import SpotScaling, find_spot_scaling, spot_signal
from segapp.engine.pixels.resample import finest_step, values_at

_THRESHOLD = 5.5  # deviations; fitted on drawn negative controls
_FINEST_SCALE = 1.2  # pixels; about that of the diffraction limit, where it is sampled well
_SCALE_STEP = 2**0.5
_WIDEST = 2.0, 2.0, 1.5  # scales, in each octave in which the diameter is sought
_NEAR = 7  # scales within which a spot can block another's rays
_PARENT_SHARE = 0.25  # of the parents' width: the widest automatic diameter
_SURE = -1.0  # the detection at which spots give the diameter, so that no false one does
_EVEN = 0.5  # a spot's least fall to one side, over its greatest
_STRAY = 0.002  # of all peaks; so few say nothing of the diameter, however large the image
_PLENTY = 50  # spots of the finest scale, after which no larger ones are sought
_SAMPLES, _MOST_PITS = 6000, 3000
_SIGNS = {"bright": 1, "dark": -1}


@dataclass(frozen=True)
class SpotEstimates:
    scaling: SpotScaling
    polarity: str
    diameter: float
    """The typical full width at half maximum."""
    clutter: Clutter


@dataclass(frozen=True, eq=False)
class _Field:
    """A signal, and the part of it in which spots are sought."""

    values: Floats
    spacing: Spacing
    parents: Labels | None
    area: Mask | None

    def parent_width(self) -> float:
        """That of a disc as large as the typical parent, in the plane that they cover most."""
        if self.parents is None:
            return np.inf
        plane = max(self.parents[:, ::4, ::4], key=np.count_nonzero)
        areas = 16 * self.spacing[1] * np.unique(plane[plane > 0], return_counts=True)[1]
        return 2 * float(np.sqrt(np.median(areas) / np.pi)) if len(areas) else np.inf

    def halved(self, run: StageCache) -> "_Field":
        values = run(_halved, self.values)
        parents = None if self.parents is None else self.parents[:, 1::2, 1::2].copy()
        area = None if self.area is None else self.area[1::2, 1::2]
        return _Field(values, (self.spacing[0] / 2, *self.spacing[1:]), parents, area)


def find_spots(
    volume: Volume,
    within: Labels | None,
    settings: Settings,
    run: StageCache,
    estimates: SpotEstimates | None = None,
) -> Found[SpotEstimates]:
    """Label the spots whose peaks lie `within` some labels, or anywhere."""
    if estimates is None:
        channels = channel_indices(volume.channel_names, settings.channels)
        estimates = run(
            _estimate, volume, within, channels, settings.polarity, settings.diameter, run
        )
    scaling, diameter, spacing = estimates.scaling.scaling, estimates.diameter, volume.spacing
    values = run(spot_signal, volume, scaling, _SIGNS[estimates.polarity])
    image = run(filter_at, values, _scale_for(diameter, spacing), spacing)
    peaks = run(_peaks_in, image, within, volume.area)
    spots = _spots_among(image, peaks, estimates.clutter, settings.detection)
    labels = draw_spots(image, spots, diameter, within, volume.area)
    used = {
        "channels": scaling.channels,
        "polarity": estimates.polarity,
        "diameter": diameter,
        "detection": settings.detection,
    }
    margin = int(((REACH + _NEAR) * image.scale + 2 * diameter) / finest_step(spacing)) + 4
    return Found(labels, used, estimates, margin)


def _are_within(pixels: Ints, parents: Labels | None, area: Mask | None) -> Mask:
    z, y, x = pixels.T
    is_within = np.ones(len(z), bool) if parents is None else parents[z, y, x] > 0
    return is_within if area is None else is_within & area[y, x]


def _peaks_in(image: Filtered, parents: Labels | None, area: Mask | None) -> Peaks:
    return measure_peaks(image, image.maxima[_are_within(image.maxima, parents, area)], parents)


def _spots_among(image: Filtered, peaks: Peaks, clutter: Clutter, detection: float = 0) -> Peaks:
    threshold = _THRESHOLD * 2 ** (-detection / 2)
    least = threshold * clutter.deviations(peaks.grounds)
    is_spot, is_likely = peaks.strengths > least, peaks.crowded_strengths > least
    places = peaks.pixels * image.spacing / image.scale
    doubtful = np.flatnonzero(is_likely & ~is_spot & (peaks.widths < _WIDEST[0] * image.scale))
    is_spot[doubtful] = KDTree(places[is_spot]).query(places[doubtful])[0] < _NEAR
    return peaks[is_spot]


def _scale_for(diameter: float, spacing: Spacing) -> float:
    """Scales come in steps, so that a slightly different estimate needs no new filtering."""
    finest = _FINEST_SCALE * finest_step(spacing)
    steps = round(np.log(diameter / HALF_MAXIMUM / finest) / np.log(_SCALE_STEP) - 0.2)
    return float(finest * _SCALE_STEP ** max(steps, 0))


def _estimate(
    volume: Volume,
    within: Labels | None,
    channels: tuple[int, ...],
    polarity: str,
    diameter: float | str,
    run: StageCache,
) -> SpotEstimates:
    scaling, spacing = run(find_spot_scaling, volume, channels), volume.spacing

    def field_of(polarity: str) -> _Field:
        values = run(spot_signal, volume, scaling.scaling, _SIGNS[polarity])
        return _Field(values, spacing, within, volume.area)

    def survey(polarity: str) -> tuple[float, float]:
        return _survey(field_of(polarity), _SIGNS[polarity], scaling.least_noise, run)

    if polarity == AUTO:  # on a dark ground, dark spots are nucleoli or the gaps between foci
        order = ("dark", "bright") if scaling.scaling.is_colour else ("bright", "dark")
        polarity = max(order, key=lambda p: survey(p)[0]) if scaling.is_light else "bright"
    width = survey(polarity)[1] if isinstance(diameter, str) else diameter
    field, scale = field_of(polarity), _scale_for(width, spacing)
    clutter = _look(field, scale, _SIGNS[polarity], scaling.least_noise, run)[2]
    return SpotEstimates(scaling, polarity, width, clutter)


def _look(
    field: _Field, scale: float, sign: int, least_noise: float, run: StageCache
) -> tuple[Filtered, Peaks, Clutter]:
    image = run(filter_at, field.values, scale, field.spacing)
    peaks = run(_peaks_in, image, field.parents, field.area)
    within = field.parents, field.area
    return image, peaks, run(_clutter_in, field.values, image, peaks, *within, sign, least_noise)


def _clutter_in(
    values: Floats,
    image: Filtered,
    peaks: Peaks,
    parents: Labels | None,
    area: Mask | None,
    sign: int,
    least_noise: float,
) -> Clutter:
    minima = image.minima[_are_within(image.minima, parents, area)]
    pits = measure_peaks(image, minima[:: 1 + len(minima) // _MOST_PITS].copy(), parents, -1)
    step = int(np.sqrt(values.size / (4 * _SAMPLES))) | 1
    grid = np.indices(values[:, ::step, ::step].shape).reshape(3, -1).T * (1, step, step)
    is_within = _are_within(grid, parents, area)
    grid = grid[is_within] if is_within.any() else grid
    samples = grid[:: 1 + len(grid) // _SAMPLES]
    return measure_clutter(values, image, samples, peaks, pits, sign, least_noise)


def _survey(field: _Field, sign: int, least_noise: float, run: StageCache) -> tuple[float, float]:
    """The number of spots in the octave that has most of its own size, and their diameter."""
    scale = _FINEST_SCALE * finest_step(field.spacing)
    most, diameter, widest = 0, HALF_MAXIMUM * scale, _PARENT_SHARE * field.parent_width()
    for octave, limit in enumerate(_WIDEST):
        image, peaks, clutter = _look(field, scale, sign, least_noise, run)
        spots = _spots_among(image, peaks, clutter, _SURE)
        widths = (spots[_are_even(image, spots.pixels)] if octave else spots).widths
        if (
            len(widths) > max(1.3 * most, _STRAY * len(peaks))
            and (width := float(np.median(widths))) < limit * scale
        ):
            found = HALF_MAXIMUM * width * 2**octave
            if found < max(widest, 1.4 * HALF_MAXIMUM * scale):
                most, diameter = len(widths), found
        is_settled = most >= _PLENTY and diameter < 1.3 * HALF_MAXIMUM * scale
        if is_settled or min(field.values.shape[1:]) < 32:
            break
        field = field.halved(run)
    return most, max(round(diameter, 1), 2.0)


def _are_even(image: Filtered, pixels: Ints) -> Mask:
    """At a coarse scale the ends of a nucleus are peaks too, but lopsided ones."""
    around = pixels[:, None] + image.rays()[:, 1]
    levels = values_at(image.smoothed, around.reshape(-1, 3)).reshape(around.shape[:2])
    falls = values_at(image.smoothed, pixels)[:, None] - levels
    is_even: Mask = falls.min(1) > _EVEN * falls.max(1)
    return is_even


def _halved(values: Floats) -> Floats:
    rows = values[:, :-1:2] + values[:, 1::2]
    halved: Floats = (rows[:, :, :-1:2] + rows[:, :, 1::2]) / 4
    return halved
