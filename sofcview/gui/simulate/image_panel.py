"""A titled picture above its histogram."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from sofcview.core.phases import LEGEND, Phase
from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.fixed_plot import FixedPlot
from sofcview.gui.pictures import Canvas, grey_levels

_BINS = 60


class ImagePanel(QWidget):
    def __init__(self, axis_title: str) -> None:
        super().__init__()
        self.title = style.label(role="title")
        self.title.setMinimumWidth(40)
        self.canvas = Canvas()
        self._placeholder = style.label(role="placeholder", wrap=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._placeholder)
        self._stack.addWidget(self.canvas)
        self.histogram = FixedPlot()
        self.histogram.setFixedHeight(125)
        self.histogram.hideAxis("left")
        self.histogram.setLabel("bottom", axis_title)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.title, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addWidget(self._stack, 1)
        layout.addWidget(self.histogram)

    def clear(self, title: str, reason: str) -> None:
        self.title.setText(title)
        self._placeholder.setText(reason)
        self._stack.setCurrentWidget(self._placeholder)
        self.canvas.picture.clear()
        self.histogram.clear()

    def show_slice(self, title: str, top_slice: Volume) -> None:
        self._begin(title)
        labels = top_slice.labels[0]
        self.canvas.show_labels(labels, LEGEND, top_slice.voxel_nm)
        shares = [float(np.mean(labels == phase.value)) for phase in Phase]
        bars = pyqtgraph.BarGraphItem(
            x=range(len(Phase)), height=shares, width=0.6, brushes=LEGEND.colours
        )
        self.histogram.addItem(bars)
        names = [f"{name} {share:.2f}" for name, share in zip(LEGEND.names, shares, strict=True)]
        self.histogram.getAxis("bottom").setTicks([list(enumerate(names))])

    def show_grey(
        self,
        title: str,
        pixels: np.ndarray,
        pixel_nm: float | None,
        phases: np.ndarray | None = None,
    ) -> None:
        """With `phases`, the histogram has a curve for each."""
        self._begin(title)
        self.canvas.show_picture(pixels, grey_levels(pixels), pixel_nm)
        step = max(1, max(pixels.shape) // 400)
        greys = pixels[::step, ::step]
        low, high = np.percentile(greys, (0.02, 99.98))
        width = (high - low or 1) / _BINS
        if greys.dtype.kind != "f":
            # Bins that hold unequal numbers of whole greys would make a comb.
            low, width = np.floor(low) - 0.5, np.ceil(width)
        edges = np.arange(low, high + 2 * width, width)
        self._add_curve(greys, edges, "#8a919c", filled=True)
        if phases is not None:
            for phase, colour in zip(Phase, LEGEND.colours, strict=True):
                self._add_curve(greys[phases[::step, ::step] == phase.value], edges, colour)

    def _begin(self, title: str) -> None:
        self.title.setText(title)
        self._stack.setCurrentWidget(self.canvas)
        self.histogram.clear()

    def _add_curve(
        self, greys: np.ndarray, edges: np.ndarray, colour: str, filled: bool = False
    ) -> None:
        fill = {"fillLevel": 0, "brush": "#8a919c50"} if filled else {}
        pen = pyqtgraph.mkPen(colour, width=1 if filled else 2)
        centres = (edges[1:] + edges[:-1]) / 2
        self.histogram.addItem(
            pyqtgraph.PlotCurveItem(centres, np.histogram(greys, edges)[0], pen=pen, **fill)
        )
