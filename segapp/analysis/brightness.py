"""What the pixels of a layer's labels hold, each thing worked out when first asked for."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from segapp.analysis.blocks import Block, Blocks
from segapp.analysis.frame import Frame
from segapp.analysis.sampling import read_sample
from segapp.core.arrays import Floats, Ints
from segapp.core.lazy import lazy
from segapp.core.volume import channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.measure.background import Background, find_background
from segapp.engine.measure.intensities import Intensities, merge_intensities, tally_intensities
from segapp.engine.measure.medians import Histogram, find_medians
from segapp.engine.measure.stains import STAINS, optical_density, unmix

T = TypeVar("T")
_Part = tuple[int, int]
"""A channel, and a row of the table."""


class Brightness:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self._segmentation = blocks, blocks.segmentation
        self._channels = range(self._segmentation.frame.image.sizes["C"])
        self._intensities: dict[int, Intensities] = {}
        self._medians: dict[int, Floats] = {}

    @lazy
    def background(self) -> Background:
        frame, cache = self._segmentation.frame, self._segmentation.cache
        with frame.image.naming_errors():
            return cache(_background, frame, cache)

    def intensities(self, channel: int) -> Intensities:
        def tally(channels: Sequence[int]) -> list[Intensities]:
            return self._tally(partial(_values, channels=channels))

        return self._of_channel(channel, self._intensities, tally)

    def medians(self, channel: int) -> Floats:
        return self._of_channel(channel, self._medians, self._find_medians)

    @lazy
    def stains(self) -> Floats:
        """A row of mean densities for each of `STAINS`. NaN unless the ground is light."""
        if not self.background.is_light:
            return np.full((len(STAINS), self._blocks.count), np.nan)
        glass = self.background.levels.tolist()
        tallies = self._tally(lambda b: map(optical_density, _values(b, self._channels), glass))
        return unmix(np.array([tally.means for tally in tallies]))

    def centres(self, plain: Floats) -> Floats:
        """(z, y, x), weighted by how far each pixel stands out from its label's faintest.

        A label that is even keeps its `plain` centre.
        """
        used, names = self._segmentation.used, self._segmentation.frame.image.channel_names
        channels = channel_indices(names, used.get("channels", "all"))
        sign = -1 if used.get("polarity") == "dark" else 1

        def terms(block: Block) -> Iterator[Floats]:
            yield (signal := sign * np.sum(list(_values(block, channels)), axis=0))
            places = block.members.places() + np.array(block.corner)[:, None]
            yield from places * signal
            yield from np.where(np.isnan(signal), np.nan, places)

        with np.errstate(invalid="ignore", divide="ignore"):
            signal, *others = self._tally(terms)
            moments, places = np.reshape([other.sums for other in others], (2, 3, len(plain)))
            centres = (moments - signal.lows * places) / (signal.sums - signal.lows * signal.counts)
        is_weighted = (signal.highs > signal.lows) & np.isfinite(centres).all(0)
        return np.where(is_weighted, centres, plain.T).T

    def _of_channel(
        self, channel: int, known: dict[int, T], find: Callable[[Sequence[int]], Sequence[T]]
    ) -> T:
        """Tiles are read anew for each pass, so one pass serves all channels."""
        if channel not in known:
            channels = self._channels if self._segmentation.is_tiled else [channel]
            known.update(zip(channels, find(channels), strict=True))
        return known[channel]

    def _tally(self, signals: Callable[[Block], Iterator[Floats]]) -> list[Intensities]:
        def tally(block: Block) -> list[Intensities]:
            with np.errstate(invalid="ignore"):  # infinite pixels
                return [tally_intensities(v, block.members.first_pixels) for v in signals(block)]

        def merge(parts: list[list[Intensities]], rows: Ints, count: int) -> list[Intensities]:
            return [merge_intensities(each, rows, count) for each in zip(*parts, strict=True)]

        return self._blocks.merged(tally, merge)

    def _find_medians(self, channels: Sequence[int]) -> list[Floats]:
        medians = {channel: np.full(self._blocks.count, np.nan) for channel in channels}
        if brackets := self._pass_for_medians(medians, {}):
            self._pass_for_medians(medians, brackets)
        return list(medians.values())

    def _pass_for_medians(
        self, medians: dict[int, Floats], brackets: dict[_Part, tuple[float, float]]
    ) -> dict[_Part, tuple[float, float]]:
        """Fill in `medians`, or only those with `brackets`. Return those that are not yet exact."""
        sizes = self._blocks.sizes

        def look(block: Block) -> list[tuple[_Part, int, Histogram]]:
            """Labels that lie wholly in the block are done. Of the others, return the parts."""
            rows, firsts, own = block.rows, block.members.first_pixels, block.members.sizes
            is_whole, parts = own == sizes[rows], []
            for channel, values in zip(medians, _values(block, list(medians)), strict=True):
                if not brackets:
                    medians[channel][rows[is_whole]] = find_medians(values, firsts)[is_whole]
                for i in np.flatnonzero(~is_whole).tolist():
                    if (part := (channel, int(rows[i]))) in brackets or not brackets:
                        some = values[firsts[i] : firsts[i + 1]]
                        parts.append((part, len(some), Histogram.of(some, brackets.get(part))))
            return parts

        waiting: dict[_Part, tuple[int, Histogram]] = {}
        inexact = {}
        for parts in self._blocks.each(look):
            for (channel, row), seen, histogram in parts:
                if earlier := waiting.pop((channel, row), None):
                    seen, histogram = seen + earlier[0], histogram + earlier[1]
                if seen < sizes[row]:
                    waiting[channel, row] = seen, histogram
                elif histogram.is_exact:
                    medians[channel][row] = histogram.median
                else:
                    inexact[channel, row] = histogram.bracket
        return inexact


def _values(block: Block, channels: Sequence[int]) -> Iterator[Floats]:
    """The labelled pixels of one channel after another."""
    pixels = block.read_pixels()
    return (block.members.gather(pixels[..., channel]) for channel in channels)


def _background(frame: Frame, cache: StageCache) -> Background:
    return find_background(cache(read_sample, frame) if frame.is_tiled else frame.read(frame.box))
