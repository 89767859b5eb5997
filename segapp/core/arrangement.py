"""How an experiment's files become images with conditions."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Arrangement:
    inputs: tuple[Path, ...] = ()
    """The files, folders and wildcards that the user named."""
    subfolders: bool = False
    pattern: str = ""
    """What the parts of the files' names mean, such as `{well}_s{site}_w{channel}`."""
    sheet: Path | None = None
    """A sample sheet. Each run reads it anew."""
