"""Pixel size, channel names and colours, from wherever each dialect of TIFF keeps them."""

import re
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any
from xml.etree import ElementTree

from segapp.core.image import Colour, Scene
from segapp.io.readers.common import micrometres

_UNITS = {2: 25_400.0, 3: 1e4, 4: 1e3, 5: 1.0}  # micrometres in each ResolutionUnit
_FINEST_PRINT = 2400  # dpi; up to here a resolution is for paper or screens


def annotate(stored: Scene, file: Any, series_number: int) -> Scene:
    series = file.series[series_number]
    if series.kind == "ome":
        return _ome(stored, file, series_number)
    if file.is_lsm:
        return _lsm(stored, file.lsm_metadata)
    if file.is_imagej and file.imagej_metadata:
        return _imagej(stored, file.imagej_metadata, series.keyframe)
    page = series.keyframe
    if file.is_svs and (match := re.search(r"MPP *= *([\d.]+)", page.description)):
        return replace(stored, pixel_size_um=(None, float(match[1]), float(match[1])))
    unit = _UNITS.get(page.resolutionunit, 0.0)
    y, x = (unit * step if step else 0.0 for step in _steps(page))
    if 0 < x < 25_400 / _FINEST_PRINT * 0.999 and (x, page.resolutionunit) != (1e4, 3):
        return replace(stored, pixel_size_um=(None, y, x))
    return stored


def _steps(page: Any) -> tuple[float | None, float | None]:
    """The size of a pixel along Y and X by the resolution tags, in whatever their unit is."""
    fractions = [page.tags.valueof(name, (0, 0)) for name in ("YResolution", "XResolution")]
    y, x = (units / pixels if pixels else None for pixels, units in fractions)
    return y, x


def _imagej(stored: Scene, metadata: dict[str, Any], page: Any) -> Scene:
    unit = str(metadata.get("unit", ""))
    y, x = _steps(page)
    # ImageJ omits a spacing of 1, and a unit that is the same as X's.
    z = micrometres(metadata.get("spacing", 1.0), str(metadata.get("zunit", unit)))
    size = z, micrometres(y, str(metadata.get("yunit", unit))), micrometres(x, unit)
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
    size = (None, *size[1:]) if "spacing" not in metadata else size
    return replace(
        stored, axes=axes, pixel_size_um=size, channel_names=names, channel_colours=colours
    )


def _lsm(stored: Scene, metadata: dict[str, Any]) -> Scene:
    z, y, x = (micrometres(metadata.get(f"VoxelSize{axis}"), "m") for axis in "ZYX")
    channels = metadata.get("ChannelColors") or {}
    return replace(
        stored,
        pixel_size_um=(z, y, x),
        channel_names=tuple(channels.get("ColorNames", ())),
        channel_colours=tuple((r, g, b) for r, g, b, _ in channels.get("Colors", ())),
    )


def _ome(stored: Scene, file: Any, series_number: int) -> Scene:
    pixels = ElementTree.fromstring(file.ome_metadata).findall("{*}Image/{*}Pixels")[series_number]
    z, y, x = (
        micrometres(pixels.get(f"PhysicalSize{a}"), pixels.get(f"PhysicalSize{a}Unit", "um"))
        for a in "ZYX"
    )
    channels = pixels.findall("{*}Channel")
    return replace(
        stored,
        pixel_size_um=(z, y, x),
        channel_names=tuple(channel.get("Name") for channel in channels),
        channel_colours=tuple(_packed_colour(channel.get("Color")) for channel in channels),
    )


def _packed_colour(text: str | None) -> Colour | None:
    """OME's signed 32-bit RGBA."""
    if text is None:
        return None
    red, green, blue, _ = (int(text) % 2**32).to_bytes(4)
    return red, green, blue


def describing_file(file: Any) -> str | None:
    """The name of the file that holds the OME-XML, if this one only points to it."""
    if not file.is_ome or "BinaryOnly" not in file.ome_metadata:
        return None
    pointer = ElementTree.fromstring(file.ome_metadata).find("{*}BinaryOnly")
    return None if pointer is None else PureWindowsPath(pointer.get("MetadataFile", "")).name


def member_files(file: Any) -> list[str]:
    """The names of all the files in an OME set."""
    members = ElementTree.fromstring(file.ome_metadata).iterfind(".//{*}UUID[@FileName]")
    return sorted({PureWindowsPath(member.attrib["FileName"]).name for member in members})
