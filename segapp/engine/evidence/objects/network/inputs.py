"""From the channels of any image to what the network is given."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segapp.core.arrays import Array, Floats, Mask
from segapp.core.volume import Volume
from segapp.engine.pixels.robust import robust_range
from segapp.engine.pixels.scaling import Range

Look = Literal["channels", "colour", "stain"]

_STRAY_LIGHT = 0.08  # of white; it keeps the logarithm from magnifying noise in the darkest parts
_KNEE = 3.0
_LIMITS = -1.0, 50.0
# In shares of the range, by trial on real nuclei that were dimmed at random by up to 250 times.
_LIFT, _FAINT = 0.1, 0.03
_QUIET = 0.005, 0.01  # the noise up to which the lift is whole, and from which there is none


@dataclass(frozen=True)
class Presentation:
    """How raw values become the network's inputs. Found on one image, it holds for its tiles."""

    look: Look
    main: tuple[int, ...]
    """The channels of the main signal: red, green and blue, or else any that are added up."""
    ranges: tuple[Range, ...]
    """Of each of those; of colour or stain, one for the main signal."""
    second: tuple[int, Range] | None = None
    white: float = 1.0
    """Of a stain."""
    is_inverted: bool = False
    lift: float = 0.0
    """What is added to faint signal on a dark field."""

    @property
    def polarity(self) -> str:
        """Of what is shown as bright. A stain's optical density is high where it is dark."""
        return "dark" if self.is_inverted != (self.look == "stain") else "bright"

    @property
    def channels(self) -> tuple[int, ...]:
        return tuple(sorted([*self.main, *(self.second[:1] if self.second else ())]))


def as_channels(volume: Volume, main: tuple[int, ...], second: int | None = None) -> Presentation:
    def range_of(channel: int) -> Range:
        return robust_range(volume.data[..., channel], volume.area)

    extra = None if second is None else (second, range_of(second))
    return Presentation("channels", main, tuple(map(range_of, main)), extra)


def with_lift(volume: Volume, way: Presentation) -> Presentation:
    """A nucleus of a hundredth of its neighbours' brightness may still be well over the noise.

    The network overlooks it unless it is lifted, which a quiet and even field allows.
    """
    if volume.shape[0] > 1:
        return way
    (found,) = way.ranges
    some = volume.data[0, ::8, ::8, way.main[0]]
    some = some if volume.area is None else some[volume.area[::8, ::8]]
    span = found.high - found.low
    if np.count_nonzero(some < found.low + _FAINT * span) <= 0.1 * some.size:
        return way
    # In 8 bits such a nucleus is lost anyway, and only the halos of the rest would be lifted.
    if span < 256 * np.diff(np.unique(some[np.isfinite(some)]).astype(float)).min(initial=np.inf):
        return way
    return replace(way, lift=float(np.interp(found.noise / span, _QUIET, (_LIFT, 0))))


def as_colour(volume: Volume, look: Look) -> Presentation:
    """For an RGB image. A stain is taken by its optical density, in which nuclei are bright."""
    data, area = _thinned(volume)
    white = max(robust_range(data[..., channel], area).high for channel in range(3))
    bare = Presentation(look, (0, 1, 2), (Range(0, 1, 0),), white=white if white > 0 else 1.0)
    return replace(bare, ranges=(robust_range(linear_inputs(data, bare)[0], area),))


def is_lit(volume: Volume) -> bool:
    """Whether an RGB image has a light background, unlike fluorescence."""
    data, area = _thinned(volume)
    some = np.nan_to_num(
        (data if area is None else data[:, area]).reshape(-1, 3)[::7].astype(float)
    )
    white = np.percentile(some.max(1), 99.9)
    return bool(np.median(some.max(1)) > 0.3 * white and np.median(some.min(1)) > 0.08 * white)


def _thinned(volume: Volume) -> tuple[Array, Mask | None]:
    """Whole rows, so that neighbours still tell the noise."""
    step = 1 + volume.data[..., 0].size // 150_000
    if volume.area is not None and not volume.area[::step].any():
        step = 1
    return volume.data[:, ::step], None if volume.area is None else volume.area[::step]


def linear_inputs(data: Array, presentation: Presentation) -> Floats:
    """From raw (..., C) values to (inputs, ...), on a scale of about 0..1.

    The inputs at the end that would be 0 are left off.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        if presentation.look == "channels":
            pairs = zip(presentation.main, presentation.ranges, strict=True)
            planes = [_scaled(data[..., channel], found) for channel, found in pairs]
            planes = [planes[0] if len(planes) == 1 else np.mean(planes, 0)]
        else:
            planes = _main_and_differences(data, presentation)
        if presentation.is_inverted:
            planes = [1 - planes[0], *(-plane for plane in planes[1:])]
        elif presentation.lift:
            planes[0] += np.float32(presentation.lift) * np.tanh(planes[0] / np.float32(_FAINT))
        if presentation.second:
            channel, found = presentation.second
            planes += [np.zeros_like(planes[0])] * 2 + [_scaled(data[..., channel], found)]
        inputs: Floats = np.stack(planes).clip(*_LIMITS)
    return np.nan_to_num(inputs, copy=False) if data.dtype.kind == "f" else inputs


def _main_and_differences(data: Array, presentation: Presentation) -> list[Floats]:
    (found,) = presentation.ranges
    red, green, blue = (_scaled(data[..., c], Range(0, presentation.white, 0)) for c in range(3))
    main = (red + green + blue) / 3
    if presentation.look == "stain":  # nuclear stains absorb red light, which eosin lets through
        red, green, blue = (
            -np.log(c.clip(0) + np.float32(_STRAY_LIGHT)) for c in (red, green, blue)
        )
        main = red
    gain = np.float32(1 / (found.high - found.low))
    return [_scaled(main, found), (green - red) * gain, (blue - red) * gain]


def _scaled(values: Array, found: Range) -> Floats:
    # Wide types are shifted first: float32 cannot hold a narrow range on a large offset.
    shifted = np.subtract(values, found.low, dtype="f4" if values.itemsize <= 2 else "f8")
    scaled: Floats = (shifted * (1 / (found.high - found.low))).astype(np.float32, copy=False)
    return scaled


def compressed(linear: Floats) -> Floats:
    """Dim things are lifted and brilliant ones held down, so that one network sees both."""
    scaled = np.float32(_KNEE) * linear
    inputs: Floats = np.log(scaled + np.sqrt(scaled**2 + 1))  # arcsinh, at four times its speed
    return inputs
