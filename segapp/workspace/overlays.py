"""The overlays that a request's view puts over the image."""

from collections.abc import Callable

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.patched import PatchedPlane
from segapp.engine.editing.corrected import Corrected
from segapp.engine.measure.scores import compare
from segapp.render import views
from segapp.render.display import Pixels
from segapp.render.overlays import Overlay
from segapp.render.palette import layer_colour, ramp
from segapp.workspace.outcome import Request
from segapp.workspace.shown import Shown


def overlays_of(
    request: Request, shown: Shown, picture: Pixels, strokes: Callable[[], Corrected]
) -> list[Overlay]:
    """Of the layer that is being worked on."""
    result, view, z, colours = shown.result, request.view, request.z, shown.colours
    pipeline = result.pipeline

    def stroke_overlay() -> Overlay:
        return views.stroke_overlay(PatchedPlane(strokes().labels, z), shown.colours)

    if view.name in ("superpixels", "graph", "eigenvector"):
        return views.method_overlays(pipeline, pipeline.superpixel_labels[z], picture, view)
    if view.name == "errors" and request.truth is not None:
        errors = compare(request.truth, result.stack).errors
        return views.error_overlays(request.truth[z], result.stack[z], errors)
    if view.name == "doubt" and (uncertainty := pipeline.node_uncertainty) is not None:
        return [views.doubt_overlay(pipeline.superpixel_labels[z], uncertainty), stroke_overlay()]
    if view.name == "doubt":
        return [views.doubt_overlay(result.stack[z], result.doubts, outlined=True)]
    column = result.measured.table.get(view.colour_by) if view.colour_by else None
    if column is not None and column.dtype != object:
        shades = np.append(0, _spread(column.astype(float)))
        colours = ramp(shades.take(result.numbering, mode="clip"))  # an erased class has no row
    overlays: list[Overlay] = [views.segment_overlay(shown.plane(z), colours, picture, view)]
    if view.show_strokes and not request.settings.traits.are_instances:
        overlays.append(stroke_overlay())
    return overlays


def other_layer_overlay(shown: Shown, z: int, number: int) -> Overlay:
    return views.outline_overlay(shown.plane(z), layer_colour(number))


def _spread(values: Floats) -> Floats:
    """From 0 to 1, over the range of all but the extremes."""
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [2, 98]) if len(finite) else (0, 1)
    return (values - low) / ((high - low) or 1)
