"""What a figure shows, how large it is, and which writer takes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from numbers import Real
from pathlib import Path

from segapp.core.errors import FileError, SettingsError
from segapp.io.atomic import writing
from segapp.render.display import Pixels
from segapp.render.overlays import Overlay

Region = tuple[range, range]
"""Rows and columns."""

SUFFIXES = ".png", ".svg", ".pdf"
"""Each is written by the module of its name."""

USUAL_WIDTH_MM, USUAL_DPI = 85, 300  # one column of a journal
WIDTHS_MM, DPIS = (10, 2000), (30, 2400)
MM_PER_INCH = 25.4
_LEAST_SIDE = 1000  # small images are enlarged, so that outlines and text are fine
_MOST_PIXELS = 100_000_000


@dataclass(frozen=True, eq=False)
class Figure:
    picture: Pixels
    overlays: Sequence[Overlay]
    """In the coordinates of `picture`."""
    pixel_size_um: float | None
    """Of the image."""
    record: str = ""
    reduction: float = 1
    """How many of the image's pixels one of `picture` spans."""
    crop: Region | None = None
    """The part of `picture` that is shown."""

    @property
    def shown(self) -> Region:
        return self.crop or (range(self.picture.shape[0]), range(self.picture.shape[1]))


@dataclass(frozen=True)
class Format:
    """With neither a width nor a resolution, a figure keeps every pixel of its picture."""

    width_mm: float | None = None
    dpi: float | None = None
    bar: float | None = None
    """In micrometres, or pixels without a calibration. None is a round length, and 0 no bar."""

    def __post_init__(self) -> None:
        for name, value, (low, high) in (
            ("width in mm", self.width_mm, WIDTHS_MM),
            ("resolution in dpi", self.dpi, DPIS),
            ("bar's length", self.bar, (0, 10**7)),
        ):
            if value is not None and not (isinstance(value, Real) and low <= value <= high):
                raise SettingsError(f"The {name} must be from {low} to {high:,}, not {value!r}.")

    @property
    def inches(self) -> float:
        """The width on paper."""
        return (self.width_mm or USUAL_WIDTH_MM) / MM_PER_INCH

    def pixels(self, height: int, width: int) -> tuple[int, int]:
        """The height and width of a figure that shows so many pixels."""
        if not (self.width_mm or self.dpi):
            zoom = -(-_LEAST_SIDE // max(height, width))
            return height * zoom, width * zoom
        across = round(self.inches * (self.dpi or USUAL_DPI))
        down = max(1, round(across * height / width))
        if across * down > _MOST_PIXELS:
            raise SettingsError(
                f"The figure would have {across:,} × {down:,} pixels, and the limit is "
                f"{_MOST_PIXELS:,} in all. Lower its width or its resolution."
            )
        return down, across


def check_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise FileError(f"Cannot write {path}: a figure's name must end in .png, .svg or .pdf.")


def write_figure(
    path: Path, figure: Figure, form: Format | None = None, keep: Iterable[Path | None] = ()
) -> None:
    from segapp.io.figures.layout import Layout  # here, since the launch would wait for Pillow

    check_name(path)
    layout = Layout(figure, form or Format())
    with writing(path, keep) as draft:
        import_module(f"segapp.io.figures{path.suffix.lower()}").write(draft, layout)
