"""GeoJSON as QuPath reads it: one feature per label and plane, in full-resolution pixels."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from segapp.core.arrays import Array, Ints
from segapp.core.progress import checkpoint
from segapp.core.project import class_name
from segapp.engine.outlines import outlines
from segapp.io.atomic import TEXT_BUFFER
from segapp.io.writers.common import MaskExport


def write(path: Path, mask: MaskExport) -> None:
    write_features(path, map(as_line, _features(mask)), mask.record)


def as_line(feature: dict[str, Any]) -> str:
    return json.dumps(feature, separators=(",", ":")) + "\n"


def write_features(path: Path, lines: Iterable[str], record: str) -> None:
    """Write one feature at a time, so that they need not all be in memory."""
    with path.open("w", TEXT_BUFFER, encoding="utf-8") as file:
        file.write(f'{{"type": "FeatureCollection", "segapp": {json.dumps(record)}, "features": [')
        file.writelines(("," if number else "\n") + line for number, line in enumerate(lines))
        file.write("]}\n")


def _features(mask: MaskExport) -> Iterator[dict[str, Any]]:
    depth = mask.labels.shape[1]
    for t, z, plane in mask.planes():
        checkpoint()
        is_by_plane = len(mask.tables) > len(mask.labels)
        table = mask.tables[t * depth + z if is_by_plane else t] if mask.tables else {}
        yield from plane_features(plane, table, mask.class_names, z, t, zoom=mask.zoom)


def plane_features(
    plane: Ints,
    table: Mapping[str, Array],
    class_names: tuple[str, ...] | None,
    z: int = 0,
    t: int = 0,
    corner: tuple[int, int] = (0, 0),
    zoom: float = 1,
) -> Iterator[dict[str, Any]]:
    """`corner` is the plane's (y, x) in its image, of whose pixels `zoom` make one at full size."""
    numbers = {name: column.tolist() for name, column in table.items() if column.dtype.kind in "fi"}
    rows = {label: row for row, label in enumerate(numbers.pop("label", []))}
    for label, polygons in outlines(plane):
        properties: dict[str, Any] = {"objectType": "detection", "name": str(label)}
        if class_names is not None:
            properties = {
                "objectType": "annotation",
                "classification": {"name": class_name(class_names, label)},
            }
        if label in rows:
            values = ((name, column[rows[label]]) for name, column in numbers.items())
            properties["measurements"] = {
                name: value for name, value in values if math.isfinite(value)
            }
        rings: list[list[Array]] = polygons
        if any(corner) or zoom != 1:
            rings = [[(ring + corner[::-1]) * zoom for ring in polygon] for polygon in polygons]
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
