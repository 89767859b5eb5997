"""Says what to do when no slider helps: correct a few objects, and teach."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from segapp.gui.widgets import button, column, label, row
from segapp.workspace.outcome import counted
from segapp.workspace.workspace import Workspace

_ADVICE = (
    "Check Diameter first. Then correct ten or so mistakes with the tools on the left, and let "
    "segapp learn from them."
)


class TeachCard(QFrame):
    def __init__(self, workspace: Workspace, teach: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self.setObjectName("card")
        self.progress = label(faint=True)
        self.teach = button("Teach", teach, "Learn from this and all corrected or approved images.")
        title, advice = label("Objects missed or wrong?", bold=True), label(_ADVICE, wrap=True)
        self.setLayout(column(title, advice, row(self.progress, None, self.teach), margin=8))
        workspace.project_changed.connect(self._show)
        self.hide()

    def _show(self) -> None:
        """Classes have their own way to learn, and other layers have none."""
        project, layer = self._workspace.project, self._workspace.layer
        self.setVisible(layer.traits.is_cut and layer.traits.has_background)
        if self.isHidden():
            return
        images = [project.layer_on(e, layer.name) for e in project.entries if e.has_work]
        count = sum(edit.by_hand for image in images for edit in image.edits)
        self.teach.setEnabled(any(image.edits or image.is_approved for image in images))
        self.progress.setText(f"{counted(count, 'corrections')} so far")
