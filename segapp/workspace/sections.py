"""The XZ and YZ planes through the crosshair of a stack, cut off the window's thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from segapp.core.boxes import Shape, corner_of
from segapp.core.section import Section
from segapp.render.display import ChannelDisplay, Pixels, composite
from segapp.render.overlays import Overlay, in_section, repainted
from segapp.workspace.events import Event
from segapp.workspace.frame import OpenFrame, Region
from segapp.workspace.workspace import Workspace

Slots = Mapping[str, Sequence[Overlay]]


@dataclass(frozen=True, eq=False)
class Cut:
    region: Region
    """The rows and columns of the section that are analysed live."""
    picture: Pixels
    overlays: Slots


class Sections:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._runner = workspace, workspace.add_runner()
        self._pixel: Shape | None = None
        self._shape: Shape = ()
        self.is_wanted = True
        self.cut: Event[[Sequence[Cut]]] = Event()
        """XZ and YZ."""
        workspace.frame_changed.connect(self._follow_frame)

    @property
    def has_depth(self) -> bool:
        frame = self._workspace.frame
        return frame is not None and frame.volume.shape[0] > 1

    @property
    def are_shown(self) -> bool:
        return self.is_wanted and self.has_depth

    @property
    def crosshair(self) -> Shape:
        """It begins in the middle, and keeps to the marked part of a large image."""
        frame = self._workspace.frame
        if frame is None:
            return 0, 0, 0
        wanted = self._pixel or [part[len(part) // 2] for part in frame.region]
        inside = (min(max(p, r[0]), r[-1]) for p, r in zip(wanted, frame.region, strict=True))
        return self._workspace.z, *inside

    def place(self, voxel: Shape) -> None:
        self._pixel = voxel[1:]
        if voxel[0] != self._workspace.z:
            self._workspace.go_to_plane(voxel[0])

    def refresh(self, overlays: Slots, of: OpenFrame | None) -> None:
        """`overlays` are those of the XY view, which were made for the frame `of`."""
        workspace = self._workspace
        if workspace.frame and self.are_shown:
            fitting = dict(overlays) if of and of.box == workspace.frame.box else {}
            work = partial(_cuts, workspace.frame, self.crosshair, workspace.displays, fitting)
            self._runner.submit("", work, self.cut.emit)

    def _follow_frame(self) -> None:
        if (frame := self._workspace.frame) and frame.whole.shape != self._shape:
            self._shape, self._pixel = frame.whole.shape, None
            self._runner.cancel()


def _cuts(
    frame: OpenFrame, crosshair: Shape, displays: tuple[ChannelDisplay, ...], overlays: Slots
) -> list[Cut]:
    cuts, volume = [], frame.volume
    for axis in 1, 2:
        section = Section(axis, crosshair[axis]).counted_from(corner_of(frame.box))
        picture = composite(section.flatten(volume.data[section.box(volume.shape)]), displays)
        region = section.project((range(volume.shape[0]), *frame.region))
        slots = {
            slot: [repainted(overlay, picture) for overlay in in_section(some, section)]
            for slot, some in overlays.items()
        }
        cuts.append(Cut(region, picture, slots))
    return cuts
