"""The overlays that a request's view puts over the image."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from segapp.analysis.result import Result
from segapp.core.arrays import Array, Floats, Mask
from segapp.core.labels import LabelSource
from segapp.core.patched import PatchedPlane
from segapp.engine.editing.corrected import Corrected
from segapp.engine.measure.scores import compare
from segapp.render import views
from segapp.render.display import Pixels, is_bright, pack
from segapp.render.method import method_overlays
from segapp.render.overlays import Overlay, Rings
from segapp.render.palette import GATE_COLOURS, deepened, layer_colour, ramp
from segapp.workspace.gates import colouring_gates, quadrants
from segapp.workspace.outcome import Request
from segapp.workspace.shown import Shown


def overlays_of(
    request: Request,
    shown: Shown,
    result: Result,
    picture: Pixels,
    strokes: Callable[[], Corrected],
) -> list[Overlay]:
    """Of the layer that is being worked on."""
    view, z, is_cut = request.view, request.z, request.settings.traits.is_cut

    def stroke_overlay() -> Overlay:
        return views.stroke_overlay(PatchedPlane(strokes().labels, z), shown.colours)

    if view.name in ("superpixels", "graph", "eigenvector") and is_cut:
        pipeline = result.pipeline
        return method_overlays(pipeline, pipeline.superpixel_labels[z], picture, view)
    if view.name == "errors" and request.truth is not None:
        errors = compare(request.truth, result.stack).errors
        return views.error_overlays(request.truth, result.stack, z, errors)
    if view.name == "doubt" and is_cut:
        if (uncertainty := result.pipeline.node_uncertainty) is None:
            doubts = views.doubt_overlay(result.stack[z], result.doubts, outlined=True)
            return [doubts.through(result.stack)]
        superpixels = result.pipeline.superpixel_labels
        return [
            views.doubt_overlay(superpixels[z], uncertainty).through(superpixels),
            stroke_overlay(),
        ]
    view, on_bright, width = replace(view, style=request.style), is_bright(picture), 1
    traits = request.settings.traits
    if (colours := _meaningful_colours(result, view)) is not None:
        # They must tell against those of the channels.
        view, width = replace(view, opacity=min(2 * view.opacity, 1)), 2
    elif on_bright and traits.are_instances:
        colours = deepened(shown.colours)
    else:
        colours = shown.colours
    segments = views.segment_overlay(shown.plane(z), colours, picture, view)
    segments = views.with_rim(replace(segments, stack=_stack_of(shown), width=width), on_bright)
    if view.style == "outline" and traits.are_instances and not traits.has_background:
        segments = views.with_lining(segments, on_bright)
    if traits.are_points:
        segments = replace(segments, rings=_rings(result, z, colours, min(1, 3 * view.opacity)))
    overlays: list[Overlay] = [views.with_ghosts(segments, _is_dropped(shown, result))]
    if view.show_strokes and not traits.are_instances:
        overlays.append(stroke_overlay())
    return overlays


def other_layer_overlay(shown: Shown, result: Result, z: int, number: int) -> Overlay:
    outlines = views.outline_overlay(shown.plane(z), layer_colour(number)).through(_stack_of(shown))
    outlines = views.with_ghosts(outlines, _is_dropped(shown, result))
    if result.segmentation.spec.traits.are_points:
        return replace(outlines, rings=_rings(result, z, np.array([layer_colour(number)]), 0.9))
    return outlines


def _rings(result: Result, z: int, colours: Array, opacity: float) -> Rings:
    """Round the spots that a plane passes through. `colours` are for the ids on show."""
    by_id = np.zeros((result.numbering.max() + 1, 3), np.uint8)
    by_id[result.numbering] = colours
    census = result.runs.census()
    first, past = census.bounds.reshape(-1, 2, 3).swapaxes(0, 1)
    seen = np.flatnonzero((census.sizes > 0) & (first[:, 0] <= z) & (z < past[:, 0]))
    seen = seen[seen > 0]
    diameter = float(np.median((past - first)[seen, 2])) if len(seen) else 0.0
    return Rings((first + past)[seen, 1:] / 2, pack(by_id[seen], 255 * opacity), diameter)


def _stack_of(shown: Shown) -> LabelSource:
    result = shown.result
    return result.corrected.labels if result.edits else result.segmentation.labels


def _meaningful_colours(result: Result, view: views.View) -> Array | None:
    """Those of a column or of gates, for each of the ids on show."""
    column = result.table_by_id.get(view.colour_by) if view.colour_by else None
    if column is not None and column.dtype != object:
        values = np.where(result.sizes > 0, column.astype(float), np.nan)
        by_id = ramp(np.append(0, _spread(values)))
    elif gates := colouring_gates(result, view.gates):
        by_id = GATE_COLOURS[np.append(0, quadrants(result, gates))]
    else:
        return None
    return by_id.take(result.numbering, axis=0, mode="clip")  # an erased class has no row


def _is_dropped(shown: Shown, result: Result) -> Mask:
    return np.asarray(result.numbering != shown.result.numbering)


def _spread(values: Floats) -> Floats:
    """From 0 to 1, over the range of all but the extremes."""
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [2, 98]) if len(finite) else (0, 1)
    return (values - low) / ((high - low) or 1)
