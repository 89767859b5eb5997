"""The public calls."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike

from segapp.analysis.channels import with_one_channel
from segapp.analysis.checking import check_layers
from segapp.analysis.frame import Frame
from segapp.analysis.layers import Analysis, analyse_film, analyse_frame
from segapp.analysis.result import Result
from segapp.analysis.samples import samples_from_array, samples_from_file
from segapp.analysis.series import Series
from segapp.core.arrangement import Arrangement
from segapp.core.arrays import Ints, Table
from segapp.core.derived import as_channel_names, flattened, with_channel_names
from segapp.core.errors import FileError, ImageError
from segapp.core.image import Image, Stack
from segapp.core.labels import flat_or_stack
from segapp.core.links import LinkEdit
from segapp.core.model import Model
from segapp.core.project import Entry, ImageLayer, Project
from segapp.core.settings import Settings
from segapp.engine.modes import make_pipeline
from segapp.io.arrays import array_image, as_pixel_size
from segapp.io.methods import Method, check_mode, load_channel_names, load_layers, load_method
from segapp.io.opening import open_image

PathLike = str | os.PathLike[str]
ImageLike = ArrayLike | PathLike | Sequence[PathLike] | Image


def segment(
    source: ImageLike,
    settings: Settings | Model | PathLike | None = None,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
    channel_names: Sequence[str] | None = None,
    model: Model | PathLike | None = None,
    area: ArrayLike | None = None,
    t: int | None = None,
    tile: int | None = None,
    **overrides: object,
) -> Result:
    """Segment an image of any size.

    Parameters
    ----------
    source : array, path or Image
        An array is YX, or YXC with up to 4 channels, unless `axes` says otherwise. A list of
        paths is one image with a file for each channel.
    settings : Settings, Model, str or path, optional
        Settings, a model, a recipe's path, or a preset: "nuclei", "cells" or "particles". By
        default the image is divided into regions.
    axes : str, optional
        One letter of T, Z, Y, X and C for each axis, such as "TYX". Overrides the file's.
    spacing : sequence of float, optional
        Pixel size in micrometres, (Y, X) or (Z, Y, X). Overrides the file's.
    rgb : bool, optional
        Whether the channels are red, green and blue. By default a file's metadata decide, and an
        array is RGB if it is uint8 with 3 or 4 channels.
    channel_names : list of str, optional
        A name for each channel. Overrides the recipe's and the file's.
    model : Model or path, optional
        A taught model. It brings its own mode and settings.
    area : array of bool, optional
        True at the (Y, X) pixels to analyse. The rest get label 0 and are not measured.
    t : int, optional
        Which frame of a time series, counted from 0. Required if there are several.
    tile : int, optional
        Work in tiles of this many pixels across, even if the image fits in memory.
    **overrides
        Any of the settings in docs/settings.md, such as `diameter=30`. They override `settings`.

    Returns
    -------
    Result

    Examples
    --------
    >>> result = segapp.segment("sample_images/cell.png", n_clusters=2)
    >>> result.labels.shape, int(result.labels.max())
    ((660, 550), 2)
    """
    layer = _layer(settings, model, overrides)
    image = _as_image(source, axes, spacing, rgb, channel_names, settings)
    if t is None and image.sizes["T"] > 1:
        raise ImageError(
            f"There are {image.sizes['T']} frames in {image.name}. Choose one with t=, or use "
            "segment_series."
        )
    return analyse_frame(_frame(image, t, area, tile), [layer])[layer.spec.name]


def segment_series(
    source: ImageLike,
    settings: Settings | Model | PathLike | None = None,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
    channel_names: Sequence[str] | None = None,
    model: Model | PathLike | None = None,
    area: ArrayLike | None = None,
    stack: Stack = "3d",
    tile: int | None = None,
    links: Sequence[LinkEdit] = (),
    **overrides: object,
) -> Series:
    """Segment every frame, one at a time, and link objects through time.

    Parameters
    ----------
    source, settings, axes, spacing, rgb, channel_names, model, area, tile, **overrides
        As for `segment`.
    stack : {"3d", "planes", "projection"}
        Whether a Z-stack is segmented whole, plane by plane, or as its maximum along Z.
    links : sequence, optional
        Corrections to the tracks: the `links` of an earlier `Series` of the same film.

    Returns
    -------
    Series

    Examples
    --------
    >>> segapp.segment_series("sample_images/drawn_film.tif", mode="objects").labels.shape
    (18, 1, 176, 256)
    """
    links = tuple(links)
    if not all(isinstance(edit, LinkEdit) for edit in links):
        raise ImageError("links are those of another series: segment_series(links=series.links).")
    layer = replace(_layer(settings, model, overrides), links=links)
    image = _as_image(source, axes, spacing, rgb, channel_names, settings)
    if stack != "3d" and image.assumed_axis == "T":  # the caller says that it is a stack
        image = image.reinterpreted(image.axes.replace("T", "Z"), None)
    image = flattened(image, stack)
    return _film(_frame(image, 0, area, tile), [layer])[layer.spec.name]


def analyze(
    source: ImageLike,
    recipe: Mapping[str, Any] | PathLike,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
    channel_names: Sequence[str] | None = None,
    area: ArrayLike | None = None,
    t: int | None = None,
    tile: int | None = None,
) -> Analysis:
    """Segment an image into all the layers of a recipe.

    Parameters
    ----------
    source, axes, spacing, rgb, channel_names, area, tile
        As for `segment`.
    recipe : path or dict
        A recipe's path, or a dict with the same keys as its TOML.
    t : int, optional
        Which frame of a time series. By default all are done, and each layer is a `Series`.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> layers = {"nuclei": {"model": "nuclei"}, "phases": {"mode": "classes", "n_clusters": 2}}
    >>> analysis = segapp.analyze("sample_images/nuclei.tif", {"layers": layers})
    >>> analysis.summary()["phases_count"]
    2
    """
    layers = [ImageLayer(spec) for spec in load_layers(recipe)]
    image = _as_image(source, axes, spacing, rgb, channel_names, recipe)
    frame = _frame(image, t, area, tile)
    is_film = t is None and image.sizes["T"] > 1
    return Analysis(_film(frame, layers) if is_film else analyse_frame(frame, layers))


def analyze_folder(
    inputs: PathLike | Sequence[PathLike],
    recipe: Mapping[str, Any] | PathLike,
    output: PathLike,
    *,
    subfolders: bool = False,
    pattern: str = "",
    conditions: PathLike | None = None,
    channel_names: Sequence[str] | None = None,
    spacing: Sequence[float] | None = None,
    stack: Stack = "3d",
    tell: Callable[[str], object] | None = None,
) -> Table:
    """Run a recipe over many images into a folder of masks and tables, as `segapp segment` does.

    Only what is missing or out of date is done. If an image fails, the rest are done and written,
    and then an error names it.

    Parameters
    ----------
    inputs : path or list of paths
        Folders, files or wildcards.
    recipe : path, dict or str
        A recipe's path, a dict with the same keys as its TOML, or a preset.
    output : path
        The folder for the results.
    subfolders : bool
        Whether subfolders are searched too.
    pattern : str
        The fields of the file names, such as `{drug}/*_{well}_w{channel}`. `{channel}`, `{z}`
        and `{t}` join files into one image, any other field becomes a column, and `*` is any text.
    conditions : path, optional
        A sample sheet in CSV, with a row for each file or well.
    channel_names, spacing, stack
        As for `segment_series`, for all images.
    tell : callable, optional
        Called with each message, such as a gate's threshold. By default they go to stderr.

    Returns
    -------
    dict of str to ndarray
        The columns of `images.csv`, with a row for each image or frame.

    Examples
    --------
    >>> images = segapp.analyze_folder("sample_images/cell.png", {}, "out", pattern="{kind}")
    >>> images["kind"].tolist(), images["mask"].tolist()
    (['cell'], ['cell_masks.tif'])
    """
    from segapp.analysis.parallel import Workers
    from segapp.batch.arranging import find_sources
    from segapp.batch.assembling import read_images_table
    from segapp.batch.experiment import run_experiment
    from segapp.batch.guessing import with_guessed_axes
    from segapp.batch.jobs import RunOptions

    tell = tell or (lambda text: print(text, file=sys.stderr))
    layers, size = load_layers(recipe), as_pixel_size(spacing)
    for spec in layers:
        check_mode(spec)
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    sheet = Path(conditions) if conditions else None
    arrangement = Arrangement(tuple(map(Path, names)), subfolders, pattern, sheet)
    if not (sources := find_sources(arrangement, tell)):
        raise FileError("The list of inputs is empty.")
    sources = [replace(source, pixel_size_um=size, stack=stack) for source in sources]
    entries = tuple(map(Entry, with_guessed_axes(sources)))
    project = Project(entries, layers, arrangement=arrangement).with_channel_names(
        as_channel_names(channel_names) or load_channel_names(recipe)
    )
    # On threads, since each process would run the caller's script again.
    ran = run_experiment(project, Path(output), Workers(), RunOptions(), lambda *_: None, tell)
    for _, report in ran:
        if report.message:
            tell(report.message)
    if faults := [report.message for _, report in ran if report.status == "failed"]:
        rest = f" The rest are in {output}." if len(faults) < len(ran) else ""
        raise FileError(f"{len(faults)} of {len(ran)} images failed; the first: {faults[0]}{rest}")
    return read_images_table(Path(output))


def teach(
    images: Iterable[ImageLike],
    labels: Iterable[ArrayLike | PathLike],
    mode: str = "objects",
    *,
    axes: str | None = None,
    rgb: bool | None = None,
    **overrides: object,
) -> Model:
    """Learn a model from images and their labels.

    Parameters
    ----------
    images : iterable of array, path or Image
        As `source` for `segment`.
    labels : iterable of array or path
        For objects, a full mask of each image with 0 as background. For classes, strokes 1..K
        with 0 unmarked; the labels of a result will do, to carry its classes to other images.
    mode : {"objects", "classes"}
        What is learned.
    axes, rgb
        As for `segment`.
    **overrides
        Settings, which the model keeps.

    Returns
    -------
    Model
        For `segment(..., model=model)` and `save_model`.

    Examples
    --------
    >>> strokes = np.zeros((660, 550), int)
    >>> strokes[290:295, 50:500], strokes[350:355, 390:470] = 1, 2  # background, cell
    >>> model = segapp.teach(["sample_images/cell.png"], [strokes], "classes")
    >>> int(segapp.segment("sample_images/cell.png", model=model).labels[400, 440])
    2
    """
    from segapp.analysis.teaching import teach_model

    settings = Settings().replace(mode=mode, **overrides)
    if any(isinstance(given, str | os.PathLike | Image) for given in (images, labels)):
        raise ImageError("Teaching takes lists, also of one image: teach([image], [mask]).")
    sources, masks = list(images), list(labels)
    if not sources or len(sources) != len(masks):
        raise ImageError(f"Teaching takes one mask per image, not {len(masks)} for {len(sources)}.")
    samples = []
    for source, mask in zip(sources, masks, strict=True):
        image = _as_image(source, axes, None, rgb)
        if isinstance(mask, str | os.PathLike):
            samples += samples_from_file(image, Path(mask))
        else:
            samples += samples_from_array(image, mask)
    return teach_model(samples, settings)


def slic(
    array: ArrayLike,
    n_segments: int | str = "auto",
    compactness: float | str = "auto",
    sigma: float = 0,
    *,
    axes: str | None = None,
    spacing: Sequence[float] | None = None,
    rgb: bool | None = None,
) -> Ints:
    """Divide an image into SLIC superpixels, without segmenting it.

    Parameters
    ----------
    array, axes, spacing, rgb
        As for `segment`.
    n_segments : int or "auto"
        About how many to make.
    compactness : float or "auto"
        Higher makes them squarer; lower lets them follow edges.
    sigma : float
        The standard deviation of a Gaussian blur that is applied first, in pixels.

    Returns
    -------
    ndarray
        Of the image's shape. Superpixels are connected, and counted from 1.

    Examples
    --------
    >>> pixels = segapp.open_image("sample_images/cell.png").plane()
    >>> 80 < int(segapp.slic(pixels, n_segments=100).max()) < 120
    True
    """
    settings = Settings().replace(n_segments=n_segments, compactness=compactness, sigma=sigma)
    volume = _as_image(array, axes, spacing, rgb).volume()
    return flat_or_stack(make_pipeline(volume, settings).superpixels.runs.paint())


def _layer(
    settings: Settings | Model | PathLike | None,
    model: Model | PathLike | None,
    overrides: dict[str, object],
) -> ImageLayer:
    spec = load_method(settings, model).with_settings(**overrides)
    check_mode(spec)
    return ImageLayer(spec)


def _frame(image: Image, t: int | None, area: ArrayLike | None, tile: int | None) -> Frame:
    return Frame(image, t or 0, () if area is None else np.array(area, bool), tile)


def _film(first: Frame, layers: list[ImageLayer]) -> dict[str, Series]:
    check_layers(layers, first)
    return analyse_film(first, [with_one_channel(layer, first) for layer in layers])


def _as_image(
    source: ImageLike,
    axes: str | None,
    spacing: Sequence[float] | None,
    rgb: bool | None,
    channel_names: Sequence[str] | None = None,
    recipe: Method | None = None,
) -> Image:
    if _names_files(source):
        source = open_image(source)
    if not isinstance(source, Image):
        source, axes = array_image(cast(ArrayLike, source), axes), None
    image = source.reinterpreted(axes, as_pixel_size(spacing), rgb)
    names = as_channel_names(channel_names) or image.stored.given_names
    return with_channel_names(image, names or load_channel_names(recipe))


def _names_files(source: object) -> TypeGuard[PathLike | Sequence[PathLike]]:
    items = source if isinstance(source, list | tuple) and source else [source]
    return all(isinstance(item, str | os.PathLike) for item in items)
