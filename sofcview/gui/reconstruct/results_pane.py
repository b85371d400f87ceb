"""The numbers, as tables and as plots."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.phases import TPB_COLOUR, Legend
from sofcview.descriptors.catalogue import PAPER_KEYS
from sofcview.gui import style
from sofcview.gui.interval_plot import IntervalPlot
from sofcview.report import tables

if TYPE_CHECKING:
    from sofcview.inference.prediction import Prediction
    from sofcview.inference.reconstruction import Reconstruction
    from sofcview.microstructure.excursion_model import Parameters

MEMBER_COLOURS = ("#009e73", "#cc79a7", "#0072b2", "#d55e00")


class TextTable(QTableWidget):
    """Read-only. Copying takes the whole table, ready to paste into a spreadsheet."""

    def __init__(self) -> None:
        super().__init__()
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(20)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.rows: list[list[str]] = []
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = self.addAction("Copy the table")
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self._copy)

    def fill(self, rows: list[list[str]], tips: list[str]) -> None:
        self.rows = rows
        self.clear()
        self.clearSpans()
        self.setRowCount(len(rows) - 1)
        self.setColumnCount(len(rows[0]))
        self.setHorizontalHeaderLabels(rows[0])
        for row, (texts, tip) in enumerate(zip(rows[1:], tips, strict=True)):
            for column, text in enumerate(texts):
                self.setItem(row, column, item := QTableWidgetItem(text))
                item.setToolTip(f"<p>{tip}</p>")
            if len(texts) < len(rows[0]):
                # One value that belongs to no column.
                self.setSpan(row, 1, 1, len(rows[0]) - 1)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFixedWidth(sum(map(self.sizeHintForColumn, range(len(rows[0])))) + 30)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText("\n".join(map("\t".join, self.rows)))


class _Page(QStackedWidget):
    """A table beside its plots, or the reason why there are none yet."""

    def __init__(self, plot_count: int) -> None:
        super().__init__()
        self.placeholder = style.label(role="placeholder", wrap=True)
        self.table = TextTable()
        self.plots = [IntervalPlot() for _ in range(plot_count)]
        self.caption = style.label(role="hint")
        self.caption.setMinimumWidth(40)
        beside = QHBoxLayout()
        beside.setSpacing(0)
        beside.addWidget(self.table)
        for plot in self.plots:
            beside.addWidget(plot)
        self.content = QWidget()
        layout = QVBoxLayout(self.content)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addLayout(beside, 1)
        layout.addWidget(self.caption)
        self.addWidget(self.placeholder)
        self.addWidget(self.content)

    def clear(self, reason: str) -> None:
        self.placeholder.setText(reason)
        self.setCurrentWidget(self.placeholder)

    def reveal(self, caption: str) -> None:
        self.caption.setText(caption)
        self.setCurrentWidget(self.content)


class ResultsPane(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(228)
        self.descriptors = _Page(len(PAPER_KEYS))
        self.parameters = _Page(len(tables.PARAMETER_LABELS))
        self.addTab(self.descriptors, "Descriptors")
        self.addTab(self.parameters, "Parameters and cutouts")

    def show_descriptors(self, reconstruction: "Reconstruction", legend: Legend) -> None:
        page, descriptors = self.descriptors, reconstruction.descriptors
        page.table.fill(
            tables.descriptor_rows(descriptors, legend), [d.meaning for d in descriptors]
        )
        for plot, descriptor in zip(page.plots, descriptors, strict=True):
            colours = legend.colours if descriptor.by_phase else (TPB_COLOUR,)
            plot.show_estimates(descriptor.short_label, descriptors.row(descriptor), colours)
        advice = tables.descriptor_advice(reconstruction.more_images)
        page.reveal(f"{tables.descriptor_caption(reconstruction)}\n{advice}")

    def show_parameters(self, prediction: "Prediction", answers: list["Parameters"]) -> None:
        page = self.parameters
        meanings = [tables.PARAMETER_MEANINGS[key] for key in prediction.parameters]
        page.table.fill(tables.parameter_rows(prediction.parameters), meanings)
        cutouts = prediction.readings[0].squares
        colours = [MEMBER_COLOURS[cutout.member % len(MEMBER_COLOURS)] for cutout in cutouts]
        for plot, (key, estimate) in zip(page.plots, prediction.parameters.items(), strict=True):
            values = [getattr(answer, key) for answer in answers]
            plot.show_scatter(tables.PARAMETER_LABELS[key], estimate, values, colours)
        page.reveal(
            "Line and band: the answer and its 90 % interval. Dots: each of this image's "
            f"{len(answers)} cutouts on its own.\n{tables.parameter_advice(prediction.more_images)}"
        )
