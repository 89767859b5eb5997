"""A run's images under the masks that it wrote."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from segapp.analysis.figures import PlaneOfLabels, chosen_plane, chosen_region, figure_of
from segapp.core.arrays import Ints
from segapp.core.errors import FileError, SegappError
from segapp.core.image import Image
from segapp.core.settings import TRAITS
from segapp.core.source import Source
from segapp.io.figures.figure import Figure
from segapp.io.fingerprint import is_quick, matches
from segapp.io.labels import MaskFile
from segapp.io.opening import open_source
from segapp.report.reading import as_number
from segapp.report.run import Run, RunImage

Sources = Mapping[tuple[str, int], Source]
"""How images are read, by their resolved path and their scene."""


class Masked:
    """An image of a run, opened with its masks. Errors name no folder, as they go into reports."""

    def __init__(self, run: Run, found: RunImage, sources: Sources) -> None:
        self._run, self._masks = run, {}
        for layer, name in found.masks.items():
            if Path(name).suffix in (".zip", ".geojson"):
                raise FileError(f"{name} holds outlines. An overlay needs a mask of pixels.")
            try:
                self._masks[layer] = MaskFile(run.folder / Path(name).name)
            except SegappError:
                raise FileError(f"The mask {name} is missing, or cannot be read.") from None
        self.image = _open(found, self._masks[run.layers[0]], sources, run.channel_names)

    def figure(
        self, crop: Sequence[int] | None = None, t: int | None = None, z: int | None = None
    ) -> Figure:
        t, z = chosen_plane(self.image, t, z)
        planes = [self.plane(layer, t, z) for layer in self._masks]
        region = chosen_region(self.image, crop)
        return figure_of(self.image, t, z, planes, region, self._run.recipe_text)

    def busiest(self, side: int) -> tuple[int, int, int, int]:
        """The crop, among nine of some side, in which the first layer has the most outline."""
        plane = self.plane(self._run.layers[0], *chosen_plane(self.image, None, None))
        height, width = self.image.sizes["Y"], self.image.sizes["X"]
        down, across, outline = min(side, height), min(side, width), {}
        for top in ((height - down) * share // 4 for share in (2, 1, 3)):
            for left in ((width - across) * share // 4 for share in (2, 1, 3)):
                labels = plane.read(slice(top, top + down), slice(left, left + across))
                outline[top, left, down, across] = np.count_nonzero(np.diff(labels))
        return max(outline, key=lambda crop: outline[crop])

    def plane(self, layer: str, t: int, z: int) -> PlaneOfLabels:
        number = t * self.image.sizes["Z"] + z
        return PlaneOfLabels(
            partial(_read, self._masks[layer], number), TRAITS[self._run.mode_of(layer)]
        )


def _read(mask: MaskFile, number: int, rows: slice, columns: slice) -> Ints:
    return mask.plane(number, rows, columns)[..., 0]


def _open(found: RunImage, mask: MaskFile, sources: Sources, channels: tuple[str, ...]) -> Image:
    origin, name = found.origin, found["image"]
    if origin is None:
        raise FileError(f"The results do not record where {name} is.")
    paths = origin.source.paths
    if not all(path.exists() for path in paths):
        raise FileError(f"{name} has been moved or deleted since the run.")
    try:
        source = sources.get((origin.path, origin.scene))
        source = source or _as_read(replace(origin.source, channel_names=channels), found, mask)
        is_same = not is_quick(*paths) or matches(paths, origin.fingerprint)
        image = open_source(source)
    except SegappError:
        raise FileError(f"{name} cannot be read any more.") from None
    if not is_same:
        raise FileError(f"{name} has changed since the run.")
    sizes = image.sizes
    if (sizes["Y"], sizes["X"]) != mask.shape[1:] or not mask.covers(sizes["T"], (sizes["Z"],)):
        raise FileError(f"The mask does not fit {name}.")
    return image


def _as_read(source: Source, found: RunImage, mask: MaskFile) -> Source:
    """The level, the projection and the pixel size, as far as the results give them away."""
    image = open_source(source)
    if mask.shape[1:] in image.level_shapes:
        source = replace(source, level=image.level_shapes.index(mask.shape[1:]))
    if image.sizes["Z"] > 1 and mask.covers(image.sizes["T"], (1,)):
        source = replace(source, stack="projection")
    if (size := as_number(found["um_per_pixel"])) > 0 and not source.level:
        source = source.with_pixel_size((None, size, size))
    return source
