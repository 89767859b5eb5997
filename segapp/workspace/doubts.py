"""Going through a layer's objects, from the most doubtful on."""

import numpy as np

from segapp.core.boxes import Shape
from segapp.core.edits import Voxel
from segapp.workspace.events import Event
from segapp.workspace.outcome import Outcome
from segapp.workspace.picking import voxel_in
from segapp.workspace.workspace import Workspace


class Doubts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        self.pointed_out: Event[[Voxel]] = Event()
        self._seen: list[Shape] = []
        """A voxel of each object that has been shown. Ids would change with every correction."""
        self._seen_in: object = None

    def go_to_next(self) -> None:
        if (outcome := self._workspace.outcome) is None:
            return
        frame = outcome.request.frame
        if self._seen_in != (
            place := (frame.image, frame.t, frame.region, outcome.request.layer_name)
        ):
            self._seen, self._seen_in = [], place
        seen = tuple(self._seen)
        self._runner.submit(
            "", lambda: _next(outcome, seen), lambda found: self._show(outcome, found)
        )

    def _show(self, outcome: Outcome, found: tuple[Shape, float] | None) -> None:
        if found is None:
            self._seen = []
            self._workspace.informed.emit("You have seen every object.")
            return
        (z, y, x), doubt = found
        self._seen.append((z, y, x))
        top, left = outcome.request.frame.corner
        self.pointed_out.emit((z, y + top, x + left))
        count = outcome.counts[outcome.request.layer_name]
        self._workspace.informed.emit(f"Doubt {doubt:.2f}; {len(self._seen):,} of {count:,} seen.")


def _next(outcome: Outcome, seen: tuple[Shape, ...]) -> tuple[Shape, float] | None:
    result = outcome.result
    doubts = np.append(
        -1, np.where((result.sizes > 0) & ~result.edited, np.nan_to_num(result.doubts), -1)
    )
    doubts[[result.stack[voxel] for voxel in seen]] = -1
    if doubts.max() < 0:
        return None
    label = int(doubts.argmax())
    centre = result.runs.bounds(result.row_count)[label].mean(0)
    return voxel_in(result.stack, label, centre), float(doubts[label])
