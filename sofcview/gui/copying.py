"""Copying any table as text, and any plot or picture as an image."""

import re

from PySide6.QtCore import QAbstractItemModel, QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsView,
    QLabel,
    QMenu,
    QTableView,
    QTreeView,
    QWidget,
)

from sofcview.gui import style

# Sharp enough for a slide.
_PIXELS_PER_POINT = 2
_SHOWN = Qt.ItemDataRole.DisplayRole
_Table = QTableView | QTreeView


def copyable(widget: QWidget | None) -> QWidget | None:
    """The table, plot or picture that `widget` is, or is part of."""
    while widget is not None and not isinstance(widget, _Table | QGraphicsView | style.Picture):
        widget = widget.parentWidget()
    return widget


def copy(widget: QWidget | None, whole: bool = False) -> str:
    """A table gives its selected rows, unless `whole`. Returns what to tell the user."""
    clipboard = QApplication.clipboard()
    if isinstance(widget, QLabel) and widget.hasSelectedText():
        clipboard.setText(widget.selectedText())
        return "Copied the text."
    target = copyable(widget)
    if isinstance(target, _Table):
        cells = [] if whole else target.selectionModel().selectedIndexes()
        chosen = sorted({cell.row() for cell in cells})
        clipboard.setText(_table_text(target, chosen or list(range(target.model().rowCount()))))
        return "Copied the selected rows." if chosen else "Copied the table."
    if isinstance(target, QGraphicsView | style.Picture):
        clipboard.setImage(image_of(target))
        return "Copied the picture."
    return "Click a table, a plot or a picture first."


def offer(widget: QWidget | None, screen_place: QPoint) -> None:
    """The context menu."""
    if (target := copyable(widget)) is not None:
        menu = QMenu(target)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        kind = "table" if isinstance(target, _Table) else "picture"
        menu.addAction(f"Copy the {kind}", lambda: copy(target, whole=True))
        menu.popup(screen_place)


def image_of(widget: "QGraphicsView | style.Picture") -> QImage:
    """On white in either theme, since it is going into a document."""
    if isinstance(widget, style.Picture):
        return widget.on_white(_PIXELS_PER_POINT)
    image = style.white_image(widget.viewport().size(), _PIXELS_PER_POINT)
    # pyqtgraph's own `render` would leave out the labels that lie over a plot.
    brush = widget.backgroundBrush()
    widget.setBackgroundBrush(Qt.GlobalColor.white)
    QWidget.render(widget, image, QPoint(), widget.viewport().geometry())
    widget.setBackgroundBrush(brush)
    return image


def _table_text(table: _Table, rows: list[int]) -> str:
    model: QAbstractItemModel = table.model()
    columns = [c for c in range(model.columnCount()) if not table.isColumnHidden(c)]
    lines = [[model.headerData(column, Qt.Orientation.Horizontal, _SHOWN) for column in columns]]
    lines += [[model.index(row, column).data(_SHOWN) for column in columns] for row in rows]
    return "\n".join("\t".join(map(_cell_text, cells)) for cells in lines)


def _cell_text(value: object) -> str:
    # A thin space between thousands would turn a number into text.
    text = "" if value is None else " ".join(str(value).replace("\u2009", "").split())
    # Pasted into a spreadsheet, a name such as "=A1" would run, and a quote would join cells.
    is_formula = text.startswith(("=", "@", '"')) or re.match(r"[+-].*[A-DF-Za-df-z]", text)
    return f"'{text}" if is_formula else text
