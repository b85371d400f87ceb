"""Two sets of curves by phase, one over the other."""

from typing import TYPE_CHECKING

import pyqtgraph
from PySide6.QtCore import Qt

from sofcview.core.phases import Legend
from sofcview.gui.fixed_plot import FixedPlot, small_font

if TYPE_CHECKING:
    from sofcview.descriptors.distributions import Curves


class CurvePlot(FixedPlot):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumWidth(150)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(tickFont=small_font(), maxTickLevel=1, tickLength=-3)

    def show_curves(self, full: "Curves", dashed: "Curves", legend: Legend) -> None:
        self.clear()
        for curves, line in ((full, Qt.PenStyle.SolidLine), (dashed, Qt.PenStyle.DashLine)):
            for values, colour in zip(curves.values, legend.colours, strict=True):
                self.plot(
                    curves.x_um,
                    values,
                    pen=pyqtgraph.mkPen(colour, width=1.8, style=line),
                    connect="finite",
                )
        self.setTitle(full.title, size="9pt")
        self.setToolTip(f"{full.y_label}, against {full.x_label[0].lower()}{full.x_label[1:]}.")
        self.setLabel("bottom", full.x_label)
        self.setLabel("left", full.y_label, **{"font-size": "8pt"})
