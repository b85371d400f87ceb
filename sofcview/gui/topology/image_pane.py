"""The original beside its binarisation, with the tools that crop and mask it."""

from dataclasses import replace

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QWidget

from sofcview.core.image_setup import Box
from sofcview.core.micrograph import Micrograph
from sofcview.gui import style
from sofcview.gui.drawing_canvas import MarksBox
from sofcview.gui.pictures import grey_levels, image_title
from sofcview.gui.topology.pattern_canvas import CROP, ERASE, INSPECT, MASK, PatternCanvas
from sofcview.report.topology_text import number, per_area
from sofcview.topology.pattern import Pattern
from sofcview.topology.settings import Region

_TIPS = {
    INSPECT: "Click the image to see its pairs. Drag to pan, or drag the blue frame to crop.",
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
        self._region, self._tool = Region(), INSPECT
        self._stroke: np.ndarray | None = None
        self.title, self._binarised_title = style.label(role="title"), style.label(role="title")
        self._scale = style.label(role="hint")
        self.disorder_box = QCheckBox("Disorder map")
        self.disorder_box.setToolTip("The density of small arcs over the image.")
        self._brush = style.slider(30, "Size of the brush", 4, 120)
        self._brush.setMaximumWidth(90)
        self.tool_buttons = {tool: style.tool_button(tool, tip) for tool, tip in _TIPS.items()}
        group = QButtonGroup(self)
        for tool, button in self.tool_buttons.items():
            button.setCheckable(True)
            group.addButton(button)
            button.clicked.connect(lambda _, tool=tool: self._choose_tool(tool))
        self.uncrop_button = style.tool_button("Uncrop", "Analyse the whole image again.")
        self.unmask_button = style.tool_button("Unmask", "Take the whole mask off.")
        self.marks_box = MarksBox()
        self.uncrop_button.clicked.connect(lambda: self._emit(crop=None))
        self.unmask_button.clicked.connect(lambda: self._emit(mask=np.zeros(self._shape, bool)))
        self.original.move_with(self.binarised)
        for canvas in self.canvases:
            canvas.double_clicked.connect(lambda: self._fit() if self._tool == INSPECT else None)
            canvas.crop_dragged.connect(self._crop)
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
        undoing = (self.uncrop_button, self.unmask_button, self.marks_box)
        self._scale.setMinimumWidth(1)
        tools = style.row(
            *self.tool_buttons.values(), self._brush, *undoing, None, self._scale, self.disorder_box
        )
        layout.addLayout(tools, 2, 0, 1, 2)
        self.tool_buttons[INSPECT].click()

    @property
    def _shape(self) -> tuple[int, ...]:
        return self._micrograph.pixels.shape if self._micrograph else (1, 1)

    @property
    def _cell(self) -> np.ndarray:
        """The width and the height of the pattern's pixels, in the file's."""
        assert self._pattern is not None
        return np.divide(self._pattern.crop[2:], self._pattern.level.shape[::-1])

    def show_micrograph(self, micrograph: Micrograph | None, name: str) -> None:
        self.title.setText(image_title(name, micrograph))
        self.marks_box.show_for(micrograph)
        if micrograph is self._micrograph:
            return
        before, self._micrograph, self._stroke = self._micrograph, micrograph, None
        self.original.marks.clear()
        if micrograph is None:
            self.original.picture.clear()
            return
        for canvas in self.canvases:
            canvas.set_pixel_nm(micrograph.pixel_nm)
            canvas.set_stretch(micrograph.stretch)
        if micrograph.excluded is not None:
            self.original.marks.show_values(micrograph.excluded, micrograph.box)
        if before is None or micrograph.pixels is not before.pixels:
            levels = grey_levels(micrograph.pixels[: micrograph.box[3]])
            self.original.picture.setImage(micrograph.pixels, levels=levels)
            self._fit()

    def show_region(self, region: Region) -> None:
        self._region, micrograph = region, self._micrograph
        is_masked = micrograph is not None and region.mask is not None and region.mask.any()
        self.uncrop_button.setVisible(region.crop is not None)
        self.unmask_button.setVisible(bool(is_masked))
        self.original.show_crop(region.crop or micrograph.box if micrograph else None, self._shape)
        if self._stroke is None:
            self._show_mask(region.mask if is_masked else None)

    def show_pattern(self, pattern: Pattern | None, phase: str, share: float | None) -> None:
        covered = "" if share is None else f": the {phase} phase covers {100 * share:.0f} %"
        self._binarised_title.setText(f"Binarised{covered}")
        if pattern is self._pattern:
            return
        self._pattern = pattern
        if pattern is None:
            self.binarised.picture.clear()
        else:
            greys = np.where(pattern.level > 0, np.uint8(244), np.uint8(52))
            self.binarised.picture.setImage(greys, levels=(0, 255))
            self.binarised.picture.setRect(*pattern.crop)

    def show_highlight(self, painting: np.ndarray | None, dots: np.ndarray | None = None) -> None:
        """`dots` holds columns and rows of the pattern."""
        for canvas in self.canvases:
            canvas.highlight.clear()
            canvas.dots.clear()
            if painting is not None and self._pattern is not None:
                canvas.highlight.show_values(painting, self._pattern.crop)
                if dots is not None:
                    canvas.dots.setData(pos=(dots + 0.5) * self._cell + self._pattern.crop[:2])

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
        self._tool = tool
        for canvas in self.canvases:
            canvas.is_drawing = tool != INSPECT

    def _emit(self, **change: object) -> None:
        self.region_drawn.emit(replace(self._region, **change))  # type: ignore[arg-type]

    def _click(self, point: QPointF) -> None:
        if self._pattern is not None and QRectF(*self._pattern.crop).contains(point):
            cells = np.subtract((point.x(), point.y()), self._pattern.crop[:2]) // self._cell
            row, column = np.minimum(cells[::-1], np.subtract(self._pattern.level.shape, 1))
            self.pixel_clicked.emit(int(row), int(column))

    def _drag(self, start: QPointF, last: QPointF, now: QPointF, ended: bool) -> None:
        if self._micrograph is None:
            return
        if self._tool == CROP:
            self.original.drag_crop(QRectF(start, now), ended)
        else:
            self._drag_brush(last, now, ended)

    def _crop(self, box: Box | None) -> None:
        self._emit(crop=box or self._region.crop)
        if box is not None:
            self.tool_buttons[INSPECT].click()

    def _drag_brush(self, last: QPointF, now: QPointF, ended: bool) -> None:
        if self._stroke is None:
            self._stroke = np.zeros(self._shape, bool)
            if (mask := self._region.mask) is not None:
                rows, columns = np.minimum(mask.shape, self._shape)
                self._stroke[:rows, :columns] = mask[:rows, :columns]
        radius = self._brush.value() / 2 * self.original.pixels_per_point
        _paint_line(
            self._stroke,
            complex(last.x(), last.y()),
            complex(now.x(), now.y()),
            radius,
            self._tool == MASK,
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
