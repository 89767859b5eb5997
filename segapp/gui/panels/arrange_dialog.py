"""One dialog for subfolders, files that belong together, and conditions, with a live preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QTableView,
)

from segapp.batch.arranging import some_of
from segapp.core.arrangement import Arrangement
from segapp.core.source import Source
from segapp.gui.commands.dialogs import Dialogs
from segapp.gui.widgets import button, column, label, row, tip
from segapp.workspace.arranging import Preview, Previewer
from segapp.workspace.outcome import counted
from segapp.workspace.runner import Runner

Index = QModelIndex | QPersistentModelIndex
_ROOT, _ROLE, _BUTTON = QModelIndex(), Qt.ItemDataRole, QDialogButtonBox.StandardButton
_WARNING = QColor("#e0604d")
_HELP = (
    "{channel}, {z} and {t} join files into one image. Any other {word} becomes a column, such as "
    "{well} or {drug}.\n* stands for any text, and / for a folder: {drug}/*_{well}_w{channel}"
)
_SHEETS = "Sample sheet (*.csv *.tsv *.txt)", "All files (*)"


class _Table(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._preview, self._headings = Preview(Arrangement()), list[str]()

    def show(self, preview: Preview) -> None:
        self.beginResetModel()
        self._preview = preview
        self._headings = ["Image", *next(iter(preview.conditions), {}), "Files"]
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._preview.sources)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, side: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        is_heading = side == Qt.Orientation.Horizontal and role == _ROLE.DisplayRole
        return self._headings[section] if is_heading else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        preview, source = self._preview, self._preview.sources[index.row()]
        if role == _ROLE.ForegroundRole and source in preview.missing:
            return _WARNING
        if role != _ROLE.DisplayRole:
            return None
        values = preview.conditions[index.row()].values() if preview.conditions else ()
        return [source.name, *values, self._files(source)][index.column()]

    def _files(self, source: Source) -> str:
        if missing := self._preview.missing.get(source):
            return f"Missing: {some_of([path.name for path in missing])}"
        if source.group is None:
            return source.path.name
        steps = zip(source.group.shape, ("time points", "planes", "channels"), strict=True)
        sizes = " × ".join(f"{count} {what}" for count, what in steps if count > 1)
        names = [path.name for path in source.paths[:5]]
        return f"{sizes}: {', '.join(names[:4])}{', …' if len(names) > 4 else ''}"


class ArrangeDialog(QDialog):
    """`use` gets what was previewed, and says whether it has taken it."""

    def __init__(
        self,
        dialogs: Dialogs,
        runner: Runner,
        start: Arrangement,
        names: tuple[str, ...],
        use: Callable[[Preview], bool],
    ) -> None:
        super().__init__(dialogs.parent)
        self._dialogs, self._runner, self._start, self._use = dialogs, runner, start, use
        self._previewer, self._shown = Previewer(), Preview(start)
        self._may_propose = not start.pattern
        self._is_current = self._is_confirmed = False
        self.setWindowTitle("Arrange the images")
        self.subfolders = QCheckBox("Search the folders inside too")
        self.subfolders.setChecked(start.subfolders)
        self.subfolders.setToolTip(tip("Hidden folders and results are skipped.\n--subfolders"))
        self.pattern = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.pattern.setCompleter(None)  # type: ignore[arg-type]
        self.pattern.setEditText(start.pattern)
        self.pattern.setToolTip(tip("The list has what the files' names suggest.\n--pattern"))
        self.names, self.sheet = QLineEdit(", ".join(names)), QLineEdit(str(start.sheet or ""))
        self.names.setToolTip(tip("A name for each channel, with commas.\n--channel-names"))
        self.sheet.setPlaceholderText("A CSV file with a column 'well' or 'file', and conditions")
        self.sheet.setToolTip(tip("Each run reads it again.\n--conditions"))
        self.choose_sheet = button("Choose…", self._choose_sheet)
        self.choose_sheet.setAutoDefault(False)
        self.message, self._table, self.view = label(wrap=True), _Table(), QTableView()
        self.buttons = QDialogButtonBox(_BUTTON.Ok | _BUTTON.Cancel)
        self._lay_out()

        self.subfolders.toggled.connect(self._refresh)
        self.pattern.editTextChanged.connect(self._read_pattern)
        self.names.textChanged.connect(self._refresh)
        self.sheet.textChanged.connect(self._refresh)
        self.buttons.accepted.connect(self._confirm)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(runner.cancel)
        self._refresh()

    def _lay_out(self) -> None:
        self.view.setModel(self._table)
        self.view.setAccessibleName("Preview")
        self.view.setWordWrap(False)
        self.view.setShowGrid(False)
        self.view.setAlternatingRowColors(True)
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.view.setTabKeyNavigation(False)
        self.view.verticalHeader().hide()
        header = self.view.horizontalHeader()
        header.setStretchLastSection(True)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setResizeContentsPrecision(50)
        form = QFormLayout()
        form.addRow("Subfolders", self.subfolders)
        form.addRow("Name pattern", self.pattern)
        form.addRow("", label(_HELP, faint=True))
        form.addRow("Channel names", self.names)
        form.addRow("Sample sheet", row(self.sheet, self.choose_sheet))
        layout = column(form, self.view, self.message, self.buttons, margin=12)
        layout.setSpacing(8)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)
        self.resize(820, 540)
        self.pattern.setFocus()

    def _choose_sheet(self) -> None:
        if path := self._dialogs.to_open("Open a sample sheet", *_SHEETS):
            self.sheet.setText(str(path))

    def _read_pattern(self) -> None:
        self._may_propose = False
        self._refresh()

    def _wanted(self) -> tuple[Arrangement, str]:
        sheet = self.sheet.text().strip().strip('"')
        arrangement = replace(
            self._start,
            subfolders=self.subfolders.isChecked(),
            pattern=self.pattern.currentText().strip(),
            sheet=Path(sheet).absolute() if sheet else None,
        )
        return arrangement, self.names.text()

    def _refresh(self) -> None:
        self._is_current = self._is_confirmed = False
        self.buttons.button(_BUTTON.Ok).setEnabled(True)  # the fault may have been mended
        wanted = self._wanted()
        work = partial(self._previewer.preview, *wanted)
        self._runner.submit("Looking at the files", work, partial(self._show, wanted))

    def _show(self, wanted: tuple[Arrangement, str], preview: Preview) -> None:
        if wanted != self._wanted():
            return
        if preview.patterns != self._shown.patterns:
            self.pattern.blockSignals(True)
            typed = self.pattern.currentText()
            self.pattern.clear()
            self.pattern.addItems(preview.patterns)
            self.pattern.setEditText(typed)
            self.pattern.blockSignals(False)
        self._shown = preview
        if self._may_propose and preview.likeliest:
            self.pattern.setEditText(preview.likeliest)
            return
        self._is_current = True
        self._table.show(preview)
        for number in range(self._table.columnCount() - 1):  # the last takes the rest
            self.view.resizeColumnToContents(number)
        self.names.setPlaceholderText(", ".join(preview.own_names))
        self.message.setText(preview.fault or " ".join([_summary(preview), *preview.notes]))
        palette = self.palette()
        if preview.fault:
            palette.setColor(QPalette.ColorRole.WindowText, _WARNING)
        self.message.setPalette(palette)
        self.buttons.button(_BUTTON.Ok).setEnabled(not preview.fault)
        if self._is_confirmed:
            self._confirm()

    def _confirm(self) -> None:
        """Enter straight after typing waits for that pattern's preview."""
        self._is_confirmed = not self._is_current
        if self._is_current and not self._shown.fault and self._use(self._shown):
            self.accept()


def _stacks(pattern: str) -> bool:
    return "{t}" in pattern or "{z}" in pattern


def _summary(preview: Preview) -> str:
    files = sum(len(s.paths) - len(preview.missing.get(s, ())) for s in preview.sources)
    text = f"{counted(len(preview.sources), 'images')} from {counted(files, 'files')}."
    if preview.missing:
        text += f" Files are missing for {some_of([source.name for source in preview.missing])}."
    others = [pattern for pattern in preview.patterns if _stacks(pattern)]
    if others and not _stacks(preview.arrangement.pattern):
        text += f" If they are time points or planes, choose {others[-1]} from the list."
    return text
