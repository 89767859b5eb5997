"""A figure of any part of an image of any size, with the labels of its layers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from segapp.analysis.frame import is_large
from segapp.analysis.result import Result
from segapp.analysis.sampling import read_reduced
from segapp.analysis.series import Series
from segapp.core.arrays import Ints, Labels
from segapp.core.errors import SettingsError
from segapp.core.image import Image
from segapp.core.labels import LabelSource
from segapp.core.layer import ClassStyle
from segapp.core.progress import checkpoint
from segapp.core.scene import Colour
from segapp.core.settings import Traits
from segapp.engine.pixels.runs import encode
from segapp.io.figures.figure import Figure, Region
from segapp.io.methods import method_record
from segapp.render.colouring import colour_labels
from segapp.render.display import ChannelDisplay, Pixels, automatic_displays, composite
from segapp.render.overlays import Overlay
from segapp.render.palette import COLOURS, class_colour
from segapp.render.views import View, outline_overlay, segment_overlay

_LARGE_SIDE = 2500  # about, for an image that is too large to draw whole
PASSING_COLOUR = 255, 214, 0
# Light ones, which show in print over green, magenta and blue channels.
_OUTLINE_COLOURS = (0, 230, 255), (255, 150, 0), (140, 255, 100), (255, 50, 50), (200, 160, 255)
_BAND_PIXELS = 1 << 24


@dataclass(frozen=True, eq=False)
class PlaneOfLabels:
    read: Callable[[slice, slice], Ints]
    """Gives some rows and columns."""
    traits: Traits
    classes: tuple[ClassStyle, ...] = ()
    passing: Sequence[int] = ()
    """The ids that a gate lets pass, which are filled in."""


def figure_of_layers(
    layers: Mapping[str, Result | Series],
    t: int | None = None,
    z: int | None = None,
    region: Region | None = None,
    displays: tuple[ChannelDisplay, ...] = (),
) -> Figure:
    """By default of a result's own frame or a series' first, in the middle plane."""
    first = next(iter(layers.values()))
    own = first.segmentation.frame.t if isinstance(first, Result) else None
    if own is not None and t not in (None, own):
        raise SettingsError(f"This result is of frame {own}, not of frame {t}.")
    if isinstance(first, Series) and (depth := first.image.planes_per_time) > 1:
        t, z = _chosen(first.shape[:2], t, z, first.image.name)
        t, z = t * depth + z, 0  # each plane is a frame of its own
    else:
        t, z = chosen_plane(first.image, t if own is None else own, z)
    planes = []
    for done in layers.values():
        if isinstance(done, Result):
            spec, source = done.segmentation.spec, done.source
        else:
            spec, source = done.spec, done.frames[t].labels
        planes.append(PlaneOfLabels(partial(_read, source, z), spec.traits, spec.classes))
    specs = {spec.name: spec for done in layers.values() for spec in done.recipe}
    record = method_record(list(specs.values()))
    return figure_of(first.image, t, z, planes, region, record, displays)


def chosen_plane(image: Image, t: int | None, z: int | None) -> tuple[int, int]:
    return _chosen((image.sizes["T"], image.sizes["Z"]), t, z, image.name)


def _chosen(counts: tuple[int, int], t: int | None, z: int | None, name: str) -> tuple[int, int]:
    for axis, index, count in zip("TZ", (t, z), counts, strict=True):
        if index is not None and index not in range(count):
            raise SettingsError(f"{axis} runs from 0 to {count - 1} in {name}, not to {index!r}.")
    return int(t or 0), counts[1] // 2 if z is None else int(z)


def chosen_region(image: Image, crop: Sequence[int] | None) -> Region:
    """`crop` is the top, left, height and width, as a user gives them."""
    height, width = image.sizes["Y"], image.sizes["X"]
    try:
        top, left, down, across = (0, 0, height, width) if crop is None else map(round, crop)
    except (TypeError, ValueError, OverflowError):
        raise SettingsError(f"A crop is top, left, height and width, not {crop!r}.") from None
    if not (0 <= top < top + down <= height and 0 <= left < left + across <= width):
        raise SettingsError(
            f"The crop {top}, {left}, {down}, {across} (top, left, height, width) does not lie "
            f"within {image.name}, which is {height} high and {width} wide."
        )
    return range(top, top + down), range(left, left + across)


def figure_of(
    image: Image,
    t: int,
    z: int,
    layers: Sequence[PlaneOfLabels],
    region: Region | None = None,
    record: str = "",
    displays: tuple[ChannelDisplay, ...] = (),
    as_outlines: bool = False,
) -> Figure:
    """Several layers are outlined, each in its colour. One is drawn as the window first shows it,
    unless `as_outlines`.
    """
    rows, columns = region or chosen_region(image, None)
    side = _LARGE_SIDE if is_large(image) else max(len(rows), len(columns))
    plane = read_reduced(image, t, z, rows, columns, side)
    picture = composite(plane, displays or automatic_displays(image, plane))
    overlays: list[Overlay] = []
    is_alone = len(layers) == 1 and not as_outlines
    # A layer may share its rim with one that it is made from, whose colour should then show.
    for number, layer in sorted(
        enumerate(layers), key=lambda p: (p[1].traits.are_instances, -p[0])
    ):
        labels = _sampled(layer, rows, columns, picture.shape)
        overlays.append(_overlay(layer, labels, picture, None if is_alone else number))
        if layer.passing:
            passing = np.where(np.isin(labels, layer.passing), labels, 0)
            colours = np.array([PASSING_COLOUR] * 2)
            overlays.append(segment_overlay(passing, colours, picture, View(opacity=0.5)))
    return Figure(
        picture, overlays, image.pixel_size_um["X"], record, len(columns) / plane.shape[1]
    )


def outline_colour(number: int) -> Colour:
    """Of a layer, by its place."""
    return _OUTLINE_COLOURS[number % len(_OUTLINE_COLOURS)]


def _overlay(layer: PlaneOfLabels, labels: Labels, picture: Pixels, number: int | None) -> Overlay:
    if not layer.traits.are_instances:
        colours = np.array([class_colour(layer.classes, c) for c in range(labels.max() + 1)])
        return segment_overlay(
            labels, colours, picture, View(opacity=0.3 if number is None else 0.12)
        )
    if number is not None:
        return outline_overlay(labels, outline_colour(number))
    colouring = colour_labels(encode(labels[None]), labels[None], None)
    return segment_overlay(labels, COLOURS[colouring.choices], picture, View())


def _sampled(layer: PlaneOfLabels, rows: range, columns: range, shape: tuple[int, ...]) -> Labels:
    """The labels on a grid of some shape. Only a band of them is held at a time."""
    ys, xs = (np.arange(n) * len(part) // n for n, part in zip(shape, (rows, columns), strict=True))
    step, bands = max(1, _BAND_PIXELS // len(columns)), []
    for top in range(0, len(rows), step):
        checkpoint()
        some = rows[top : top + step]
        band = layer.read(slice(some.start, some.stop), slice(columns.start, columns.stop))
        bands.append(band[ys[(ys >= top) & (ys < top + step)] - top][:, xs])
    return np.ascontiguousarray(np.concatenate(bands), np.int32)


def _read(source: LabelSource, z: int, rows: slice, columns: slice) -> Ints:
    plane: Ints = source[slice(z, z + 1), rows, columns][0]
    return plane
