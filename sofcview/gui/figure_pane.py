"""A report's figure in the window: drawn in the background, at the pane's own size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QShowEvent,
)

from sofcview.core.errors import describe_failure
from sofcview.gui import style
from sofcview.gui.jobs import JobPool
from sofcview.gui.pictures import ARROWS
from sofcview.gui.theme import INK, LIGHT, Theme
from sofcview.report.study_figures import Plot
from sofcview.report.topology_figures import Inches

Drawing = Callable[[Inches], Figure | Plot]
_REACH_POINTS = 12


@dataclass(frozen=True)
class _Picture:
    image: QImage
    # Each image's point, as shares of the width and the height.
    places: np.ndarray


class FigurePane(style.Picture):
    point_clicked = Signal(int)

    def __init__(self, pool: JobPool, points_per_inch: float = 115) -> None:
        super().__init__("Figure")
        self.setMouseTracking(True)
        self.setMinimumSize(170, 150)
        self._pool, self._points_per_inch = pool, points_per_inch
        self.drawing: Drawing | None = None
        self.message = ""
        self._picture: _Picture | None = None
        self._names: list[str] = []
        self._marked: int | None = None
        self._hovered: int | None = None
        self._is_stale = False
        self._timer = QTimer(self, singleShot=True, interval=60)
        self._timer.timeout.connect(self._render)

    @property
    def is_drawn(self) -> bool:
        return self._picture is not None and not self._is_stale and self not in self._pool.jobs

    def draw(self, drawing: Drawing, point_names: list[str] | None = None) -> None:
        self.drawing, self._names = drawing, point_names or []
        self._request()

    def say(self, message: str) -> None:
        self._pool.drop(self)
        self.drawing, self._picture, self.message = None, None, message
        self.update()

    def mark(self, index: int | None) -> None:
        self._marked = index
        self.update()

    def place_of(self, index: int) -> QPointF:
        assert self._picture is not None
        return QPointF(*self._picture.places[index] * (self.width(), self.height()))

    @property
    def _plotted(self) -> list[int]:
        """An image that lacks one of the two values has no point."""
        places = self._picture.places if self._picture else np.empty((0, 2))
        return np.flatnonzero(np.isfinite(places).all(axis=1)).tolist()

    @property
    def _inches(self) -> Inches:
        return self.width() / self._points_per_inch, self.height() / self._points_per_inch

    def _request(self) -> None:
        self._pool.drop(self)
        self._is_stale = True
        self._timer.start()

    def _render(self) -> None:
        if self.drawing is None or not self.isVisible():
            return
        drawing, size, self._is_stale = self.drawing, self._inches, False
        dpi = self._points_per_inch * self.devicePixelRatioF()
        self._pool.submit(
            self,
            "Drawing",
            lambda _: _picture_of(drawing(size), dpi),
            self._show,
            lambda error: self.say(describe_failure(error)),
        )

    def _show(self, picture: _Picture) -> None:
        self._picture, self._hovered = picture, None
        self.update()

    def _point_near(self, position: QPointF) -> int | None:
        # The picture of an earlier drawing may have other points.
        if self._picture is None or not self.is_drawn or not len(self._picture.places):
            return None
        offsets = self._picture.places * (self.width(), self.height()) - (
            position.x(),
            position.y(),
        )
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        return int(distances.argmin()) if distances.min() <= _REACH_POINTS else None

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._request()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (near := self._point_near(event.position())) != self._hovered:
            self._hovered = near
            shapes = Qt.CursorShape
            self.setCursor(shapes.ArrowCursor if near is None else shapes.PointingHandCursor)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        near = self._point_near(event.position())
        if near is not None and event.button() == Qt.MouseButton.LeftButton:
            self.point_clicked.emit(near)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows go from point to point, and Enter clicks one."""
        plotted = self._plotted if self.is_drawn else []
        if plotted and event.key() in ARROWS:
            step = round(sum(ARROWS[event.key()].toTuple()))
            place = 0 if self._hovered is None else plotted.index(self._hovered) + step
            self._hovered = plotted[place % len(plotted)]
            self.update()
        elif plotted and self._hovered is not None and event.key() == Qt.Key.Key_Return:
            self.point_clicked.emit(self._hovered)
        else:
            event.ignore()

    def on_white(self, pixels_per_point: int) -> QImage:
        """Drawn afresh, which is sharper than the picture on show."""
        if self.drawing is None or not self.is_drawn:
            return super().on_white(pixels_per_point)
        dpi = self._points_per_inch * pixels_per_point
        return _picture_of(self.drawing(self._inches), dpi).image

    def paint(self, painter: QPainter, look: Theme) -> None:
        painter.fillRect(self.rect(), QColor(look.paper))
        if self._picture is None:
            painter.setPen(QColor(LIGHT.hint))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(
                self.rect().adjusted(24, 0, -24, 0), flags, "" if self.drawing else self.message
            )
            return
        hints, modes = QPainter.RenderHint, QPainter.CompositionMode
        painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
        # The figure's white takes the paper's shade.
        painter.setCompositionMode(modes.CompositionMode_Multiply)
        painter.drawImage(self.rect(), self._picture.image)
        painter.setCompositionMode(modes.CompositionMode_SourceOver)
        painter.setPen(QPen(QColor(INK), 1.5))
        plotted = self._plotted
        for index in {self._marked, self._hovered}:
            if index is not None and index in plotted:
                painter.drawEllipse(self.place_of(index), 8, 8)
        if self._hovered is not None and self._hovered < len(self._names):
            self._paint_name(painter, self._names[self._hovered], self.place_of(self._hovered))

    def _paint_name(self, painter: QPainter, name: str, place: QPointF) -> None:
        width = painter.fontMetrics().horizontalAdvance(name) + 12
        left = max(min(place.x() + 12, self.width() - width), 0)
        plate = QRectF(left, max(place.y() - 32, 0), width, 22)
        painter.fillRect(plate, QColor(INK))
        painter.setPen(QColor("white"))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, name)


def _picture_of(drawn: Figure | Plot, dpi: float) -> _Picture:
    plot = drawn if isinstance(drawn, Plot) else Plot(drawn)
    plot.figure.set_dpi(dpi)
    pixels, (width, height) = FigureCanvasAgg(plot.figure).print_to_buffer()
    places = np.empty((0, 2))
    if plot.axes is not None and plot.points is not None:
        places = plot.axes.transData.transform(plot.points) / (width, -height) + (0, 1)
    return _Picture(QImage(pixels, width, height, QImage.Format.Format_RGBA8888).copy(), places)
