"""What a user does to labels: gestures, and the edits that they leave."""

from dataclasses import dataclass, field
from typing import Literal

from segapp.core.boxes import Box, Shape, box_at
from segapp.core.labels import PackedLabels
from segapp.core.settings import Mode

Point = tuple[float, float]
"""(y, x) in image coordinates, in which pixel (0, 0) spans 0 to 1."""

Voxel = tuple[float, float, float]
"""(z, y, x), likewise."""

UNTOUCHED = -1


@dataclass(frozen=True)
class Gesture:
    """A click or a drag. It is anchored at points and never at ids, so it suits any labels."""

    points: tuple[Voxel, ...]
    axis: int = field(default=0, kw_only=True)
    """The one across the plane that it was made in: 0 for XY, 1 for XZ and 2 for YZ."""


@dataclass(frozen=True)
class Split(Gesture):
    """Cut the object at one point out of its label, or all that a path crosses along that."""

    leeway: float = 1
    """Further cuts are made while they cost less than this many times the first."""


@dataclass(frozen=True)
class Join(Gesture):
    """Make one of all that lies at the points."""

    is_path: bool = False
    """Whether what lies between them is joined too."""


@dataclass(frozen=True)
class JoinNeighbour(Gesture):
    """Join what is at a point with the neighbour that it is most firmly linked to."""


@dataclass(frozen=True)
class Add(Gesture):
    """Make an object of what is at a point, within a loop, or in the box between a drag's ends."""


@dataclass(frozen=True)
class Delete(Gesture):
    """Remove all that a path crosses."""


@dataclass(frozen=True)
class Paint(Gesture):
    """Pick out pixels. They extend the object at the first point, or else make a new one.

    A brush that goes round something picks out all of that, up to its rim.
    """

    tool: Literal["brush", "snapping brush", "wand", "patch"] = "brush"
    radius: float = 0
    class_id: int = 1
    """What the pixels become in a layer of classes."""
    erases: bool = False


@dataclass(frozen=True, eq=False)
class Edit:
    """Pixels that one gesture has fixed. It names no computed label, so it outlives retuning."""

    mode: Mode
    """Under another mode the edit rests, since a pin then means something else."""
    t: int
    corner: Shape
    pins: PackedLabels
    """(Z, Y, X) from `corner`: `UNTOUCHED`, 0, or from 1 a class or one of this edit's objects.

    0 is background; among classes it hands a pixel back to the computed result.
    """
    by_hand: bool = True
    """False for a mask that was loaded from elsewhere."""

    @property
    def box(self) -> Box:
        return box_at(self.corner, self.pins.shape)


@dataclass(frozen=True)
class Outline:
    """A polygon to analyse, or to leave out."""

    points: tuple[Point, ...]
    include: bool
