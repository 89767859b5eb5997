"""The report's overlays: a bounded choice of images, each at a bounded size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from segapp.core.errors import SegappError
from segapp.core.progress import checkpoint
from segapp.io.figures.figure import MM_PER_INCH, Format
from segapp.io.figures.layout import Layout
from segapp.io.figures.png import flattened
from segapp.io.markup import data_address
from segapp.report.grouping import Grouping
from segapp.report.overlays import Masked, Sources
from segapp.report.run import Run

MOST_OVERLAYS = 24
_SIDE = 900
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


def pictures_of(run: Run, images: Sequence[int], sources: Sources) -> Iterator[Picture]:
    for done, index in enumerate(images):
        found = run.images[index]
        checkpoint(f"Drawing {found.title}", done / len(images))
        notes = [", ".join(f"{name} {found[name]}" for name in run.conditions if found[name])]
        try:
            masked = Masked(run, found, sources)
        except SegappError as error:
            yield Picture(found.title, "", str(error))
            continue
        try:
            address = _drawn(masked, notes)
        except SegappError:  # its message holds a path
            address, notes = "", ["The image or its mask is cut off or damaged."]
        yield Picture(found.title, address, "; ".join(filter(None, notes)))


def _drawn(masked: Masked, notes: list[str]) -> str:
    """`notes` gains what part of the image this is."""
    sizes, crop = masked.image.sizes, None
    if max(sizes["Y"], sizes["X"]) > _WIDEST_WHOLE:
        crop = masked.busiest(_SIDE)
        notes.append(f"a detail of {sizes['X']:,} × {sizes['Y']:,} pixels")
    if sizes["Z"] > 1:
        notes.append(f"plane {sizes['Z'] // 2 + 1} of {sizes['Z']}")
    if sizes["T"] > 1:
        notes.append(f"frame 1 of {sizes['T']}")
    figure = masked.figure(crop)
    width = _SIDE * min(1, figure.picture.shape[1] / figure.picture.shape[0])
    layout = Layout(figure, Format(MM_PER_INCH, max(30, width)))
    return data_address(flattened(layout), "jpeg", quality=80, subsampling=0)
