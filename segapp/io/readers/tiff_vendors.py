"""Pixel sizes that the makers of microscopes keep in tags of their own."""

import re
from typing import Any
from xml.etree import ElementTree

import numpy as np

from segapp.core.volume import PixelSize
from segapp.io.readers.common import micrometres

_UNKNOWN = None, None, None


def pixel_size(file: Any, page: Any) -> PixelSize:
    if file.is_svs and (match := re.search(r"MPP *= *([\d.]+)", page.description)):
        return None, float(match[1]), float(match[1])
    if page.is_fei:
        scan = file.fei_metadata.get("Scan") or file.fei_metadata.get("EScan", {})
        y, x = (micrometres(scan.get(name), "m") for name in ("PixelHeight", "PixelWidth"))
        return None, y, x
    if page.is_sem:
        return _zeiss_sem(page)
    if file.is_stk:
        return _metamorph_stack(file.stk_metadata)
    if is_metaseries(page):
        return _metaseries(file, page)
    if file.is_fluoview:
        dimensions = file.fluoview_metadata.get("Dimensions", ())
        steps = {name.upper(): micrometres(step, unit) for name, _, _, step, unit in dimensions}
        return steps.get("Z"), steps.get("Y"), steps.get("X")
    step = micromanager_tag(page).get("PixelSizeUm")
    return (None, float(step), float(step)) if step else _UNKNOWN


def micromanager_tag(page: Any) -> dict[str, Any]:
    value = page.tags.valueof("MicroManagerMetadata")
    return value if isinstance(value, dict) else {}


def _zeiss_sem(page: Any) -> PixelSize:
    entries = page.tags.valueof("CZ_SEM") or {}
    # "Pixel Size" comes last, since it may be that of the screen and not of the stored image.
    for key, pixels in (
        ("ap_image_pixel_size", 1),
        ("ap_width", page.imagewidth),
        ("ap_pixel_size", 1),
    ):
        match entries.get(key):
            case (_, int() | float() as length, str() as unit):
                step = micrometres(length / pixels, unit)
                return None, step, step
    return _UNKNOWN


def _metamorph_stack(metadata: dict[str, Any]) -> PixelSize:
    distances = metadata.get("ZDistance", ())
    z = float(np.median(distances)) if len(distances) else None
    if not metadata.get("SpatialCalibration", True):
        return z, None, None
    unit = metadata.get("CalibrationUnits")
    y, x = (micrometres(metadata.get(f"{axis}Calibration"), unit) for axis in "YX")
    return z, y, x


def _metaseries(file: Any, page: Any) -> PixelSize:
    plane, z = metaseries_properties(page), None
    if len(file.pages) > 1:
        following = metaseries_properties(file.pages[1].aspage())
        low, high = (micrometres(p.get("z-position"), "um") for p in (plane, following))
        if low is not None and high is not None:
            z = high - low
    if plane.get("spatial-calibration-state") == "off":
        return z, None, None
    unit = plane.get("spatial-calibration-units")
    y, x = (micrometres(plane.get(f"spatial-calibration-{axis}"), unit) for axis in "yx")
    return z, y, x


def is_metaseries(page: Any) -> bool:
    return bool(page.description.startswith("<MetaData>"))


def metaseries_properties(page: Any) -> dict[str | None, str | None]:
    try:
        root = ElementTree.fromstring(page.description)
    except ElementTree.ParseError:  # the pixels are of use without it
        return {}
    return {entry.get("id"): entry.get("value") for entry in root.iterfind("PlaneInfo/*")}
