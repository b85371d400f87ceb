"""The micrograph, with the phase map and the cutouts drawn over it."""

from typing import TYPE_CHECKING

import pyqtgraph
from PySide6.QtGui import QColor, QPainterPath
from PySide6.QtWidgets import (
    QCheckBox,
    QGraphicsPathItem,
    QGraphicsRectItem,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import LEGEND, UNNAMED_LEGEND, Phase, class_of_phase
from sofcview.gui import style
from sofcview.gui.pictures import Canvas, grey_levels, phase_colours

if TYPE_CHECKING:
    from sofcview.inference.model import Square
    from sofcview.inference.segmentation import Segmentation

# The overlay is drawn from every nth pixel of a larger map.
_LARGEST_OVERLAY_SIDE = 4096


class ImagePane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.overlay = pyqtgraph.ImageItem()
        self.cutout_outlines = QGraphicsPathItem()
        self.cutout_outlines.setPen(pyqtgraph.mkPen("#ff5ca8", width=1.2))
        self._data_bar = QGraphicsRectItem()
        self._data_bar.setBrush(QColor(200, 40, 40, 90))
        self._data_bar.setPen(pyqtgraph.mkPen(None))
        self._data_bar.setToolTip("The data bar is left out of the analysis.")
        for item in (self.overlay, self.cutout_outlines, self._data_bar):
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

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.addLayout(style.row(self.title, None, self.legend))
        layout.addWidget(self.canvas, 1)
        layout.addLayout(style.row(self.overlay_box, self._opacity, self.cutouts_box))
        layout.addLayout(style.row("Contrast:  black", self._black, "white", self._white))

    def clear(self, name: str) -> None:
        self.title.setText(name)
        self.legend.clear()
        self.canvas.picture.clear()
        self.overlay.clear()
        self.cutout_outlines.setPath(QPainterPath())
        self._data_bar.hide()

    def show_micrograph(self, micrograph: Micrograph) -> None:
        self.title.setText(micrograph.name + ("  (simulated)" if micrograph.simulated else ""))
        self._levels = grey_levels(micrograph.analysed)
        self.canvas.picture.setImage(micrograph.pixels, levels=self._levels)
        rows, columns = micrograph.analysed.shape
        self._data_bar.setRect(0, rows, columns, micrograph.data_bar_rows)
        self._data_bar.setVisible(micrograph.data_bar_rows > 0)
        self.canvas.fit()
        self._apply_controls()

    def show_segmentation(self, segmentation: "Segmentation", brighter: Phase | None) -> None:
        legend = UNNAMED_LEGEND if brighter is None else LEGEND
        colours = phase_colours(legend)[class_of_phase(brighter or Phase.CERAMIC)]
        rows, columns = segmentation.classes.shape
        step = -(-max(rows, columns) // _LARGEST_OVERLAY_SIDE)
        self.overlay.setImage(segmentation.classes[::step, ::step], levels=(0, 3), lut=colours)
        self.overlay.setRect(0, 0, columns, rows)
        entries = zip(legend.names, legend.colours, strict=True)
        self.legend.setText("&nbsp; ".join(f'<font color="{c}">■</font> {n}' for n, c in entries))

    def show_cutouts(self, squares: "list[Square]") -> None:
        outlines = QPainterPath()
        for square in squares:
            outlines.addRect(square.left, square.top, square.side, square.side)
        self.cutout_outlines.setPath(outlines)

    def _apply_controls(self) -> None:
        self.overlay.setVisible(self.overlay_box.isChecked())
        self.overlay.setOpacity(self._opacity.value() / 100)
        self.cutout_outlines.setVisible(self.cutouts_box.isChecked())
        low, high = self._levels
        black = self._black.value()
        white = max(self._white.value(), black + 1)
        self.canvas.picture.setLevels([low + (high - low) * end / 100 for end in (black, white)])
