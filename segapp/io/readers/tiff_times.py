"""When the planes of a TIFF were taken, by the tags of MetaMorph and Micro-Manager.

TIFF's own DateTime is passed over: it says when the file was saved.
"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import tifffile

from segapp.core.scene import Scene
from segapp.io.readers.tiff_vendors import is_metaseries, metaseries_properties, micromanager_tag
from segapp.io.readers.timing import seconds, some_frames, timed


def annotate(stored: Scene, file: Any, page: Any) -> Scene:
    if file.is_fluoview:
        dimensions = file.fluoview_metadata.get("Dimensions", ())
        steps = (seconds(step, unit) for _, _, _, step, unit in dimensions)
        return timed(stored, {}, next(filter(None, steps), None))
    if stored.pixel_size_um[0]:  # the times would be those of a stack's planes
        return stored
    if file.is_stk:
        return timed(stored, dict(enumerate(_stack_times(page))))
    if is_metaseries(page):
        frames = some_frames(len(file.pages))
        return timed(stored, {t: time_of_page(file.pages[t].aspage()) for t in frames})
    return stored


def time_of_file(path: Path) -> float | None:
    """That of its first plane. What is wrong with a file is told when its pixels are read."""
    with suppress(Exception), tifffile.TiffFile(path) as file:
        return time_of_page(file.pages.first)
    return None


def time_of_page(page: Any) -> float | None:
    """Seconds from a start that the planes of one acquisition share."""
    with suppress(KeyError, TypeError, ValueError):
        if page.is_stk:
            return _stack_times(page)[0]
        if is_metaseries(page):
            text = metaseries_properties(page)["acquisition-time-local"] or ""
            form = "%Y%m%d %H:%M:%S" + (".%f" if "." in text else "")
            return datetime.strptime(text, form).replace(tzinfo=UTC).timestamp()
        return float(micromanager_tag(page)["ElapsedTime-ms"]) / 1000
    return None


def _stack_times(page: Any) -> list[float | None]:
    planes = page.tags.valueof("UIC2tag")
    if not planes:
        return [None]
    # Counted from a recent day, so that a float keeps the milliseconds exact enough.
    days = planes["DateCreated"].astype(float) - 2_460_000
    return list(days * 86400 + planes["TimeCreated"] / 1000)
