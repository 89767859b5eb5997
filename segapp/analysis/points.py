"""Points as Python callers give them: the centres of pixels, as the table's centroids are."""

from collections.abc import Sequence

import numpy as np

from segapp.core.edits import Voxel
from segapp.core.errors import ImageError
from segapp.core.image import Image
from segapp.core.links import Sighting

_FARTHEST = 1e7  # past any image, and within the kernels' integers


def as_voxel(point: Sequence[float], image: Image) -> Voxel:
    axes = _axes_of(image)
    refusal = f"A point in {image.name} is ({', '.join(axes)}), in finite numbers."
    return _voxel(_numbers(point, len(axes), refusal))


def as_sighting(point: Sequence[float], image: Image) -> Sighting:
    axes = "t" + _axes_of(image)
    refusal = f"A point in this film is ({', '.join(axes)}), in finite numbers, and t is whole."
    t, *place = _numbers(point, len(axes), refusal)
    if t != int(t):
        raise ImageError(refusal)
    return Sighting(int(t), _voxel(place))


def _axes_of(image: Image) -> str:
    return "zyx" if image.sizes["Z"] > 1 else "yx"


def _numbers(point: Sequence[float], count: int, refusal: str) -> list[float]:
    try:
        numbers: list[float] = np.array(point, float).reshape(count).tolist()
    except (TypeError, ValueError):
        raise ImageError(refusal) from None
    if not np.isfinite(numbers).all():
        raise ImageError(refusal)
    return numbers


def _voxel(place: list[float]) -> Voxel:
    z, y, x = (np.clip([0.0, *place][-3:], -_FARTHEST, _FARTHEST) + 0.5).tolist()
    return z, y, x
