"""Adding, naming, showing and removing a project's layers, and their gates."""

import itertools
from dataclasses import replace

from segapp.core.errors import SettingsError
from segapp.core.gates import Gate, check_gates
from segapp.core.layer import LayerSpec, check_names
from segapp.core.relations import dependents
from segapp.core.settings import Settings
from segapp.workspace.workspace import Workspace


def add_layer(workspace: Workspace) -> None:
    """A layer of objects with nothing set, which becomes the one that is worked on."""
    taken = {layer.name.casefold() for layer in workspace.project.layers}
    names = (f"layer_{number}" for number in itertools.count(len(taken) + 1))
    spec = LayerSpec(next(name for name in names if name not in taken), Settings(mode="objects"))
    try:
        workspace.commit(workspace.project.with_layer(spec), layer=spec.name)
        show_layer(workspace, spec.name, is_shown=True)
    except SettingsError as error:
        workspace.failed.emit(error)


def rename_layer(workspace: Workspace, name: str, new_name: str) -> None:
    try:
        check_names([new_name if x.name == name else x.name for x in workspace.project.layers])
    except SettingsError as error:
        workspace.failed.emit(error)
        workspace.project_changed.emit()
        return
    if new_name != name:
        is_hidden, is_active = name in workspace.view.hidden_layers, name == workspace.layer.name
        renamed = workspace.project.with_layer_renamed(name, new_name)
        workspace.commit(renamed, layer=new_name if is_active else None)
        show_layer(workspace, new_name, not is_hidden)
    else:
        workspace.project_changed.emit()


def can_remove_layer(workspace: Workspace) -> bool:
    layers = workspace.project.layers
    return len(layers) > 1 + len(dependents(layers, workspace.layer.name))


def remove_layer(workspace: Workspace) -> None:
    """The one that is being worked on and those made from it, with their work. It can be undone."""
    if can_remove_layer(workspace):
        name = workspace.layer.name
        others = " and ".join(f"'{x}'" for x in dependents(workspace.project.layers, name))
        workspace.commit(workspace.project.without_layer(name))
        gone = f"'{name}', and with it {others}" if others else f"'{name}'"
        workspace.informed.emit(f"Removed the layer {gone}. Undo brings it back, with its work.")


def put_gate(workspace: Workspace, in_place_of: str | None, gate: Gate | None) -> None:
    """Add, change or remove a gate of the layer that is being worked on."""
    layer = workspace.layer
    gates = [gate if old.name == in_place_of else old for old in layer.gates]
    kept = tuple(filter(None, gates if in_place_of else [*gates, gate]))
    check_gates(kept)
    if kept != layer.gates:
        workspace.commit(workspace.project.with_layer(replace(layer, gates=kept)))


def show_layer(workspace: Workspace, name: str, is_shown: bool) -> None:
    hidden = workspace.view.hidden_layers
    workspace.set_view(hidden_layers=hidden - {name} if is_shown else hidden | {name})
