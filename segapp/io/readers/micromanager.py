"""Micro-Manager's image stacks. Each stage position is a scene.

They are read by their index of planes, since an acquisition often ends before its plan does.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tifffile

_INDEX_MARK = (54773648).to_bytes(4, "little")
_SAME_IN_ONE_RUN = "UUID", "StartTime", "Prefix", "Width", "Height"


@dataclass(frozen=True)
class Part:
    """One file of an acquisition."""

    summary: dict[str, Any]
    offsets: dict[tuple[int, ...], int]
    """Of the page at each channel, slice, frame and position."""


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
