"""What the small plots share: they are for looking at, and neither pan nor zoom."""

import pyqtgraph
from PySide6.QtGui import QFont


class FixedPlot(pyqtgraph.PlotWidget):
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)


def small_font() -> QFont:
    font = QFont()
    font.setPointSize(8)
    return font
