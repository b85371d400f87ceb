"""The Study workspace's pages, each of which answers one question."""

import textwrap
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QListWidget,
    QListWidgetItem,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from sofcview.gui import glossary, style
from sofcview.gui.figure_pane import FigurePane
from sofcview.gui.jobs import JobPool
from sofcview.gui.text_table import TextTable
from sofcview.report import study_figures as figures
from sofcview.report import study_text, topology_text
from sofcview.report.study_figures import Variable
from sofcview.topology.features import KINDS
from sofcview.topology.settings import PHASES
from sofcview.topology.study import Study


def combo_box(name: str, items: Iterable[str] = ()) -> QComboBox:
    box = style.described(QComboBox(maxVisibleItems=20), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaximumWidth(260)
    box.addItems(list(items))
    return box


def column(*parts: QWidget, stretching: int) -> QWidget:
    layout = QVBoxLayout(widget := QWidget())
    layout.setContentsMargins(0, 0, 0, 0)
    for place, part in enumerate(parts):
        layout.addWidget(part, int(place == stretching))
    return widget


def side_by_side(widths: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False)
    for widget in widths:
        splitter.addWidget(widget)
    splitter.setSizes([10 * width for width in widths.values()])
    return splitter


class Page(QWidget):
    """`figure` is the one that "Export this figure" takes."""

    def __init__(self, pool: JobPool) -> None:
        super().__init__()
        self.study: Study | None = None
        self.figure = FigurePane(pool)
        self.statement = style.label(wrap=True)
        self.body = QVBoxLayout(self)

    def show_study(self, study: Study) -> None:
        self.study = study
        self.draw()

    def draw(self) -> None:
        raise NotImplementedError


class ScatterPage(Page):
    def __init__(self, pool: JobPool) -> None:
        super().__init__(pool)
        self.boxes = {name: combo_box(name) for name in ("Across", "Up", "Colour")}
        self._chosen: dict[str, Variable] = {}
        self._shown: dict[str, Variable] = {}
        for name, box in self.boxes.items():
            box.activated.connect(lambda _, name=name: self._choose(name))
        controls = [part for pair in self.boxes.items() for part in pair]
        self.body.addWidget(self.statement)
        self.body.addLayout(
            style.row(*controls, None, style.label("Click a point to open its image.", "hint"))
        )
        self.body.addWidget(self.figure, 1)

    @property
    def axes(self) -> tuple[Variable, Variable]:
        return self._shown["Across"], self._shown["Up"]

    @property
    def colour(self) -> Variable:
        return self._shown["Colour"]

    def _choose(self, name: str) -> None:
        self._chosen[name] = self.boxes[name].currentData()
        self.draw()

    def draw(self) -> None:
        """What the user has not chosen follows the forest, or else the sheet."""
        study = self.study
        assert study is not None
        for_axes, for_colour = figures.variables(study)
        defaults = [*figures.default_axes(study), figures.CONDITION]
        for (name, box), default, offered in zip(
            self.boxes.items(), defaults, (for_axes, for_axes, for_colour), strict=True
        ):
            chosen = self._chosen.get(name, default)
            self._shown[name] = chosen if chosen in offered else default
            box.clear()
            for variable in offered:
                box.addItem(label := variable.label(study), variable)
                box.setItemData(box.count() - 1, glossary.tip(label), Qt.ItemDataRole.ToolTipRole)
            box.setCurrentIndex(offered.index(self._shown[name]))
        self.statement.setText(study_text.forest_statement(study))
        names = [image.name for image in study.images]
        self.figure.draw(partial(figures.scatter_plot, study, self.axes, self.colour), names)


class RankingPage(Page):
    conditions_chosen = Signal(list)

    def __init__(self, pool: JobPool) -> None:
        super().__init__(pool)
        self.conditions = style.described(QListWidget(), "Conditions to tell apart")
        self.survival, self.table = style.label(wrap=True), TextTable()
        self._method = style.label(role="hint", wrap=True)
        self.figure.setToolTip("".join(glossary.tip(kind.label) for kind in KINDS.values()))
        self._timer = QTimer(self, singleShot=True, interval=500)
        self._timer.timeout.connect(self._announce)
        self.conditions.itemChanged.connect(lambda: self._timer.start())
        chooser = column(
            style.label("Conditions to tell apart", "title"), self.conditions, stretching=1
        )
        parts = (self.statement, self.figure, self.survival, self.table, self._method)
        self.body.addWidget(side_by_side({chooser: 200, column(*parts, stretching=1): 900}))

    def show_study(self, study: Study) -> None:
        if self.study is None or study.images is not self.study.images:
            with QSignalBlocker(self.conditions):
                self.conditions.clear()
                for name in study.conditions:
                    QListWidgetItem(name, self.conditions).setCheckState(Qt.CheckState.Checked)
        super().show_study(study)

    def _announce(self) -> None:
        items = map(self.conditions.item, range(self.conditions.count()))
        self.conditions_chosen.emit(
            [i.text() for i in items if i.checkState() == Qt.CheckState.Checked]
        )

    def draw(self) -> None:
        study = self.study
        assert study is not None
        for part in (self.statement, self.survival, self._method):
            part.setVisible(study.ranking is not None)
        self.table.setVisible(study.sensitivity is not None)
        if study.ranking is None:
            self.figure.say(study.missing["ranking"])
            return
        self.statement.setText(study_text.forest_statement(study))
        self.figure.draw(partial(figures.importance_figure, study))
        self.survival.setText(study_text.sensitivity_statement(study))
        self.table.show_rows(study_text.sensitivity_rows(study))
        self.table.fit_height()
        self._method.setText(study_text.forest_method(study))


class TrendPage(Page):
    def __init__(self, pool: JobPool) -> None:
        super().__init__(pool)
        self.table = TextTable()
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TextTable.SelectionMode.SingleSelection)
        self.table.itemSelectionChanged.connect(self._plot)
        self.axes: tuple[Variable, ...] = ()
        hint = "Click a row to plot it, and a point to see that feature in its image."
        content = column(
            style.label(hint, "hint"),
            side_by_side({self.figure: 600, self.table: 520}),
            stretching=1,
        )
        self.body.addWidget(self.statement)
        self.body.addWidget(content, 1)

    def draw(self) -> None:
        assert self.study is not None
        self.statement.setText(study_text.trend_statement(self.study))
        with QSignalBlocker(self.table):
            self.table.show_rows(study_text.trend_rows(self.study))
            self.table.selectRow(0)
        self._plot()

    def _plot(self) -> None:
        study = self.study
        assert study is not None
        rows = [(heading, each) for heading, trends in study.trends.items() for each in trends]
        if not rows:
            self.figure.say("Choose one with Conditions sheet, above.")
            return
        heading, trend = rows[max(self.table.currentRow(), 0)]
        self.axes = Variable("sheet", heading), Variable("feature", trend.feature)
        names = [image.name for image in study.images]
        self.figure.draw(partial(figures.scatter_plot, study, self.axes, self.axes[0]), names)


