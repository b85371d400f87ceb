"""Turns what the mouse does on the micrograph into changes to its setup."""

from dataclasses import replace
from typing import Any

import pyqtgraph
from PySide6.QtCore import QLineF, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from sofcview.core.image_setup import Box, BrushStroke, ImageSetup, Point, Polygon
from sofcview.gui.drawing_canvas import LEFT_OUT_COLOUR, OUTLINE_COLOUR, DrawingCanvas

MOVE, CROP, OUTLINE, MASK, PROFILE, PAINT = "Move", "Crop", "Outline", "Mask", "Profile", "Paint"
# By class.
STROKE_CLASSES = ("pore", "darker", "brighter")
_PROFILE_COLOUR = "#ffd84d"
# In points on the screen: between a path's corners, and from the corner that closes it.
_STEP, _CLOSING = 3, 8


class Sketcher(QObject):
    edited = Signal(object)
    # A tool that is used once has been used.
    finished = Signal()

    def __init__(self, canvas: DrawingCanvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.tool, self.painted_class, self.brush_points = MOVE, 0, 8
        self.setup = ImageSetup()
        self._colours: tuple[str, ...] = ()
        self._points: list[Point] = []
        self._is_freehand = self._is_pressed = False
        self._drawn: list[QGraphicsPathItem] = []
        self._sketch = self._add(QPainterPath(), QPen())
        canvas.dragged.connect(self._drag)
        canvas.hovered.connect(self._hover)
        canvas.double_clicked.connect(self._double_click)
        canvas.crop_dragged.connect(self._crop)

    def choose(self, tool: str) -> None:
        self.tool, self._canvas.is_drawing = tool, tool != MOVE
        self.abandon()
        self.show_setup(self.setup, self._colours)

    def abandon(self) -> None:
        self._points = []
        self._sketch.setPath(QPainterPath())

    def show_setup(self, setup: ImageSetup, class_colours: tuple[str, ...]) -> None:
        self.setup, self._colours = setup, class_colours
        for item in self._drawn:
            self._canvas.view.removeItem(item)
        outlines = [(mask, LEFT_OUT_COLOUR) for mask in setup.masks]
        outlines += [(setup.polygon, OUTLINE_COLOUR)] if setup.polygon else []
        paths = [(_path((*each, each[0])), _thin(colour)) for each, colour in outlines]
        if setup.profile_line:
            paths.append((_path(setup.profile_line), _thin(_PROFILE_COLOUR, 2)))
        for phase, points, radius in setup.strokes if self.tool == PAINT else ():
            colour = dict(zip(STROKE_CLASSES, class_colours, strict=True)).get(phase, "white")
            paths += [
                (_path(points), _brush(c, radius * f)) for c, f in (("white", 1), (colour, 0.7))
            ]
        self._drawn = [self._add(*each) for each in paths]

    def _add(self, path: QPainterPath, pen: QPen) -> QGraphicsPathItem:
        item = QGraphicsPathItem(path)
        item.setPen(pen)
        item.setZValue(20)
        self._canvas.view.addItem(item, ignoreBounds=True)
        return item

    def _edit(self, **changes: Any) -> None:
        self.abandon()
        self.edited.emit(replace(self.setup, **changes))

    def _crop(self, box: Box | None) -> None:
        self._edit(crop=box or self.setup.crop)
        if box is not None:
            self.finished.emit()

    def _drag(self, start: QPointF, _last: QPointF, now: QPointF, ended: bool) -> None:
        if self._canvas.picture.image is None:
            return
        # The release of a double click comes without a press.
        is_gesture, self._is_pressed = self._is_pressed or not ended, not ended
        if not is_gesture:
            return
        is_far = QLineF(start, now).length() > _CLOSING * self._canvas.pixels_per_point
        if self.tool == CROP:
            self._canvas.drag_crop(QRectF(start, now), ended)
        elif self.tool == PROFILE:
            self._drag_line((_point(start), _point(now)), ended, is_far)
        elif self.tool == PAINT:
            self._drag_brush(_point(now), ended)
        else:
            self._drag_polygon(start, now, ended, is_far)

    def _drag_line(self, line: tuple[Point, Point], ended: bool, is_far: bool) -> None:
        self._show_sketch(line, _thin(_PROFILE_COLOUR, 2))
        if ended and is_far:
            self._edit(profile_line=line)
            self.finished.emit()

    def _drag_brush(self, point: Point, ended: bool) -> None:
        self._extend(point)
        radius = round(max(self.brush_points / 2 * self._canvas.pixels_per_point, 0.5), 2)
        self._show_sketch(tuple(self._points), _brush(self._colours[self.painted_class], radius))
        if ended:
            stroke = BrushStroke(STROKE_CLASSES[self.painted_class], tuple(self._points), radius)
            self._edit(strokes=(*self.setup.strokes, stroke))

    def _drag_polygon(self, start: QPointF, now: QPointF, ended: bool, is_far: bool) -> None:
        """Clicks place corners. A drag that begins the polygon draws all of it freehand."""
        if not self._points:
            self._is_freehand = False
        self._is_freehand |= is_far and self._points[:1] == [_point(start)]
        self._extend(_point(now))
        self._hover(now)
        gap = QLineF(QPointF(*self._points[0]), now).length() / self._canvas.pixels_per_point
        if ended and (self._is_freehand or gap <= _CLOSING):
            self._close()

    def _extend(self, point: Point) -> None:
        step = _STEP * self._canvas.pixels_per_point
        if not self._points or QLineF(QPointF(*self._points[-1]), QPointF(*point)).length() > step:
            self._points.append(point)

    def _hover(self, place: QPointF) -> None:
        if self._points and self.tool in (OUTLINE, MASK):
            colour = OUTLINE_COLOUR if self.tool == OUTLINE else LEFT_OUT_COLOUR
            self._show_sketch((*self._points, _point(place), self._points[0]), _thin(colour, 2))

    def _double_click(self) -> None:
        if self.tool == MOVE:
            self._canvas.fit()
        elif self.tool in (OUTLINE, MASK):
            self._close()

    def _close(self) -> None:
        if len(polygon := tuple(self._points)) < 3:
            return
        if self.tool == MASK:
            self._edit(masks=(*self.setup.masks, polygon))
        else:
            self._edit(polygon=polygon)
            self.finished.emit()

    def _show_sketch(self, points: Polygon, pen: QPen) -> None:
        self._sketch.setPen(pen)
        self._sketch.setPath(_path(points))


def _point(place: QPointF) -> Point:
    return round(place.x(), 1), round(place.y(), 1)


def _path(points: Polygon) -> QPainterPath:
    # A path of no length would not be drawn, and a click is a dot.
    path = QPainterPath(QPointF(points[0][0] + 0.01, points[0][1]))
    for point in points:
        path.lineTo(*point)
    return path


def _thin(colour: str, width: float = 1.2) -> QPen:
    return pyqtgraph.mkPen(colour, width=width)


def _brush(colour: str, radius: float) -> QPen:
    round_ends = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(QColor(colour), 2 * radius, Qt.PenStyle.SolidLine, *round_ends)
