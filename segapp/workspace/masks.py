"""The computed labels that a project keeps, so that no later release alters them."""

from contextlib import suppress
from dataclasses import replace

from segapp.analysis.frame import Frame
from segapp.core.errors import SegappError
from segapp.core.progress import checkpoint
from segapp.core.project import Entry, Project, SavedMask
from segapp.core.relations import in_order, related
from segapp.io.opening import open_source
from segapp.io.verifying import verify
from segapp.workspace.analyst import Analyst
from segapp.workspace.outcome import Request

_Masks = dict[str, dict[int, SavedMask]]
"""By layer and frame."""


def with_masks(project: Project, shown: Request | None, analyst: Analyst) -> Project:
    """Store the computed labels of the frame on show, and of all corrected or approved ones.

    Those of a frame in tiles are too large, and are computed anew.
    """
    for number, entry in enumerate(project.entries):
        checkpoint("Saving the masks", number / len(project.entries))
        request = shown if shown and shown.entry is entry else None
        if not (request or entry.has_work):
            continue
        # An image that has gone or changed, or settings that fail, must not keep work unsaved.
        with suppress(SegappError):
            entry, layers = replace(entry, fingerprint=verify(entry)), project.layers_on(entry)
            masks = {layer.spec.name: dict(layer.saved) for layer in layers}
            if request and not request.frame.is_part:
                _add_shown(masks, request, analyst)
            _add_worked_on(masks, project, entry, analyst)
            for layer in layers:
                name = layer.spec.name
                entry = entry.with_work(name, saved=masks[name], saved_from=layer.inputs)
        project = project.with_entry(number, entry)
    return project


def _add_shown(masks: _Masks, request: Request, analyst: Analyst) -> None:
    for name, known in masks.items():
        with suppress(SegappError):
            known[request.frame.t] = analyst.result(request.about(name)).segmentation.to_save()


def _add_worked_on(masks: _Masks, project: Project, entry: Entry, analyst: Analyst) -> None:
    """Layers that bear on each other are kept together, or their ids might one day differ."""
    from segapp.analysis.channels import with_one_channel
    from segapp.analysis.making import make_layers

    layers = {layer.spec.name: layer for layer in project.layers_on(entry)}
    wanted: dict[int, list[str]] = {}
    for name, layer in layers.items():
        for t in {edit.t for edit in layer.edits} | ({0} if layer.is_approved else set()):
            wanted.setdefault(t, []).append(name)
    first = None
    for t, names in sorted(wanted.items()):
        specs = in_order(related(project.layers, names))
        if all(t in masks[spec.name] for spec in specs):
            continue
        first = first or Frame(open_source(entry.source), area=entry.area)
        if first.is_tiled:
            return
        with suppress(SegappError):
            chosen = [with_one_channel(layers[x.name], first, analyst.cache) for x in specs]
            for name, result in make_layers(replace(first, t=t), chosen):
                masks[name].setdefault(t, result.segmentation.to_save())
