"""The window's look, and the small widgets that carry it."""

from typing import TypeVar

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QSlider,
    QToolButton,
    QWidget,
)

from sofcview.gui.view3d.view_request import CANVAS_COLOUR

Widget = TypeVar("Widget", bound=QWidget)
INK = "#22262e"
_STYLE_SHEET = """
QLabel[role="title"] { font-weight: bold; }
QLabel[role="good"] { color: #00795a; font-weight: bold; }
QLabel[role="hint"] { color: #5c6470; }
QLabel[role="placeholder"] { color: #5c6470; background: #f6f7f9; padding: 24px; }
QLabel[role="prompt"] { background: #e1eefb; border-radius: 3px; }
QLabel[role="warning"] { background: #fff3d0; border-radius: 3px; }
QLabel[role="error"] { background: #fde0de; border-radius: 3px; }
QLineEdit[needed="true"] { border: 2px solid #2f7fd0; border-radius: 3px; }
QTableWidget::item { padding: 0 3px; }
QHeaderView::section { padding-left: 5px; font-weight: bold; }
QPushButton:checked, QToolButton:checked { background: #2f6fb3; color: white; }
"""


def apply_style(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Light)
    application.setStyleSheet(_STYLE_SHEET)
    pyqtgraph.setConfigOptions(
        imageAxisOrder="row-major", background=CANVAS_COLOUR, foreground=INK, antialias=True
    )


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text: it may come to hold a file's name."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if role == "placeholder":
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    widget.setProperty(name, value)
    widget.style().polish(widget)


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)


def slider(value: int, tip: str, minimum: int = 0, maximum: int = 100) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(minimum, maximum)
    widget.setValue(value)
    widget.setToolTip(tip)
    widget.setAccessibleName(tip)
    widget.setMinimumWidth(50)
    return widget


def described(widget: Widget, name: str, tip: str = "") -> Widget:
    widget.setAccessibleName(name)
    widget.setToolTip(tip)
    return widget


def tool_button(text: str, tip: str) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    return button


def menu_button(text: str, actions: list[QAction]) -> QPushButton:
    button = QPushButton(text)
    button.setMenu(menu := QMenu(button))
    menu.addActions(actions)
    return button


def row(*items: QWidget | str | None) -> QHBoxLayout:
    """Text becomes a label, and `None` a stretch."""
    layout = QHBoxLayout()
    for item in items:
        if item is None:
            layout.addStretch()
        else:
            layout.addWidget(label(item) if isinstance(item, str) else item)
    return layout


def strip(*items: QWidget | str | None) -> QWidget:
    """A `row` as one widget."""
    widget, layout = QWidget(), row(*items)
    layout.setContentsMargins(0, 0, 0, 0)
    widget.setLayout(layout)
    return widget


class Banner(QLabel):
    """A message across a pane, which takes no room while there is none."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=6)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()

    def say(self, text: str, role: str) -> None:
        """`role` is "prompt", "warning" or "error"."""
        self.setText(text)
        restyle(self, "role", role)
        self.setVisible(bool(text))
