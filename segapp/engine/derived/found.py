"""What each way of deriving a layer gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from segapp.core.arrays import Labels

E = TypeVar("E")


@dataclass(frozen=True, eq=False)
class Found(Generic[E]):
    labels: Labels
    """With axes (Z, Y, X)."""
    used: Mapping[str, Any]
    """The value of each setting that had an effect, as it was worked out."""
    estimates: E
    """All that was read off the image as a whole. Those of a sample are handed to each tile."""
    margin: int
    """How many pixels around a tile must be seen with it."""
