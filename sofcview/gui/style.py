"""The small widgets that carry the theme's look."""

from functools import cache
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QPushButton, QSlider, QToolButton, QWidget

from sofcview.core.errors import Cancelled, describe_failure
from sofcview.gui import theme

Widget = TypeVar("Widget", bound=QWidget)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text: it may come to hold a file's name."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if role == "placeholder":
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


@cache
def swatch(colour: str) -> QIcon:
    """Framed, so that the pore's shows in the dark theme."""
    pixmap = QPixmap(24, 24)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(QColor(theme.DARK.hint))
    with QPainter(pixmap) as painter:
        painter.fillRect(1, 1, 10, 10, QColor(colour))
    return QIcon(pixmap)


def swatch_html(colour: str) -> str:
    """A `swatch` within a label's rich text."""
    return f'<span style="color: {colour}; background: {theme.DARK.hint}">■</span>'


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


def white_image(size: QSize, pixels_per_point: int) -> QImage:
    image = QImage(size * pixels_per_point, QImage.Format.Format_RGBX8888)
    image.setDevicePixelRatio(pixels_per_point)
    image.fill(Qt.GlobalColor.white)
    return image


class Picture(QWidget):
    """A widget that paints itself, takes the keyboard's focus and can be copied."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def paint(self, painter: QPainter, look: theme.Theme) -> None:
        raise NotImplementedError

    def on_white(self, pixels_per_point: int) -> QImage:
        image = white_image(self.size(), pixels_per_point)
        with QPainter(image) as painter:
            self.paint(painter, theme.PRINTED)
        return image

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.save()
            self.paint(painter, theme.current())
            painter.restore()
            if self.hasFocus():
                painter.setPen(QColor(theme.ACCENT))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class Banner(QWidget):
    """A message across a pane, perhaps with a way out. It takes no room while there is none."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._message, self.button = label(wrap=True), QPushButton()
        self._message.setMargin(6)
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button.clicked.connect(self.clicked)
        self.setLayout(layout := row(self._message, self.button))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretch(0, 1)
        self.role = ""
        self.hide()

    def text(self) -> str:
        return self._message.text()

    def say(self, text: str, role: str = "warning", action: str = "") -> None:
        """`role` is "prompt", "warning" or "error". `action` is the button's text."""
        self.role = role
        self._message.setText(text)
        restyle(self._message, "role", role)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self.setVisible(bool(text))

    def say_failure(self, failure: BaseException) -> None:
        """With a button that takes the job up again."""
        if isinstance(failure, Cancelled):
            self.say(describe_failure(failure), "prompt", "Carry on")
        else:
            self.say(describe_failure(failure), "error", "Try again")


def waiting_text(failure: BaseException | None) -> str:
    """In place of a result that is not there."""
    if failure is None:
        return "Working…"
    return describe_failure(failure) if isinstance(failure, Cancelled) else "No result."
