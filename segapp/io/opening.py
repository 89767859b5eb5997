"""Choose the reader for a file, and turn whatever goes wrong into a message that names it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Literal

from segapp.core.arrays import Array
from segapp.core.derived import as_channel_names, at_level, flattened
from segapp.core.errors import FileError, ImageError, SegappError
from segapp.core.guessing.axis import Guess, guess_axis
from segapp.core.image import Image, Stack
from segapp.core.progress import Cancelled
from segapp.core.scene import Level, Scene
from segapp.core.source import Group, Source
from segapp.io.arrays import as_pixel_size
from segapp.io.readers.joined import joined


@dataclass(frozen=True)
class Format:
    name: str
    reader: str
    """A module of `segapp.io.readers`, imported only when it is needed."""
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()


_TIFF_SUFFIXES = ".tif", ".tiff", ".btf", ".tf2", ".tf8", ".lsm", ".svs", ".ndpi", ".qptiff"
_ZARR = Format("OME-Zarr", "ome_zarr", (".zarr",))
FORMATS = (
    Format("TIFF", "tiff", _TIFF_SUFFIXES, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    Format("PNG", "picture", (".png",), (b"\x89PNG",)),
    Format("JPEG", "picture", (".jpg", ".jpeg"), (b"\xff\xd8\xff",)),
    Format("BMP", "picture", (".bmp",), (b"BM",)),
    Format("CZI", "czi", (".czi",), (b"ZISRAWFILE",)),
    Format("ND2", "nd2", (".nd2",), (b"\xda\xce\xbe\x0a", b"\0\0\0\x0cjP  ")),
    Format("LIF", "lif", (".lif",), (b"\x70\0\0\0",)),
    Format("MRC", "mrc", (".mrc", ".mrcs", ".map", ".rec", ".st")),
    _ZARR,
)
SUFFIXES = tuple(suffix for known in FORMATS for suffix in known.suffixes)
ZARR_MARKERS = "zarr.json", ".zgroup", ".zattrs"


def open_image(
    path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    scene: int = 0,
    axes: str | None = None,
    pixel_size_um: float | Sequence[float] | None = None,
    stack: Stack = "3d",
    level: int = 0,
    *,
    channel_names: Sequence[str] | None = None,
    along: Literal["C", "Z", "T"] = "C",
) -> Image:
    """Open a microscope file. Its pixels are read when they are asked for.

    Parameters
    ----------
    path : path or list of paths
        Of a file, of any file of a set, or of an OME-Zarr's folder. The files of a list are
        joined into one image, in their order.
    scene : int
        Which image of a file that holds several, counted from 0.
    axes : str, optional
        Overrides the file's: one of T, Z, Y, X and C for each axis in `Image.axes`. If a TIFF
        does not say whether it is a stack or a film, a few planes are read to tell.
    pixel_size_um : float or sequence of float, optional
        Overrides the file's: one number, (Y, X) or (Z, Y, X).
    stack : {"3d", "planes", "projection"}
        "planes" makes each plane of a Z-stack a frame; "projection" takes the maximum along Z.
    level : int
        Which resolution of a pyramid counts as the image; 0 is the finest.
    channel_names : list of str, optional
        One for each channel, in place of the file's.
    along : {"C", "Z", "T"}
        Whether the files of a list are channels, planes or time points.

    Returns
    -------
    Image

    Examples
    --------
    >>> segapp.open_image("sample_images/drawn_spheres.tif").sizes
    {'T': 1, 'C': 1, 'Z': 24, 'Y': 128, 'X': 128}
    """
    paths = (Path(path),) if isinstance(path, str | os.PathLike) else tuple(map(Path, path))
    if not paths:
        raise FileError("The list of files is empty.")
    if along not in ("C", "Z", "T"):
        raise ImageError(f"Files are joined along 'C', 'Z' or 'T', not {along!r}.")
    t, z, c = (len(paths) if axis == along else 1 for axis in "TZC")
    group = Group(paths, (t, z, c)) if len(paths) > 1 else None
    size, names = as_pixel_size(pixel_size_um), as_channel_names(channel_names)
    return open_source(guessed(Source(paths[0], scene, axes, size, stack, level, names, group)))


def open_source(source: Source) -> Image:
    path = source.path.parent if source.path.name in ZARR_MARKERS else source.path
    stored = _read_group(source) if source.group else read_scene(path, source.scene)
    stored = replace(stored, title=source.title, given_names=source.channel_names)
    stored = replace(
        stored,
        guessed_axis=source.guessed_axis,
        z_step=source.z_step,
        frame_interval_s=source.frame_interval_s or stored.frame_interval_s,
    )
    image = Image(stored, path, source.scene, source.axes, source.pixel_size_um)
    return flattened(at_level(image, source.level), source.stack)


def guessed(source: Source) -> Source:
    """A new source, with what its pixels say of an axis that the file does not name."""
    return replace(source, guessed_axis=guess_of(source))


def undecided(source: Source) -> Image | None:
    """The image, if nothing in the file or from the user says whether it is a stack or a film."""
    is_told = source.axes or source.stack != "3d" or source.z_step
    if is_told or source.path.suffix.lower() not in _TIFF_SUFFIXES:
        return None
    with suppress(SegappError):  # opening it in earnest will say what is wrong
        image = open_source(replace(source, guessed_axis=""))
        return image if image.assumed_axis and not image.pixel_size_um["Z"] else None
    return None


def guess_of(source: Source) -> Guess:
    with suppress(SegappError):
        if image := undecided(source):
            return guess_axis(partial(image.read, 0), image.frame_shape)
    return ""


def _read_group(source: Source) -> Scene:
    assert source.group
    check_members(source)
    first, second = source.paths[:2]
    if second != first and second in files_of(first):
        raise FileError(
            f"{first} and {second.name} are already one image by their own description. Open "
            "either alone, without joining them."
        )
    guess = source.guessed_axis
    return joined(
        source.group, lambda path: open_source(Source(path, source.scene, guessed_axis=guess))
    )


def check_members(source: Source) -> None:
    if source.group and (missing := [path for path in source.paths if not path.exists()]):
        others = f" So are {len(missing) - 1} more." if len(missing) > 1 else ""
        raise FileError(f"{missing[0]} is missing, and is part of the image {source.name}.{others}")


def read_scene(path: Path, scene: int = 0, as_labels: bool = False) -> Scene:
    with reading(path):
        name = _identify(path).reader
        options = {"as_labels": True} if as_labels and name in ("tiff", "picture") else {}
        stored: Scene = import_module(f"segapp.io.readers.{name}").read(path, scene, **options)
    return replace(stored, levels=tuple(_guarded(level, path) for level in stored.levels))


def files_of(path: Path) -> tuple[Path, ...]:
    """All the files whose bytes make up the image that `path` opens, sorted.

    That is `path` alone for an ordinary file, a Zarr folder, or a file that cannot be read.
    """
    try:
        with reading(path):
            if _identify(path).reader != "tiff":
                return (path,)
            from segapp.io.readers.tiff_sets import members

            return tuple(sorted(members(path)))
    except FileError:
        return (path,)


def is_zarr(path: Path) -> bool:
    return any((path / marker).is_file() for marker in ZARR_MARKERS)


def _identify(path: Path) -> Format:
    if path.is_dir():
        if not is_zarr(path):
            raise FileError(f"{path} is a folder, but not an OME-Zarr image.")
        return _ZARR
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise FileError(f"{path} is empty (0 bytes).")
    named = next((f for f in FORMATS if path.suffix.lower() in f.suffixes and f != _ZARR), None)
    if named and (not named.signatures or start.startswith(named.signatures)):
        return named
    actual = next((f for f in FORMATS if start.startswith(f.signatures)), None)
    if named and actual:
        raise FileError(
            f"{path} is misnamed: it holds a {actual.name} image, not a {named.name}. Rename it to "
            f"end in {actual.suffixes[0]}."
        )
    if actual:
        return actual
    if named:
        raise FileError(f"{path} is not an image: its contents are not {named.name}.")
    names = ", ".join(known.name for known in FORMATS)
    raise FileError(f"{path} is not an image that segapp reads. It reads {names}.")


def _guarded(level: Level, path: Path) -> Level:
    def read(key: tuple[slice, ...]) -> Array:
        with reading(path):
            return level.read(key)

    return Level(level.shape, read)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a failure to read `path`. Format libraries raise errors of every kind on bad data."""
    try:
        yield
    except (SegappError, ImportError, Cancelled):
        raise
    except MemoryError:
        raise FileError(f"There is not enough memory to read {path}.") from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise FileError(f"Cannot read {path}: {error.strerror.lower()}.") from error
        raise FileError(f"Cannot read {path}: it is cut off or damaged ({error}).") from error
