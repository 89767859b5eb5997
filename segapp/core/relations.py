"""How a project's layers depend on each other."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from segapp.core.errors import SettingsError, suggestion
from segapp.core.layer import LayerSpec


def in_order(layers: Sequence[LayerSpec]) -> list[LayerSpec]:
    """Each after those that it needs. A missing layer or a circle is refused."""
    by_name = {layer.name: layer for layer in layers}
    for layer in layers:
        for name in layer.needs:
            if name not in by_name:
                others = [other for other in by_name if other != layer.name]
                hint = suggestion(name, others) if others else "Add that layer to a recipe."
                raise SettingsError(
                    f"Layer '{layer.name}' needs '{name}', and there is no such layer. {hint}"
                )
    try:
        order = list(TopologicalSorter({x.name: x.needs for x in layers}).static_order())
    except CycleError as error:
        circle = " needs ".join(f"'{name}'" for name in reversed(error.args[1]))
        raise SettingsError(f"The layers form a circle: {circle}.") from None
    return [by_name[name] for name in order]


def with_needs(layers: Sequence[LayerSpec], names: Iterable[str]) -> list[LayerSpec]:
    """Some layers and all that they are made from, in order."""
    wanted, order = set(names), in_order(layers)
    for layer in reversed(order):
        wanted.update(layer.needs if layer.name in wanted else ())
    return [layer for layer in order if layer.name in wanted]


def dependents(layers: Sequence[LayerSpec], name: str) -> list[str]:
    """All layers that are made from one, directly or not."""
    found = [name]
    for layer in in_order(layers):
        if not set(found).isdisjoint(layer.needs):
            found.append(layer.name)
    return found[1:]


def related(layers: Sequence[LayerSpec], names: Iterable[str]) -> list[LayerSpec]:
    """Some layers, and all that are linked to them in either direction."""
    found = set(names)
    links = [{layer.name, *layer.needs} for layer in layers]
    while more := {name for link in links if link & found for name in link} - found:
        found |= more
    return [layer for layer in layers if layer.name in found]


def id_owners(layers: Sequence[LayerSpec]) -> dict[str, str]:
    """For each layer, the one whose ids it carries. That is most often itself."""
    owners: dict[str, str] = {}
    for layer in in_order(layers):
        owners[layer.name] = owners[layer.sources.of] if layer.traits.shares_ids else layer.name
    return {layer.name: owners[layer.name] for layer in layers}


def check_sources(layers: Sequence[LayerSpec]) -> None:
    """Refuse a layer that is made from one of the wrong kind."""
    traits = {layer.name: layer.traits for layer in layers}
    for layer in in_order(layers):
        sources, problem = layer.sources, ""
        if layer.traits.is_derived and not sources.of:
            problem = "names no layer to be made from. Say `around` or `of` in a recipe"
        elif layer.traits.shares_ids:
            if wrong := [name for name in layer.needs if not traits[name].has_background]:
                problem = f"needs objects, and '{wrong[0]}' has regions or classes"
        elif layer.traits.is_derived and traits[sources.of].are_instances:
            problem = f"takes a class of '{sources.of}', which has no classes"
        if (parent := traits.get(layer.within)) and not parent.has_background:
            problem = (
                f"lies within '{layer.within}', which has no objects. Make particles of one of "
                "its classes first"
            )
        if problem:
            raise SettingsError(f"Layer '{layer.name}' {problem}.")