class ClusteringPage(Page):
    def __init__(self, pool: JobPool) -> None:
        super().__init__(pool)
        self.table = TextTable()
        self.view = combo_box(
            "Figure", ["Tree", "Zeroth persistence images", "First persistence images"]
        )
        self.view.currentIndexChanged.connect(self.draw)
        self.body.addWidget(self.statement)
        self.body.addLayout(style.row("Show", self.view, None))
        self.body.addWidget(side_by_side({self.figure: 750, self.table: 380}), 1)

    def draw(self) -> None:
        study = self.study
        assert study is not None
        self.statement.setText(study_text.clustering_statement(study))
        self.table.show_rows(study_text.similarity_rows(study))
        if self.view.currentIndex():
            degree = self.view.currentIndex() - 1
            self.figure.draw(partial(figures.persistence_images_figure, study, degree))
        elif study.clusters is None:
            self.figure.say(study.missing["clusters"])
        else:
            self.figure.draw(partial(figures.clustering_figure, study))


class TablePage(Page):
    def __init__(self, pool: JobPool) -> None:
        super().__init__(pool)
        self.tables = {phase: TextTable() for phase in PHASES}
        self._titles = {phase: style.label(role="hint", wrap=True) for phase in PHASES}
        self.kind = combo_box("Values", ["Raw counts", "Densities, corrected for the edge"])
        self.kind.setItemData(1, topology_text.DENSITIES, Qt.ItemDataRole.ToolTipRole)
        self.kind.currentIndexChanged.connect(self.draw)
        self.body.addLayout(
            style.row(self.kind, "Mean ± standard deviation over each condition's n images.", None)
        )
        for phase in PHASES:
            self.body.addWidget(self._titles[phase])
            self.body.addWidget(self.tables[phase], 1)

    def draw(self) -> None:
        assert self.study is not None
        for phase, table in self.tables.items():
            headings, *rows = study_text.table_rows(
                self.study, phase, bool(self.kind.currentIndex())
            )
            table.show_rows([[textwrap.fill(heading, 16) for heading in headings], *rows])
            self._titles[phase].setText(
                topology_text.scales_statement(self.study.scales[phase], phase)
            )
