"""A result of the Cell Tracking Challenge: a folder with a mask for each frame, and the lineage.

There a track has no gaps, and its parent has ended before it begins.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tifffile

from segapp.core.arrays import Ints
from segapp.core.progress import checkpoint
from segapp.io.writers import tiff
from segapp.io.writers.common import CTC_LINEAGE, MaskExport, TrackExport, Unfit

_MOST_IDS = 65_535
_OWN_FILE = re.compile(rf"mask\d{{3,}}\.tif|{re.escape(CTC_LINEAGE)}")


@dataclass
class _Stretch:
    """Frames of one track that follow each other without a gap."""

    track: int
    label: int
    first: int
    last: int
    parent: int


def write(path: Path, tracks: TrackExport) -> None:
    mask, count = tracks.mask, tracks.mask.shape[0]
    present = [table["track_id"].tolist() for table in tracks.frames()]
    stretches, frames = _stretches(present, tracks.parents, mask.largest)
    largest = max((stretch.label for stretch in stretches), default=0)
    if largest > _MOST_IDS:
        raise Unfit(
            f"the Cell Tracking Challenge's masks hold ids up to {_MOST_IDS:,}, and these tracks "
            f"need {largest:,}. Export them for napari, with the masks as one TIFF."
        )
    path.mkdir()
    digits = max(3, len(str(count)))  # the challenge's tools take four from 1,000 frames on
    for t, frame in enumerate(_masks(mask, frames, largest)):
        tiff.write(path / f"mask{t:0{digits}}.tif", frame)
    lines = sorted((s.label, s.first, s.last, s.parent) for s in stretches)
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    (path / CTC_LINEAGE).write_text(text, "ascii", newline="\n")


def is_replaceable(folder: Path) -> bool:
    """Whether it is empty or an export of ours. Other trackers' files have the same names."""
    items = (item for item in folder.iterdir() if item.is_dir() or not item.name.startswith("."))
    files = sorted(items)
    if not files:
        return True
    if all(_OWN_FILE.fullmatch(file.name) and file.is_file() for file in files):
        with suppress(Exception), tifffile.TiffFile(files[0]) as first:
            return "Made by segapp" in (first.imagej_metadata or {}).get("Info", "")
    return False


def _stretches(
    present: Sequence[list[int]], parents: Mapping[int, int], largest: int
) -> tuple[list[_Stretch], list[list[_Stretch]]]:
    """All of them, and those of each frame. A track's first keeps its id; the rest get new ones."""
    found: list[_Stretch] = []
    frames: list[list[_Stretch]] = []
    latest: dict[int, _Stretch] = {}
    for t, tracks in enumerate(present):
        mothers = {parents.get(track, 0) for track in tracks if track not in latest}
        begun = []
        for track in tracks:
            if (before := latest.get(track)) is None:
                mother = latest.get(parents.get(track, 0))
                begun.append(_Stretch(track, track, t, t, mother.label if mother else 0))
            elif before.last == t - 1 and track not in mothers:
                before.last = t
            else:
                largest += 1
                begun.append(_Stretch(track, largest, t, t, before.label))
        found += begun
        latest |= {stretch.track: stretch for stretch in begun}
        frames.append([latest[track] for track in tracks])
    return found, frames


def _masks(mask: MaskExport, frames: list[list[_Stretch]], largest: int) -> Iterator[MaskExport]:
    for t, stretches in enumerate(frames):
        labels = np.zeros(mask.largest + 1, np.uint16)
        labels[[s.track for s in stretches]] = [s.label for s in stretches]

        def read(_: int, z: int, rows: slice, t: int = t, labels: Ints = labels) -> Ints:
            checkpoint("Writing the tracks", t / len(frames))
            return labels[mask.read(t, z, rows)]

        yield replace(
            mask, shape=(1, *mask.shape[1:]), read=read, largest=largest, for_napari=False
        )
