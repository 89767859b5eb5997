"""The report's overlays: a bounded choice of images, each at a bounded size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np

from segapp.analysis.figures import (
    PASSING_COLOUR,
    chosen_plane,
    chosen_region,
    figure_of,
    outline_colour,
)
from segapp.analysis.sampling import read_reduced
from segapp.core.errors import SegappError
from segapp.core.progress import checkpoint
from segapp.core.scene import Colour
from segapp.io.figures.figure import MM_PER_INCH, Format
from segapp.io.figures.layout import Layout
from segapp.io.figures.png import flattened
from segapp.io.markup import data_address
from segapp.render.display import ChannelDisplay, automatic_displays
from segapp.report.grouping import Grouping
from segapp.report.overlays import Masked, Sources
from segapp.report.reading import as_text, header_of, rows_of
from segapp.report.run import Run, RunImage

Displays = tuple[ChannelDisplay, ...]

MOST_OVERLAYS = 24
_SIDE, _DETAIL_SIDE = 720, 900
_DIMMED = 0.7  # so that outlines stand out from fluorescence
_WIDEST_WHOLE = 1500  # of an image, past which its objects would be lost among their outlines


@dataclass(frozen=True)
class Picture:
    title: str
    address: str
    """Empty if the image cannot be shown."""
    note: str


def choose_images(grouping: Grouping, outliers: Sequence[int], most: int) -> list[int]:
    """Outliers up to a third, and then one from each group in turn; in the plot's order."""
    groups = list(grouping.values())
    spread = np.unique(np.linspace(0, len(groups) - 1, most).round().astype(int))
    in_turn = chain.from_iterable(zip_longest(*(groups[place] for place in spread)))
    wanted = dict.fromkeys(i for i in chain(outliers[: most // 3], in_turn) if i is not None)
    chosen = set(list(wanted)[:most])
    return [image for group in groups for image in group if image in chosen]


def legend_of(run: Run) -> list[tuple[str, str, bool]]:
    """Each entry's name, its colour, and whether it is filled."""
    entries = [
        (layer, outline_colour(place), False)
        for place, layer in enumerate(run.layers)
        if run.mode_of(layer) not in ("classes", "minus")
    ]
    if gate := _first_gate(run):
        entries.append((f"{gate[1]} {gate[0]}", PASSING_COLOUR, True))
    return [(name, f"#{bytes(colour).hex()}", is_filled) for name, colour, is_filled in entries]


def pictures_of(run: Run, images: Sequence[int], sources: Sources) -> list[Picture]:
    """At one contrast, or the noise of a negative control would look like signal."""
    views, pictures = {}, {}
    for done, found in enumerate(run.images[index] for index in images):
        checkpoint(f"Reading {found.title}", done / len(images) / 2)
        try:
            masked = Masked(run, found, sources)
        except SegappError as error:
            pictures[found] = Picture(found.title, "", str(error))
            continue
        pictures[found] = Picture(found.title, "", "The image or its mask is cut off or damaged.")
        with suppress(SegappError):  # its message holds a path
            views[found] = _View(masked)
    passing = _passing(run, list(views))
    for done, (found, view) in enumerate(views.items()):
        checkpoint(f"Drawing {found.title}", (1 + done / len(views)) / 2)
        displays = _shared([other.displays for other in views.values() if other.kind == view.kind])
        notes = [", ".join(f"{name} {found[name]}" for name in run.conditions if found[name])]
        with suppress(SegappError):
            address = view.drawn(
                {name: passing[found.masks[name]] for name in run.layers}, displays
            )
            pictures[found] = Picture(
                found.title, address, "; ".join(filter(None, notes + view.notes))
            )
    return list(pictures.values())


class _View:
    """The part of an image that the report shows."""

    def __init__(self, masked: Masked) -> None:
        image, sizes, crop = masked.image, masked.image.sizes, None
        self.kind = image.channel_names, image.dtype
        self.notes: list[str] = []
        if max(sizes["Y"], sizes["X"]) > _WIDEST_WHOLE:
            crop = masked.busiest(_DETAIL_SIDE)
            self.notes.append(f"a detail of {sizes['X']:,} × {sizes['Y']:,} pixels")
        self._masked, self._region = masked, chosen_region(image, crop)
        self._plane = _, z = chosen_plane(image, None, None)
        if sizes["Z"] > 1:
            self.notes.append(f"plane {z + 1} of {sizes['Z']}")
        if sizes["T"] > 1:
            self.notes.append(f"frame 1 of {sizes['T']}")
        pixels = read_reduced(image, *self._plane, *self._region, _SIDE)
        self.displays = automatic_displays(image, pixels)

    def drawn(self, passing: Mapping[str, list[int]], displays: Displays) -> str:
        """`passing` has the ids to fill in, for each layer."""
        masked, (rows, columns) = self._masked, self._region
        if not masked.image.is_rgb:
            displays = tuple(replace(d, colour=_dimmed(d.colour)) for d in displays)
        planes = [replace(masked.plane(n, *self._plane), passing=ids) for n, ids in passing.items()]
        figure = figure_of(
            masked.image, *self._plane, planes, self._region, displays=displays, as_outlines=True
        )
        width = max(30, _SIDE * min(1, len(columns) / len(rows)))
        picture = flattened(Layout(figure, Format(MM_PER_INCH, dpi=width)))
        return data_address(picture, "jpeg", quality=80, subsampling=0)


def _dimmed(colour: Colour) -> Colour:
    red, green, blue = (round(_DIMMED * level) for level in colour)
    return red, green, blue


def _shared(several: Sequence[Displays]) -> Displays:
    """The brightest few images may saturate, so that one speck does not darken all."""
    return tuple(
        replace(
            channel[0],
            low=min(display.low for display in channel),
            high=float(np.quantile([display.high for display in channel], 0.8, method="higher")),
        )
        for channel in zip(*several, strict=True)
    )


def _first_gate(run: Run) -> tuple[str, str] | None:
    """Its layer and its name."""
    gates = ((layer, name) for layer in run.layers for name in run.marking_gates(layer))
    return next((gate for gate in gates if run.table_of(gate[0]).is_file()), None)


def _passing(run: Run, images: Sequence[RunImage]) -> defaultdict[str, list[int]]:
    """The ids that pass the first gate in the first frame, by the name of their mask."""
    passing: defaultdict[str, list[int]] = defaultdict(list)
    if images and (gate := _first_gate(run)):
        wanted, table = {image.masks[gate[0]] for image in images}, run.table_of(gate[0])
        columns = ["mask", "label", gate[1], *(["t"] if "t" in header_of(table) else [])]
        for mask, label, call, *t in rows_of(table, columns):
            if call == "TRUE" and t in ([], [""], ["0"]) and as_text(mask) in wanted:
                passing[as_text(mask)].append(int(label))
    return passing
