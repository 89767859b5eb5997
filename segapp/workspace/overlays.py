"""The layers that a request's view puts over the image."""

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.engine.editing.corrected import strokes_of
from segapp.engine.learning.classes import TaughtClassPipeline
from segapp.engine.scores import compare
from segapp.render.display import Pixels
from segapp.render.layers import Layer
from segapp.render.palette import ramp
from segapp.render.views import (
    doubt_layer,
    error_layers,
    method_layers,
    segment_layer,
    stroke_layer,
)
from segapp.workspace.outcome import Request
from segapp.workspace.shown import Shown


def overlay(request: Request, shown: Shown, colours: Array, picture: Pixels) -> list[Layer]:
    result, view, z = shown.result, request.view, request.z
    pipeline = result.pipeline
    if view.name in ("superpixels", "graph", "eigenvector"):
        return method_layers(pipeline, pipeline.superpixel_labels[z], picture, view)
    if view.name == "errors" and request.truth is not None:
        return error_layers(
            request.truth[z], result.stack[z], compare(request.truth, result.stack).errors
        )
    if view.name == "doubt" and isinstance(pipeline, TaughtClassPipeline):
        two_best = np.sort(pipeline.probabilities, axis=1)[:, -2:]
        doubts = two_best[:, 0] / two_best[:, -1]
        return [doubt_layer(pipeline.superpixel_labels[z], doubts), _strokes(shown, colours, z)]
    if view.name == "doubt":
        return [doubt_layer(result.stack[z], result.doubts, outlined=True)]
    if (
        view.colour_by
        and (column := result.measure().get(view.colour_by)) is not None
        and column.dtype != object
    ):
        shades = np.append(0, _spread(column.astype(float)))
        colours = ramp(shades.take(shown.numbering(), mode="clip"))  # an erased class has no row
    layers: list[Layer] = [segment_layer(shown.labels[z], colours, picture, view)]
    if view.show_strokes and request.settings.mode == "classes":
        layers.append(_strokes(shown, colours, z))
    return layers


def _strokes(shown: Shown, colours: Array, z: int) -> Layer:
    return stroke_layer(strokes_of(shown.result.edits, shown.labels.shape)[z], colours)


def _spread(values: Floats) -> Floats:
    """From 0 to 1, over the range of all but the extremes."""
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [2, 98]) if len(finite) else (0, 1)
    return (values - low) / ((high - low) or 1)
