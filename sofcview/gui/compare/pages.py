"""The two pages beneath the volumes."""

from PySide6.QtWidgets import QLayout, QVBoxLayout, QWidget

from sofcview.core.phases import LEGEND
from sofcview.descriptors.catalogue import DESCRIPTORS
from sofcview.gui import style
from sofcview.gui.curve_plot import CurvePlot
from sofcview.gui.text_table import TextTable
from sofcview.projects.comparison import Comparison
from sofcview.report import comparison_text


class _Captioned(QWidget):
    def __init__(self, main: QLayout) -> None:
        super().__init__()
        self.caption = style.label(role="hint", wrap=True)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 4, 4, 4)
        column.addLayout(main, 1)
        column.addWidget(self.caption)


class Differences(_Captioned):
    def __init__(self) -> None:
        super().__init__(style.row(table := TextTable()))
        self.table = table

    def show_comparison(self, comparison: Comparison, is_finished: bool) -> None:
        meanings = {each.label: each.meaning for each in DESCRIPTORS.values()}
        self.table.show_rows(comparison_text.difference_rows(comparison), meanings)
        more = "" if is_finished else " The slower descriptors are still to come."
        self.caption.setText(comparison_text.comparison_caption(comparison) + more)


class Distributions(_Captioned):
    def __init__(self) -> None:
        super().__init__(style.row(*(plots := [CurvePlot() for _ in range(4)])))
        self.plots = plots
        self.caption.setText("Lines: A. Dashes: B. Colours are those of the phases above.")

    def show_comparison(self, comparison: Comparison) -> None:
        curves = (side.distributions or [] for side in comparison.sides)
        for plot, first, second in zip(self.plots, *curves, strict=False):
            plot.show_curves(first, second, LEGEND)
