"""What a user has said about links, as constraints on nodes."""

from collections.abc import Iterable
from typing import NamedTuple

from segapp.core.links import LinkKind
from segapp.engine.tracking.detections import Nodes


class Fix(NamedTuple):
    kind: LinkKind
    nodes: tuple[tuple[int, int], ...]
    """Frames and labels, in the order of a `LinkEdit`'s sightings."""


def fixed_forerunners(nodes: Nodes, fixes: Iterable[Fix]) -> dict[int, int]:
    """The node that each fixed one continues or is a daughter of; -1 for none."""
    before: dict[int, int] = {}
    after: dict[int, list[int]] = {}

    def release(first: int) -> None:
        for second in after.pop(first, []):
            del before[second]

    for fix in fixes:
        named = [nodes.find(t, label) for t, label in fix.nodes]
        if fix.kind == "link":
            named.sort()
        if len(set(named)) != len(named) or -1 in named:
            continue
        if len(named) != {"unlink": 1, "link": 2, "divide": 3}[fix.kind]:
            continue
        first, *seconds = [-1, *named] if fix.kind == "unlink" else named
        if first >= 0 and nodes.times[seconds].min() <= nodes.times[first]:
            continue
        release(first)
        for second in seconds:
            release(before.get(second, -1))
        before |= dict.fromkeys(seconds, first)
        if first >= 0:
            after[first] = seconds
    return before
