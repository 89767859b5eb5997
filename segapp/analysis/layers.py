"""All layers of an image. The command, Run all and Python come through here."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from segapp.analysis.assembling import series_of
from segapp.analysis.checking import check_layers
from segapp.analysis.film import Film, Memory
from segapp.analysis.frame import Frame
from segapp.analysis.kept import as_done
from segapp.analysis.making import make_layers
from segapp.analysis.parallel import Workers
from segapp.analysis.relating import Relations
from segapp.analysis.result import Result
from segapp.analysis.series import Series
from segapp.core.arrays import Table
from segapp.core.errors import SettingsError, suggestion
from segapp.core.layer import DEFAULT_NAME
from segapp.core.project import ImageLayer
from segapp.core.relations import related


def analyse_frame(
    frame: Frame,
    layers: Sequence[ImageLayer],
    workers: Workers | None = None,
    in_pixels: bool = False,
    known: Mapping[str, Result] | None = None,
) -> dict[str, Result]:
    """`known` holds results that need not be made again."""
    check_layers(layers, frame, in_pixels)
    made = dict(make_layers(frame, layers, workers, in_pixels, known))
    relations = Relations([layer.spec for layer in layers], made)
    return {name: relations.result(name) for name in relations.specs}


def analyse_film(
    first: Frame,
    layers: Sequence[ImageLayer],
    workers: Workers | None = None,
    in_pixels: bool = False,
    known: Mapping[str, Result] | None = None,
    memory: Memory | None = None,
) -> dict[str, Series]:
    """Every frame of the image that `first` belongs to. A still image is a film of one frame.

    What has been made already is `known` for a still image, and in the `memory` for a film.
    """
    if first.image.sizes["T"] > 1:
        check_layers(layers, first, in_pixels)
        return series_of(Film(first, layers, workers, in_pixels, memory))
    results = analyse_frame(first, layers, workers, in_pixels, known)
    specs = [layer.spec for layer in layers]
    return {
        x.name: Series(
            first.image,
            x,
            [as_done(results[x.name], is_corrected=bool(results[x.name].edits))],
            None,
            related(specs, [x.name]),
        )
        for x in specs
    }


def side_by_side(rows: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """One row from a row of each layer, whose name goes before its columns."""
    return {
        column if column in ("t", "z") else f"{name}_{column}": value
        for name, row in rows.items()
        for column, value in row.items()
    }


class Analysis(Mapping[str, Any]):
    """The layers of one image by name, from `analyze`.

    Each is a `Result`, or for all frames of a film a `Series`.

    Examples
    --------
    >>> layers = {"nuclei": {"model": "nuclei"}, "phases": {"mode": "classes", "n_clusters": 2}}
    >>> analysis = segapp.analyze("sample_images/nuclei.tif", {"layers": layers})
    >>> list(analysis), int(analysis["phases"].labels.max())
    (['nuclei', 'phases'], 2)
    """

    def __init__(self, layers: Mapping[str, Result | Series]) -> None:
        self._layers = layers

    def __getitem__(self, name: str) -> Any:
        if name not in self._layers:
            raise NoSuchLayer(f"There is no layer '{name}'. {suggestion(str(name), self._layers)}")
        return self._layers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def __repr__(self) -> str:
        return f"<segapp.Analysis of the layers {', '.join(self)}>"

    def measure(self, layer: str | None = None) -> Table:
        """Measure each object, region or class of a layer.

        Parameters
        ----------
        layer : str, optional
            Its name; by default the first.

        Returns
        -------
        dict of str to ndarray
            Columns, which `pandas.DataFrame` accepts. They include those of the layers that share
            its ids, the counts of its children, and its gates.

        Examples
        --------
        >>> layers = {"parts": {"n_clusters": 2}}
        >>> analysis = segapp.analyze("sample_images/cell.png", {"layers": layers})
        >>> analysis.measure("parts")["label"]
        array([1, 2])
        """
        table: Table = self[next(iter(self)) if layer is None else layer].measure()
        return table

    def corrected(self, result: Result | Series) -> "Analysis":
        """Replace a layer with its corrected version, and update the layers made from it.

        Parameters
        ----------
        result : Result or Series
            A layer of this analysis after `split`, `join`, `add` or `delete`; or of a film, after
            `link`, `unlink` or `divide`.

        Returns
        -------
        Analysis

        Examples
        --------
        >>> layers = {"nuclei": {"model": "nuclei"}, "rims": {"around": "nuclei", "distance": 3}}
        >>> before = segapp.analyze("sample_images/nuclei.tif", {"layers": layers})
        >>> after = before.corrected(before["nuclei"].delete((227, 192)))
        >>> before.summary()["rims_count"] - after.summary()["rims_count"]
        1
        """
        if (
            isinstance(result, Series)
            and result.film
            and result.image is self[result.spec.name].image
        ):
            return Analysis(series_of(result.film))
        own = self._layers.get(result.name) if isinstance(result, Result) else None
        if not (
            isinstance(own, Result)
            and isinstance(result, Result)
            and own.segmentation.frame is result.segmentation.frame
        ):
            raise SettingsError("Corrections come from a layer of the same analysis.")
        if own.among is None:
            return Analysis({**self._layers, result.name: result})
        relations = own.among.with_edits(result.name, result.edits)
        return Analysis({name: relations.result(name) for name in self})

    def summary(self) -> dict[str, Any]:
        """Summarise all layers.

        Returns
        -------
        dict
            One row for the image, or for a film columns with a row for each frame. Each name
            begins with its layer's, unless the recipe names no layers.

        Examples
        --------
        >>> layers = {"parts": {"n_clusters": 2}}
        >>> analysis = segapp.analyze("sample_images/cell.png", {"layers": layers})
        >>> analysis.summary()["parts_count"]
        2
        """
        rows = {name: layer.summary() for name, layer in self._layers.items()}
        return rows[DEFAULT_NAME] if list(rows) == [DEFAULT_NAME] else side_by_side(rows)


class NoSuchLayer(SettingsError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])
