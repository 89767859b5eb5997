"""Name the channels once for all images. Layers and gates follow their channels."""

from segapp.core.derived import as_channel_names, with_channel_names
from segapp.core.project import Project
from segapp.render.display import ChannelDisplay
from segapp.workspace.workspace import Workspace


class ChannelNames:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._displays: tuple[tuple[str, ...], tuple[ChannelDisplay, ...]] | None = None
        """With the names that the image is being read again for."""
        workspace.frame_changed.connect(self._restore_displays)

    def set_all(self, typed: object) -> None:
        """An empty name is the file's own."""
        workspace, names = self._workspace, as_channel_names(typed)
        if workspace.frame is None or names == workspace.entry.source.channel_names:
            return
        image = workspace.frame.image
        with_channel_names(image, names)
        self._displays = names, workspace.displays
        workspace.commit(
            workspace.project.with_channel_names(names, image.own_channel_names, self._present())
        )

    def set_one(self, channel: int, name: str) -> None:
        names = list(self._workspace.entry.source.channel_names or [""] * len(self._present()))
        names[channel] = name
        self.set_all(names)

    def _present(self) -> tuple[str, ...]:
        """The frame on show may not have caught up with the last change."""
        assert self._workspace.frame
        own = self._workspace.frame.image.own_channel_names
        given = self._workspace.entry.source.channel_names or own
        return tuple(name or kept for name, kept in zip(given, own, strict=True))

    def _restore_displays(self) -> None:
        """A new name is no reason to lose the contrast and the colours."""
        waiting, self._displays, frame = self._displays, None, self._workspace.frame
        is_same = waiting and frame and len(waiting[1]) == len(frame.displays)
        if is_same and waiting and frame and waiting[0] == frame.source.channel_names:
            self._workspace.displays = waiting[1]


def adopt_named_recipe(workspace: Workspace, method: Project) -> None:
    """A recipe's layers and the names of channels that they go by, as one step to undo."""
    names, frame = method.channel_names, workspace.frame
    if not names:
        workspace.adopt_recipe(method.layers)
        return
    project = workspace.project
    if frame:
        image = frame.image
        with_channel_names(image, names)
        project = project.with_channel_names(names, image.own_channel_names, image.channel_names)
    workspace.commit(project.with_recipe(method.layers).with_channel_names(names))
