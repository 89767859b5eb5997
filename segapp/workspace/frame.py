"""One time point of an image, or the part in view of a large one, read and ready to show."""

from dataclasses import dataclass, replace

import numpy as np

from segapp.analysis.frame import Frame, read_cached
from segapp.analysis.sampling import read_reduced, read_sample
from segapp.core.arrays import Array
from segapp.core.boxes import Box
from segapp.core.image import Image
from segapp.core.project import Entry
from segapp.core.source import Source
from segapp.core.volume import Volume
from segapp.engine.cache import StageCache
from segapp.engine.pixels.scaling import find_range
from segapp.io.fingerprint import is_quick
from segapp.io.opening import check_members, open_source
from segapp.io.verifying import verify
from segapp.render.display import ChannelDisplay, automatic_displays, sample_values

Region = tuple[range, range]
"""Rows and columns of the image."""

_BACKDROP_SIDE = 1400


@dataclass(frozen=True, eq=False)
class Histogram:
    counts: Array
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class OpenFrame:
    source: Source
    fingerprint: str
    """Empty for a large file that has not been read through. Saving does that."""
    whole: Frame
    region: Region
    """What is analysed live: everything, unless the frame has tiles."""
    volume: Volume
    """The pixels of `region`."""
    displays: tuple[ChannelDisplay, ...]
    """The automatic contrast."""
    histograms: tuple[Histogram, ...]
    backdrops: tuple[tuple[Region, Array], ...] = ()
    """For a large image, all of it and then what is in view, at a reduced size."""

    @property
    def image(self) -> Image:
        return self.whole.image

    @property
    def t(self) -> int:
        return self.whole.t

    @property
    def notes(self) -> tuple[str, ...]:
        """Without that on a stack or film, which has a place of its own."""
        image = self.image
        return image.notes[len(image.stored.axis_notes) :] if image.assumed_axis else image.notes

    @property
    def is_part(self) -> bool:
        return self.whole.is_tiled

    @property
    def box(self) -> Box:
        return _box_of(self.whole, self.region)

    @property
    def corner(self) -> tuple[int, int]:
        return self.region[0].start, self.region[1].start

    def local(self, pixel: tuple[int, int] | None) -> tuple[int, int] | None:
        """Where a pixel of the image is in `volume`, if it is."""
        if pixel is None or pixel[0] not in self.region[0] or pixel[1] not in self.region[1]:
            return None
        return pixel[0] - self.corner[0], pixel[1] - self.corner[1]

    def planes_at(self, z: int) -> list[tuple[Region, Array]]:
        """From the back to the front. The backdrops at hand are those of the middle plane."""
        backdrops = list(self.backdrops)
        if z != self.whole.shape[0] // 2:
            backdrops = [
                (region, read_reduced(self.image, self.t, z, *region, _BACKDROP_SIDE))
                for region, _ in backdrops
            ]
        return [*backdrops, (self.region, self.volume.data[z])]

    def suits(self, entry: Entry) -> bool:
        return self.source == entry.source and self.whole.area == entry.area


def load_frame(
    entry: Entry, t: int, view: Region | None, previous: OpenFrame | None, cache: StageCache
) -> OpenFrame:
    """Read a frame. One that could not be analysed is refused here, while the last is on show."""
    source = entry.source
    previous = previous if previous and previous.source == source else None
    if previous:
        fingerprint, image = previous.fingerprint, previous.image
    else:
        if not entry.fingerprint:
            check_members(source)
        fingerprint = verify(entry) if entry.fingerprint or is_quick(*source.paths) else ""
        image = open_source(source)
    t, region = min(t, image.sizes["T"] - 1), (range(image.sizes["Y"]), range(image.sizes["X"]))
    frame = Frame(image, t, entry.area, source=source)
    if previous and previous.t == t:
        frame = previous.whole if previous.suits(entry) else previous.whole.within(entry.area)
    with image.naming_errors():
        if not frame.is_tiled:
            if previous and previous.t == t:
                return replace(previous, whole=frame)
            find_range(frame.pixels.data[..., 0])
            contrast = _contrast(image, frame.pixels.data)
            return OpenFrame(source, fingerprint, frame, region, frame.pixels, *contrast)
        view = view if previous and view else region
        part, backdrops = _middle(view, frame), _backdrops(frame, view, previous)
        volume = read_cached(frame, _box_of(frame, part), cache)
        if previous:
            contrast = previous.displays, previous.histograms
        else:
            contrast = _contrast(
                image, cache(read_sample, frame.within(()) if entry.area else frame).data
            )
        return OpenFrame(source, fingerprint, frame, part, volume, *contrast, backdrops)


def _box_of(frame: Frame, region: Region) -> Box:
    return frame.box[0], *(slice(part.start, part.stop) for part in region)


def _middle(view: Region, frame: Frame) -> Region:
    """As much of the view as stays live."""
    side = frame.side * 3 // 4
    rows, columns = (part[max(0, (len(part) - side) // 2) :][:side] for part in view)
    return rows, columns


def _backdrops(
    frame: Frame, view: Region, previous: OpenFrame | None
) -> tuple[tuple[Region, Array], ...]:
    image, (depth, height, width) = frame.image, frame.shape
    whole = range(height), range(width)

    def reduced(region: Region) -> tuple[Region, Array]:
        return region, read_reduced(image, frame.t, depth // 2, *region, _BACKDROP_SIDE)

    overview = previous.backdrops[0] if previous and previous.t == frame.t else reduced(whole)
    # Without a pyramid, a wide view would take as long to read as the whole image.
    is_near = len(image.level_shapes) > 1 or len(view[0]) * len(view[1]) < 9 * frame.side**2
    if is_near and view not in (whole, _middle(view, frame)):
        return overview, reduced(view)
    return (overview,)


def _contrast(
    image: Image, data: Array
) -> tuple[tuple[ChannelDisplay, ...], tuple[Histogram, ...]]:
    displays = automatic_displays(image, data)
    return displays, tuple(_histogram(data[..., c], display) for c, display in enumerate(displays))


def _histogram(channel: Array, display: ChannelDisplay) -> Histogram:
    values, span = sample_values(channel), display.high - display.low
    low = min(display.low, max(values.min(), display.low - span))
    high = max(display.high, min(values.max(), display.high + span))
    bins = min(128, int(high - low) + 1) if channel.dtype.kind in "biu" else 128
    return Histogram(np.histogram(values, bins, (low, high))[0], low, high)
