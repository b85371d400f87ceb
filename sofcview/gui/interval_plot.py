"""A small plot of estimates with their intervals."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QLabel, QVBoxLayout

from sofcview.core.estimate import Estimate
from sofcview.gui import glossary
from sofcview.gui.theme import INK


class IntervalPlot(pyqtgraph.PlotWidget):
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setMinimumWidth(70)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.hideAxis("bottom")
        small = QFont()
        small.setPointSize(8)
        # pyqtgraph's own title would push a narrow plot out of its frame.
        self.heading = QLabel(self, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.heading.setFont(small)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.addWidget(self.heading, alignment=Qt.AlignmentFlag.AlignTop)
        self.getAxis("left").setStyle(
            tickFont=small, maxTickLevel=1, tickLength=-3, hideOverlappingLabels=True
        )
        self.getAxis("left").setWidth(34)
        self.plotItem.layout.setContentsMargins(0, 22, 2, 8)
        self._band = pyqtgraph.BarGraphItem(x=[], height=[], width=1, pen=pyqtgraph.mkPen(None))
        self._whiskers = pyqtgraph.ErrorBarItem(x=np.zeros(0), y=np.zeros(0), beam=0.25, pen=INK)
        self._line = pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen(INK, width=2))
        self.dots = pyqtgraph.ScatterPlotItem(pen=pyqtgraph.mkPen(INK, width=0.5))
        for item in (self._band, self._whiskers, self._line, self.dots):
            self.addItem(item)

    def show_estimates(
        self, title: str, estimates: Sequence[Estimate | None], colours: Sequence[str]
    ) -> None:
        """Side by side. A missing one leaves its place empty."""
        present = [(place, each) for place, each in enumerate(estimates) if each is not None]
        places, values, lows, highs = (
            np.array([(place, e.value, e.low, e.high) for place, e in present]).reshape(-1, 4).T
        )
        self._whiskers.setData(x=places, y=values, top=highs - values, bottom=values - lows)
        self.dots.setData(places, values, size=10, brush=[colours[place] for place, _ in present])
        self._frame(title, len(estimates) - 1, [*lows, *highs] or [0, 1])

    def show_scatter(
        self, title: str, estimate: Estimate, values: Sequence[float], colours: Sequence[str]
    ) -> None:
        """Single answers around the estimate that pools them."""
        height = estimate.high - estimate.low
        self._band.setOpts(x=[0.5], y0=[estimate.low], height=[height], width=2, brush="#2f6fb330")
        self._line.setData([-0.5, 1.5], [estimate.value] * 2)
        self.dots.setData(np.linspace(-0.3, 1.3, len(values)), values, size=7, brush=list(colours))
        self._frame(title, 1, [*values, estimate.low, estimate.high])

    def _frame(self, title: str, last_place: int, values: Sequence[float]) -> None:
        self.heading.setText(title)
        self.setAccessibleName(title)
        self.setToolTip(glossary.tip(title))
        self.setXRange(-0.6, last_place + 0.6, padding=0)
        self.setYRange(min(values), max(values), padding=0.12)
