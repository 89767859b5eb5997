"""Figures from Python."""

import os
from collections.abc import Sequence
from pathlib import Path

from segapp.analysis.figures import chosen_region, figure_of_layers
from segapp.analysis.layers import Analysis
from segapp.analysis.result import Result
from segapp.analysis.series import Series
from segapp.core.errors import SettingsError
from segapp.io.figures.figure import Format, check_name, write_figure


def save_figure(
    path: str | os.PathLike[str],
    result: Result | Series | Analysis,
    *,
    crop: Sequence[int] | None = None,
    width_mm: float | None = None,
    dpi: float | None = None,
    bar: float | None = None,
    t: int | None = None,
    z: int | None = None,
) -> None:
    """Write the image with its outlines and a scale bar, as .png, .svg or .pdf.

    Parameters
    ----------
    path : path
        Its suffix names the format. In SVG and PDF, outlines, bar and text are vectors.
    result : Result, Series or Analysis
        Of an analysis, all layers are drawn.
    crop : (top, left, height, width), optional
        In the image's pixels. By default the whole.
    width_mm, dpi : float, optional
        The width on paper, by default 85, and the resolution, by default 300. With neither, the
        figure keeps every pixel of an image that fits in memory.
    bar : float, optional
        The bar's length in micrometres, or in pixels without a calibration; 0 for none.
    t, z : int, optional
        The frame of a series, by default the first, and the plane, by default the middle one.

    Returns
    -------
    None

    Examples
    --------
    >>> nuclei = segapp.segment("sample_images/nuclei.tif", "nuclei", spacing=(0.65, 0.65))
    >>> segapp.save_figure("nuclei.pdf", nuclei, crop=(0, 0, 200, 300), width_mm=60, bar=50)
    """
    if not isinstance(result, Result | Series | Analysis):
        raise SettingsError(f"A figure is of a result or an analysis, not {type(result).__name__}.")
    check_name(Path(path))
    form = Format(width_mm, dpi, bar)
    layers = dict(result) if isinstance(result, Analysis) else {"": result}
    image = next(iter(layers.values())).image
    figure = figure_of_layers(layers, t, z, chosen_region(image, crop))
    write_figure(Path(path), figure, form, image.paths)
