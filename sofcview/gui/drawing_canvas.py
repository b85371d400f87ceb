"""A picture that can be clicked, drawn on, measured and cropped. One unit is one file pixel."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QCheckBox, QGraphicsLineItem, QGraphicsPathItem

from sofcview.core.image_setup import Box
from sofcview.core.micrograph import Micrograph
from sofcview.files.bar_length import bar_length_pixels
from sofcview.gui.pictures import Canvas

LEFT_OUT_COLOUR = "#c82828"
OUTLINE_COLOUR = "#2f9bff"
# In points on the screen.
_CLICK, _GRIP = 4, 7
_SMALLEST_CROP_PIXELS = 8
# An overlay is drawn from every nth pixel of a larger array.
_LARGEST_OVERLAY_SIDE = 4096
_LEFT = Qt.MouseButton.LeftButton


class Overlay(pyqtgraph.ImageItem):
    """Values 1, 2… take the colours in turn, and 0 is clear."""

    def __init__(self, colours: tuple[str, ...], opacity: float) -> None:
        super().__init__()
        self.set_colours(colours)
        self.setOpacity(opacity)

    def set_colours(self, colours: tuple[str, ...]) -> None:
        self._colours = np.array([(0, 0, 0, 0), *(QColor(c).getRgb() for c in colours)], np.uint8)

    def show_values(self, values: np.ndarray, box: tuple[int, ...]) -> None:
        step = -(-max(values.shape) // _LARGEST_OVERLAY_SIDE)
        shown = values[::step, ::step].view(np.uint8)
        self.setImage(shown, levels=(0, len(self._colours)), lut=self._colours)
        self.setRect(*box)


class MarksBox(QCheckBox):
    """Shown for a picture in which something burnt-in was found."""

    def __init__(self) -> None:
        super().__init__("Mask scale bar")
        self.setToolTip("Leave out what was taken for a burnt-in scale bar or text.")

    def show_for(self, micrograph: Micrograph | None) -> None:
        self.setVisible(micrograph is not None and micrograph.marks is not None)
        self.setChecked(micrograph is not None and not micrograph.setup.keep_marks)


class DrawingCanvas(Canvas):
    clicked = Signal(QPointF)
    # While `is_drawing`: the drag's start, its last two places, and whether it has ended.
    dragged = Signal(QPointF, QPointF, QPointF, bool)
    hovered = Signal(QPointF)
    double_clicked = Signal()
    crop_dragged = Signal(object)
    # The length in pixels of a line drawn while `is_measuring`.
    measured = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.is_drawing = self.is_measuring = False
        self._pressed = self._last = QPointF()
        self._crop = self._whole = self._held = QRectF()
        # Which of the left, top, right and bottom of `_held` are being dragged.
        self._held_edges: list[bool] = []
        self._outside = QGraphicsPathItem()
        self._outside.setBrush(QColor(200, 40, 40, 90))
        self._outside.setPen(pyqtgraph.mkPen(None))
        self._ruler = QGraphicsLineItem()
        self._ruler.setPen(pyqtgraph.mkPen("#ffd84d", width=2))
        self._ruler.hide()
        for item in (self._outside, self._ruler):
            item.setZValue(10)
            self.view.addItem(item, ignoreBounds=True)

    @property
    def pixels_per_point(self) -> float:
        return self.view.viewPixelSize()[0]

    def image_point(self, position: QPointF) -> QPointF:
        return self.view.mapSceneToView(self.mapToScene(position.toPoint()))

    def set_stretch(self, stretch: float) -> None:
        """Draw the pixels this many times as high as wide."""
        if self.view.state["aspectLocked"] != 1 / stretch:
            self.view.setAspectLocked(True, 1 / stretch)
            self.fit()

    def show_crop(self, box: tuple[int, ...] | None, shape: tuple[int, ...] = (0, 0)) -> None:
        """`shape` is that of the whole picture."""
        if not self._held_edges:
            self._whole = QRectF(0, 0, shape[1], shape[0])
            self._set_crop(QRectF(*box) if box else QRectF())

    def drag_crop(self, dragged: QRectF, ended: bool) -> None:
        box = dragged.normalized().toRect() & self._whole.toRect()
        self._set_crop(QRectF(box))
        if ended:
            is_box = min(box.width(), box.height()) >= _SMALLEST_CROP_PIXELS
            found: Box = (box.x(), box.y(), box.width(), box.height())
            self.crop_dragged.emit(found if is_box else None)

    def _set_crop(self, crop: QRectF) -> None:
        self._crop, outside = crop, QPainterPath()
        if not crop.isEmpty():
            outside.addRect(self._whole)
            outside.addRect(crop)
        self._outside.setPath(outside)
        self.viewport().update()

    def _crop_on_screen(self) -> QRectF:
        return self.view.mapViewToScene(self._crop).boundingRect()

    def _scale_bar_room(self) -> QRectF:
        """Ours must not hide the microscope's."""
        if self.is_measuring:
            return QRectF()
        return super()._scale_bar_room() if self._crop.isEmpty() else self._crop_on_screen()

    def _edges_near(self, position: QPointF) -> list[bool]:
        box, x, y = self._crop_on_screen(), position.x(), position.y()
        if self._crop.isEmpty() or not box.adjusted(-_GRIP, -_GRIP, _GRIP, _GRIP).contains(
            position
        ):
            return []
        gaps = (x - box.left(), y - box.top(), box.right() - x, box.bottom() - y)
        return [gap <= _GRIP for gap in gaps] if min(gaps) <= _GRIP else []

    def _cursor_at(self, position: QPointF) -> Qt.CursorShape:
        shapes = Qt.CursorShape
        if self.is_drawing or self.is_measuring:
            return shapes.CrossCursor
        if not (edges := self._edges_near(position)):
            return shapes.ArrowCursor
        if sum(edges) == 1:
            return shapes.SizeHorCursor if edges[0] or edges[2] else shapes.SizeVerCursor
        return shapes.SizeFDiagCursor if edges[0] == edges[1] else shapes.SizeBDiagCursor

    def _is_ours(self, buttons: Qt.MouseButton) -> bool:
        """Otherwise the drag pans or zooms."""
        return buttons == _LEFT and (self.is_measuring or self.is_drawing or bool(self._held_edges))

    def _drag(self, event: QMouseEvent, ended: bool) -> None:
        start, last, now = map(self.image_point, (self._pressed, self._last, event.position()))
        self._last = event.position()
        if self.is_measuring:
            self._measure(start, now, ended)
        elif self._held_edges:
            sides = (self._held.left(), self._held.top(), self._held.right(), self._held.bottom())
            moves = [now.x() - start.x(), now.y() - start.y()] * 2
            left, top, right, bottom = np.add(sides, np.multiply(moves, self._held_edges)).tolist()
            self._held_edges = [] if ended else self._held_edges
            self.drag_crop(QRectF(QPointF(left, top), QPointF(right, bottom)), ended)
        else:
            self.dragged.emit(start, last, now, ended)

    def _measure(self, start: QPointF, now: QPointF, ended: bool) -> None:
        self._ruler.setLine(QLineF(start, now))
        self._ruler.setVisible(not ended)
        reach = _GRIP * self.pixels_per_point
        if ended and self.picture.image is not None and QLineF(start, now).length() > reach:
            ends = (start.x(), start.y()), (now.x(), now.y())
            self.measured.emit(bar_length_pixels(self.picture.image, *ends, reach))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        if event.button() == _LEFT and not (self.is_drawing or self.is_measuring):
            self._held_edges, self._held = self._edges_near(event.position()), self._crop
        if self._is_ours(event.button()):
            self._drag(event, False)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_ours(event.buttons()):
            self._drag(event, False)
            return
        self.viewport().setCursor(self._cursor_at(event.position()))
        self.hovered.emit(self.image_point(event.position()))
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_ours(event.button()):
            self._drag(event, True)
            return
        super().mouseReleaseEvent(event)
        is_still = (event.position() - self._pressed).manhattanLength() <= _CLICK
        if is_still and event.button() == _LEFT:
            self.clicked.emit(self.image_point(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self.double_clicked.emit()

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if not self._crop.isEmpty():
            box = self._crop_on_screen()
            painter.setPen(QPen(QColor(OUTLINE_COLOUR), 1))
            painter.drawRect(box)
            middle = box.center()
            grips = [(middle.x(), y) for y in (box.top(), box.bottom())]
            for x, y in grips + [(x, middle.y()) for x in (box.left(), box.right())]:
                painter.fillRect(QRectF(x - 3.5, y - 3.5, 7, 7), QColor(OUTLINE_COLOUR))
        super().drawForeground(painter, exposed)
