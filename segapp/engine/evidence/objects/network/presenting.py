"""Which channels a network is shown, and in what way."""

import re
from dataclasses import replace

import numpy as np

from segapp.core.arrays import Labels
from segapp.core.model import Subject
from segapp.core.volume import Volume
from segapp.engine.evidence.objects.network.inputs import (
    Presentation,
    as_channels,
    as_colour,
    is_lit,
    linear_inputs,
    with_lift,
)
from segapp.engine.pixels.features import is_grey
from segapp.engine.pixels.robust import robust_range

NUCLEAR_NAME = re.compile(
    r"dapi|hoechst|draq|to-?pro|sytox|h2b|histone|nuclei|nuclear|nucleus|\bdna\b", re.I
)
_BLUE = 2
_DARK_FIELD = 0.3  # of the range, for the median


def presentations(
    volume: Volume, channels: tuple[int, ...], subject: Subject
) -> tuple[Presentation, ...]:
    """The ways worth trying. There are several only for nuclei among unnamed channels."""
    if volume.is_rgb and len(channels) == 3:
        if is_grey(volume.data):
            channels = channels[:1]
        elif subject == "particles" or is_lit(volume):
            return (as_colour(volume, "stain" if subject == "nuclei" else "colour"),)
        else:
            channels = _colours_in_use(volume)
    named = [c for c in channels if NUCLEAR_NAME.search(volume.channel_names[c])]
    if subject == "nuclei":
        return tuple(with_lift(volume, as_channels(volume, (c,))) for c in named[:1] or channels)
    if len(channels) == 1 or subject == "particles":
        return (as_channels(volume, channels),)
    # Of two channels it does not matter which is the nuclear one.
    nuclear = named[0] if named else _BLUE if volume.is_rgb and _BLUE in channels else None
    if nuclear is None and len(channels) == 2:
        nuclear = channels[1]
    return (as_channels(volume, tuple(c for c in channels if c != nuclear), nuclear),)


def _colours_in_use(volume: Volume) -> tuple[int, ...]:
    """A colour that is nearly black holds only the blotches of compression."""
    highs = [robust_range(volume.data[..., channel], volume.area).high for channel in range(3)]
    return tuple(c for c, high in enumerate(highs) if high >= 0.2 * max(highs)) or (0,)


def with_polarity(way: Presentation, polarity: str) -> Presentation:
    """The network knows nuclei as bright, which in a stain's optical density they already are."""
    return way if way.polarity == polarity else replace(way, is_inverted=not way.is_inverted)


def is_dark_field(volume: Volume, way: Presentation) -> bool:
    some = volume.data[:: 1 + volume.shape[0] // 8, ::8, ::8]
    if volume.area is not None and volume.area[::8, ::8].any():
        some = some[:, volume.area[::8, ::8]]
    return bool(np.median(linear_inputs(some, way)[0]) < _DARK_FIELD)


def present_as_labelled(
    volume: Volume, labels: Labels, subject: Subject, channels: tuple[int, ...] | None = None
) -> Presentation:
    """The way that best tells known objects from their background. Nuclei are made bright."""
    offered = presentations(volume, channels or tuple(range(volume.data.shape[3])), subject)
    inside, outside = labels[:, ::2, ::2] > 0, labels[:, ::2, ::2] == 0
    if subject != "nuclei" or not (inside.any() and outside.any()):
        return offered[0]

    def contrast(presentation: Presentation) -> float:
        main = linear_inputs(volume.data[:, ::2, ::2], presentation)[0]
        return float((main[inside].mean() - main[outside].mean()) / (main.std() + 1e-9))

    contrasts = [contrast(presentation) for presentation in offered]
    best = int(np.argmax(np.abs(contrasts)))
    return replace(offered[best], is_inverted=contrasts[best] < 0)
