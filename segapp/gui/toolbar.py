"""The bar along the top: files, undo, what to look at, and the way to the results."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from segapp.gui.commands.command import Actions, button_for
from segapp.gui.icons import icon


class TopBar(QToolBar):
    def __init__(self, actions: Actions, view: QWidget, exports: QMenu) -> None:
        super().__init__("Main", movable=False, iconSize=QSize(20, 20))
        self.toggleViewAction().setVisible(False)
        for names in ("Open", "Save project"), ("Undo", "Redo"):
            self.addActions([actions.named(name) for name in names])
            self.addSeparator()
        self.addWidget(view)
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(space)
        self.addActions([actions.named("Search commands"), actions.named("Results")])
        self.run, self.export = (
            button_for(actions.named("Run all images"), "Run all"),
            QToolButton(),
        )
        self.export.setText("Export")
        self.export.setIcon(icon("export"))
        self.export.setMenu(exports)
        self.export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        for button in (self.run, self.export):
            self.addWidget(button)
        results = self.widgetForAction(actions.named("Results"))
        assert isinstance(results, QToolButton)
        for button in (self.run, self.export, results):
            button.setObjectName("major")
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
