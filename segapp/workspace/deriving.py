"""Adding layers that are made from the one being worked on, each ready to give a result."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from segapp.core.errors import SettingsError
from segapp.core.layer import DEFAULT_NAME, LayerSpec, Sources, free_name
from segapp.core.model import NetworkModel
from segapp.core.project import Project
from segapp.core.relations import check_sources, id_owners
from segapp.core.settings import Mode, Settings
from segapp.core.volume import channel_indices
from segapp.workspace.layers import show_layer
from segapp.workspace.workspace import Workspace


def add_cells(workspace: Workspace) -> None:
    """With their cytoplasm."""
    _add_around(workspace, "around", "cells", "cytoplasm")


def add_ring(workspace: Workspace) -> None:
    """With the plain expansion that it is cut from."""
    _add_around(workspace, "expansion", "expanded", "ring")


def add_spots(workspace: Workspace) -> None:
    """Within the present layer, if that has objects."""
    project, parent = _named_by_subject(workspace)
    settings = Settings(mode="spots").replace(channels=_unused_channels(workspace)[-1:] or "all")
    sources = Sources(within=parent if workspace.layer.traits.has_background else "")
    _commit(workspace, project, _new(project, "spots", settings, sources))


def add_particles(workspace: Workspace, class_id: int) -> None:
    project, sources = workspace.project, Sources(workspace.layer.name, class_id=class_id)
    _commit(workspace, project, _new(project, "particles", Settings(mode="pieces"), sources))


def adopt_layers(workspace: Workspace, layers: tuple[LayerSpec, ...]) -> None:
    """A ready recipe's. Nuclei that were found and corrected before become its nuclei."""
    project, name = _named_by_subject(workspace)
    if project is not workspace.project and name in (layer.name for layer in layers):
        workspace.commit(project.with_recipe(layers), layer=name)
    else:
        workspace.adopt_recipe(layers)


def change_sources(workspace: Workspace, change: Callable[[Sources], Sources]) -> None:
    """A choice that cannot be is reported, and changes nothing."""
    spec = replace(workspace.layer, sources=change(workspace.layer.sources))
    try:
        project = workspace.project.with_layer(spec)
        check_sources(project.layers)
    except SettingsError as error:
        workspace.failed.emit(error)
        workspace.project_changed.emit()
    else:
        workspace.commit(project)


def _add_around(workspace: Workspace, mode: Mode, outer_name: str, rest_name: str) -> None:
    project, layer = _named_by_subject(workspace)
    inner, settings = id_owners(project.layers)[layer], Settings(mode=mode)
    if mode == "around":
        settings = settings.replace(channels=_unused_channels(workspace)[:1] or "all")
    outer = _new(project, outer_name, settings, Sources(inner))
    rest = _new(project, rest_name, Settings(mode="minus"), Sources(outer.name, minus=inner))
    _commit(workspace, project, outer, rest)


def _named_by_subject(workspace: Workspace) -> tuple[Project, str]:
    """A layer that was never named takes its preset's name, which will stand in columns."""
    project, layer = workspace.project, workspace.layer
    if layer.name != DEFAULT_NAME or not isinstance(model := layer.active_model, NetworkModel):
        return project, layer.name
    name = free_name(model.subject, [spec.name for spec in project.layers])
    return project.with_layer_renamed(layer.name, name), name


def _unused_channels(workspace: Workspace) -> list[int]:
    """Those that no layer goes by. The three of a colour image count as one, and as used."""
    frame, outcome = workspace.frame, workspace.outcome
    if frame is None or frame.image.is_rgb:
        return []
    names, used = (
        frame.image.channel_names,
        set(outcome.used.get("channels", ()) if outcome else ()),
    )
    for chosen in (layer.settings.channels for layer in workspace.project.layers):
        with suppress(SettingsError):
            used.update(() if chosen == "all" else channel_indices(names, chosen))
    used = used if 0 < len(used) < len(names) else {0}
    return [channel for channel in range(len(names)) if channel not in used]


def _new(project: Project, name: str, settings: Settings, sources: Sources) -> LayerSpec:
    name = free_name(name, [spec.name for spec in project.layers])
    return LayerSpec(name, settings, sources=sources)


def _commit(workspace: Workspace, project: Project, *specs: LayerSpec) -> None:
    try:
        workspace.commit(replace(project, layers=(*project.layers, *specs)), layer=specs[0].name)
    except SettingsError as error:
        workspace.failed.emit(error)
        return
    for spec in specs:  # what a subtraction leaves is outlined by the two layers that it is from
        show_layer(workspace, spec.name, is_shown=not spec.sources.minus)
