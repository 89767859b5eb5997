"""What is estimated once for a whole image, so that all its parts are treated alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from segapp.core.labels import PackedLabels
from segapp.core.model import ClassModel
from segapp.engine.pixels.scaling import Range, Scaling

if TYPE_CHECKING:
    from segapp.engine.evidence.objects.network.inputs import Presentation


@dataclass(frozen=True)
class Circle:
    y: float
    x: float
    radius: float


@dataclass(frozen=True)
class Margins:
    """What surrounds the picture within an image."""

    fills: tuple[tuple[int, float], ...] = ()
    """The channels and values with which margins were painted in."""
    field_stop: Circle | None = None


@dataclass(frozen=True)
class Mixing:
    """How the channels become one signal."""

    range: Range
    """Of the mixture, before it is scaled."""
    is_stain: bool
    """Whether this is a colour image on a light background."""
    has_specks: bool = False
    """Whether the range leaves out a few brilliant specks, which are then cut off."""
    margins: Margins = Margins()


@dataclass(frozen=True)
class LevelStatistics:
    """Of the smoothed signal."""

    noise: float
    lift: float
    """How far the background lies above its darkest specks."""
    top_contrast: float
    """How far the brightest objects rise above the background."""
    floor: float | None = None
    """The background, where one object leaves too little of it to follow."""


@dataclass(frozen=True)
class ObjectEstimates:
    mixing: Mixing
    polarity: str
    diameter: float
    levels: LevelStatistics
    is_blank: bool
    """Whether the image holds nothing but noise."""
    presentation: "Presentation | None" = None
    """For a network."""


@dataclass(frozen=True, eq=False)
class Overview:
    """The regions of a whole frame, which may have fewer rows and columns here."""

    labels: PackedLabels
    used: Mapping[str, Any]
    """The settings that gave them."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """Small, and free of the image's pixels, so that it can be sent to a worker with each tile."""

    channels: tuple[int, ...]
    scaling: Scaling
    sampled_pixels: int
    """How many pixels these were estimated from."""
    margin: int
    """How many pixels around a tile must be seen with it."""
    weight_sigma: float | None = None
    """The automatic σ, where it follows the image."""
    objects: ObjectEstimates | None = None
    classes: ClassModel | None = None
    """The classes that were found in the sample, where no model was given."""
    overview: Overview | None = None
