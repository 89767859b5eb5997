"""A plane through a stack, across any of its axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from segapp.core.arrays import Array
from segapp.core.boxes import Box, Shape, whole_box

T = TypeVar("T")

_AXES_IN_PLANE = (1, 2), (0, 2), (1, 0)


@dataclass(frozen=True)
class Section:
    """XZ has the columns of XY and YZ has its rows, so that they line up below and beside it."""

    axis: int
    """The one that it is cut across: 0 for XY, 1 for XZ and 2 for YZ."""
    index: int

    @property
    def axes(self) -> tuple[int, int]:
        """Those that its rows and its columns count along."""
        return _AXES_IN_PLANE[self.axis]

    def project(self, values: Sequence[T]) -> tuple[T, T]:
        """Of values for Z, Y and X, those for its rows and its columns."""
        return values[self.axes[0]], values[self.axes[1]]

    def lift(self, row: T, column: T, across: T) -> tuple[T, T, T]:
        """The reverse of `project`."""
        by_axis = {self.axes[0]: row, self.axes[1]: column, self.axis: across}
        return by_axis[0], by_axis[1], by_axis[2]

    def voxel(self, point: tuple[float, float]) -> tuple[float, float, float]:
        return self.lift(*point, self.index + 0.5)

    def box(self, shape: Shape) -> Box:
        return self.lift(*self.project(whole_box(shape)), slice(self.index, self.index + 1))

    def counted_from(self, corner: Shape) -> "Section":
        return Section(self.axis, self.index - corner[self.axis])

    def flatten(self, block: Array) -> Array:
        """The rows and columns of a block that is one voxel thick. Channels stay last."""
        plane: Array = block.transpose(self.axis, *self.axes, *range(3, block.ndim))[0]
        return plane

    def thicken(self, plane: Array) -> Array:
        """The reverse of `flatten`."""
        return plane[None].transpose(self.lift(1, 2, 0))
