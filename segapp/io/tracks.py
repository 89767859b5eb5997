"""Write a film's tracks for other programs."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from segapp.core.errors import FileError
from segapp.io.atomic import reporting_refusal, writing
from segapp.io.writers.common import TrackExport, Unfit

TRACK_WRITERS = {"ctc": "ctc", "napari": "napari_tracks"}


def write_tracks(
    path: Path, tracks: TrackExport, kind: str | None = None, keep: Sequence[Path] = ()
) -> None:
    """Write atomically, and never over one of the inputs in `keep`."""
    kind = check_tracks_target(path, kind, keep)
    try:
        # A link to a folder is followed, as the folder that it leads to is what was checked.
        with writing(path.resolve() if path.is_dir() else path, keep) as draft:
            import_module(f"segapp.io.writers.{TRACK_WRITERS[kind]}").write(draft, tracks)
    except Unfit as reason:
        raise FileError(f"Cannot write {path}: {reason}") from None


def check_tracks_target(path: Path, kind: str | None, keep: Sequence[Path] = ()) -> str:
    """Return the format in which tracks may be written to a path."""
    kind = kind or {".csv": "napari", "": "ctc"}.get(path.suffix.lower())
    if kind not in TRACK_WRITERS:
        raise FileError(
            f"Cannot write {path}: tracks go to a .csv for napari, or to a folder without a suffix "
            "for the Cell Tracking Challenge. For another name, give the format 'napari' or 'ctc'."
        )
    with reporting_refusal(path):
        obstacle = _obstacle(path, kind, keep) if path.exists() else ""
    if obstacle:
        raise FileError(f"Cannot write {path}: {obstacle}. Choose another name.")
    return kind


def _obstacle(path: Path, kind: str, keep: Sequence[Path]) -> str:
    from segapp.io.writers.ctc import is_replaceable  # tifffile is slow to import

    if kind != "ctc":
        return "a folder has that name" if path.is_dir() else ""
    if not path.is_dir():
        return "a file has that name"
    if not is_replaceable(path):
        return "a folder with other contents has that name"
    if path.samefile(Path.cwd()):
        return "it is the working folder, and would be replaced as a whole"
    is_input = path.resolve() in {other.resolve().parent for other in keep}
    return "it holds the input" if is_input else ""
