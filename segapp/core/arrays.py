"""Names for the kinds of array that pass between modules."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
A = TypeVar("A", bound=Array)
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

Planes: TypeAlias = NDArray[np.float32]
"""Channels of an image, C-contiguous, with axes (C, Z, Y, X)."""

Labels: TypeAlias = NDArray[np.int32]
"""One id per pixel, with axes (Z, Y, X). 0 is no label."""

Table: TypeAlias = dict[str, Array]
"""Columns by name, as `pandas.DataFrame` accepts them."""

Spacing: TypeAlias = tuple[float, float, float]
"""Distance between pixel centres along Z, Y and X."""


def frozen(array: A) -> A:
    """A read-only view. Numba compiles anew for such arrays, so each kernel gets just one kind."""
    view = array.view()
    view.flags.writeable = False
    return view
