"""The numbers, as tables and as plots."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from sofcview.core.phases import TPB_COLOUR
from sofcview.descriptors import catalogue as c
from sofcview.gui import style
from sofcview.gui.interval_plot import IntervalPlot
from sofcview.gui.reconstruct.fit_page import FitPage
from sofcview.gui.result_page import ResultPage
from sofcview.gui.text_table import TextTable
from sofcview.projects.result import Analysis, Result
from sofcview.report import tables

MEMBER_COLOURS = ("#009e73", "#cc79a7", "#0072b2", "#d55e00")
_TRANSPORT = (
    c.PERCOLATING_SHARE,
    c.TORTUOSITY_FACTOR,
    c.EFFECTIVE_CONDUCTIVITY,
    c.CONSTRICTIVITY,
    c.M_FACTOR,
)
_CONTACTS = (
    c.ACTIVE_TPB,
    c.MEDIAN_RADIUS,
    c.BOTTLENECK_RADIUS,
    c.INTERFACE_AREA,
    c.CONNECTED_INTERFACE_AREA,
)


class Numbers(QWidget):
    """A table beside its plots."""

    def __init__(self, plot_count: int) -> None:
        super().__init__()
        self.table = TextTable()
        self.plots = [IntervalPlot() for _ in range(plot_count)]
        self.caption = style.label(role="hint")
        self.caption.setMinimumWidth(40)
        beside = style.row(self.table, *self.plots)
        beside.setSpacing(0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addLayout(beside, 1)
        layout.addWidget(self.caption)

    def show_descriptors(
        self, result: Result, wanted: Sequence[c.Descriptor], waiting: str
    ) -> None:
        descriptors, legend = result.descriptors.only([each.key for each in wanted]), result.legend
        rows = tables.descriptor_rows(descriptors, legend, result.sources)
        self.table.show_rows(rows, {each.label: each.meaning for each in descriptors})
        self.table.fit_width()
        shown = [each for each in descriptors if each.by_phase or len(each.parts) == 1]
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(shown))
        for plot, descriptor in zip(self.plots, shown, strict=False):
            colours = legend.colours if descriptor.by_phase else (TPB_COLOUR,)
            plot.show_estimates(descriptor.short_label, descriptors.row(descriptor), colours)
        missing = [each.plural for each in wanted if each not in descriptors]
        note = (
            f"{waiting} Still to come: {', '.join(missing)}."
            if missing
            else result.statements.advice * (c.TPB in wanted)
        )
        self.caption.setText(f"{result.statements.caption}\n{note}")

    def show_parameters(self, analysis: Analysis) -> None:
        parameters = analysis.result.parameters
        self.table.show_rows(tables.parameter_rows(parameters))
        self.table.fit_width()
        answers = [each.answer for each in analysis.pictures.cutouts if each.answer]
        colours = [
            MEMBER_COLOURS[each.member % len(MEMBER_COLOURS)] for each in analysis.pictures.cutouts
        ]
        for plot, (key, estimate) in zip(self.plots, parameters.items(), strict=True):
            assert estimate is not None
            values = [answer[key] for answer in answers]
            plot.show_scatter(
                tables.PARAMETER_LABELS[key], estimate, values, colours[: len(values)]
            )
        self.caption.setText(
            "Of the random fields. Line and band: the answer and its 90 % interval. Dots: each of "
            f"the first image's {len(answers)} cutouts on its own.\n"
            f"{analysis.result.statements.parameter_advice}"
        )


class ResultsPane(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(180)
        self.descriptors, self.transport, self.contacts = (
            ResultPage(lambda: Numbers(5)) for _ in range(3)
        )
        self.fit = ResultPage(FitPage)
        self.parameters = ResultPage(lambda: Numbers(len(tables.PARAMETER_LABELS)))
        self._descriptor_pages = {
            self.descriptors: [c.DESCRIPTORS[key] for key in c.PAPER_KEYS],
            self.transport: _TRANSPORT,
            self.contacts: _CONTACTS,
        }
        self.addTab(self.descriptors, "Descriptors")
        self.addTab(self.transport, "Transport")
        self.addTab(self.contacts, "Sizes and contacts")
        self.addTab(self.fit, "Check of fit")
        self.addTab(self.parameters, "Parameters and cutouts")

    def clear_all(self, reason: str) -> None:
        for page in (*self._descriptor_pages, self.parameters):
            page.clear(reason)
        self.fit.clear(reason)

    def show_analysis(self, analysis: Analysis, waiting: str) -> None:
        result = analysis.result
        for page, wanted in self._descriptor_pages.items():
            if any(each.key in result.sources for each in wanted):
                page.fill(
                    partial(Numbers.show_descriptors, result=result, wanted=wanted, waiting=waiting)
                )
            else:
                page.clear(waiting)
        if analysis.pictures.fit is None:
            self.fit.clear(waiting)
        else:
            self.fit.fill(lambda page: page.show_fit(analysis))
        if result.pores_only or not result.solids_named:
            self.parameters.clear("The parameters depend on which solid is nickel.")
        else:
            self.parameters.fill(lambda page: page.show_parameters(analysis))
