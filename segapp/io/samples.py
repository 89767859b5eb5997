"""The sample images that come with segapp."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "sample_images"


def sample_images() -> dict[str, Path]:
    """Each sample by name. Its recipe is beside it, with the suffix .toml."""
    # A wheel carries the folder inside the package; a checkout has it beside.
    folder = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "sample_images"
    images = [path for path in sorted(folder.glob("*")) if path.suffix in (".png", ".tif")]
    return {path.stem: path for path in images if path.with_suffix(".toml").exists()}


def sample_title(name: str) -> str:
    return name.replace("_", " ").capitalize()
