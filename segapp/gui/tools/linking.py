"""Tools that correct tracks, by a click on an object in each frame concerned."""

from PySide6.QtGui import QPainter

from segapp.core.edits import Point
from segapp.core.links import LinkKind, Sighting
from segapp.gui.tools.path import PathTool
from segapp.gui.widgets import thin_pen


class Linking(PathTool):
    kind: LinkKind
    prompts: tuple[str, ...] = ()
    """What to do after each click but the last."""
    _sightings: tuple[Sighting, ...] = ()

    def finish(self, path: list[Point]) -> None:
        workspace, frame, outcome = self.workspace, self.workspace.frame, self.workspace.outcome
        (point,) = self.voxels(path[:1])
        z, y, x = map(int, point)
        local = frame.local((y, x)) if frame and min(point) >= 0 else None
        if not (frame and outcome and local and outcome.label_at(z, local)):
            self._sightings = ()
            workspace.informed.emit("There is no object there. Start again.")
            return
        self._sightings += (Sighting(frame.t, point),)
        if len(self._sightings) > len(self.prompts):
            sightings, self._sightings = self._sightings, ()
            workspace.tracking.edit(self.kind, sightings)
            return
        if len(self._sightings) == 1:
            workspace.tracking.choose(outcome.label_at(z, local))
            workspace.go_to_time(frame.t + 1)
        workspace.informed.emit(self.prompts[len(self._sightings) - 1])

    def paint(self, painter: QPainter) -> None:
        points = self.keep_round(painter, [self.section.project(s.point) for s in self._sightings])
        radius = 7 / painter.transform().m11()
        painter.setPen(thin_pen("white"))
        for point in points:
            painter.drawEllipse(point, radius, radius)


class Link(Linking):
    kind, prompts = "link", ("Now click the same object, in this frame or any other.",)


class Unlink(Linking):
    kind = "unlink"


class Divide(Linking):
    kind, prompts = "divide", ("Now click one daughter.", "Now click the other daughter.")
