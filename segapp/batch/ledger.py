"""What an output folder remembers of each image, so that a run can resume and loses no work."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from segapp.batch.frames import Measured
from segapp.core.errors import FileError
from segapp.core.project import Entry, Project
from segapp.engine.measure import Table
from segapp.io.archive import Packer, Unpacker, read_archive, write_archive
from segapp.io.methods import method_record

FOLDER = ".segapp"
_FORMAT, _MOST_BYTES = 1, 32 << 30


@dataclass(frozen=True)
class Record:
    path: str
    scene: int
    key: str = ""
    """Of all that went into the mask. Empty while it is being made."""
    mask: str = ""
    """The mask's fingerprint."""
    is_corrected: bool = False


def job_key(project: Project, entry: Entry, fingerprint: str, *options: object) -> str:
    hashed = hashlib.sha256()
    inputs = (
        replace(entry.source, path=Path()),
        entry.area,
        fingerprint,
        project.class_names,
        options,
    )
    hashed.update((method_record(project.settings, project.model) + repr(inputs)).encode())
    for edit in entry.edits:
        hashed.update(
            repr((edit.mode, edit.t, edit.corner, edit.pins.shape)).encode() + edit.pins.tobytes()
        )
    for mask in project.saved_masks(entry).values():
        hashed.update(mask.tobytes())
    return hashed.hexdigest()


def record_path(mask: Path) -> Path:
    return mask.parent / FOLDER / f"{mask.name}.record"


def write_record(mask: Path, record: Record, measured: Measured | None = None) -> None:
    def describe(pack: Packer) -> dict[str, Any]:
        def packed(table: Table) -> dict[str, Any]:
            numbers = [name for name, column in table.items() if column.dtype != object]
            rows = np.rec.fromarrays([table[name] for name in numbers]).view(np.ndarray)
            texts = {name: table[name].tolist() for name in table if name not in numbers}
            return {"columns": list(table), "numbers": pack(rows), "texts": texts}

        return {
            "record": asdict(record),
            "tables": [packed(table) for table in measured.tables] if measured else [],
            "summaries": json.loads(json.dumps(measured.summaries, default=float))
            if measured
            else [],
            "tracks": packed(measured.tracks) if measured and measured.tracks else None,
        }

    write_archive(record_path(mask), "record", _FORMAT, describe, durable=False)


def read_record(mask: Path) -> Record | None:
    """None if there is none. A damaged one only means that the image is done again."""
    if not record_path(mask).exists():
        return None
    try:
        return read_archive(
            record_path(mask), "record", _FORMAT, _MOST_BYTES, lambda c, _: Record(**c["record"])
        )
    except FileError:
        return Record("", 0)


def read_measured(mask: Path) -> Measured:
    def build(content: dict[str, Any], unpack: Unpacker) -> Measured:
        def unpacked(table: dict[str, Any]) -> Table:
            rows, texts = unpack(table["numbers"]), table["texts"]
            numbers = iter(rows.dtype.names or ())
            return {
                c: np.array(texts[c], object) if c in texts else rows[next(numbers)]
                for c in table["columns"]
            }

        tracks = content["tracks"] and unpacked(content["tracks"])
        return Measured(list(map(unpacked, content["tables"])), content["summaries"], tracks)

    return read_archive(record_path(mask), "record", _FORMAT, _MOST_BYTES, build)


def known_stems(folder: Path) -> dict[tuple[Path, int], str]:
    """The stem that each image and scene was given by earlier runs."""
    stems = {}
    for path in (folder / FOLDER).glob("*.record"):
        record = read_record(folder / path.stem)
        if record and record.path and Path(record.path).exists():
            stems[Path(record.path), record.scene] = Path(path.stem).stem.removesuffix("_masks")
    return stems
