"""The micrograph, with the phase map, the cutouts and the user's regions drawn over it."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QCheckBox, QGraphicsPathItem, QGridLayout, QLabel, QWidget

from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import LEGEND, UNNAMED_LEGEND, Phase, class_of_phase
from sofcview.gui import style
from sofcview.gui.drawing_canvas import LEFT_OUT_COLOUR, DrawingCanvas, Overlay
from sofcview.gui.pictures import grey_levels, image_title
from sofcview.gui.reconstruct.sketcher import Sketcher
from sofcview.gui.reconstruct.tool_box import ToolBox
from sofcview.projects.library import Entry
from sofcview.projects.result import Cutout


class ImagePane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = DrawingCanvas()
        self.overlay, self.left_out = Overlay((), 1), Overlay((LEFT_OUT_COLOUR,), 0.35)
        self.cutout_outlines = QGraphicsPathItem()
        self.cutout_outlines.setPen(pyqtgraph.mkPen("#ff5ca8", width=1.2))
        for item in (self.overlay, self.left_out, self.cutout_outlines):
            self.canvas.view.addItem(item)

        self.title = style.label(role="title")
        self.title.setMinimumWidth(40)
        self.legend = QLabel()
        self.overlay_box = QCheckBox("Phase map")
        self.overlay_box.setChecked(True)
        self.overlay_box.setShortcut("M")
        self.overlay_box.setToolTip("What the networks saw. Press M to flick it on and off.")
        self.cutouts_box = QCheckBox("Cutouts")
        self.cutouts_box.setToolTip("The squares of the image that the networks were given.")
        self._opacity = style.slider(40, "Opacity of the phase map")
        self._black = style.slider(0, "Black point", -20, 100)
        self._white = style.slider(100, "White point", 0, 120)
        for changed in (
            self.overlay_box.toggled,
            self.cutouts_box.toggled,
            *(each.valueChanged for each in (self._opacity, self._black, self._white)),
        ):
            changed.connect(self._apply_controls)
        self._levels = (0.0, 1.0)
        self._micrograph: Micrograph | None = None
        # What the overlay shows: the classes, their layout, and the brighter solid.
        self._mapped: tuple[np.ndarray, tuple, Phase | None] | None = None
        self.sketcher = Sketcher(self.canvas)
        contrast = style.strip("Contrast:  black", self._black, "white", self._white)
        self.tools = ToolBox(self.sketcher, contrast)

        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.setSpacing(4)
        layout.addWidget(self.title, 0, 0, 1, 2)
        layout.addLayout(self.tools.column, 1, 0)
        layout.addWidget(self.canvas, 1, 1)
        layout.addWidget(self.tools.options, 2, 0, 1, 2)
        shown = style.row(self.overlay_box, self._opacity, self.legend, self.cutouts_box)
        layout.addLayout(shown, 3, 0, 1, 2)
        layout.setRowStretch(1, 1)
        layout.setColumnStretch(1, 1)

    def clear(self) -> None:
        self._micrograph = self._mapped = None
        for item in (self.legend, self.canvas.picture, self.overlay, self.left_out):
            item.clear()
        self.sketcher.abandon()

    def show_entry(
        self, entry: Entry, micrograph: Micrograph | None, brighter: Phase | None
    ) -> None:
        """The micrograph may not yet have caught up with the entry's setup."""
        self.title.setText(image_title(entry.name, micrograph))
        names, colours = _by_class(brighter)
        self.sketcher.show_setup(entry.setup, colours)
        self.tools.show_state(entry.setup, names, colours)
        self.tools.marks_box.show_for(micrograph)
        self.tools.carry_over_box.setChecked(entry.sample.shares_strokes)
        if micrograph is None:
            self.canvas.show_crop(None)
            return
        rows, columns = shape = micrograph.pixels.shape
        above_bar = (0, 0, columns, rows - micrograph.data_bar_rows)
        self.canvas.show_crop(entry.setup.crop or above_bar, shape)
        if micrograph is not self._micrograph:
            self._show_micrograph(micrograph, above_bar[3])

    def _show_micrograph(self, micrograph: Micrograph, picture_rows: int) -> None:
        before, self._micrograph = self._micrograph, micrograph
        if before is None or micrograph.pixels is not before.pixels:
            self._levels = grey_levels(micrograph.pixels[:picture_rows])
            self.canvas.picture.setImage(micrograph.pixels, levels=self._levels)
            self.canvas.fit()
            self._apply_controls()
        self.canvas.set_pixel_nm(micrograph.pixel_nm)
        self.canvas.set_stretch(micrograph.stretch)
        self.left_out.clear()
        if micrograph.excluded is not None:
            self.left_out.show_values(micrograph.excluded, micrograph.box)

    def show_map(
        self, labels: np.ndarray | None, are_classes: bool, brighter: Phase | None
    ) -> None:
        """Classes or phases. Without any, the last map stays while it still fits the picture."""
        micrograph = self._micrograph
        if labels is None or micrograph is None:
            if self._mapped and micrograph and self._mapped[1] != micrograph.layout:
                self._mapped = None
                self.overlay.clear()
            return
        if self._mapped and self._mapped[0] is labels and self._mapped[2] is brighter:
            return
        self._mapped = labels, micrograph.layout, brighter
        # 0 is clear, and so is the label 3 of what was left out.
        values = (labels + np.uint8(1)) & 3
        if are_classes and micrograph.excluded is not None:
            values[micrograph.excluded] = 0
        self.overlay.set_colours(
            _by_class(brighter if are_classes or brighter is None else Phase.CERAMIC)[1]
        )
        self.overlay.show_values(values, micrograph.box)
        legend = UNNAMED_LEGEND if brighter is None else LEGEND
        entries = zip(legend.names, legend.colours, strict=True)
        self.legend.setText("&nbsp; ".join(f"{style.swatch_html(c)} {n}" for n, c in entries))

    def show_cutouts(self, cutouts: Sequence[Cutout]) -> None:
        outlines = QPainterPath()
        if self._micrograph is not None:
            (left, top, _, _), stretch = self._micrograph.box, self._micrograph.stretch
            for each in cutouts:
                outlines.addRect(
                    left + each.left, top + each.top / stretch, each.side, each.side / stretch
                )
        self.cutout_outlines.setPath(outlines)

    def _apply_controls(self) -> None:
        self.overlay.setVisible(self.overlay_box.isChecked())
        self.overlay.setOpacity(self._opacity.value() / 100)
        self.cutout_outlines.setVisible(self.cutouts_box.isChecked())
        low, high = self._levels
        black = self._black.value()
        white = max(self._white.value(), black + 1)
        self.canvas.picture.setLevels([low + (high - low) * end / 100 for end in (black, white)])


def _by_class(brighter: Phase | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and the colours of pore, darker solid and brighter solid."""
    legend = UNNAMED_LEGEND if brighter is None else LEGEND
    order = class_of_phase(brighter or Phase.CERAMIC)
    return tuple(legend.names[i] for i in order), tuple(legend.colours[i] for i in order)
