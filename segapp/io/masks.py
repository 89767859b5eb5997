"""Write a mask in the format that a file's suffix names."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from segapp.core.errors import FileError
from segapp.io.atomic import writing
from segapp.io.writers.common import MaskExport, Unfit

WRITERS = {
    ".tif": "tiff",
    ".tiff": "tiff",
    ".png": "png",
    ".npy": "npy",
    ".zip": "rois",
    ".geojson": "geojson",
    ".zarr": "ome_zarr",
}
LOOKS_BLACK = (
    "A mask holds ids (1, 2, 3...), not brightness, so it looks black in an ordinary viewer."
)


def looks_black(suffix: str) -> bool:
    return WRITERS.get(suffix.lower()) in ("tiff", "png")


def write_mask(path: Path, mask: MaskExport, keep: Iterable[Path | None] = ()) -> None:
    """Write atomically, and never over one of the inputs in `keep`."""
    suffix = check_target(path)
    try:
        with writing(path, keep) as draft:
            import_module(f"segapp.io.writers.{WRITERS[suffix]}").write(draft, mask)
    except Unfit as reason:
        raise FileError(f"Cannot write {path}: {reason}") from None


def _is_our_mask(folder: Path) -> bool:
    visible = [item.name for item in folder.iterdir() if not item.name.startswith(".")]
    return visible == ["labels"] and (folder / "labels/segapp").is_dir()


def check_target(path: Path) -> str:
    """Return the suffix of a path that a mask may be written to."""
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        raise FileError(f"Cannot write {path}: its name must end in {', '.join(WRITERS)}.")
    if path.is_dir() and not _is_our_mask(path):
        raise FileError(f"Cannot write {path}: a folder with other contents has that name.")
    return suffix
