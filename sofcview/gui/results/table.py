"""A row for each image, which sorts by value and not by text."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtGui import Qt as GuiQt

from sofcview.descriptors.catalogue import DESCRIPTORS, KEY_OF_FLAT
from sofcview.files.folders import natural_order
from sofcview.gui.calibration_bar import SHOWN_NOTICES
from sofcview.projects.overview import Row, Status
from sofcview.report import tables

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
# Notices that are no cause for concern.
_PLAIN = ("simulated_image", "marks_left_out", *SHOWN_NOTICES)
_FIRST = ("Sample", "Image", "Status")
_STATUS_COLOURS = {Status.STALE: "#c77700", Status.FAILED: "#d6453d", Status.MISSING: "#c77700"}


def quantity_name(key: str, between: str = ", ") -> str:
    if key in tables.PARAMETER_LABELS:
        return tables.PARAMETER_LABELS[key]
    name, part = KEY_OF_FLAT[key]
    return between.join(
        filter(None, (DESCRIPTORS[name].short_label, tables.part_name(part).lower()))
    )


class ResultsTable(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        # Of the quantities that any row has.
        self.keys: list[str] = []
        self._order: tuple[int, Qt.SortOrder] = (-1, Qt.SortOrder.AscendingOrder)

    def show_rows(self, rows: list[Row]) -> None:
        self.beginResetModel()
        present = {
            key
            for row in rows
            if row.result
            for key in (*row.result.values, *row.result.parameters)
        }
        self.keys = [key for key in (*KEY_OF_FLAT, *tables.PARAMETER_LABELS) if key in present]
        self.rows = self._sorted(rows)
        self.endResetModel()

    def key_at(self, column: int) -> str | None:
        return (
            self.keys[column - len(_FIRST)] if 0 <= column - len(_FIRST) < len(self.keys) else None
        )

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_FIRST) + len(self.keys) + 1

    def headerData(
        self, column: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        return [*_FIRST, *(quantity_name(key, "\n") for key in self.keys), "Notes"][column]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, column = self.rows[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return self._text(row, column)
        if role == Qt.ItemDataRole.ForegroundRole and column == 2 and row.status in _STATUS_COLOURS:
            return QColor(_STATUS_COLOURS[row.status])
        if role == Qt.ItemDataRole.ToolTipRole:
            estimate = row.estimate(key) if (key := self.key_at(column)) else None
            tip = (
                f"90 % interval: {tables.estimate_texts(estimate)[1]}" if estimate else remarks(row)
            )
            return GuiQt.convertFromPlainText(tip) if tip else None
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.show_rows(self.rows)

    def _text(self, row: Row, column: int) -> str:
        if (key := self.key_at(column)) is not None:
            return tables.estimate_texts(estimate)[0] if (estimate := row.estimate(key)) else ""
        status = row.status.value
        if row.result and row.status is Status.CURRENT:
            status = (
                "analysed anyway"
                if row.result.anyway_reasons
                else "see remarks"
                if remarks(row)
                else status
            )
        return (row.sample, row.name, status, row.notes.replace("\n", " "))[
            min(column, len(_FIRST))
        ]

    def _sorted(self, rows: list[Row]) -> list[Row]:
        column, is_descending = self._order[0], self._order[1] == Qt.SortOrder.DescendingOrder
        if column < 0:
            return rows
        if (key := self.key_at(column)) is None:
            return sorted(
                rows, key=lambda row: natural_order(self._text(row, column)), reverse=is_descending
            )
        # Those without a value come last either way.
        way = -1 if is_descending else 1
        return sorted(
            rows, key=lambda row: (0, way * e.value) if (e := row.estimate(key)) else (1, 0)
        )


def remarks(row: Row) -> str:
    notices = row.result.notices if row.result else ()
    return " ".join(
        [row.message, *(each.message for each in notices if each.name not in _PLAIN)]
    ).strip()
