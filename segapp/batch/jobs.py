"""The work on one image of a run. It writes only into a folder of its own, out of sight."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from segapp.analysis.channels import with_one_channel
from segapp.analysis.frame import Frame
from segapp.analysis.layers import analyse_film, side_by_side
from segapp.analysis.parallel import Workers
from segapp.analysis.saving import save_first_view, series_mask
from segapp.analysis.saving_tracks import track_export
from segapp.analysis.series import Series
from segapp.batch.ledger import HIDDEN, Origin
from segapp.batch.naming import Outputs, unused_name
from segapp.batch.records import Record, digest, write_record
from segapp.core.edits import Outline
from segapp.core.errors import SegappError, WorkersLost, WriteError
from segapp.core.progress import Cancelled
from segapp.core.project import ImageLayer
from segapp.core.source import Source
from segapp.io.atomic import make_folder, remove
from segapp.io.fingerprint import fingerprint
from segapp.io.masks import write_mask
from segapp.io.opening import open_source
from segapp.io.tracks import write_tracks

IMAGES_TABLE = "images.csv"


@dataclass(frozen=True)
class RunOptions:
    suffix: str = ".tif"
    tile: int | None = None
    for_napari: bool = False
    with_figure: bool = False
    with_all_scenes: bool = True
    tracks: tuple[str, ...] = ()
    """The formats in which films' tracks are exported."""


@dataclass(frozen=True)
class Report:
    status: Literal["done", "unchanged", "kept", "failed"]
    """Kept is a mask with someone's work in it, which this run would have made without that."""
    message: str = ""
    count: int = 0
    doubt: float = 0.0


@dataclass(frozen=True)
class Job:
    """Plain values, so that it can travel to another machine."""

    source: Source
    area: tuple[Outline, ...]
    layers: tuple[ImageLayer, ...]
    options: RunOptions
    in_pixels: bool
    scene_name: str | None
    """None if the run's tables have no such column."""
    folder: Path
    outputs: Outputs
    origin: Origin
    record: Record
    """As far as it is known beforehand."""

    @property
    def record_path(self) -> Path:
        return self.folder / HIDDEN / "records" / f"{digest(*self.outputs.masks.values())}.zip"

    @property
    def stage(self) -> Path:
        """Where the job's files, and then its record, wait to be put in place."""
        return self.folder / HIDDEN / "staged" / self.record_path.stem

    @property
    def staged_record_path(self) -> Path:
        return self.stage / self.record_path.name


def run_job(job: Job, workers: Workers | None = None) -> Record | Report:
    """What goes wrong with one image is reported, so that the rest go on."""
    try:
        return _run(job, workers)
    except (Cancelled, WorkersLost):
        raise
    except SegappError as error:
        remove(job.stage)
        message = str(error).replace(str(job.stage), str(job.folder))
        if isinstance(error, WriteError):  # the rest would fare no better
            raise WriteError(message) from None
        return Report("failed", message)
    except Exception as error:
        return Report("failed", f"{job.source.path}: {error!r}")


def _run(job: Job, workers: Workers | None) -> Record:
    first = Frame(open_source(job.source), 0, job.area, job.options.tile, job.source)
    layers = [with_one_channel(layer, first) for layer in job.layers]
    with first.image.naming_errors():
        done = analyse_film(first, layers, workers, job.in_pixels)
    remove(job.stage)
    make_folder(job.stage)
    for layer, name in job.outputs.masks.items():
        write_mask(job.stage / name, series_mask(done[layer], job.options.for_napari))
    for layer, name in job.outputs.figures.items():
        save_first_view(job.stage / name, done[layer])
    names = [*job.outputs.masks.values(), *job.outputs.figures.values()]
    for (layer, kind), name in job.outputs.tracks.items():
        if done[layer].tracks:
            write_tracks(job.stage / name, track_export(done[layer]), kind)
            names.append(name)
    main = next(iter(done.values()))
    record = replace(
        job.record,
        files={name: fingerprint(job.stage / name) for name in names},
        count=round(np.mean([frame.summary["count"] for frame in main.frames])),
        doubt=_typical_doubt(main),
    )
    return write_record(job.staged_record_path, record, _tables(job, done))


def _tables(job: Job, done: Mapping[str, Series]) -> dict[str, Iterable[Mapping[str, Any]]]:
    image = {"image": job.source.name, "scene": job.source.scene}
    named = {} if job.scene_name is None else {"scene_name": job.scene_name}

    def rows(layer: str, parts: Iterable[Mapping[str, Any]]) -> Iterable[Mapping[str, Any]]:
        return ({**image, "mask": job.outputs.masks[layer], **part, **named} for part in parts)

    tables: dict[str, Iterable[Mapping[str, Any]]] = {}
    for layer, series in done.items():
        tables[objects_table(layer, len(done))] = rows(layer, series.tables())
        if series.tracks:
            tables[tracks_table(layer, len(done))] = rows(layer, [series.tracks])
    count = len(next(iter(done.values())).frames)
    tables[IMAGES_TABLE] = ({**image, **_frame_row(job, done, i), **named} for i in range(count))
    return tables


def objects_table(layer: str, layer_count: int) -> str:
    return f"{layer}.csv" if layer_count > 1 else "objects.csv"


def tracks_table(layer: str, layer_count: int) -> str:
    return f"{layer}_tracks.csv" if layer_count > 1 else "tracks.csv"


def _frame_row(job: Job, done: Mapping[str, Series], number: int) -> dict[str, Any]:
    # The layer `a` with the column `b_count` must not take the place of the layer `a_b`.
    taken = {
        "image",
        "scene",
        "scene_name",
        "corrected",
        "approved",
        "um_per_pixel",
        "um_per_plane",
        "z_step_px",
        "z_step_estimated",
        "seconds_per_frame",
    }

    def joined(rows: dict[str, dict[str, Any]]) -> dict[str, Any]:
        parts = (
            [side_by_side({n: row}) for n, row in rows.items()] if len(rows) > 1 else rows.values()
        )
        return {
            name if name in ("t", "z") else unused_name(name, "2", taken): value
            for part in parts
            for name, value in part.items()
        }

    frames = {layer: series.frames[number] for layer, series in done.items()}
    masks = job.outputs.masks
    has_links = any(layer.links for layer in job.layers)  # they bear on the ids of all frames
    image = next(iter(done.values())).image
    (z, _, x), interval = image.pixel_size, image.frame_interval_s
    step = dict(zip(("z_step_px", "z_step_estimated"), image.z_step, strict=True))
    return {
        **joined({n: {"mask": masks[n], **f.place, **f.summary} for n, f in frames.items()}),
        "corrected": has_links or any(frame.is_corrected for frame in frames.values()),
        "approved": all(layer.is_approved for layer in job.layers),
        **joined({name: frame.used for name, frame in frames.items()}),
        "um_per_pixel": x or "",
        **({"um_per_plane": z} if z else {}),
        **(step if image.sizes["Z"] > 1 and not (z and x) else {}),
        **({"seconds_per_frame": interval} if interval else {}),
    }


def _typical_doubt(series: Series) -> float:
    """The root of the mean square, in which a few very doubtful objects show."""
    squares = count = 0.0
    for frame in series.frames:
        doubts = np.nan_to_num(frame.table().get("doubt", np.zeros(0)))
        squares, count = squares + float(doubts @ doubts), count + len(doubts)
    return float(np.sqrt(squares / max(count, 1)))
