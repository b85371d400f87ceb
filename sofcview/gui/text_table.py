"""Rows of text as a table that can be read and copied, but not edited."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem


def dress_table(table: QTableView) -> None:
    table.setShowGrid(False)
    table.setAlternatingRowColors(True)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 7)
    header = table.horizontalHeader()
    header.setHighlightSections(False)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)


class TextTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        dress_table(self)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.rows: list[list[str]] = []

    def show_rows(self, rows: list[list[str]], tips: dict[str, str] | None = None) -> None:
        """The first holds the headings. `tips` explains rows, by their first cells."""
        self.rows = rows
        self.setColumnCount(len(rows[0]))
        self.setRowCount(len(rows) - 1)
        self.setHorizontalHeaderLabels(rows[0])
        bold = self.font()
        bold.setBold(True)
        for row, cells in enumerate(rows[1:]):
            for column, text in enumerate(cells):
                self.setItem(row, column, item := QTableWidgetItem(text))
                if tips and cells[0] in tips:
                    item.setToolTip(f"<p>{tips[cells[0]]}</p>")
                if cells[0] == rows[0][0] == "":
                    item.setFont(bold)
        self._share_width()

    def fit_width(self) -> None:
        self.horizontalHeader().resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        self.setFixedWidth(self.horizontalHeader().length() + 20)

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
