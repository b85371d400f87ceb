"""A picture that can be painted on, clicked, cropped and masked. One unit is one image pixel."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QGraphicsRectItem

from sofcview.gui.pictures import Canvas
from sofcview.report.topology_figures import HIGHLIGHT_COLOURS

# The values of `tool`.
INSPECT, CROP, MASK, ERASE = "Inspect", "Crop", "Mask", "Erase"
_CLICK_POINTS = 4


class Overlay(pyqtgraph.ImageItem):
    """Values 1, 2… take the colours in turn, and 0 is clear."""

    def __init__(self, colours: tuple[str, ...], opacity: float) -> None:
        super().__init__()
        self._colours = np.array([(0, 0, 0, 0), *(QColor(c).getRgb() for c in colours)], np.uint8)
        self.setOpacity(opacity)

    def show_values(self, values: np.ndarray, crop: tuple[int, ...]) -> None:
        self.setImage(values.view(np.uint8), levels=(0, len(self._colours)), lut=self._colours)
        self.setRect(*crop)


class PatternCanvas(Canvas):
    clicked = Signal(QPointF)
    # With any other tool: the drag's start, its last two places, and whether it has ended.
    dragged = Signal(QPointF, QPointF, QPointF, bool)
    fitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tool = INSPECT
        self.heat = pyqtgraph.ImageItem(opacity=0.7)
        self.mask_overlay = Overlay(("#c82828",), 0.55)
        self.highlight = Overlay(HIGHLIGHT_COLOURS, 0.75)
        self.dots = pyqtgraph.ScatterPlotItem(size=7, pen=pyqtgraph.mkPen("white"), brush="#0057d9")
        self.crop_outline = QGraphicsRectItem()
        self.crop_outline.setPen(pyqtgraph.mkPen("#2f9bff", width=2))
        for item in (self.heat, self.mask_overlay, self.highlight, self.dots, self.crop_outline):
            self.view.addItem(item, ignoreBounds=True)
        self._pressed = self._last = QPointF()

    def image_point(self, position: QPointF) -> QPointF:
        return self.view.mapSceneToView(self.mapToScene(position.toPoint()))

    def show_area(self, area: QRectF) -> None:
        self.view.setRange(area, padding=0)

    def _is_drawing(self, buttons: Qt.MouseButton) -> bool:
        return self.tool != INSPECT and buttons == Qt.MouseButton.LeftButton

    def _drag(self, event: QMouseEvent, ended: bool) -> None:
        places = (self._pressed, self._last, event.position())
        self._last = event.position()
        self.dragged.emit(*map(self.image_point, places), ended)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        if self._is_drawing(event.button()):
            self._drag(event, False)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_drawing(event.buttons()):
            self._drag(event, False)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_drawing(event.button()):
            self._drag(event, True)
            return
        super().mouseReleaseEvent(event)
        is_still = (event.position() - self._pressed).manhattanLength() <= _CLICK_POINTS
        if is_still and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.image_point(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._is_drawing(event.button()):
            self.mousePressEvent(event)
        else:
            self.fitted.emit()
