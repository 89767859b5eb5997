"""GeoJSON as QuPath reads it: one feature per label and plane, in full-resolution pixels."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from segapp.core.progress import checkpoint
from segapp.engine.outlines import Polygon, outlines
from segapp.io.writers.common import MaskExport


def write(path: Path, mask: MaskExport) -> None:
    write_features(path, _features(mask), mask.record)


def write_features(path: Path, features: Iterable[dict[str, Any]], record: str) -> None:
    """Write one feature at a time, so that they need not all be in memory."""
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{{"type": "FeatureCollection", "segapp": {json.dumps(record)}, "features": [')
        for number, item in enumerate(features):
            file.write(("," if number else "") + "\n" + json.dumps(item, separators=(",", ":")))
        file.write("\n]}\n")


def _features(mask: MaskExport) -> Iterator[dict[str, Any]]:
    for t, z, plane in mask.planes():
        checkpoint()
        for label, polygons in outlines(plane):
            yield feature(polygons, {"objectType": "annotation", "name": str(label)}, z, t)


def feature(polygons: list[Polygon], properties: dict[str, Any], z: int, t: int) -> dict[str, Any]:
    closed = [[[*ring.tolist(), ring[0].tolist()] for ring in polygon] for polygon in polygons]
    geometry: dict[str, Any] = {"type": "MultiPolygon", "coordinates": closed}
    if len(closed) == 1:
        geometry = {"type": "Polygon", "coordinates": closed[0]}
    if z or t:
        geometry["plane"] = {"c": -1, "z": z, "t": t}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
