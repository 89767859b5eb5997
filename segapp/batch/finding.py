"""From the files, folders and patterns that a user names to images, and to their masks."""

import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from segapp.core.errors import FileError
from segapp.io.opening import SUFFIXES, is_zarr

_OUTPUT_ENDINGS = "_masks", "_overlay"


def find_images(names: Iterable[Path], masks: bool = False) -> list[Path]:
    """Expand folders and patterns, leaving out hidden files and, unless `masks`, segapp's outputs.

    A file that is named outright is kept whatever it is, so that any fault in it gets reported.
    """
    suffixes = (*SUFFIXES, ".npy") if masks else SUFFIXES
    found: list[Path] = []
    for name in names:
        if name.is_dir() and not is_zarr(name):
            candidates = list(name.iterdir())
        elif not name.exists() and re.search(r"[*?\[]", str(name)):
            candidates = [Path(match) for match in glob.glob(str(name), recursive=True)]  # noqa: PTH207
        else:
            found.append(name)
            continue
        images = [
            path
            for path in candidates
            if path.suffix.lower() in suffixes
            and not path.name.startswith(".")
            and (masks or not path.stem.endswith(_OUTPUT_ENDINGS))
        ]
        if not images:
            raise FileError(f"There are no images in {name}.")
        found += sorted(images, key=_natural_order)
    return distinct(found)


def distinct(paths: Iterable[Path]) -> list[Path]:
    return list({path.resolve(): path for path in paths}.values())


def _natural_order(path: Path) -> list[tuple[int, str]]:
    """So that image2 comes before image10."""
    parts = re.split(r"([0-9]+)", str(path).casefold())
    return [(int(part), "") if i % 2 else (0, part) for i, part in enumerate(parts)]


def pair_up(firsts: list[Path], masks: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Match files with masks of the same stem, with or without the ending _masks."""
    if len(firsts) == len(masks) == 1:
        yield firsts[0], masks[0]
        return
    by_stem: dict[str, list[Path]] = {}
    for mask in masks:
        by_stem.setdefault(mask.stem.removesuffix("_masks"), []).append(mask)
    for path in firsts:
        matches = [m for m in by_stem.get(path.stem.removesuffix("_masks"), []) if m != path]
        if len(matches) != 1:
            problem = f"several: {', '.join(map(str, matches))}" if matches else "none"
            raise FileError(f"{path} needs one mask of the same name, and there are {problem}.")
        yield path, matches[0]
