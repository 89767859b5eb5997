"""From the files, folders and patterns that a user names to images, and to their masks."""

import glob
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from segapp.batch.ledger import HIDDEN
from segapp.core.errors import FileError
from segapp.core.progress import checkpoint
from segapp.io.opening import SUFFIXES, files_of, is_zarr, reading
from segapp.io.writers.common import CTC_LINEAGE

# What segapp and Cellpose put after an image's stem. Of two masks, the earlier kind is taken.
_MASK_ENDINGS = "_masks", "_cp_masks", "", "_seg"
_MASK = re.compile(r"(_cp)?_masks$")
_BY_PRODUCT = re.compile(
    r"_(overlay|cp_output|(cp_)?(outlines|flows(_\d)?|dP|cellprob)(_cp_masks)?)$"
)
_IMAGE_ENDING = re.compile(r"(_img)?(\.ome)?$")
_THUMBNAIL = re.compile(r"_thumb(nail)?([_.]|[0-9a-f]{8}-)", re.I)


class OnlyInSubfolders(FileError):
    """A folder has no images at its top, and has some below."""


def find_images(
    names: Iterable[Path],
    masks: bool = False,
    on_skip: Callable[[Path], object] = lambda path: None,
) -> list[Path]:
    """Expand folders and patterns, leaving out hidden files. A set of files is given once.

    `on_skip` is told of each file that is passed over as an output of an image beside it. With
    `masks`, the masks among those are kept, and the images that they belong to are passed over.
    A file that is named outright is kept whatever it is, so that any fault in it gets reported.
    """
    return distinct(find_files(names, masks, on_skip))


def find_files(
    names: Iterable[Path],
    masks: bool = False,
    on_skip: Callable[[Path], object] = lambda path: None,
    subfolders: bool = False,
) -> list[Path]:
    """The same by their names alone, so with every file of a set."""
    suffixes = (*SUFFIXES, ".npy") if masks else SUFFIXES
    found: list[Path] = []
    for name in names:
        is_folder = name.is_dir() and not is_zarr(name)
        if is_folder and subfolders:
            candidates = [*_top_images(name), *images_below(name, on_skip)]
        elif is_folder:
            with reading(name):
                candidates = list(name.iterdir())
        elif not name.exists() and re.search(r"[*?\[]", str(name)):
            candidates = [Path(match) for match in glob.glob(str(name), recursive=True)]  # noqa: PTH207
        else:
            found.append(name)
            continue
        images = sorted(_visible(candidates, suffixes), key=natural_order)
        unwanted = _not_masks(images) if masks else _outputs(images)
        for path in images:
            if path in unwanted:
                on_skip(path)
            else:
                found.append(path)
        if len(unwanted) == len(images):
            others = ", only outputs of other images. Name a file to use it" if images else ""
            if is_folder and not subfolders and any(images_below(name)):
                raise OnlyInSubfolders(f"There are no images in {name}, only in its subfolders.")
            raise FileError(f"There are no images in {name}{others}.")
    return found


def images_below(
    top: Path, on_skip: Callable[[Path], object] = lambda path: None
) -> Iterator[Path]:
    """Those in a folder's subfolders, at any depth. No folder is entered twice, even by a link.

    `on_skip` is told of folders that may hold images and are passed over.
    """
    real_top = top.resolve()
    seen, waiting = {real_top, *real_top.parents}, deque([top])
    while waiting:
        folder = waiting.popleft()
        checkpoint()
        try:
            with os.scandir(folder) as entries:
                visible = [entry for entry in entries if not entry.name.startswith(".")]
        except OSError:
            on_skip(folder)
            continue
        inner = {folder / entry.name for entry in visible if os.path.isdir(entry)}  # noqa: PTH112
        stores = {path for path in inner if _is_store(path)}
        if folder != top:
            paths = (folder / entry.name for entry in visible)
            images = [p for p in _visible(paths, SUFFIXES) if p not in inner or p in stores]
            if os.path.isdir(folder / HIDDEN):  # noqa: PTH112  (it never raises)
                if not all(map(is_named_as_output, images)):
                    on_skip(folder)
                continue
            if not any(entry.name == CTC_LINEAGE for entry in visible):  # those are masks
                yield from images
        for path in sorted(inner - stores):
            real = path.resolve()
            # A link to a folder of this tree would lend its name to that folder's images.
            is_second_way = path.is_symlink() and real_top in real.parents
            if real not in seen and not is_second_way and path.name != "__MACOSX":
                seen.add(real)
                waiting.append(path)


