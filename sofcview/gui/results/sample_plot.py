"""One quantity by sample: a dot for each image, which leads back to it."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Signal
from PySide6.QtGui import Qt

from sofcview.core.phases import LEGEND, TPB_COLOUR, Phase
from sofcview.descriptors.catalogue import KEY_OF_FLAT
from sofcview.gui import theme
from sofcview.gui.fixed_plot import FixedPlot
from sofcview.gui.results.table import quantity_name
from sofcview.projects.overview import Row, SampleRows

_LETTERS_ALONG_THE_AXIS = 140


class SamplePlot(FixedPlot):
    row_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(150)
        self.getAxis("bottom").setHeight(28)
        self._means = pyqtgraph.ErrorBarItem(x=np.zeros(0), y=np.zeros(0), beam=0.12, pen=theme.INK)
        self._centres = pyqtgraph.ScatterPlotItem(symbol="d", size=9, brush=theme.INK, pen=None)
        self.dots = pyqtgraph.ScatterPlotItem(
            hoverable=True,
            hoverSize=12,
            tip=lambda x, y, data: Qt.convertFromPlainText(f"{data.name}: {y:.4g}"),
        )
        for item in (self._means, self._centres, self.dots):
            self.addItem(item)
        self.dots.sigClicked.connect(lambda _, points: self.row_clicked.emit(points[0].data()))

    def show_samples(self, samples: list[SampleRows], key: str | None, chosen: Row | None) -> None:
        spots, means = [], []
        part = KEY_OF_FLAT[key][1] if key in KEY_OF_FLAT and key else None
        colour = LEGEND.colours[part] if isinstance(part, Phase) else TPB_COLOUR
        for place, sample in enumerate(samples if key else ()):
            offsets = np.linspace(-0.3, 0.1, len(sample.images))
            for row, offset in zip(sample.images, offsets, strict=True):
                if key and (estimate := row.estimate(key)):
                    is_chosen = chosen is not None and row.owner == chosen.owner
                    pen = pyqtgraph.mkPen(theme.INK, width=2 if is_chosen else 0.5)
                    spots.append(
                        {
                            "pos": (place + offset, estimate.value),
                            "data": row,
                            "brush": colour,
                            "pen": pen,
                            "size": 13 if is_chosen else 8,
                        }
                    )
            if key and (mean := sample.mean(key)):
                means.append((place + 0.27, mean[0].value, mean[0].low, mean[0].high))
        self.dots.setData(spots)
        x, y, low, high = np.reshape(means, (-1, 4)).T
        self._means.setData(x=x, y=y, top=high - y, bottom=y - low)
        self._centres.setData(x, y)
        half = max(6, _LETTERS_ALONG_THE_AXIS // max(2 * len(samples), 1))
        names = [
            s.name if len(s.name) <= 2 * half + 1 else f"{s.name[:half]}…{s.name[-half:]}"
            for s in samples
        ]
        self.getAxis("bottom").setTicks([list(enumerate(names))])
        self.setLabel("left", quantity_name(key) if key else "")
        self.setXRange(-0.6, max(len(samples), 1) - 0.4, padding=0)
        self.enableAutoRange(axis="y")
