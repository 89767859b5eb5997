"""Segment every frame of an image."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Ints
from segapp.core.image import Image
from segapp.core.progress import checkpoint
from segapp.core.settings import Settings
from segapp.engine.pipeline import Pipeline
from segapp.io.recipe import recipe_text
from segapp.io.writers.common import MaskExport


@dataclass(frozen=True, eq=False)
class Series:
    image: Image
    settings: Settings
    labels: Ints
    """With axes (T, Z, Y, X)."""

    def mask(self, for_napari: bool = False) -> MaskExport:
        return MaskExport(
            self.labels, self.image.pixel_size, recipe_text(self.settings), for_napari
        )


def segment_frames(image: Image, settings: Settings) -> Series:
    labels = np.empty([image.sizes[axis] for axis in "TZYX"], np.int32)
    for t in range(len(labels)):
        checkpoint(f"Segmenting {image.name}", t / len(labels))
        with image.naming_errors():
            labels[t] = Pipeline(image.volume(t), settings).labels
    return Series(image, settings, labels)
