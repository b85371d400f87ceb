"""A small plot of estimates with their intervals.

It paints itself: five of pyqtgraph's plots would take longer than the rest of a step to an image.
"""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from sofcview.core.estimate import Estimate
from sofcview.gui import glossary, style
from sofcview.gui.fixed_plot import small_font
from sofcview.gui.theme import ACCENT, INK, Theme

# In points: the room for the ticks' labels and the title, and the least between two ticks.
_LEFT, _TOP, _TICK_GAP = 38, 32, 24


class IntervalPlot(style.Picture):
    def __init__(self) -> None:
        super().__init__("Plot")
        self.setMinimumWidth(70)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        # Each with its place across the plot, from 0 to 1, and its colour.
        self.dots: list[tuple[float, Estimate | float, str]] = []
        self._band: Estimate | None = None

    def show_estimates(
        self, title: str, estimates: Sequence[Estimate | None], colours: Sequence[str]
    ) -> None:
        """Side by side. A missing one leaves its place empty."""
        self._show(title, estimates, colours, None)

    def show_scatter(
        self, title: str, estimate: Estimate, values: Sequence[float], colours: Sequence[str]
    ) -> None:
        """Single answers around the estimate that pools them."""
        self._show(title, values, colours, estimate)

    def _show(
        self,
        title: str,
        values: Sequence[Estimate | float | None],
        colours: Sequence[str],
        band: Estimate | None,
    ) -> None:
        self.dots = [
            ((place + 0.6) / (len(values) + 0.2), value, colours[place])
            for place, value in enumerate(values)
            if value is not None
        ]
        self._band = band
        self.setAccessibleName(title)
        self.setToolTip(glossary.tip(title))
        self.update()

    def paint(self, painter: QPainter, look: Theme) -> None:
        painter.fillRect(self.rect(), QColor(look.paper))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(small_font())
        painter.setPen(QColor(INK))
        centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(QRectF(0, 0, self.width(), _TOP - 4), centred, self.accessibleName())
        area = QRectF(self.rect()).adjusted(_LEFT + 0.5, _TOP, -2, -8)
        low, high = self._range()

        bottom, scale = area.bottom(), area.height() / (high - low)

        def y(value: float) -> float:
            return bottom - scale * (min(max(value, low), high) - low)

        painter.drawLine(area.topLeft(), area.bottomLeft())
        beside = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for value, text in ticks(low, high, area.height() / _TICK_GAP):
            painter.drawLine(QLineF(area.left(), y(value), area.left() + 3, y(value)))
            painter.drawText(QRectF(0, y(value) - 8, _LEFT - 3, 16), beside, text)
        if (band := self._band) is not None:
            (shade := QColor(ACCENT)).setAlpha(48)
            corners = QPointF(area.left(), y(band.high)), QPointF(area.right(), y(band.low))
            painter.fillRect(QRectF(*corners), shade)
            painter.setPen(QPen(QColor(INK), 2))
            painter.drawLine(QLineF(area.left(), y(band.value), area.right(), y(band.value)))
        for share, dot, colour in self.dots:
            x, radius = area.left() + share * area.width(), 3.5
            if isinstance(dot, Estimate):
                painter.setPen(QColor(INK))
                painter.drawLine(QLineF(x, y(dot.low), x, y(dot.high)))
                for end in (dot.low, dot.high):
                    painter.drawLine(QLineF(x - 3, y(end), x + 3, y(end)))
                dot, radius = dot.value, 5
            painter.setPen(QPen(QColor(INK), 0.5))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(x, y(dot)), radius, radius)

    def _range(self) -> tuple[float, float]:
        ends = [
            end
            for each in (self._band, *(dot for _, dot, _ in self.dots))
            for end in ((each.low, each.high) if isinstance(each, Estimate) else (each,))
            if end is not None and math.isfinite(end)
        ]
        low, high = min(ends, default=0), max(ends, default=1)
        margin = 0.1 * max(high - low, 0.01 * abs(high)) or 0.1
        return low - margin, high + margin


def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round values, and their labels."""
    least_step = (high - low) / max(most, 2)
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [(count * step, f"{count * step:.{decimals}f}") for count in counts]
