"""A pattern's picture, with the layers that Topology draws over it."""

import pyqtgraph

from sofcview.gui.drawing_canvas import LEFT_OUT_COLOUR, DrawingCanvas, Overlay
from sofcview.report.topology_figures import HIGHLIGHT_COLOURS

# The tools.
INSPECT, CROP, MASK, ERASE = "Inspect", "Crop", "Mask", "Erase"


class PatternCanvas(DrawingCanvas):
    def __init__(self) -> None:
        super().__init__()
        self.heat = pyqtgraph.ImageItem(opacity=0.7)
        self.mask_overlay, self.marks = (Overlay((LEFT_OUT_COLOUR,), 0.55) for _ in range(2))
        self.highlight = Overlay(HIGHLIGHT_COLOURS, 0.75)
        self.dots = pyqtgraph.ScatterPlotItem(size=7, pen=pyqtgraph.mkPen("white"), brush="#0057d9")
        for item in (self.heat, self.mask_overlay, self.marks, self.highlight, self.dots):
            self.view.addItem(item, ignoreBounds=True)
