"""The ready recipes: what each answers, and how it is fitted to other images' channels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from segapp.analysis.frame import Frame
from segapp.core.arrays import Mask
from segapp.core.layer import LayerSpec
from segapp.core.project import ImageLayer
from segapp.core.volume import Volume
from segapp.io.methods import load_layers
from segapp.io.samples import sample_images


@dataclass(frozen=True)
class Role:
    caption: str
    channel: str
    """In the sample and its recipe."""
    usual_names: str
    """A pattern of what such a channel is often called."""


@dataclass(frozen=True)
class Assay:
    title: str
    question: str
    sample: str
    roles: tuple[Role, ...]
    layer: str
    """The one whose table has the answer."""
    steps: tuple[str, ...]
    stain_column: str = ""
    """What is gated in bright-field colour, where no channel has a role."""

    @property
    def sample_path(self) -> Path:
        return sample_images()[self.sample]

    def layers(self, channels: Mapping[Role, str] | None = None) -> tuple[LayerSpec, ...]:
        """For the sample, or for images in which other channels play the roles."""
        layers = load_layers(self.sample_path.with_suffix(".toml"))
        chosen = channels or {}
        old, new = [role.channel for role in chosen], list(chosen.values())
        return tuple(layer.with_channels_renamed(old, new) for layer in layers)

    def layers_for_stains(self) -> tuple[LayerSpec, ...]:
        return tuple(
            replace(
                layer.with_settings(channels="all"),
                gates=tuple(replace(gate, column=self.stain_column) for gate in layer.gates),
            )
            for layer in self.layers()
        )

    def layers_for_particles(self, frame: Frame) -> tuple[LayerSpec, ...]:
        """Bright or dark, the particles are the class that hangs together least."""
        from segapp.analysis.making import segmentation_of

        phases, grains = self.layers()
        classes = segmentation_of(frame, ImageLayer(phases)).sampled
        class_id = min((2, 1), key=lambda label: _largest_share(classes == label))
        return phases, replace(grains, sources=replace(grains.sources, class_id=class_id))

    def suits_stains(self, volume: Volume) -> bool:
        """Whether the image is in colour on a light ground, and the recipe has a form for that."""
        some = volume.data[0, ::8, ::8].astype(float)
        return bool(
            self.stain_column and volume.is_rgb and np.nanmedian(some) > np.nanmax(some) / 3
        )

    def guess_channels(self, frame: Frame) -> dict[Role, str]:
        """By names that tell, else the nuclei by their looks and the rest in order."""
        from segapp.analysis.channels import vote_for_channel

        names, guesses = frame.image.channel_names, dict[Role, str]()
        for role in self.roles:
            free = [name for name in names if name not in guesses.values()]
            if named := [name for name in free if re.search(role.usual_names, name, re.I)]:
                guesses[role] = named[0]
        free = [name for name in names if name not in guesses.values()]
        if _NUCLEI not in guesses and len(free) > 1:
            nuclei = self.layers()[0].with_settings(channels=free)
            if (channel := vote_for_channel(nuclei, [frame])) is not None:
                guesses[_NUCLEI] = names[channel]
        for role in self.roles:
            free = [name for name in names if name not in guesses.values()]
            shared = [name for name in names if name != guesses.get(_NUCLEI)] or list(names)
            guesses.setdefault(role, (free or shared[-1:])[0])
        return guesses


def _largest_share(mask: Mask) -> float:
    """Of its pixels, in its largest piece."""
    from scipy import ndimage

    sizes = np.bincount(ndimage.label(mask)[0][mask])
    return float(sizes.max() / sizes.sum()) if len(sizes) else 1.0


_NUCLEI = Role("Nuclei", "DAPI", r"dapi|hoechst|draq|h2b|nuc|405|blue")
_RUN = "File > Run all images does the same for a whole folder."

ASSAYS = (
    Assay(
        "Nuclear translocation",
        "How much of a reporter is in the nucleus?",
        "drawn_translocation",
        (
            _NUCLEI,
            Role("Cell bodies", "tubulin", r"tub|actin|phall|mask|cyto|wga|membr"),
            Role("Reporter", "GFP", r"gfp|fitc|488|green"),
        ),
        "nuclei",
        (
            "Check the outlines. Choose the layer “cells” to adjust theirs.",
            "The plot has each cell's reporter in the nucleus over that in the cytoplasm. Drag "
            "the line to say what counts as nuclear.",
            _RUN,
        ),
    ),
    Assay(
        "Foci per nucleus",
        "How many spots are in each nucleus?",
        "drawn_foci",
        (_NUCLEI, Role("Foci", "gH2AX", r"h2a|53bp|rad51|foci|fish|spot")),
        "nuclei",
        (
            "Choose the layer “foci”, and move Detect until a negative control has none.",
            "In the layer “nuclei”, the plot and the table have foci_count.",
            _RUN,
        ),
    ),
    Assay(
        "Percent positive",
        "What share of the cells has a marker?",
        "drawn_positive",
        (_NUCLEI, Role("Marker", "Ki67", r"ki-?67|edu|brdu|marker")),
        "nuclei",
        (
            "Orange nuclei are positive. The status bar has their share.",
            "Drag the line on the plot if you disagree with it.",
            "File > Run all images uses one threshold for the whole folder.",
        ),
        stain_column="DAB_density",
    ),
    Assay(
        "Particle sizes",
        "How large are the grains of one phase?",
        "drawn_particles",
        (),
        "grains",
        (
            "If the matrix is coloured, and not the particles, choose the other class.",
            "Move Split until touching ones separate. The status bar has D10, D50 and D90.",
            _RUN,
        ),
    ),
)
