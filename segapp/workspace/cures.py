"""Why a layer has nothing in it, and the change that would help. Runs on worker threads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from segapp.core.errors import SegappError
from segapp.core.fields import AUTO
from segapp.core.progress import checkpoint
from segapp.core.project import Project
from segapp.core.settings import FIELDS
from segapp.render.display import sample_values
from segapp.workspace.analyst import Analyst
from segapp.workspace.outcome import Outcome, Request, counted, noun

_MOST_CHANNELS = 3  # that are tried


@dataclass(frozen=True)
class Cure:
    """Without an action, it only explains."""

    cause: str
    action: str = ""
    project: Project | None = None
    layer: str = ""
    """To go to, where the cause lies in another."""


def find_cure(outcome: Outcome, analyst: Analyst) -> Cure:
    """A change of settings is offered only once it has been tried, and has found something."""
    request = outcome.request
    if request.layer.is_approved:
        return Cure("This image is approved, so it stays as it is.")
    if plain := _plain_cause(outcome):
        return plain
    project = request.project
    for action, changes in _changes(outcome):
        checkpoint()
        try:
            trial = project.with_layer(project.layer(request.layer_name).with_settings(**changes))
            found = np.count_nonzero(analyst.result(replace(request, project=trial)).sizes)
        except SegappError:
            continue
        if found:
            return Cure(
                f"This would find {counted(int(found), request.layer.spec)}:", action, trial
            )
    if request.entry.area:
        return _without_area(request, "Only a part of the image is analysed.")
    if request.frame.is_part:
        return Cure("Only the marked part is analysed: move to another.")
    return Cure("If there are some, paint one with the brush.")


def _plain_cause(outcome: Outcome) -> Cure | None:
    """One that needs no trial."""
    request, ungated = outcome.request, outcome.shown.result
    project, spec = request.project, request.project.layer(request.layer_name)
    if dropping := [gate.name for gate in spec.gates if gate.drop and ungated.sizes.any()]:
        figures = outcome.result.summary()
        worst = max(dropping, key=lambda name: figures.get(f"{name}_count", 0))
        gates = tuple(replace(x, drop=False) if x.name == worst else x for x in spec.gates)
        kept = project.with_layer(replace(spec, gates=gates))
        return Cure(f"The gate '{worst}' drops them.", "Keep them", kept)
    if not ungated.analysed_pixels:
        return _without_area(request, "The analysis area is empty.")
    if ungated.edits and ungated.segmentation.runs.labels.any():
        return Cure("Your corrections have removed them all. Undo brings them back.")
    for source in spec.needs:
        if outcome.counts.get(source) == 0:
            return Cure(f"They depend on '{source}', which is empty.", "Go there", layer=source)
    if not any(_spreads(request)):
        return Cure("The image is blank here.")
    return None


def _without_area(request: Request, cause: str) -> Cure:
    project = request.project
    index = [entry.source for entry in project.entries].index(request.entry.source)
    whole = project.with_entry(index, replace(request.entry, area=()))
    return Cure(cause, "Analyse the whole image", whole)


def _spreads(request: Request) -> list[float]:
    """For each channel, how far its extremes lie from its middle, against its noise."""
    data, spreads = request.frame.volume.data, []
    for channel in range(data.shape[-1]):
        values = sample_values(data[..., channel])
        noise = np.abs(np.diff(values)).mean() if len(values) > 1 else 0
        spreads.append(float(values.std() / noise) if noise else 0.0)
    return spreads


def _changes(outcome: Outcome) -> Iterator[tuple[str, dict[str, object]]]:
    """The likeliest first: what the user has narrowed, and then what the image may need."""
    request, image = outcome.request, outcome.request.frame.image
    settings = request.settings

    def applies(name: str) -> bool:
        return FIELDS[name].applies(settings)

    narrowing: list[tuple[str, dict[str, object]]] = [
        ("Lift the size limits", {"min_size": AUTO, "max_size": 0}),
        ("Keep those at the edge", {"edge_objects": "keep"}),
        ("Estimate the diameter", {"diameter": AUTO}),
        ("Tell bright from dark automatically", {"polarity": AUTO}),
        ("Reset Detect", {"detection": max(settings.detection, 0.0)}),
    ]
    for action, changes in narrowing:
        if any(applies(name) and getattr(settings, name) != x for name, x in changes.items()):
            yield action, changes
    if applies("channels") and image.sizes["C"] > 1 and not image.is_rgb:
        spreads, used = _spreads(request), tuple(outcome.used.get("channels", ()))
        others = [c for c in np.argsort(spreads)[::-1].tolist() if spreads[c] and (c,) != used]
        for channel in others[:_MOST_CHANNELS]:
            name = image.channel_names[channel]
            is_distinct = image.channel_names.count(name) == 1
            yield f"Look in {name}", {"channels": (name if is_distinct else channel,)}
    if applies("detection") and settings.detection < 2:
        yield "Detect fainter ones", {"detection": min(max(settings.detection, 0) + 1, 2)}
    if applies("polarity"):
        other = "bright" if outcome.used.get("polarity") == "dark" else "dark"
        yield f"Look for {other} {noun(request.layer.spec)}", {"polarity": other}
