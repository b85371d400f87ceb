"""Rows of text as a table that can be read and copied, but not edited."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem


class TextTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.rows: list[list[str]] = []

    def show_rows(self, rows: list[list[str]]) -> None:
        """The first holds the headings."""
        self.rows = rows
        self.setColumnCount(len(rows[0]))
        self.setRowCount(len(rows) - 1)
        self.setHorizontalHeaderLabels(rows[0])
        for row, cells in enumerate(rows[1:]):
            for column, text in enumerate(cells):
                self.setItem(row, column, QTableWidgetItem(text))
        self._share_width()

    def _share_width(self) -> None:
        header = self.horizontalHeader()
        header.resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        spare = max(self.viewport().width() - header.length(), 0) // max(header.count(), 1)
        for column in range(header.count()):
            header.resizeSection(column, header.sectionSize(column) + spare)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def fit_height(self) -> None:
        heading = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(heading + self.verticalHeader().length() + 2 * self.frameWidth())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        chosen = sorted({index.row() + 1 for index in self.selectedIndexes()})
        lines = ("\t".join(self.rows[row]).replace("\n", " ") for row in (0, *chosen))
        QApplication.clipboard().setText("\n".join(lines).replace("\u2009", ""))
