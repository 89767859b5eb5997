"""The one definition of the settings, from which controls, flags, recipes and docs follow."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

from segapp.core.errors import SettingsError, suggestion
from segapp.core.fields import AUTO, Auto, Channels, Choice, Field, Number

Mode = Literal["regions", "objects", "classes", "spots", "around", "expansion", "minus", "pieces"]
Laplacian = Literal["normalized", "weighted"]
MOST_SUPERPIXELS = 5_000_000


@dataclass(frozen=True)
class Traits:
    """What a mode's labels mean. Code asks these, and does not compare modes."""

    are_instances: bool
    """Each id is one thing, and may be renumbered. Otherwise it is a class, and keeps its id."""
    has_background: bool
    """0 is the space between objects. Otherwise the labels cover all that is analysed."""
    is_cut: bool = True
    """The labels are clusters or cuts of the graph, which has a spectrum to show."""
    is_derived: bool = False
    """The labels are made from those of another layer."""
    shares_ids: bool = False
    """Each id is that of an object in the other layer, so some may be missing."""
    are_points: bool = False
    """Each object stands for a point, at its centre of brightness."""


_SHARING = Traits(
    are_instances=True, has_background=True, is_cut=False, is_derived=True, shares_ids=True
)
TRAITS: dict[Mode, Traits] = {
    "regions": Traits(are_instances=True, has_background=False),
    "objects": Traits(are_instances=True, has_background=True),
    "classes": Traits(are_instances=False, has_background=False),
    "spots": Traits(are_instances=True, has_background=True, is_cut=False, are_points=True),
    "around": _SHARING,
    "expansion": _SHARING,
    "minus": _SHARING,
    "pieces": Traits(are_instances=True, has_background=True, is_cut=False, is_derived=True),
}


def _setting(default: object, field: Field) -> Any:
    return dataclasses.field(default=default, metadata={"field": field})


def _uses_kmeans(settings: "Settings") -> bool:
    return settings.mode == "classes" or (settings.mode, settings.method) == ("regions", "kmeans")


def _is_cut(settings: "Settings") -> bool:
    return settings.traits.is_cut


