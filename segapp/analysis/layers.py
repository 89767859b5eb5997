"""All layers of an image. The command, Run all and Python come through here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from segapp.analysis.frame import Frame
from segapp.analysis.parallel import Workers
from segapp.analysis.result import Result
from segapp.analysis.segmentation import segmentation_of
from segapp.analysis.series import Series, SeriesBuilder
from segapp.analysis.spool import Spool
from segapp.core.arrays import Table
from segapp.core.errors import SettingsError, suggestion
from segapp.core.layer import DEFAULT_NAME
from segapp.core.progress import checkpoint
from segapp.core.project import ImageLayer
from segapp.core.volume import channel_indices
from segapp.engine.cache import StageCache


def check_layers(layers: Iterable[ImageLayer], frame: Frame) -> None:
    """Refuse a layer that cannot be made, before any of them runs."""
    with frame.image.naming_errors():
        for layer in layers:
            channel_indices(frame.image.channel_names, layer.spec.settings.channels)


def analyse_frame(
    frame: Frame,
    layers: Sequence[ImageLayer],
    workers: Workers | None = None,
    in_pixels: bool = False,
    known: Mapping[str, Result] | None = None,
) -> dict[str, Result]:
    """Each layer in turn, so that one which is made from others can find them done.

    `known` holds results that need not be made again.
    """
    check_layers(layers, frame)
    cache, results = StageCache(), dict(known or {})
    for layer in layers:
        if layer.spec.name not in results:
            segmentation = segmentation_of(frame, layer, cache=cache, workers=workers)
            results[layer.spec.name] = Result(segmentation, layer.edits_at(frame.t), in_pixels)
    return results


def analyse_film(
    first: Frame,
    layers: Sequence[ImageLayer],
    workers: Workers | None = None,
    in_pixels: bool = False,
    known: Mapping[int, Mapping[str, Result]] | None = None,
) -> dict[str, Series]:
    """Every frame of the image that `first` belongs to. A still image is a film of one frame."""
    image, spool = first.image, Spool()
    builders = {layer.spec.name: SeriesBuilder(image, layer.spec, spool) for layer in layers}
    count = image.sizes["T"]
    for t in range(count):
        checkpoint(f"Segmenting {image.name}" if count > 1 else "", t / count)
        frame = first if t == first.t else replace(first, t=t)
        results = analyse_frame(frame, layers, workers, in_pixels, (known or {}).get(t))
        for name, builder in builders.items():
            builder.add(results[name])
    return {name: builder.series() for name, builder in builders.items()}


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
    >>> from skimage import data
    >>> layers = {"coins": {"mode": "objects"}, "phases": {"mode": "classes", "n_clusters": 2}}
    >>> analysis = segapp.analyze(data.coins(), {"layers": layers})
    >>> list(analysis), int(analysis["phases"].labels.max())
    (['coins', 'phases'], 2)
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
            Columns, which `pandas.DataFrame` accepts.

        Examples
        --------
        >>> from skimage import data
        >>> analysis = segapp.analyze(data.cell(), {"layers": {"parts": {"n_clusters": 2}}})
        >>> analysis.measure("parts")["label"]
        array([1, 2])
        """
        table: Table = self[next(iter(self)) if layer is None else layer].measure()
        return table

    def summary(self) -> dict[str, Any]:
        """Sum up all layers.

        Returns
        -------
        dict
            One row for the image, or for a film columns with a row for each frame. Each name
            begins with its layer's, unless the recipe names no layers.

        Examples
        --------
        >>> from skimage import data
        >>> analysis = segapp.analyze(data.cell(), {"layers": {"parts": {"n_clusters": 2}}})
        >>> analysis.summary()["parts_count"]
        2
        """
        rows = {name: layer.summary() for name, layer in self._layers.items()}
        return rows[DEFAULT_NAME] if list(rows) == [DEFAULT_NAME] else side_by_side(rows)


class NoSuchLayer(SettingsError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])
