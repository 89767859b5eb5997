"""Changes to how the channels are shown. None has any effect on the analysis."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from segapp.render.display import ChannelDisplay
from segapp.workspace.events import Event
from segapp.workspace.workspace import Workspace


class ChannelDisplays:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.changed: Event[[]] = Event()
        workspace.frame_changed.connect(self.changed.emit)

    @property
    def are_separate(self) -> bool:
        """Whether there are channels to tell apart: not in a grey or an RGB image."""
        frame = self._workspace.frame
        return bool(frame and len(frame.displays) > 1 and not frame.image.is_rgb)

    def change(self, channel: int, **changes: Any) -> None:
        """Red, green and blue change together, so that colours keep their balance."""
        self._set(
            replace(display, **changes) if c == channel or not self.are_separate else display
            for c, display in enumerate(self._workspace.displays)
        )

    def reset_contrast(self, channel: int) -> None:
        if frame := self._workspace.frame:
            self.change(channel, low=frame.displays[channel].low, high=frame.displays[channel].high)

    def show_alone(self, channel: int) -> None:
        """If it is alone already, all come back."""
        displays = self._workspace.displays
        is_alone = [c for c, display in enumerate(displays) if display.visible] == [channel]
        self._set(replace(x, visible=is_alone or c == channel) for c, x in enumerate(displays))

    def _set(self, displays: Iterable[ChannelDisplay]) -> None:
        self._workspace.set_displays(tuple(displays))
        self.changed.emit()
