"""Find a command or a setting by typing a few letters of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QTextDocumentFragment
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from segapp.gui.widgets import column, label

_LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


@dataclass(frozen=True)
class Hit:
    name: str
    place: str
    help: str
    run: Callable[[], object]
    keys: str = ""
    is_enabled: bool = True

    def rank(self, words: Sequence[str]) -> tuple[bool, int] | None:
        """Lower is better; None if a word is missing. Names count before help."""
        texts = [text.casefold() for text in (self.name, self.place, self.help)]
        if not all(word in " ".join(texts) for word in words):
            return None
        misses = sum(word not in texts[0] for word in words)
        return not self.is_enabled, 2 * misses + (not texts[0].startswith(" ".join(words)))


def hits_in(actions: Sequence[QAction], place: str = "") -> Iterator[Hit]:
    """All that some menus offer, at any depth."""
    for action in (action for action in actions if action.isVisible() and action.text()):
        name = action.text().replace("&&", "\0").replace("&", "").replace("\0", "&")
        # After `action.menu()`, PySide6 6.8 takes the menu for deleted once the action is dropped.
        if menu := QMenu.menuInAction(action):
            menu.aboutToShow.emit()
            yield from hits_in(menu.actions(), f"{place} > {name}" if place else name)
        else:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            help = QTextDocumentFragment.fromHtml(action.toolTip()).toPlainText()
            yield Hit(name, place, help, action.trigger, keys, action.isEnabled())


class Search(QDialog):
    def __init__(self, parent: QWidget, gather: Callable[[], list[Hit]]) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._gather, self._all, self.hits = gather, list[Hit](), list[Hit]()
        self.text = QLineEdit(placeholderText="Type a command or a setting")
        self.list, self._help = QTreeWidget(columnCount=3), label(faint=True, wrap=True)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._help.setFixedHeight(2 * self.fontMetrics().height())
        self.setObjectName("search")
        self.setLayout(column(self.text, self.list, self._help, margin=8))
        self.text.installEventFilter(self)
        self.text.textChanged.connect(self._filter)
        self.text.returnPressed.connect(self._run)
        self.list.itemClicked.connect(self._run)
        self.list.currentItemChanged.connect(self._explain)

    def begin(self) -> None:
        self._all, window = self._gather(), self.parentWidget()
        assert window
        self.text.clear()
        self._filter("")
        self.resize(560, 380)
        self.move(window.geometry().center().x() - 280, window.geometry().top() + 70)
        self.show()
        self.text.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_for_list = isinstance(event, QKeyEvent) and event.key() in _LIST_KEYS
        return is_for_list and QCoreApplication.sendEvent(self.list, event)

    def _filter(self, text: str) -> None:
        ranks = {hit: hit.rank(text.casefold().split()) for hit in self._all}
        ranked = {hit: rank for hit, rank in ranks.items() if rank is not None}
        self.list.clear()
        self.hits = sorted(ranked, key=ranked.__getitem__)
        for hit in self.hits:
            item = QTreeWidgetItem(self.list, [hit.name, hit.place, hit.keys])
            item.setDisabled(not hit.is_enabled)
            item.setForeground(1, self.palette().placeholderText())
        if self.hits and self.hits[0].is_enabled and (first := self.list.topLevelItem(0)):
            self.list.setCurrentItem(first)
        self._explain()

    def _current(self) -> Hit | None:
        row = self.list.currentIndex().row()
        return self.hits[row] if 0 <= row < len(self.hits) else None

    def _explain(self) -> None:
        hit = self._current()
        self._help.setText(hit.help if hit else "" if self.hits else "No match.")

    def _run(self) -> None:
        if (hit := self._current()) and hit.is_enabled:
            self.accept()
            hit.run()
