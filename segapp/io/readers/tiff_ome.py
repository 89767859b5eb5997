"""What the OME-XML of a TIFF says of each of its series."""

from dataclasses import replace
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from segapp.core.scene import Colour, Scene
from segapp.io.readers.channels import with_one_channel_axis
from segapp.io.readers.common import micrometres
from segapp.io.readers.timing import seconds, timed


class OmeDescription:
    def __init__(self, file: Any) -> None:
        root = ElementTree.fromstring(file.ome_metadata)
        self._wells = _wells(root)
        # tifffile passes over images that have no pixels here, so their numbers differ.
        images = iter(root.iterfind("{*}Image"))
        self._images = [
            next((image for image in images if _describes(image, series)), Element("Image"))
            for series in file.series
        ]

    def name(self, series_number: int) -> str:
        image = self._images[series_number]
        name, well = image.get("Name", ""), self._wells.get(image.get("ID", ""), "")
        return f"{well} ({name})" if well and name else well or name

    def annotate(self, stored: Scene, series_number: int) -> Scene:
        pixels = self._images[series_number].find("{*}Pixels")
        if pixels is None:
            return stored
        z, y, x = (
            micrometres(pixels.get(f"PhysicalSize{a}"), pixels.get(f"PhysicalSize{a}Unit", "um"))
            for a in "ZYX"
        )
        channels = pixels.findall("{*}Channel")
        stored = replace(
            stored,
            pixel_size_um=(z, y, x),
            channel_names=tuple(channel.get("Name") for channel in channels),
            channel_colours=tuple(_packed_colour(channel.get("Color")) for channel in channels),
        )
        interval = _time_increment(pixels)
        stored = timed(stored, {} if interval else _plane_times(pixels), interval)
        return with_one_channel_axis(stored)


def _time_increment(pixels: Element) -> float | None:
    unit = pixels.get("TimeIncrementUnit")
    interval = seconds(pixels.get("TimeIncrement"), unit or "s")
    return None if interval == 1 and not unit else interval  # a bare 1 is a placeholder


def _plane_times(pixels: Element) -> dict[int, float]:
    """Of the first plane of each time point."""
    return {
        int(t): seconds(plane.get("DeltaT"), plane.get("DeltaTUnit", "s")) or 0
        for plane in pixels.iterfind("{*}Plane[@DeltaT]")
        if plane.get("TheZ", "0") == plane.get("TheC", "0") == "0"
        and (t := plane.get("TheT", "")).isdecimal()
    }


def _describes(image: Element, series: Any) -> bool:
    pixels = image.find("{*}Pixels")
    if pixels is None or pixels.find("{*}TiffData") is None:
        return False
    is_named_alike = (image.get("Name") or "Baseline") == (series.name or "Baseline")
    return is_named_alike and int(pixels.get("SizeX", 0)) == series.sizes.get("width", 1)


def _wells(root: Element) -> dict[str, str]:
    """The place on a plate of each image, by its ID."""
    places = {}
    for well in root.iterfind("{*}Plate/{*}Well"):
        row, column = int(well.get("Row", 0)), int(well.get("Column", 0))
        letters = chr(ord("A") + row % 26)
        if row >= 26:
            letters = chr(ord("A") + row // 26 - 1) + letters
        fields = well.findall("{*}WellSample/{*}ImageRef")
        for number, field in enumerate(fields):
            ending = f", field {number}" if len(fields) > 1 else ""
            places[field.get("ID", "")] = f"{letters}{column + 1}{ending}"
    return places


def _packed_colour(text: str | None) -> Colour | None:
    """OME's signed 32-bit RGBA."""
    if not text:
        return None
    red, green, blue, _ = (int(text) % 2**32).to_bytes(4)
    return red, green, blue
