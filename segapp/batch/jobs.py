"""The work on one image of a run."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from segapp.batch import ledger
from segapp.batch.frames import Measured, segment_frames
from segapp.batch.slides import is_large
from segapp.batch.workers import Workers
from segapp.core.errors import FileError, SegappError
from segapp.core.image import Image
from segapp.core.progress import Cancelled
from segapp.core.project import Entry, Project
from segapp.engine.result import Result
from segapp.io.fingerprint import fingerprint
from segapp.io.masks import write_mask
from segapp.io.opening import open_source
from segapp.io.projects import verify


@dataclass(frozen=True)
class Job:
    project: Project
    """Without its entries, so that a job stays small."""
    entry: Entry
    mask: Path
    tile: int | None = None
    for_napari: bool = False
    with_figure: bool = False


@dataclass(frozen=True)
class Report:
    status: Literal["done", "unchanged", "kept", "failed", "large"]
    """Kept is a corrected mask that this run would have replaced. Large awaits tiling."""
    message: str = ""
    count: int = 0
    doubt: float = 0.0
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Of each kind of table."""


def run_job(job: Job, tile_workers: Workers | None = None) -> Report:
    """Whatever goes wrong with one image is reported, so that the rest go on."""
    try:
        return _run(job, tile_workers)
    except Cancelled:
        raise
    except SegappError as error:
        return Report("failed", str(error))
    except Exception as error:
        return Report("failed", f"{job.entry.source.path}: {error!r}")


def _run(job: Job, tile_workers: Workers | None) -> Report:
    entry, source = job.entry, job.entry.source
    known = ledger.read_record(job.mask)
    key = ledger.job_key(
        job.project, entry, verify(entry), job.tile, job.for_napari, job.with_figure
    )
    if job.mask.exists():
        if known is None or known.mask not in ("", fingerprint(job.mask)):
            raise FileError(
                f"{job.mask} was made or changed elsewhere, so it is not overwritten for "
                f"{source.path.name}. Move it away, or choose another folder."
            )
        if known.key == key:
            return _report("unchanged", "", ledger.read_measured(job.mask))
        if known.is_corrected and not entry.fingerprint:  # only a project may redo it
            message = f"{job.mask} was corrected by hand, and is kept."
            return _report("kept", message, ledger.read_measured(job.mask))
    image = open_source(source)
    is_tiled = job.tile is not None or is_large(image)
    if is_tiled and tile_workers is None:
        return Report("large")

    record = ledger.Record(str(source.path.resolve()), source.scene)
    ledger.write_record(job.mask, record)
    if job.mask.is_dir():
        shutil.rmtree(job.mask)
    job.mask.unlink(missing_ok=True)  # an old result must not pass for the new one
    measured = export_entry(job, image, tile_workers if is_tiled else None)
    record = replace(record, key=key, mask=fingerprint(job.mask), is_corrected=bool(entry.edits))
    ledger.write_record(job.mask, record, measured)
    return _report("done", " ".join(f"{source.path}: {note}" for note in image.notes), measured)


def export_entry(
    job: Job, image: Image, tile_workers: Workers | None, known: Mapping[int, Result] | None = None
) -> Measured:
    """Write one image's mask: in tiles if there are workers for them."""
    if tile_workers is not None:
        from segapp.batch.tiled import segment_tiled

        return segment_tiled(job.project, job.entry, image, job.mask, tile_workers, job.tile)
    series = segment_frames(job.project, job.entry, image, known)
    write_mask(job.mask, series.mask(job.for_napari), [image.path])
    if job.with_figure:
        from segapp.io.figure import save_overlay

        path = job.mask.with_name(job.mask.stem.removesuffix("_masks") + "_overlay.png")
        save_overlay(
            path,
            image,
            series.labels[0, 0 if image.planes_per_time > 1 else image.sizes["Z"] // 2],
            series.mask().record,
        )
    return series.measured


def _report(
    status: Literal["done", "unchanged", "kept"], message: str, measured: Measured
) -> Report:
    doubts = np.nan_to_num(
        np.concatenate([table.get("doubt", np.zeros(0)) for table in measured.tables])
    )
    count = round(np.mean([summary["count"] for summary in measured.summaries]))
    doubt = float(np.sqrt((doubts**2).mean())) if len(doubts) else 0.0
    columns = {kind: tuple(parts[0]) if parts else () for kind, parts in measured.parts().items()}
    return Report(status, message, count, doubt, columns)
