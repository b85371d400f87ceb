"""Flat pictures: a zoomable canvas with a scale bar, and the greys and colours to draw in."""

from pathlib import Path

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from sofcview.core.binning import binned
from sofcview.core.image_setup import ImageSetup
from sofcview.core.lengths import format_length, scale_bar_um
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Legend
from sofcview.files.images import read_image
from sofcview.gui.theme import INK
from sofcview.report.image_facts import instrument_text

# With more letters, a title has no room for the voltage and the detector.
_LONGEST_NAME = 26
ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
# By how much each changes the width on show.
ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


def open_source(source: Path | Micrograph, frame: int | str | None = None) -> Micrograph:
    return read_image(source, setup=ImageSetup(frame)) if isinstance(source, Path) else source


def image_title(name: str, micrograph: Micrograph | None) -> str:
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME // 2]}…{name[-_LONGEST_NAME // 2 :]}"
    if micrograph is None:
        return name
    facts = "simulated" if micrograph.simulated else instrument_text(micrograph)
    return f"{name}  ({facts})" if facts else name


def grey_levels(pixels: np.ndarray) -> tuple[float, float]:
    """Black and white points that a few stray pixels do not move."""
    step = max(1, max(pixels.shape) // 256)
    black, white = np.percentile(pixels[::step, ::step], (0.2, 99.8)).tolist()
    return black, white if white > black else black + 1


def phase_colours(legend: Legend) -> np.ndarray:
    return np.array([QColor(colour).getRgb() for colour in legend.colours], np.uint8)


def paint_scale_bar(
    painter: QPainter, area: QRectF, um_per_point: float | None, points_per_pixel: float = 1
) -> None:
    """In the area's lower left corner. Without a known scale, the bar counts image pixels."""
    per_point = 1 / points_per_pixel if um_per_point is None else um_per_point
    length = scale_bar_um(min(area.width(), 420) * per_point)
    text = f"{length:g} pixels" if um_per_point is None else format_length(length)
    bar = length / per_point
    width = max(bar, painter.fontMetrics().horizontalAdvance(text)) + 12
    plate = QRectF(area.left() + 8, area.bottom() - 38, width, 30)
    painter.fillRect(plate, QColor(255, 255, 255, 215))
    painter.fillRect(QRectF(plate.center().x() - bar / 2, plate.bottom() - 9, bar, 4), QColor(INK))
    painter.setPen(QColor(INK))
    painter.drawText(plate.adjusted(0, 0, 0, -10), Qt.AlignmentFlag.AlignCenter, text)


class _Picture(pyqtgraph.ImageItem):
    """Greys are averaged to the screen's pixels, several times faster than by `autoDownsample`."""

    image: np.ndarray
    _drawn_factor = 1

    def _factor(self) -> int:
        if self.image is None or self.image.ndim > 2:
            return 1
        return max(1, int(min(self.pixelWidth(), self.pixelHeight(), *self.image.shape)))

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        if self._factor() != self._drawn_factor:
            self.updateImage()

    def render(self) -> None:
        whole, self._drawn_factor = self.image, self._factor()
        self.image = binned(whole, self._drawn_factor)
        super().render()
        self.image = whole


class Canvas(pyqtgraph.GraphicsView):
    """One unit is one pixel of the picture. The wheel zooms, and a double click fits it again."""

    def __init__(self) -> None:
        super().__init__()
        self.view = pyqtgraph.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self.setCentralItem(self.view)
        self.picture = _Picture()
        self.view.addItem(self.picture)
        self._pixel_nm: float | None = None
        self.setMinimumSize(160, 140)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)

    def set_pixel_nm(self, pixel_nm: float | None) -> None:
        self._pixel_nm = pixel_nm
        self.viewport().update()

    def show_labels(self, labels: np.ndarray, legend: Legend, pixel_nm: float) -> None:
        self.show_picture(phase_colours(legend)[labels], None, pixel_nm)

    def show_picture(
        self, pixels: np.ndarray, levels: tuple[float, float] | None, pixel_nm: float | None
    ) -> None:
        """The zoom stays unless the picture's size changes."""
        resized = self.picture.image is None or self.picture.image.shape != pixels.shape
        self.picture.setImage(pixels, levels=levels, autoLevels=False)
        self.set_pixel_nm(pixel_nm)
        if resized:
            self.fit()

    def move_with(self, other: "Canvas") -> None:
        """Either follows when the user zooms or pans the other."""
        for leader, follower in ((self.view, other.view), (other.view, self.view)):
            leader.sigRangeChangedManually.connect(
                lambda _, a=leader, b=follower: b.setRange(a.viewRect(), padding=0)
            )

    def fit(self) -> None:
        self.view.setRange(self.picture.boundingRect(), padding=0.01)

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.view.translateBy(ARROWS[event.key()] * (self.view.viewRect().width() / 10))
        elif event.key() in ZOOM_KEYS:
            self.view.scaleBy([ZOOM_KEYS[event.key()]] * 2)
        elif event.key() == Qt.Key.Key_0:
            self.fit()
        else:
            event.ignore()
            return
        # Canvases that move together listen for this.
        self.view.sigRangeChangedManually.emit([True, True])

    def _scale_bar_room(self) -> QRectF:
        return self.picture.sceneBoundingRect()

    def drawForeground(self, painter: QPainter, _exposed: QRectF) -> None:
        if self.picture.image is None:
            return
        whole = self.picture.sceneBoundingRect()
        visible = self._scale_bar_room() & self.view.sceneBoundingRect()
        if visible.width() > 40:
            points_per_pixel = whole.width() / self.picture.width()
            um_per_point = self._pixel_nm and self._pixel_nm / 1000 / points_per_pixel
            paint_scale_bar(painter, visible, um_per_point, points_per_pixel)
