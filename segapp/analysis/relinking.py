"""From points in a film to an edit of its links, for the window and for Python."""

from collections.abc import Sequence
from dataclasses import replace

from segapp.analysis.assembling import series_of
from segapp.analysis.film import Film, label_at
from segapp.analysis.points import as_sighting
from segapp.analysis.series import Series
from segapp.core.errors import ImageError
from segapp.core.links import LinkEdit, LinkKind, Sighting


def link_edit(film: Film, layer: str, kind: LinkKind, sightings: Sequence[Sighting]) -> LinkEdit:
    """The points may come in any order. Each is moved to its object's middle, if that lies in it.

    A point there is the most likely to be within the object under other settings too.
    """
    frames, ordered = film.kept(layer), sorted(sightings, key=lambda sighting: sighting.t)
    labels = [label_at(frames, sighting) for sighting in ordered]
    anchors = []
    for sighting, label in zip(ordered, labels, strict=True):
        if not label:
            raise ImageError(f"There is no object at that point of frame {sighting.t}.")
        detections = frames[sighting.t].detections
        assert detections
        z, y, x = (detections.centroids[label - 1] + 0.5).tolist()
        middle = Sighting(sighting.t, (z, y, x))
        anchors.append(middle if label_at(frames, middle) == label else sighting)
    times = [sighting.t for sighting in ordered]
    if kind == "link" and times[0] == times[1]:
        raise ImageError("A link joins objects of different frames.")
    if kind == "divide" and (
        times[0] == times[1] or (times[1], labels[1]) == (times[2], labels[2])
    ):
        raise ImageError("A division has a mother, and two different daughters in later frames.")
    return LinkEdit(kind, tuple(anchors))


def relinked(series: Series, kind: LinkKind, points: Sequence[Sequence[float]]) -> Series:
    film, name = series.film, series.spec.name
    if film is None or name not in film.paths:
        raise ImageError(f"The layer '{name}' of {series.image.name} has no tracks of its own.")
    edit = link_edit(film, name, kind, [as_sighting(point, series.image) for point in points])
    layer = next(layer for layer in film.layers if layer.spec.name == name)
    return series_of(film.with_layer(replace(layer, links=(*layer.links, edit))))[name]
