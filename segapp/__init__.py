"""Interactive spectral segmentation of microscopy images.

Names are imported on first use, so that the command and the window start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from segapp.core.errors import SegappError
from segapp.core.settings import Settings
from segapp.core.version import __version__

if TYPE_CHECKING:
    from segapp.api import segment, segment_series, slic, teach
    from segapp.core.image import Image
    from segapp.engine.result import Result
    from segapp.io.masks import save_labels
    from segapp.io.models import load_model, save_model
    from segapp.io.opening import open_image

__all__ = [
    "Image",
    "Result",
    "SegappError",
    "Settings",
    "__version__",
    "load_model",
    "open_image",
    "save_labels",
    "save_model",
    "segment",
    "segment_series",
    "slic",
    "teach",
]

_HOMES = {
    "Image": "core.image",
    "Result": "engine.result",
    "open_image": "io.opening",
    "load_model": "io.models",
    "save_model": "io.models",
    "save_labels": "io.masks",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'segapp' has no attribute '{name}'")
    return getattr(import_module(f"segapp.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
