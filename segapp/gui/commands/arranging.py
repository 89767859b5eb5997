"""Arrange a project's images anew, asking before any work is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt

from segapp.batch.arranging import some_of, with_work_kept
from segapp.core.arrangement import Arrangement
from segapp.core.project import Project
from segapp.gui.commands.dialogs import Dialogs
from segapp.gui.panels.arrange_dialog import ArrangeDialog
from segapp.workspace.arranging import Preview, Previewer
from segapp.workspace.workspace import Workspace

HELP = "Search subfolders, join files into images, and take conditions from names or a sheet."


class ArrangeCommands:
    """`begin` takes a project that is not the one on show."""

    def __init__(
        self,
        dialogs: Dialogs,
        workspace: Workspace,
        begin: Callable[[Project], object] | None = None,
    ) -> None:
        self._dialogs, self._workspace, self._begin = dialogs, workspace, begin or workspace.start
        self._runner = workspace.add_runner()

    def arrange(self) -> None:
        project = self._workspace.project
        start = project.arrangement_of_images()
        if len(start.inputs) == 1 and start.inputs[0].is_file():  # its fellows are beside it
            start = replace(start, inputs=(start.inputs[0].parent,))
        self.offer(start, project.channel_names, None)

    def join(self, pattern: str) -> None:
        """Use a pattern at once. If anything is amiss, the dialog shows what."""
        project = self._workspace.project
        wanted = replace(project.arrangement_of_images(), pattern=pattern)
        names = project.channel_names

        def use(preview: Preview) -> None:
            if preview.fault or preview.missing:
                self.offer(wanted, names, None)
            elif self._use(None, preview) and preview.notes:
                self._workspace.informed.emit(" ".join(preview.notes))

        look = partial(Previewer().preview, wanted, ", ".join(names))
        self._runner.submit("Looking at the files", look, use)

    def offer(self, start: Arrangement, names: tuple[str, ...], fresh: Project | None) -> None:
        """`fresh` is a project that has no images yet, to take the place of the one on show."""
        dialog = ArrangeDialog(self._dialogs, self._runner, start, names, partial(self._use, fresh))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _use(self, fresh: Project | None, preview: Preview) -> bool:
        workspace = self._workspace
        before = fresh or workspace.project
        entries, lost = with_work_kept(preview.sources, before.entries)
        if lost and not self._dialogs.confirm(
            f"Your work on {some_of([entry.source.name for entry in lost])} does not fit this "
            "arrangement, and would be lost. Go on?"
        ):
            return False
        given, own = preview.channel_names, preview.own_names
        old = workspace.frame.image.channel_names if workspace.frame and not fresh else own
        project = replace(before, entries=entries, arrangement=preview.arrangement)
        is_same = [e.source.paths for e in entries] == [e.source.paths for e in before.entries]
        project = project.with_channel_names(given, own, old if len(old) == len(own) else own)
        if fresh:
            self._begin(project)
        elif is_same:
            workspace.commit(project)
        else:
            workspace.start(project)
        return True
