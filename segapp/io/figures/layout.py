"""A figure's parts at their places, the same for every format. Lengths are in its pixels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from segapp.core.arrays import Floats
from segapp.core.errors import SettingsError
from segapp.core.patched import sample_plane
from segapp.io.figures.figure import Figure, Format
from segapp.render.display import channels_of
from segapp.render.overlays import LabelOverlay, Overlay
from segapp.render.scale_bar import bar_of, scale_bar

Rgba = tuple[int, ...]


@dataclass(frozen=True)
class Bar:
    left: float
    top: float
    length: float
    thickness: float
    text: str
    baseline: float
    font_size: float


@dataclass(frozen=True, eq=False)
class Shapes:
    """All the outlines of an overlay that have the same colours."""

    fill: Rgba
    edge: Rgba
    rings: list[Floats]
    """Corners as (x, y). A ring within another is a hole."""


class Layout:
    def __init__(self, figure: Figure, form: Format) -> None:
        rows, columns = figure.shown
        self.figure, self.inches = figure, form.inches
        self.height, self.width = form.pixels(len(rows), len(columns))
        self.line_width = max(self.height, self.width) / 600
        self._scales = self.width / len(columns), self.height / len(rows)
        self.bar = None if form.bar == 0 else self._place_bar(form.bar)

    def raster(self, overlays: Iterable[Overlay]) -> Image.Image:
        """The picture under some of its overlays, in RGB."""
        (rows, columns), (across, down) = self.figure.shown, self._scales
        part = self.figure.picture[rows.start : rows.stop, columns.start : columns.stop]
        # An enlarged image shows the pixels that were measured, and invents none between them.
        method = Image.Resampling.NEAREST if across >= 1 else Image.Resampling.BOX
        canvas = Image.fromarray(channels_of(part)).resize((self.width, self.height), method).copy()
        ys = rows.start + (np.arange(self.height) + 0.5) / down
        xs = columns.start + (np.arange(self.width) + 0.5) / across
        for overlay in overlays:
            drawn = Image.fromarray(channels_of(overlay.draw(ys, xs)))
            for top in range(0, self.height, 256):  # Pillow holds the GIL, and with it the window
                canvas.alpha_composite(drawn, (0, top), (0, top, self.width, top + 256))
        return canvas.convert("RGB")

    def as_vectors(self) -> tuple[Image.Image, list[Shapes]]:
        """Outlined labels as shapes, and beneath them the picture with any other overlay."""
        overlays = self.figure.overlays
        outlined = [o for o in overlays if isinstance(o, LabelOverlay) and o.edges is not None]
        ground = self.raster(overlay for overlay in overlays if overlay not in outlined)
        return ground, [shapes for overlay in outlined for shapes in self._trace(overlay)]

    def _trace(self, overlay: LabelOverlay) -> Iterator[Shapes]:
        from segapp.engine.measure.outlines import outlines

        assert overlay.edges is not None
        rows, columns = map(np.array, self.figure.shown)
        tables = channels_of(overlay.fills).tolist(), channels_of(overlay.edges).tolist()
        rings: defaultdict[tuple[Rgba, Rgba], list[Floats]] = defaultdict(list)
        for label, polygons in outlines(sample_plane(overlay.labels, rows, columns)):
            fill, edge = (tuple(table[min(label, len(table) - 1)]) for table in tables)
            if fill[3] or edge[3]:
                rings[fill, edge] += [ring * self._scales for part in polygons for ring in part]
        return (Shapes(*colours, some) for colours, some in rings.items())

    def _place_bar(self, wanted: float | None) -> Bar:
        size, zoom = self.figure.pixel_size_um, self._scales[0] / self.figure.reduction
        unit = max(1.0, min(max(self.height, self.width) // 200, min(self.height, self.width) / 30))
        span = self.width / zoom
        length, text = scale_bar(span / 4, size) if wanted is None else bar_of(wanted, size)
        if wanted is not None and not 1 <= length * zoom <= self.width - 4 * unit:
            whole = bar_of(float(f"{span * (size or 1):.3g}"), size)[1]
            raise SettingsError(f"A bar of {text} does not suit a figure that is {whole} wide.")
        top = self.height - 5 * unit
        return Bar(4 * unit, top, length * zoom, unit, text, top - 2 * unit, 6 * unit)
