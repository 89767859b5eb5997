"""The ways of looking at a result, as overlays over one plane of the image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segapp.core.arrays import Array, Floats, Ints, Mask
from segapp.core.edits import UNTOUCHED, Edit
from segapp.core.gates import Gate
from segapp.core.patched import PatchedPlane, sample_plane
from segapp.core.scene import Colour
from segapp.core.section import Section
from segapp.render.display import Pixels, channels_of, pack
from segapp.render.overlays import BlockOverlay, LabelOverlay, Overlay
from segapp.render.palette import DROPPED

ViewName = Literal[
    "segments", "side by side", "superpixels", "graph", "eigenvector", "doubt", "errors"
]
Style = Literal["fill", "outline", "mean colour"]


ERROR_COLOURS = {
    "missed": (240, 50, 50),
    "extra": (60, 130, 255),
    "merged": (255, 170, 0),
    "split": (200, 80, 255),
}


@dataclass(frozen=True)
class View:
    name: ViewName = "segments"
    style: Style | None = None
    """Until the user chooses one, the window suits it to the image, and figures are filled."""
    opacity: float = 0.3
    eigenvector: int = 0
    """Counted from 1, as in the plot of the spectrum; 0 chooses one that shows something."""
    colour_by: str | None = None
    """A column of the measurements."""
    show_strokes: bool = False
    hidden_layers: frozenset[str] = frozenset()
    gates: tuple[str, ...] = ()
    """Those that colour the objects, by name."""
    settled_gates: tuple[tuple[tuple[str, Gate], Gate], ...] = ()
    """For a layer's automatic gate, the same with the level that the last run found."""


def segment_overlay(
    labels: Ints | PatchedPlane, colours: Array, picture: Pixels, view: View
) -> LabelOverlay:
    """One plane of labels in the view's style. `colours` has a row for each label and for 0."""
    if view.style == "mean colour":
        means = colour_table(mean_colours(labels, len(colours), picture), view.opacity)
        return LabelOverlay(
            labels, means, repaint=lambda other, seen: segment_overlay(other, colours, seen, view)
        )
    fill = 0 if view.style == "outline" else view.opacity
    return LabelOverlay(
        labels, colour_table(colours, fill), colour_table(colours, min(1, 3 * view.opacity))
    )


def with_rim(overlay: LabelOverlay, is_bright: bool) -> LabelOverlay:
    """The background's side of each outline sets it off from an image of the same colour."""
    if overlay.edges is None:
        return overlay
    edges = overlay.edges.copy()
    edges[0] = pack(np.full(3, 255 * is_bright), 0.55 * channels_of(edges)[:, 3].max())
    return replace(overlay, edges=edges)


def with_lining(overlay: LabelOverlay, is_bright: bool) -> LabelOverlay:
    """In place of a rim, where there is no background to bear one."""
    if overlay.edges is None:
        return overlay
    opacity = channels_of(overlay.edges)[:, 3].max()
    return replace(overlay, lining=int(pack(np.full(3, 255 * is_bright), opacity)))


def with_ghosts(overlay: LabelOverlay, is_dropped: Mask) -> LabelOverlay:
    """Dropped objects keep a faint outline, so that a gate can be judged by what it removes."""

    def changed(table: Pixels, colour: Pixels) -> Pixels:
        return np.where(is_dropped, colour, table.take(np.arange(len(is_dropped)), mode="clip"))

    if not is_dropped.any():
        return overlay
    edges = np.zeros(1, np.uint32) if overlay.edges is None else overlay.edges
    ghost = pack(np.array(DROPPED), 130)
    if repaint := overlay.repaint:
        overlay = replace(overlay, repaint=lambda *plane: with_ghosts(repaint(*plane), is_dropped))
    return replace(overlay, fills=changed(overlay.fills, 0 * ghost), edges=changed(edges, ghost))


def outline_overlay(labels: Ints | PatchedPlane, colour: Colour) -> LabelOverlay:
    """All labels alike."""
    colours = np.array([colour, colour])
    return LabelOverlay(labels, colour_table(colours, 0), colour_table(colours, 0.9))


def highlight_overlay(labels: Ints, chosen: Sequence[int]) -> LabelOverlay:
    fills, edges = np.zeros((2, max(chosen, default=0) + 2), np.uint32)
    white = np.array([255, 255, 255])
    fills[list(chosen)], edges[list(chosen)] = pack(white, 110), pack(white)
    return LabelOverlay(labels, fills, edges)


def preview_overlay(edit: Edit, z: int, origin: tuple[int, int]) -> Overlay:
    """What a gesture would do: its parts outlined in white, and what it would remove in red.

    `origin` is the (y, x) in the image from which overlays are drawn.
    """
    block = np.pad(edit.pins.unpack() - UNTOUCHED, 1)  # so that outlines close
    colours = np.array([(0, 0, 0), (255, 60, 60), *[(255, 255, 255)] * max(edit.pins.largest, 0)])
    overlay = LabelOverlay(block[0], colour_table(colours, 0.25), colour_table(colours, 1), block)
    corner = np.subtract(edit.corner, (1, origin[0] + 1, origin[1] + 1))
    return BlockOverlay(overlay, tuple(corner.tolist()), Section(0, z))


def stroke_overlay(strokes: PatchedPlane, colours: Array) -> LabelOverlay:
    edges = colour_table(np.full_like(colours, 255), 1)
    return LabelOverlay(strokes, colour_table(colours, 0.9), edges, strokes.labels)


def doubt_overlay(labels: Ints, doubts: Floats, outlined: bool = False) -> LabelOverlay:
    """The more doubt, the redder."""
    levels = np.nan_to_num(np.append(0, doubts)).clip(0, 1)
    fills = pack(np.broadcast_to(ERROR_COLOURS["missed"], (len(levels), 3)), 220 * levels)
    return LabelOverlay(
        labels, fills, colour_table(np.full((len(levels), 3), 200), 0.5) if outlined else None
    )


def error_overlays(truth: Ints, labels: Ints, z: int, errors: dict[str, Ints]) -> list[Overlay]:
    """Errors filled in by kind, among the outlines of everything that was found."""
    overlays: list[Overlay] = []
    for stack, kinds in (truth, ("missed", "split")), (labels, ("extra", "merged")):
        fills = np.zeros(
            max(stack.max(), *(errors[kind].max(initial=0) for kind in kinds)) + 1, np.uint32
        )
        for kind in kinds:
            fills[errors[kind]] = pack(np.array(ERROR_COLOURS[kind]), 170)
        edges = colour_table(np.full((len(fills), 3), 255), 0.6) if stack is labels else None
        overlays.append(LabelOverlay(stack[z], fills, edges, stack))
    return overlays


def colour_table(colours: Array, opacity: float) -> Pixels:
    table = pack(colours, round(255 * opacity))
    table[0] = 0
    return table


def mean_colours(labels: Ints | PatchedPlane, count: int, picture: Pixels) -> Array:
    step = max(1, int((picture.size / max(40 * count, 100_000)) ** 0.5))
    rows, columns = (np.arange(0, side, step) for side in picture.shape)
    ids = sample_plane(labels, rows, columns).ravel()
    rgb = channels_of(picture[::step, ::step]).reshape(-1, 4)
    sums = np.column_stack([np.bincount(ids, rgb[:, c], count) for c in range(3)])
    means: Array = sums / np.maximum(np.bincount(ids, minlength=count), 1)[:, None]
    return means
