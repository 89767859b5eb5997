"""Calibration, channel names and colours, from wherever each dialect of TIFF keeps them."""

from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from segapp.core.scene import Colour, Scene
from segapp.core.volume import PixelSize
from segapp.io.readers import tiff_times, tiff_vendors
from segapp.io.readers.common import micrometres
from segapp.io.readers.timing import seconds, timed

_CENTIMETRE = 3
_UNITS = {2: 25_400.0, _CENTIMETRE: 1e4, 4: 1e3, 5: 1.0}  # micrometres in each ResolutionUnit
_FINEST_PRINT = 2400  # dpi; up to here a resolution is for paper or screens
_TIFFFILE_AS_IMAGEJ = "1.11a"  # the version that tifffile claims
_MOST_ANISOTROPY = 1000


def annotate(stored: Scene, file: Any, series: Any) -> Scene:
    page = series.keyframe
    if "<OME" in page.description and "<Image" in page.description:
        stored = stored.noting(
            "The file's OME description is faulty, so its axes and calibration are not used."
        )
    if file.is_lsm:
        return _lsm(stored, file.lsm_metadata)
    if file.is_imagej and file.imagej_metadata:
        return _imagej(stored, file.imagej_metadata, page)
    if series.kind == "qpi":
        stored = _qptiff(stored, series)
    z, y, x = tiff_vendors.pixel_size(file, page)
    if not x:
        y, x = _resolution(page)
    return tiff_times.annotate(replace(stored, pixel_size_um=(z, y, x)), file, page)


def _resolution(page: Any) -> tuple[float | None, float | None]:
    unit = _UNITS.get(page.resolutionunit, 0.0)
    y, x = (unit * step if step else 0.0 for step in _steps(page))
    return (y, x) if 0 < x < 25_400 / _FINEST_PRINT * 0.999 else (None, None)


def _steps(page: Any) -> tuple[float | None, float | None]:
    """The size of a pixel along Y and X by the resolution tags, in whatever their unit is."""
    fractions = [page.tags.valueof(name, (0, 0)) for name in ("YResolution", "XResolution")]
    y, x = (units / pixels if pixels else None for pixels, units in fractions)
    return y, x


def imagej_pixel_size(metadata: dict[str, Any], page: Any) -> PixelSize:
    # ImageJ omits a unit that is the same as X's.
    unit = str(metadata.get("unit", ""))
    z = micrometres(metadata.get("spacing"), str(metadata.get("zunit", unit)))
    if unit == "um" and page.resolutionunit == _CENTIMETRE:  # Micro-Manager's way
        unit = "cm"
    y, x = _steps(page)
    return z, micrometres(y, str(metadata.get("yunit", unit))), micrometres(x, unit)


def _omitted_step(metadata: dict[str, Any], x: float | None) -> float | None:
    """ImageJ itself omits a spacing of 1. Where tifffile omits one, nobody gave it any."""
    if "spacing" in metadata or str(metadata.get("ImageJ")) == _TIFFFILE_AS_IMAGEJ:
        return None
    z = micrometres(1, str(metadata.get("zunit", metadata.get("unit", ""))))
    return z if z and x and 1 / _MOST_ANISOTROPY < z / x < _MOST_ANISOTROPY else None


def _imagej(stored: Scene, metadata: dict[str, Any], page: Any) -> Scene:
    size = imagej_pixel_size(metadata, page)
    if "Z" in stored.axes and (z := _omitted_step(metadata, size[2])):
        size = z, size[1], size[2]
    tables = metadata.get("LUTs", [])
    tables = tables if isinstance(tables, list) else [tables]
    colours = tuple((int(t[0, -1]), int(t[1, -1]), int(t[2, -1])) for t in tables)
    if not colours and page.samplesperpixel == 3:
        colours = (255, 0, 0), (0, 255, 0), (0, 0, 255)
    labels = metadata.get("Labels", [])
    count = metadata.get("channels", 1)
    names = tuple(labels) if isinstance(labels, list) and len(labels) == count else ()
    # ImageJ calls the pages of any plain stack slices, whatever they are.
    is_plain = "Z" in stored.axes and not metadata.get("hyperstack") and "spacing" not in metadata
    axes = stored.axes.replace("Z", "?") if is_plain else stored.axes
    # ImageJ omits a unit of seconds. Its `fps` is only a rate to play at.
    interval = seconds(metadata.get("finterval"), str(metadata.get("tunit", "s")))
    return replace(
        stored,
        axes=axes,
        pixel_size_um=size,
        channel_names=names,
        channel_colours=colours,
        frame_interval_s=interval,
    )


def _lsm(stored: Scene, metadata: dict[str, Any]) -> Scene:
    z, y, x = (micrometres(metadata.get(f"VoxelSize{axis}"), "m") for axis in "ZYX")
    channels = metadata.get("ChannelColors") or {}
    stamps = metadata.get("TimeStamps", ())
    times = dict(enumerate(stamps)) if len(stamps) == metadata.get("DimensionTime") else {}
    stored = timed(stored, times, seconds(metadata.get("TimeIntervall"), "s"))  # so spelt
    return replace(
        stored,
        pixel_size_um=(z, y, x),
        channel_names=tuple(channels.get("ColorNames", ())),
        channel_colours=tuple((r, g, b) for r, g, b, _ in channels.get("Colors", ())),
    )


def _qptiff(stored: Scene, series: Any) -> Scene:
    """Each channel is a page with a description of its own."""
    try:
        pages = [ElementTree.fromstring(page.description) for page in series]
    except ElementTree.ParseError:
        return stored
    return replace(
        stored,
        channel_names=tuple(p.findtext("Biomarker") or p.findtext("Name") for p in pages),
        channel_colours=tuple(_listed_colour(p.findtext("Color", "")) for p in pages),
    )


def _listed_colour(text: str) -> Colour | None:
    try:
        red, green, blue = map(int, text.split(","))
    except ValueError:
        return None
    return red, green, blue
