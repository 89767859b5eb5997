"""Spots: the peaks that stand clear of the noise and texture around them."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask, Spacing
from segapp.core.fields import AUTO
from segapp.core.settings import Settings
from segapp.core.volume import Volume, channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.derived.clutter import Clutter, measure_clutter
from segapp.engine.derived.found import Found
from segapp.engine.derived.peaks import REACH, Peaks, find_peaks
from segapp.engine.derived.spot_masks import HALF_MAXIMUM, draw_spots
from segapp.engine.derived.spot_signal import SpotScaling, find_spot_scaling, spot_signal
from segapp.engine.pixels.resample import finest_step, values_at

_THRESHOLD = 5.2  # deviations; fitted on drawn negative controls
_FINEST_SCALE = 1.2  # pixels; about that of the diffraction limit, where it is sampled well
_SCALE_STEP = 2**0.5
_OCTAVES = 3  # in which the diameter is sought
_EVEN = 0.6  # a spot's least fall to one side, over its greatest
_SAMPLES = 6000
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

    def holds(self, pixels: Ints) -> Mask:
        z, y, x = pixels.T
        is_held = np.ones(len(z), bool) if self.parents is None else self.parents[z, y, x] > 0
        return is_held if self.area is None else is_held & self.area[y, x]

    def samples(self) -> Ints:
        """Some pixels from all over that part, or from anywhere if it has none."""
        step = max(1, int(np.sqrt(self.values.size / (4 * _SAMPLES)))) | 1
        pixels = np.indices(self.values[:, ::step, ::step].shape).reshape(3, -1).T * (1, step, step)
        is_held = self.holds(pixels)
        pixels = pixels[is_held] if is_held.any() else pixels
        return pixels[:: 1 + len(pixels) // _SAMPLES]

    def halved(self, run: StageCache) -> "_Field":
        values = run(_halved, self.values)
        parents = None if self.parents is None else self.parents[:, 1::2, 1::2]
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
    field = _Field(values, spacing, within, volume.area)
    peaks = run(find_peaks, values, _scale_for(diameter, spacing), spacing)
    chosen = _spots_among(peaks, field, estimates.clutter, settings.detection)
    labels = draw_spots(peaks, chosen, diameter, spacing, within, volume.area)
    used = {
        "channels": scaling.channels,
        "polarity": estimates.polarity,
        "diameter": diameter,
        "detection": settings.detection,
    }
    margin = int((REACH * peaks.scale + 2 * diameter) / finest_step(spacing)) + 4
    return Found(labels, used, estimates, margin)


def _spots_among(peaks: Peaks, field: _Field, clutter: Clutter, detection: float = 0) -> Ints:
    threshold = _THRESHOLD * 2 ** (-detection / 2)
    strong = np.flatnonzero(peaks.strengths > threshold * clutter.deviations(peaks.grounds))
    return strong[field.holds(peaks.pixels[strong])]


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
    field = field_of(polarity)
    peaks = run(find_peaks, field.values, _scale_for(width, spacing), spacing)
    clutter = _clutter_of(peaks, field, _SIGNS[polarity], scaling.least_noise)
    return SpotEstimates(scaling, polarity, width, clutter)


def _clutter_of(peaks: Peaks, field: _Field, sign: int, least_noise: float) -> Clutter:
    chosen = np.flatnonzero(field.holds(peaks.pixels))
    return measure_clutter(field.values, peaks, chosen, field.samples(), sign, least_noise)


def _survey(field: _Field, sign: int, least_noise: float, run: StageCache) -> tuple[float, float]:
    """The number of spots in the octave that has most of its own size, and their diameter."""
    scale = _FINEST_SCALE * finest_step(field.spacing)
    most, width = 0.0, scale
    for octave in range(_OCTAVES):
        peaks = run(find_peaks, field.values, scale, field.spacing)
        clutter = _clutter_of(peaks, field, sign, least_noise)
        spots = _spots_among(peaks, field, clutter)
        widths = peaks.widths[spots[_are_samples(peaks, spots, field)] if octave else spots]
        if len(widths) > 1.3 * most and np.median(widths) < 2 * scale:
            most, width = len(widths), float(np.median(widths)) * 2**octave
        if min(field.values.shape[1:]) < 32:
            break
        field = field.halved(run)
    return most, max(round(HALF_MAXIMUM * width, 1), 2.0)


def _are_samples(peaks: Peaks, spots: Ints, field: _Field) -> Mask:
    """At a coarse scale a nucleus has peaks too. But they are lopsided, or fill their parent."""
    pixels = peaks.pixels[spots]
    steps = 3 * peaks.scale * np.array([(0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
    around = [pixels + step / field.spacing for step in steps]
    top = values_at(peaks.smoothed, pixels)
    falls = np.array([top - values_at(peaks.smoothed, points) for points in around])
    is_even: Mask = falls.min(0) > _EVEN * falls.max(0)
    if field.parents is None:
        return is_even
    return is_even & np.any([values_at(field.parents, points) > 0 for points in around], 0)


def _halved(values: Floats) -> Floats:
    rows = values[:, :-1:2] + values[:, 1::2]
    halved: Floats = (rows[:, :, :-1:2] + rows[:, :, 1::2]) / 4
    return halved