def _in(*modes: Mode) -> Callable[["Settings"], bool]:
    return lambda settings: settings.mode in modes


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a segmentation. Values are checked when the object is made.

    docs/settings.md describes each of them.

    Examples
    --------
    >>> segapp.Settings(n_segments=500).n_segments
    500
    """

    mode: Mode = _setting(
        "regions",
        Choice(
            label="Find",
            group="Task",
            options={
                "regions": "Regions",
                "objects": "Objects",
                "classes": "Classes",
                "spots": "Spots",
            },
            implied=tuple(mode for mode, traits in TRAITS.items() if traits.is_derived),
            applies=lambda settings: not settings.traits.is_derived,
            help="Regions divide the whole image. Objects are nuclei, cells or particles on a "
            "background. Classes give each material one id wherever it lies. Spots are foci, "
            "puncta or single molecules.",
        ),
    )
    channels: tuple[int | str, ...] | Literal["all"] = _setting(
        "all",
        Channels(
            label="Channels",
            group="Task",
            applies=_in("regions", "objects", "classes", "spots", "around"),
            help="The channels that are analysed.",
        ),
    )
    polarity: Literal["auto", "bright", "dark"] = _setting(
        AUTO,
        Choice(
            label="Objects are",
            group="Objects",
            options={AUTO: "Automatic", "bright": "Bright on dark", "dark": "Dark on bright"},
            applies=_in("objects", "spots"),
            help="Whether objects are brighter or darker than their background.",
        ),
    )
    diameter: float | Auto = _setting(
        AUTO,
        Number(
            label="Diameter",
            group="Objects",
            limits=(2, 5000),
            slider=(2, 200),
            log=True,
            auto=True,
            unit="px",
            applies=_in("objects", "spots"),
            help="The width of a typical object. Higher ignores specks and keeps large ones whole.",
        ),
    )
    detection: float = _setting(
        0.0,
        Number(
            label="Detect",
            group="Objects",
            limits=(-3, 3),
            slider=(-2, 2),
            applies=_in("objects", "spots", "around"),
            help="Higher takes in fainter objects, and draws wider outlines.",
        ),
    )
    splitting: float = _setting(
        0.0,
        Number(
            label="Split",
            group="Objects",
            limits=(-10, 3),
            slider=(-2, 2),
            applies=_in("objects", "pieces"),
            help="Higher splits touching objects more readily.",
        ),
    )
    distance: float | Auto = _setting(
        AUTO,
        Number(
            label="Distance",
            group="Objects",
            limits=(0, 1000),
            slider=(1, 100),
            log=True,
            auto=True,
            unit="px",
            applies=_in("around", "expansion"),
            help="How far a cell may reach past its nucleus.",
        ),
    )
    min_size: int | Auto = _setting(
        AUTO,
        Number(
            label="Smallest",
            group="Objects",
            limits=(0, 10**10),
            slider=(1, 10_000),
            whole=True,
            log=True,
            auto=True,
            unit="pixels",
            applies=_in("objects", "pieces"),
            help="Objects of less area, or volume, are dropped.",
        ),
    )
    max_size: int = _setting(
        0,
        Number(
            label="Largest",
            group="Objects",
            limits=(0, 10**10),
            slider=(10, 1_000_000),
            whole=True,
            log=True,
            unit="pixels",
            applies=_in("objects", "pieces"),
            zero="no limit",
            help="Larger objects are dropped. In a recipe, 0 sets no limit.",
        ),
    )
    edge_objects: Literal["keep", "drop"] = _setting(
        "keep",
        Choice(
            label="At the edge",
            group="Objects",
            options={"keep": "Keep", "drop": "Drop"},
            applies=_in("objects", "pieces"),
            help="What becomes of objects that the side of the image or analysis area cuts.",
        ),
    )
    stains: Literal["none", "he", "dab"] = _setting(
        "none",
        Choice(
            label="Stains",
            group="Features",
            options={"none": "Plain colour", "he": "H&E", "dab": "Haematoxylin and DAB"},
            applies=_in("classes"),
            help="Compare the amounts of two stains in place of colours. For RGB images.",
        ),
    )
    texture: float = _setting(
        1.0,
        Number(
            label="Texture",
            group="Features",
            limits=(0, 20),
            slider=(0, 5),
            applies=_in("classes"),
            help="Higher separates rough material from smooth, even of the same colour.",
        ),
    )
    network: Literal["none", "nuclei", "cells", "particles"] = _setting(
        "none",
        Choice(
            label="Network",
            group="Features",
            options={
                "none": "None",
                "nuclei": "Nuclei",
                "cells": "Cells",
                "particles": "Particles",
            },
            applies=lambda settings: settings.mode == "regions" and settings.boundary_weight > 0,
            help="A preset's network helps to find the borders of objects, and between them.",
        ),
    )
    n_segments: int | Auto = _setting(
        AUTO,
        Number(
            label="Superpixels",
            group="Superpixels",
            limits=(1, MOST_SUPERPIXELS),
            slider=(20, 20_000),
            whole=True,
            log=True,
            auto=True,
            applies=_is_cut,
            help="About how many superpixels to make. More follow finer detail, and take longer.",
        ),
    )
    compactness: float | Auto = _setting(
        AUTO,
        Number(
            label="Compactness",
            group="Superpixels",
            limits=(0.001, 10_000),
            slider=(1, 100),
            log=True,
            auto=True,
            applies=_is_cut,
            help="Higher makes superpixels squarer; lower lets them follow edges, and noise.",
        ),
    )
    sigma: float | Auto = _setting(
        AUTO,
        Number(
            label="Smoothing",
            group="Superpixels",
            limits=(0, 20),
            slider=(0, 8),
            auto=True,
            unit="px",
            too_large="sigma is the blur; the σ of exp(-d²/σ) is weight_sigma.",
            applies=_is_cut,
            help="Blur before superpixels are made. Higher gives smoother borders in noisy images.",
        ),
    )
    weight_sigma: float | Auto = _setting(
        AUTO,
        Number(
            label="Similarity σ",
            group="Graph",
            limits=(1e-6, 1e9),
            slider=(1, 3000),
            log=True,
            auto=True,
            applies=_is_cut,
            help="The σ in exp(-d²/σ). Higher joins neighbours that differ more.",
        ),
    )
    boundary_weight: float = _setting(
        1.0,
        Number(
            label="Border evidence",
            group="Graph",
            limits=(0, 10),
            slider=(0, 3),
            applies=_in("regions"),
            help="0 compares mean colours alone; 1, the colours, texture and edges of regions.",
        ),
    )
    laplacian: Laplacian = _setting(
        "normalized",
        Choice(
            label="Laplacian",
            group="Graph",
            options={"normalized": "Normalized", "weighted": "Weighted"},
            applies=_in("regions", "classes"),
            help="Normalized weighs a part by its links; weighted (D - W), by its superpixels.",
        ),
    )
    method: Literal["kmeans", "ncut"] = _setting(
        "kmeans",
        Choice(
            label="Method",
            group="Clusters",
            options={"kmeans": "k-means", "ncut": "Normalized cuts"},
            applies=_in("regions"),
            help="k-means makes a given number of parts; normalized cuts split parts recursively.",
        ),
    )
    embedding_dim: int | Auto = _setting(
        AUTO,
        Number(
            label="Embedding dimension",
            group="Clusters",
            limits=(1, 500),
            slider=(1, 100),
            whole=True,
            auto=True,
            applies=_uses_kmeans,
            help="How many of the lowest eigenvectors are used. More give finer parts.",
        ),
    )
    n_clusters: int | Auto = _setting(
        AUTO,
        Number(
            label="Clusters",
            group="Clusters",
            limits=(1, 2000),
            slider=(1, 100),
            whole=True,
            log=True,
            auto=True,
            applies=_uses_kmeans,
            help="How many clusters to make. Automatic reads the gap in the spectrum.",
        ),
    )
    ncut_threshold: float = _setting(
        0.005,
        Number(
            label="Cut threshold",
            group="Clusters",
            limits=(0, 2),
            slider=(1e-5, 0.5),
            log=True,
            applies=lambda settings: (settings.mode, settings.method) == ("regions", "ncut"),
            help="A part is cut while its best cut costs less than this. Higher gives more parts.",
        ),
    )
    seed: int = _setting(
        0,
        Number(
            label="Seed",
            group="Clusters",
            limits=(0, 2**31 - 1),
            slider=(0, 20),
            whole=True,
            applies=_uses_kmeans,
            help="The random seed of k-means, used when there are more clusters than dimensions.",
        ),
    )

    def __post_init__(self) -> None:
        for name, field in FIELDS.items():
            object.__setattr__(self, name, field.check(name, getattr(self, name)))

    def replace(self, /, **changes: object) -> Self:
        """Return a copy with some values changed.

        Parameters
        ----------
        **changes
            New values by name. A misspelt name is a `SegappError`.

        Returns
        -------
        Settings

        Examples
        --------
        >>> segapp.Settings().replace(method="ncut").method
        'ncut'
        """
        for name in changes:
            if name not in FIELDS:
                raise SettingsError(f"There is no setting '{name}'. {suggestion(name, FIELDS)}")
        return dataclasses.replace(self, **changes)  # type: ignore[arg-type]

    @property
    def traits(self) -> Traits:
        return TRAITS[self.mode]

    @property
    def lent_network(self) -> str | None:
        """The preset whose network helps with regions, if any."""
        return self.network if self.network != "none" and FIELDS["network"].applies(self) else None

    def as_dict(self) -> dict[str, Any]:
        """Return the values as a dict.

        Returns
        -------
        dict
            By name, as a recipe holds them. `distance` is there only where it applies, and
            `network` only if one is chosen.

        Examples
        --------
        >>> segapp.Settings().as_dict()["mode"]
        'regions'
        """
        names = [name for name in FIELDS if name != "distance" or FIELDS[name].applies(self)]
        if self.network == "none":
            names.remove("network")
        return {name: getattr(self, name) for name in names}


FIELDS: dict[str, Field] = {f.name: f.metadata["field"] for f in dataclasses.fields(Settings)}


def flag(name: str) -> str:
    """The command-line flag of a setting."""
    return "--" + name.replace("_", "-")
