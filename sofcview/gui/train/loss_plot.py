"""The loss of each network as it trains."""

import numpy as np
import pyqtgraph

from sofcview.gui.fixed_plot import FixedPlot
from sofcview.gui.reconstruct.results_pane import MEMBER_COLOURS

_POINTS = 60


class LossPlot(FixedPlot):
    """The emulator's loss is on another scale, so the networks' replace it."""

    def __init__(self) -> None:
        super().__init__()
        self.setLabels(bottom="Step", left="Loss (lower is better)")
        self.addLegend(offset=(-10, 10))
        self.curves: dict[str, pyqtgraph.PlotDataItem] = {}
        self.reset()

    def reset(self) -> None:
        self.clear()
        self.curves = {}
        self._show_ticks(False)

    def show_losses(self, network: str, losses: list[float]) -> None:
        if network not in self.curves:
            if "Emulator" in self.curves:
                self.reset()
            self._show_ticks(True)
            colour = MEMBER_COLOURS[len(self.curves) % len(MEMBER_COLOURS)]
            self.curves[network] = self.plot(name=network, pen=pyqtgraph.mkPen(colour, width=2))
        # One batch's loss is mostly noise, so each point is the mean of the last fifth or so.
        ends = np.unique(np.linspace(1, len(losses), _POINTS).astype(int))
        starts = np.maximum(ends - 10 - ends // 5, 0)
        sums = np.cumsum([0, *losses])
        self.curves[network].setData(ends, (sums[ends] - sums[starts]) / (ends - starts))

    def _show_ticks(self, shown: bool) -> None:
        for side in ("bottom", "left"):
            self.getAxis(side).setTicks(None if shown else [])
