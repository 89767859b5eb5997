"""A taught model, as plain data."""

from dataclasses import dataclass
from typing import Literal

from segapp.core.arrays import Floats, Ints
from segapp.core.settings import Settings

Subject = Literal["nuclei", "cells", "particles"]


@dataclass(frozen=True, eq=False)
class Network:
    """A multi-layer perceptron with ReLU between its layers, whose outputs are logits."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]


@dataclass(frozen=True, eq=False)
class Forest:
    """Decision trees whose nodes lie end to end; each array but `roots` has a row per node."""

    roots: Ints
    children: Ints
    """Where to go if the feature is at most, or is above, the threshold; 0 at a leaf."""
    features: Ints
    thresholds: Floats
    votes: Floats
    """For each class."""


@dataclass(frozen=True, eq=False)
class ObjectModel:
    """Perceptrons, as model format 1 holds them."""

    settings: Settings
    foreground: Network
    """Is this place within an object?"""
    links: Network
    """Do these two superpixels belong to one object?"""
    blobs: Network | None = None
    """Is this blob an object? Only a model taught on several sizes or polarities has it."""


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """Weights for the convolutional network that the engine knows."""

    settings: Settings
    subject: Subject
    """Decides how channels and colours are shown to it."""
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    usual_diameter: float | None = None
    """Of the objects that it was taught, if they were alike. Sizes near it are preferred."""


@dataclass(frozen=True, eq=False)
class ClassModel:
    settings: Settings
    forest: Forest
    ids: tuple[int, ...]
    """The class of each column of the forest's votes."""
    channel_names: tuple[str, ...]
    """Of the channels that it learned on."""
    is_colour: bool
    dtype: str
    ranges: tuple[tuple[float, float], ...]
    """The raw values that were scaled to 0 and 100, which hold for all images of that `dtype`."""
    names: tuple[str, ...] = ()
    """What the user calls each class."""
    refines_rims: bool = True
    """Models of format 1 diffuse their votes less far, and leave borders on the superpixels'."""


Model = NetworkModel | ObjectModel | ClassModel
