"""Micro-Manager's image stacks. Each stage position is a scene.

They are read by their index of planes, since an acquisition often ends before its plan does.
"""

import threading
import weakref
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from segapp.core.arrays import Array
from segapp.core.scene import Scene
from segapp.core.volume import PixelSize
from segapp.io.readers.absent import without_absent
from segapp.io.readers.channels import with_one_channel_axis
from segapp.io.readers.common import by_frames, check_scene, hex_colour
from segapp.io.readers.tiff_damage import check_end
from segapp.io.readers.tiff_metadata import imagej_pixel_size
from segapp.io.readers.tiff_times import time_of_page
from segapp.io.readers.tiff_vendors import micromanager_tag
from segapp.io.readers.timing import seconds, some_frames, timed

_INDEX_MARK = (54773648).to_bytes(4, "little")
_SAME_IN_ONE_RUN = "UUID", "StartTime", "Prefix", "Width", "Height"


@dataclass(frozen=True)
class Part:
    """One file of an acquisition."""

    summary: dict[str, Any]
    offsets: dict[tuple[int, ...], int]
    """Of the page at each channel, slice, frame and position."""


def read(path: Path, scene: int) -> Scene:
    found = parts(path)
    summary = found[path].summary
    holders = {place[3]: member for member, part in found.items() for place in part.offsets}
    positions = sorted(holders)
    check_scene(path, scene, len(positions))
    planes = {
        (t, z, c): (member, offset)
        for member, part in found.items()
        for (c, z, t, position), offset in part.offsets.items()
        if position == positions[scene]
    }
    stored = _read_planes(path, planes, summary)
    if len(positions) < int(summary.get("Positions", 1)):
        stored = stored.noting(
            f"Only {len(positions)} of the {summary['Positions']} planned positions are in this "
            "folder's files."
        )
    is_split = len(set(holders.values())) == len(holders)
    names = (_position_name(summary, p, holders[p] if is_split else None) for p in positions)
    return replace(stored, scene_names=tuple(names))


def _read_planes(
    path: Path, planes: dict[tuple[int, int, int], tuple[Path, int]], summary: dict[str, Any]
) -> Scene:
    """`planes` has the file and the offset of the page at each T, Z and C."""
    lock, files = threading.Lock(), {}
    for member in {member for member, _ in planes.values()}:
        files[member] = tifffile.TiffFile(member)
        weakref.finalize(lock, files[member].close)

    def page_at(member: Path, offset: int) -> Any:
        check_end(path, files[member], offset + files[member].pages.first.nbytes)
        files[member].filehandle.seek(offset)
        return tifffile.TiffPage(files[member], 0)

    for member, offset in dict(sorted(planes.values())).items():  # the last page of each file
        last = page_at(member, offset)
        check_end(path, files[member], last.dataoffsets[0] + last.nbytes)
    page = page_at(*planes[min(planes)])
    planned = [int(summary.get(name, 1)) for name in ("Frames", "Slices", "Channels")]
    present = np.zeros(np.maximum(np.max(list(planes), axis=0) + 1, planned), bool)
    present[tuple(np.transpose(list(planes)))] = True

    def read_frame(index: tuple[int, ...], key: tuple[slice, ...]) -> Array:
        t, z, c = index
        if not present[index]:
            return np.zeros(page.shape, page.dtype)[key]
        with lock:
            return np.asarray(page_at(*planes[t, z, c]).asarray()[key])

    colours = summary.get("ChColors") or ()
    stored = Scene(
        "TZC" + page.axes.replace("S", "C"),
        (by_frames(present.shape + page.shape, 3, page.dtype, read_frame),),
        page.dtype,
        is_rgb="S" in page.axes,
        pixel_size_um=_pixel_size(summary, page),
        channel_names=tuple(map(str, summary.get("ChNames") or ())),
        channel_colours=tuple(hex_colour(f"{int(colour) % 2**24:06x}") for colour in colours),
    )
    _, z, c = min(planes)
    frames = np.flatnonzero(present[:, z, c]).tolist()
    sample = [frames[i] for i in some_frames(len(frames))] if len(frames) > 1 else []
    times = {t: time_of_page(page_at(*planes[t, z, c])) for t in sample}
    stored = timed(stored, times, seconds(summary.get("Interval_ms"), "ms"))
    return with_one_channel_axis(without_absent(stored, present))


def _pixel_size(summary: dict[str, Any], page: Any) -> PixelSize:
    z, y, x = imagej_pixel_size(page.parent.imagej_metadata or {}, page.parent.pages.first)
    step = micromanager_tag(page).get("PixelSizeUm", summary.get("PixelSize_um"))
    if step is not None:  # 0 if the microscope is not calibrated, whatever the resolution says
        y = x = float(step)
    return float(summary.get("z-step_um") or 0) or z, y, x


def _position_name(summary: dict[str, Any], position: int, own_file: Path | None) -> str:
    listed = summary.get("StagePositions") or summary.get("InitialPositionList") or []
    if position < len(listed) and (label := listed[position].get("Label")):
        return str(label)
    if own_file is None:
        return ""
    return own_file.stem.partition("_MMStack_")[2].removesuffix(".ome")


def is_stack(path: Path) -> bool:
    return _part(path) is not None


def _part(path: Path) -> Part | None:
    with path.open("rb") as file:
        if file.read(12)[8:] not in (_INDEX_MARK, _INDEX_MARK[::-1]):
            return None
        header = tifffile.read_micromanager_metadata(file, {"Summary", "IndexMap"})
    summary, index = header.get("Summary", {}), header.get("IndexMap", ())
    if "Frames" not in summary or not len(index):
        return None
    offsets = {tuple(row[:4]): row[4] for row in index.tolist() if row[4]}
    return Part(summary, offsets) if offsets else None


def parts(path: Path) -> dict[Path, Part]:
    """The files of the acquisition that `path` is a stack of."""
    own = _part(path)
    assert own is not None
    prefix, mark, _ = path.name.partition("_MMStack")
    siblings = [p for p in path.parent.iterdir() if mark and p.name.startswith(prefix + mark)]
    found: dict[Path, Part] = {}
    taken: set[tuple[int, ...]] = set()
    # A copy of a file has a longer name, and repeats the planes of its original.
    for sibling in sorted(siblings, key=lambda p: (len(p.name), p.name)):
        part = _part(sibling) if sibling.suffix == path.suffix and sibling.is_file() else None
        if (
            part is not None
            and all(part.summary.get(key) == own.summary.get(key) for key in _SAME_IN_ONE_RUN)
            and taken.isdisjoint(part.offsets)
        ):
            found[sibling] = part
            taken.update(part.offsets)
    return found if path in found else {path: own}
