"""The original beside its binarisation, with the tools that crop and mask it."""

from dataclasses import replace

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QToolButton, QWidget

from sofcview.core.micrograph import Micrograph
from sofcview.gui import style
from sofcview.gui.pictures import grey_levels
from sofcview.gui.topology.pattern_canvas import CROP, ERASE, INSPECT, MASK, PatternCanvas
from sofcview.report.topology_text import number, per_area
from sofcview.topology.pattern import SMALLEST_SIDE_PX, Pattern
from sofcview.topology.settings import Region

_TIPS = {
    INSPECT: "Click the image to see its pairs. Drag to pan; the wheel zooms.",
    CROP: "Drag a box round the part to analyse.",
    MASK: "Paint over debris to leave it out.",
    ERASE: "Paint to take the mask off again.",
}
_INFERNO = pyqtgraph.colormap.get("inferno").getLookupTable()


class ImagePane(QWidget):
    region_drawn = Signal(object)
    # Row and column of the pattern.
    pixel_clicked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.original, self.binarised = self.canvases = PatternCanvas(), PatternCanvas()
        self._micrograph: Micrograph | None = None
        self._pattern: Pattern | None = None
        self._region = Region()
        self._stroke: np.ndarray | None = None
        self.title, self._binarised_title = style.label(role="title"), style.label(role="title")
        self._scale = style.label(role="hint")
        self.disorder_box = QCheckBox("Disorder map")
        self.disorder_box.setToolTip("The density of small arcs over the image.")
        self._brush = style.slider(30, "Size of the brush", 4, 120)
        self._brush.setMaximumWidth(90)
        self.tool_buttons = {tool: _button(tool, tip) for tool, tip in _TIPS.items()}
        group = QButtonGroup(self)
        for tool, button in self.tool_buttons.items():
            button.setCheckable(True)
            group.addButton(button)
            button.clicked.connect(lambda _, tool=tool: self._choose_tool(tool))
        self.uncrop_button = _button("Uncrop", "Analyse the whole image again.")
        self.unmask_button = _button("Unmask", "Take the whole mask off.")
        self.uncrop_button.clicked.connect(lambda: self._emit(crop=None))
        self.unmask_button.clicked.connect(lambda: self._emit(mask=np.zeros(self._shape, bool)))
        for canvas, other in (self.canvases, self.canvases[::-1]):
            canvas.view.sigRangeChangedManually.connect(
                lambda _, a=canvas, b=other: b.show_area(a.view.viewRect())
            )
            canvas.fitted.connect(self._fit)
            canvas.clicked.connect(self._click)
            canvas.dragged.connect(self._drag)

        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for column, (title, canvas) in enumerate(
            zip((self.title, self._binarised_title), self.canvases, strict=True)
        ):
            title.setMinimumWidth(40)
            layout.addWidget(title, 0, column)
            layout.addWidget(canvas, 1, column)
            layout.setColumnStretch(column, 1)
        layout.setRowStretch(1, 1)
        undoing = (self.uncrop_button, self.unmask_button)
        self._scale.setMinimumWidth(1)
        tools = style.row(
            *self.tool_buttons.values(), self._brush, *undoing, None, self._scale, self.disorder_box
        )
        layout.addLayout(tools, 2, 0, 1, 2)
        self.tool_buttons[INSPECT].click()

    @property
    def _shape(self) -> tuple[int, ...]:
        return self._micrograph.pixels.shape if self._micrograph else (1, 1)

    def show_micrograph(self, micrograph: Micrograph | None, name: str) -> None:
        self.title.setText(name + ("  (simulated)" if micrograph and micrograph.simulated else ""))
        if micrograph is self._micrograph:
            return
        self._micrograph, self._stroke = micrograph, None
        if micrograph is None:
            self.original.picture.clear()
        else:
            self.original.picture.setImage(
                micrograph.pixels, levels=grey_levels(micrograph.analysed)
            )
            self._fit()

    def show_region(self, region: Region, pixel_nm: float | None) -> None:
        self._region = region
        is_masked = self._micrograph is not None and region.mask is not None and region.mask.any()
        self.uncrop_button.setVisible(region.crop is not None)
        self.unmask_button.setVisible(bool(is_masked))
        for canvas in self.canvases:
            canvas.set_pixel_nm(pixel_nm)
        if self._stroke is None:
            self._show_mask(region.mask if is_masked else None)

    def show_pattern(self, pattern: Pattern | None, phase: str, share: float | None) -> None:
        covered = "" if share is None else f": the {phase} phase covers {100 * share:.0f} %"
        self._binarised_title.setText(f"Binarised{covered}")
        if pattern is self._pattern:
            return
        self._pattern = pattern
        is_partial = pattern is not None and pattern.crop[2:] != self._shape[::-1]
        self.original.crop_outline.setVisible(is_partial)
        self.binarised.crop_outline.hide()
        if pattern is None:
            self.binarised.picture.clear()
        else:
            greys = np.where(pattern.level > 0, np.uint8(244), np.uint8(52))
            self.binarised.picture.setImage(greys, levels=(0, 255))
            self.binarised.picture.setRect(*pattern.crop)
            self.original.crop_outline.setRect(*pattern.crop)

    def show_highlight(self, painting: np.ndarray | None, dots: np.ndarray | None = None) -> None:
        """`dots` holds columns and rows of the pattern."""
        for canvas in self.canvases:
            canvas.highlight.clear()
            canvas.dots.clear()
            if painting is not None and self._pattern is not None:
                canvas.highlight.show_values(painting, self._pattern.crop)
                if dots is not None:
                    canvas.dots.setData(pos=dots + self._pattern.crop[:2] + 0.5)

    def show_disorder(self, density: np.ndarray | None) -> None:
        self.original.heat.clear()
        self._scale.clear()
        if density is not None and self._pattern is not None:
            highest = float(np.nanmax(density, initial=0))
            self.original.heat.setImage(density, levels=(0, highest or 1), lut=_INFERNO)
            self.original.heat.setRect(*self._pattern.crop)
            self._scale.setText(
                f"black 0, yellow {number(highest)} small arcs {per_area(self._pattern.unit)}"
            )

    def _fit(self) -> None:
        for canvas in self.canvases:
            canvas.view.setRange(QRectF(0, 0, *self._shape[::-1]), padding=0.01)

    def _choose_tool(self, tool: str) -> None:
        self._brush.setVisible(tool in (MASK, ERASE))
        for canvas in self.canvases:
            canvas.tool = tool
            shapes = Qt.CursorShape
            canvas.viewport().setCursor(
                shapes.ArrowCursor if tool == INSPECT else shapes.CrossCursor
            )

    def _emit(self, **change: object) -> None:
        self.region_drawn.emit(replace(self._region, **change))  # type: ignore[arg-type]

    def _click(self, point: QPointF) -> None:
        if self._pattern is not None and QRectF(*self._pattern.crop).contains(point):
            left, top, width, height = self._pattern.crop
            row, column = int(point.y() - top), int(point.x() - left)
            self.pixel_clicked.emit(min(row, height - 1), min(column, width - 1))

    def _drag(self, start: QPointF, last: QPointF, now: QPointF, ended: bool) -> None:
        if self._micrograph is None:
            return
        if self.original.tool == CROP:
            self._drag_crop(QRectF(start, now).normalized(), ended)
        else:
            self._drag_brush(last, now, ended)

    def _drag_crop(self, dragged: QRectF, ended: bool) -> None:
        box = dragged.toRect() & QRectF(0, 0, *self._shape[::-1]).toRect()
        for canvas in self.canvases:
            canvas.crop_outline.setRect(box)
            canvas.crop_outline.show()
        if ended:
            # So that the outline goes back to the pattern's, whatever follows.
            self._pattern = None
            is_box = min(box.width(), box.height()) >= SMALLEST_SIDE_PX
            self._emit(
                crop=(box.x(), box.y(), box.width(), box.height()) if is_box else self._region.crop
            )
            self.tool_buttons[INSPECT if is_box else CROP].click()

    def _drag_brush(self, last: QPointF, now: QPointF, ended: bool) -> None:
        if self._stroke is None:
            self._stroke = np.zeros(self._shape, bool)
            if (mask := self._region.mask) is not None:
                rows, columns = np.minimum(mask.shape, self._shape)
                self._stroke[:rows, :columns] = mask[:rows, :columns]
        radius = self._brush.value() / 2 * self.original.view.viewPixelSize()[0]
        _paint_line(
            self._stroke,
            complex(last.x(), last.y()),
            complex(now.x(), now.y()),
            radius,
            self.original.tool == MASK,
        )
        self._show_mask(self._stroke)
        if ended:
            mask, self._stroke = self._stroke, None
            self._emit(mask=mask)

    def _show_mask(self, mask: np.ndarray | None) -> None:
        for canvas in self.canvases:
            if mask is None:
                canvas.mask_overlay.clear()
            else:
                canvas.mask_overlay.show_values(mask, (0, 0, *mask.shape[::-1]))


def _button(text: str, tip: str) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    return button


def _paint_line(mask: np.ndarray, start: complex, end: complex, radius: float, value: bool) -> None:
    spans = ((start.imag, end.imag), (start.real, end.real))
    rows, columns = (
        np.arange(max(int(min(span) - radius), 0), min(int(max(span) + radius) + 1, side))
        for span, side in zip(spans, mask.shape, strict=True)
    )
    offsets = columns + 0.5 + 1j * (rows[:, None] + 0.5) - start
    along = np.clip((offsets / (end - start or 1)).real, 0, 1)
    near_rows, near_columns = np.nonzero(
        np.abs(offsets - along * (end - start)) <= max(radius, 0.75)
    )
    mask[rows[near_rows], columns[near_columns]] = value
