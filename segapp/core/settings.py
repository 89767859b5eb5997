"""The one definition of the settings, from which controls, flags, recipes and docs follow."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal, Self

from segapp.core.errors import SettingsError, suggestion
from segapp.core.fields import AUTO, Auto, Channels, Choice, Field, Number

Mode = Literal["regions", "objects", "classes"]
Laplacian = Literal["normalized", "weighted"]


def _setting(default: object, field: Field) -> Any:
    return dataclasses.field(default=default, metadata={"field": field})


def _uses_kmeans(settings: "Settings") -> bool:
    return settings.method == "kmeans"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a segmentation. Values are checked when the object is made.

    >>> Settings(n_segments=500).replace(method="ncut").n_segments
    500
    """

    mode: Mode = _setting(
        "regions",
        Choice(
            label="Find",
            group="Task",
            options={"regions": "Regions"},
            help="Regions divide the whole image into parts.",
        ),
    )
    channels: tuple[int | str, ...] | Literal["all"] = _setting(
        "all",
        Channels(label="Channels", group="Task", help="The channels that are analysed."),
    )
    n_segments: int | Auto = _setting(
        AUTO,
        Number(
            label="Number",
            group="Superpixels",
            limits=(1, 5_000_000),
            slider=(20, 20_000),
            whole=True,
            log=True,
            auto=True,
            help="About how many superpixels to make. More follow finer detail, and take longer.",
        ),
    )
    compactness: float = _setting(
        30.0,
        Number(
            label="Compactness",
            group="Superpixels",
            limits=(0.001, 10_000),
            slider=(1, 100),
            log=True,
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
            help="Higher weakens the link across a short border, or one with a sharp step or line.",
        ),
    )
    laplacian: Laplacian = _setting(
        "normalized",
        Choice(
            label="Laplacian",
            group="Graph",
            options={"normalized": "Normalized", "weighted": "Weighted"},
            help="Normalized weighs a part by its links; weighted (D - W), by its superpixels.",
        ),
    )
    method: Literal["kmeans", "ncut"] = _setting(
        "kmeans",
        Choice(
            label="Method",
            group="Clusters",
            options={"kmeans": "k-means", "ncut": "Normalized cuts"},
            help="k-means makes a given number of parts; normalized cuts halve parts in turn.",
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
            help="How many of the lowest eigenvectors are used. More tell finer parts apart.",
        ),
    )
    n_clusters: int | Auto = _setting(
        AUTO,
        Number(
            label="Number",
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
        0.003,
        Number(
            label="Cut threshold",
            group="Clusters",
            limits=(0, 2),
            slider=(1e-5, 0.5),
            log=True,
            applies=lambda settings: settings.method == "ncut",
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
            help="Starts k-means when there are more clusters than dimensions.",
        ),
    )

    def __post_init__(self) -> None:
        for name, field in FIELDS.items():
            object.__setattr__(self, name, field.check(name, getattr(self, name)))

    def replace(self, /, **changes: object) -> Self:
        """Return a copy with some values changed. A misspelt name is a `SettingsError`."""
        for name in changes:
            if name not in FIELDS:
                raise SettingsError(f"There is no setting '{name}'. {suggestion(name, FIELDS)}")
        return dataclasses.replace(self, **changes)  # type: ignore[arg-type]

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FIELDS}


FIELDS: dict[str, Field] = {f.name: f.metadata["field"] for f in dataclasses.fields(Settings)}


def flag(name: str) -> str:
    """The command-line flag of a setting."""
    return "--" + name.replace("_", "-")