def _is_store(folder: Path) -> bool:
    try:
        return folder.suffix.lower() == ".zarr" or is_zarr(folder)
    except OSError:
        return False


def _top_images(folder: Path) -> list[Path]:
    """If results were written here, the masks of the subfolders' images are among its files."""
    with reading(folder):
        paths, has_results = _visible(folder.iterdir(), SUFFIXES), (folder / HIDDEN).is_dir()
    return [path for path in paths if not (has_results and is_named_as_output(path))]


def is_named_as_output(path: Path) -> bool:
    return _output_ending(path) is not None


def is_thumbnail(path: Path) -> bool:
    return _THUMBNAIL.search(path.name) is not None


def _output_ending(path: Path) -> re.Match[str] | None:
    stem = path.stem
    return _BY_PRODUCT.search(stem) or _MASK.search(stem)


def _visible(paths: Iterable[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return [p for p in paths if p.suffix.lower() in suffixes and not p.name.startswith(".")]


def _outputs(paths: list[Path]) -> set[Path]:
    """Those that are named as outputs of an image in their folder."""

    @cache
    def stems_in(folder: Path) -> set[str]:
        stems = {image.stem for image in _visible(folder.iterdir(), SUFFIXES)}
        return stems | {_IMAGE_ENDING.sub("", stem) for stem in stems}

    def is_output(path: Path) -> bool:
        ending = _output_ending(path)
        if ending is None:
            return False
        # A scene, a suffix or a layer may stand between the image's stem and the ending.
        words = path.stem[: ending.start()].split("_")
        return any("_".join(words[: n + 1]) in stems_in(path.parent) for n in range(len(words)))

    return set(filter(is_output, paths))


def _not_masks(paths: list[Path]) -> set[Path]:
    """Overlays and flows, images whose masks are among `paths`, and Cellpose's second copies."""
    subjects = {(path.parent, _subject(path)) for path in paths}
    by_products = {
        path
        for path in paths
        if (ending := _BY_PRODUCT.search(path.stem))
        and (path.parent, _IMAGE_ENDING.sub("", path.stem[: ending.start()])) in subjects
    }
    rest = [path for path in paths if path not in by_products]
    masked = {(p.parent, _subject(p)) for p in rest if _mask_ending(p).endswith("_masks")}
    return by_products | {
        path
        for path in rest
        if not _mask_ending(path).endswith("_masks") and (path.parent, _subject(path)) in masked
    }


def _mask_ending(path: Path) -> str:
    if path.suffix.lower() == ".npy" and path.stem.endswith("_seg"):
        return "_seg"
    ending = _MASK.search(path.stem)
    return ending[0] if ending else ""


def _subject(path: Path) -> str:
    """What the names of an image and of its masks have in common."""
    return _IMAGE_ENDING.sub("", path.stem.removesuffix(_mask_ending(path)))


def distinct(paths: Iterable[Path]) -> list[Path]:
    """Each image once. A set of which several files are given is known by its first."""
    given = {path.resolve(): path for path in paths}
    found: list[Path] = []
    seen: set[Path] = set()
    for resolved, path in given.items():
        if resolved in seen:
            continue
        checkpoint()
        members = {member.resolve(): member for member in files_of(path)}
        if len(members.keys() & given.keys()) > 1:
            images = _visible(members.values(), SUFFIXES)
            first = min(images, key=natural_order, default=path).resolve()
            found.append(given.get(first, members[first]))
        else:
            found.append(path)
        seen.update(members)
    return list(dict.fromkeys(found))


def natural_order(path: Path | str) -> list[tuple[int, str]]:
    """So that image2 comes before image10."""
    parts = re.split(r"([0-9]+)", str(path).casefold())
    return [(int(part), "") if i % 2 else (0, part) for i, part in enumerate(parts)]


def pair_up(firsts: list[Path], masks: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Match files with masks of the same stem, with or without an ending such as _masks."""
    if len(firsts) == len(masks) == 1:
        yield firsts[0], masks[0]
        return
    by_subject: dict[str, list[Path]] = {}
    for mask in masks:
        by_subject.setdefault(_subject(mask), []).append(mask)
    for path in firsts:
        others = [mask for mask in by_subject.get(_subject(path), []) if mask != path]
        best = min(map(_mask_ending, others), key=_MASK_ENDINGS.index, default="")
        matches = [mask for mask in others if _mask_ending(mask) == best]
        if len(matches) != 1:
            problem = f"several: {', '.join(map(str, matches))}" if matches else "none"
            raise FileError(f"{path} needs one mask of the same name, and there are {problem}.")
        yield path, matches[0]
