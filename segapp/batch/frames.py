"""Segment one frame of a project's image, or all of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from segapp.batch.linking import Tracker
from segapp.core.arrays import Labels
from segapp.core.errors import ImageError
from segapp.core.image import Image
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Outline, Project
from segapp.core.volume import Volume
from segapp.engine.area import area_mask
from segapp.engine.cache import StageCache
from segapp.engine.measure import Table
from segapp.engine.modes import make_pipeline
from segapp.engine.result import Result
from segapp.io.methods import method_record
from segapp.io.writers.common import MaskExport


def frame_volume(entry: Entry, volume: Volume, cache: StageCache) -> Volume:
    """The volume with the entry's analysis area. A part of a large image has it already."""
    return cache(_within, volume, entry.area) if entry.area and volume.sample is None else volume


def _within(volume: Volume, outlines: tuple[Outline, ...]) -> Volume:
    return volume.within(area_mask(outlines, volume.shape[1:]))


def frame_result(
    project: Project,
    entry: Entry,
    image: Image,
    t: int,
    volume: Volume | None = None,
    cache: StageCache | None = None,
) -> Result:
    """A frame's labels with all the user's work on it. `volume` spares reading it again."""
    cache, volume = cache or StageCache(), volume or image.volume(t)
    edits, saved = entry.edits_for(project.settings.mode, t), project.saved_masks(entry).get(t)
    with image.naming_errors():
        ends = [np.add(edit.corner, edit.pins.shape) for edit in edits]
        if (ends and (np.max(ends, 0) > volume.shape).any()) or (
            saved is not None and saved.shape != volume.shape
        ):
            raise ImageError("The corrections were made on an image of another size.")
        volume = frame_volume(entry, volume, cache)
        pipeline = make_pipeline(volume, project.settings, project.model, cache)
        return Result(image, pipeline, edits, saved, project.class_names)


@dataclass(eq=False)
class Measured:
    """The measurements of an image, frame by frame."""

    tables: list[Table]
    summaries: list[dict[str, Any]]
    tracks: Table | None

    def add(self, place: dict[str, int], table: Table, summary: dict[str, Any]) -> None:
        count = len(table["label"])
        self.tables.append({name: np.full(count, value) for name, value in place.items()} | table)
        self.summaries.append(place | summary)

    def parts(self) -> dict[str, list[dict[str, Any]]]:
        """What goes into each kind of table."""
        return {
            "objects": self.tables,
            "images": self.summaries,
            "tracks": [self.tracks] if self.tracks else [],
        }


@dataclass(frozen=True, eq=False)
class Series:
    """All frames of an image. Objects keep their ids from one time point to the next."""

    image: Image
    project: Project
    labels: Labels
    """With axes (T, Z, Y, X)."""
    measured: Measured

    @property
    def tracks(self) -> Table | None:
        """One row per object of a time series, with its first and last frame and its parent."""
        return self.measured.tracks

    def measure(self) -> Table:
        """The measurements of all frames, as columns that `pandas.DataFrame` accepts."""
        tables = self.measured.tables
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

    def mask(self, for_napari: bool = False) -> MaskExport:
        project, stored = self.project, self.image.stored
        names = project.class_names if project.settings.mode == "classes" else None
        record = method_record(project.settings, project.model)
        is_stack = self.labels.shape[1] > 1 and stored.pixel_size_um[0]
        size = abs(stored.pixel_size_um[0] or 0) if is_stack else None, *self.image.pixel_size[1:]
        return MaskExport(
            self.labels, size, record, for_napari, names, self.measured.tables, self.image.zoom
        )


def segment_frames(
    project: Project, entry: Entry, image: Image, known: Mapping[int, Result] | None = None
) -> Series:
    """`known` holds the results of frames that are already done."""
    count, planes = image.sizes["T"], image.planes_per_time
    labels = np.empty([image.sizes[axis] for axis in "TZYX"], np.int32)
    tracker = (
        Tracker() if count > 1 and planes == 1 and project.settings.mode == "objects" else None
    )
    measured, highest = Measured([], [], None), 0
    for frame in range(count):
        checkpoint(f"Segmenting {image.name}" * (count > 1), frame / count)
        result = (known or {}).get(frame) or frame_result(project, entry, image, frame)
        table = result.measure()
        ids = np.append(0, table["label"])
        if tracker:
            ids = tracker.link(result.runs, result.stack, result.pipeline.volume.spacing)
        elif planes > 1 and project.settings.mode != "classes":  # ids run on through a stack
            ids[1:] += highest if frame % planes else 0
            highest = max(ids.max(), highest if frame % planes else 0)
        labels[frame], table["label"] = result.runs.relabelled(ids).paint(), ids[1:]
        measured.add(frame_columns(image, frame), table, result.summary())
    labels = labels.reshape(count // planes, -1, *labels.shape[2:])
    measured.tracks = tracker.tracks() if tracker else None
    return Series(image, project, labels, measured)


def frame_columns(image: Image, frame: int) -> dict[str, int]:
    """Which frame a row belongs to, where there is more than one."""
    t, z = divmod(frame, image.planes_per_time)
    place = {"t": t} if image.sizes["T"] > image.planes_per_time else {}
    return place | ({"z": z} if image.planes_per_time > 1 else {})
