"""The widget in which the user turns the volume."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)

from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.pictures import ARROWS, ZOOM_KEYS, paint_scale_bar
from sofcview.gui.theme import INK, Theme
from sofcview.gui.view3d.renderer import Renderer
from sofcview.gui.view3d.view_request import Appearance, Camera, ViewRequest

_DEGREES_PER_POINT = 0.45
_POINTS_PER_KEY = 25
_SETTLE_MS = 250
# Still pictures are drawn larger and scaled down, which smooths their edges.
_STILL_OVERSAMPLING = 1.6


class VolumeView(style.Picture):
    frame_shown = Signal()
    turned = Signal(object)

    def __init__(self) -> None:
        super().__init__("3D view")
        self.setMinimumSize(160, 140)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setToolTip(
            "Drag to turn, scroll to zoom, double-click to reset. Keys: arrows, +, − and 0."
        )
        self.renderer = Renderer()
        self.renderer.drawn.connect(self._show_frame, Qt.ConnectionType.QueuedConnection)
        self.camera = Camera()
        self.frame: QImage | None = None
        self.frame_request: ViewRequest | None = None
        self._last_request: ViewRequest | None = None
        self._frame_span_um = 1.0
        self._volume: Volume | None = None
        self._appearance = Appearance()
        self._last_point = QPointF()
        self._dragging = False
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._request_still)

    def show_volume(self, volume: Volume | None, appearance: Appearance) -> None:
        self._volume, self._appearance = volume, appearance
        if volume is None:
            self.frame = self.frame_request = None
            self.update()
        self._request_moving()

    @property
    def is_settled(self) -> bool:
        """Whether the picture on show is the detailed one for the present settings."""
        return self.frame_request is self._last_request and not self._settle.isActive()

    def turn(self, camera: Camera) -> None:
        if camera != self.camera:
            self.camera = camera
            self._request_moving()
            self.turned.emit(camera)

    def snapshot(self) -> np.ndarray | None:
        """The view as RGB, with its scale bar."""
        if self.frame is None:
            return None
        image = self.on_white(2)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]

    def _request_moving(self) -> None:
        self._request(moving=True, pixels_per_point=1)
        self._settle.start()

    def _request_still(self) -> None:
        if not self._dragging:
            self._request(False, max(_STILL_OVERSAMPLING, self.devicePixelRatioF()))

    def _request(self, moving: bool, pixels_per_point: float) -> None:
        if self._volume is not None:
            size = self.size() * pixels_per_point
            request = ViewRequest(
                self._appearance, self.camera, (size.width(), size.height()), moving
            )
            self._last_request = request
            self.renderer.request(self._volume.labels, request)

    def _show_frame(self, labels: np.ndarray, request: ViewRequest, picture: np.ndarray) -> None:
        if self._volume is None or labels is not self._volume.labels:
            return
        height, width, _ = picture.shape
        self.frame = QImage(
            picture.data, width, height, 4 * width, QImage.Format.Format_RGBA8888_Premultiplied
        ).copy()
        self.frame_request = request
        self._frame_span_um = request.camera.span * max(labels.shape) * self._volume.voxel_um
        self.update()
        self.frame_shown.emit()

    def paint(self, painter: QPainter, look: Theme) -> None:
        area = QRectF(self.rect())
        painter.fillRect(area, QColor(look.canvas))
        if self.frame is None:
            painter.setPen(QColor(INK))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Drawing…")
            return
        # Until a resize has been answered, the last frame keeps its proportions.
        size = self.frame.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
        target = QRectF(QPointF(), size)
        target.moveCenter(area.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(target, self.frame)
        paint_scale_bar(painter, area, self._frame_span_um / min(size.width(), size.height()))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._request_moving()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_point = event.position()
        self._dragging = event.button() == Qt.MouseButton.LeftButton

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._dragging = False
        self._settle.start()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._drag(event.position() - self._last_point)
            self._last_point = event.position()

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.turn(Camera())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(0.999 ** event.angleDelta().y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self._drag(ARROWS[event.key()] * _POINTS_PER_KEY)
        elif event.key() in ZOOM_KEYS:
            self._zoom(ZOOM_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_0:
            self.turn(Camera())
        else:
            event.ignore()

    def _drag(self, points: QPointF) -> None:
        moved = points * _DEGREES_PER_POINT
        azimuth = self.camera.azimuth_degrees - moved.x()
        elevation = min(max(self.camera.elevation_degrees + moved.y(), -89), 89)
        self.turn(Camera(azimuth, elevation, self.camera.span))

    def _zoom(self, span_factor: float) -> None:
        self.turn(replace(self.camera, span=min(max(self.camera.span * span_factor, 0.15), 4)))
