"""GeoJSON in QuPath's layout: one feature per label and plane, in full-resolution pixels."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from segapp.core.arrays import Array
from segapp.core.layer import class_name
from segapp.io.atomic import TEXT_BUFFER
from segapp.io.writers.common import MaskExport


def write(path: Path, mask: MaskExport) -> None:
    """Write one feature at a time, so that they need not all be in memory."""
    features = (feature for t, z in mask.planes() for feature in _plane_features(mask, t, z))
    with path.open("w", TEXT_BUFFER, encoding="utf-8") as file:
        record = json.dumps(mask.record)
        file.write(f'{{"type": "FeatureCollection", "segapp": {record}, "features": [')
        for number, feature in enumerate(features):
            file.write(
                ("," if number else "\n") + json.dumps(feature, separators=(",", ":")) + "\n"
            )
        file.write("]}\n")


def _plane_features(mask: MaskExport, t: int, z: int) -> Iterator[dict[str, Any]]:
    # QuPath's measurements are numbers, so a gate becomes 1 or 0.
    columns = {n: column for n, column in mask.table(t, z).items() if column.dtype.kind in "fiub"}
    rows = {label: row for row, label in enumerate(np.asarray(columns.pop("label", [])).tolist())}
    numbers = np.stack([*columns.values()], 1, dtype=float) if columns else np.empty((len(rows), 0))
    for label, polygons in mask.outlines(t, z):
        properties: dict[str, Any] = {"objectType": "detection", "name": str(label)}
        if mask.class_names is not None:
            properties = {
                "objectType": "annotation",
                "classification": {"name": class_name(mask.class_names, label)},
            }
        if label in rows:
            values = zip(columns, numbers[rows[label]].tolist(), strict=True)
            properties["measurements"] = {
                name: value for name, value in values if math.isfinite(value)
            }
        rings: list[list[Array]] = polygons
        if mask.zoom != 1:
            rings = [[ring * mask.zoom for ring in polygon] for polygon in polygons]
        yield _feature(rings, properties, z, t)


def _feature(
    polygons: list[list[Array]], properties: dict[str, Any], z: int, t: int
) -> dict[str, Any]:
    closed = [[[*ring.tolist(), ring[0].tolist()] for ring in polygon] for polygon in polygons]
    geometry: dict[str, Any] = {"type": "MultiPolygon", "coordinates": closed}
    if len(closed) == 1:
        geometry = {"type": "Polygon", "coordinates": closed[0]}
    if z or t:
        geometry["plane"] = {"c": -1, "z": z, "t": t}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
