"""What a user says about tracks. It is anchored at points, so it outlives retuning."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from segapp.core.edits import Voxel

LinkKind = Literal["link", "unlink", "divide"]


class Sighting(NamedTuple):
    t: int
    point: Voxel


@dataclass(frozen=True)
class LinkEdit:
    """Of two that disagree, the later holds."""

    kind: LinkKind
    sightings: tuple[Sighting, ...]
    """To link: the same object in an earlier and in a later frame. To unlink: an object that
    continues nothing before it. To divide: the mother, and her two daughters in later frames."""
