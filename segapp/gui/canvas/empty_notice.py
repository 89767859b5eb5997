"""Says on the image that nothing was found, and offers the likeliest cure."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QPushButton

from segapp.gui.canvas.card import Card
from segapp.gui.widgets import literal
from segapp.workspace.cures import Cure, find_cure
from segapp.workspace.outcome import Outcome, Request, noun
from segapp.workspace.workspace import Workspace


class EmptyNotice(Card):
    def __init__(self, workspace: Workspace) -> None:
        cure = QPushButton()
        super().__init__(cure, above_foot=48)
        self._workspace, self.cure = workspace, cure
        self._trying, self._cure = workspace.add_runner(), Cure("")
        self._about: object = None
        """The labels that it speaks of. A change of view leaves it be, also once it is closed."""
        # Nothing tells of a slider's release unless it changes the result.
        self._retry = QTimer(self, singleShot=True, interval=150)
        self._retry.timeout.connect(self._follow)
        cure.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        cure.clicked.connect(self._apply)
        workspace.outcome_changed.connect(self._follow)
        workspace.project_changed.connect(self._follow)

    def _follow(self) -> None:
        outcome, now = self._workspace.outcome, self._workspace.request()
        if not (outcome and now and not outcome.counts[outcome.request.layer_name]):
            self._withdraw()
        elif now.is_draft:
            self._withdraw()
            self._retry.start()
        elif (about := _subject(outcome.request)) != _subject(now):
            self._withdraw()
        elif about != self._about:
            self._about = about
            self._tell(outcome, Cure(""))
            trial = partial(find_cure, outcome, self._workspace.analyst)
            self._trying.submit("", trial, partial(self._tell_if_open, outcome))

    def _withdraw(self) -> None:
        self._about = None
        self._trying.cancel()
        self.hide()

    def _tell_if_open(self, outcome: Outcome, cure: Cure) -> None:
        if not self.isHidden() and _subject(outcome.request) == self._about:
            self._tell(outcome, cure)

    def _tell(self, outcome: Outcome, cure: Cure) -> None:
        self._cure = cure
        self.cure.setText(literal(cure.action))
        self.cure.setVisible(bool(cure.action))
        self.say(f"No {noun(outcome.request.layer.spec)} found. {cure.cause}".strip())

    def _apply(self) -> None:
        if self._cure.project:
            self._workspace.commit(self._cure.project)
        else:
            self._workspace.go_to_layer(self._cure.layer)


def _subject(request: Request) -> object:
    return request.frame, request.layer_name, request.project
