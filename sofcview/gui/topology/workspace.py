"""Topology: what do this image's diagrams say, and where in the image is that point?"""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from sofcview.gui import style
from sofcview.gui.calibration_bar import LENGTHS_IN_PIXELS, SHOWN_NOTICES, CalibrationBar
from sofcview.gui.figure_pane import FigurePane
from sofcview.gui.image_list import ImageList
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.saving import Saver
from sofcview.gui.text_table import TextTable
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.gui.topology.controls import PreparationBox, ScalesBox
from sofcview.gui.topology.diagram_view import DiagramView
from sofcview.gui.topology.exports import TopologyExports
from sofcview.gui.topology.image_pane import ImagePane
from sofcview.gui.topology.model import TopologyModel
from sofcview.gui.topology.phase_buttons import PhaseButtons
from sofcview.gui.welcome import Welcome
from sofcview.projects.library import Entry
from sofcview.report import topology_text as text
from sofcview.report.topology_figures import width_figure
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.features import KINDS
from sofcview.topology.settings import PHASES
from sofcview.workflows.sample_study import sample_image

HOW_TO_SELECT = "Click or lasso pairs in a diagram, click the image, or click a row of the table."
_HIGHLIGHT_JOB, _DISORDER_JOB = "highlight", "disorder"
# More would hide the image.
_MOST_DOTS = 1500
# By degree, which pairs.
Selection = dict[int, np.ndarray]


class TopologyWorkspace(QStackedWidget):
    def __init__(
        self, pool: JobPool, saver: Saver, images: ImageList, choices: TopologyChoices
    ) -> None:
        super().__init__()
        self._pool, self._images, self._choices = pool, images, choices
        self.model = TopologyModel(pool, choices)
        self.exports = TopologyExports(self.model, saver)
        self._drawn: TopologyAnalysis | None = None
        self._drawn_entry: Entry | None = None
        self.selection: Selection = {}
        self.welcome = Welcome(
            "Domains, rings and arcs of a two-phase pattern",
            "Drop STEM, SEM or AFM images of mazes, stripes or dots here, as they were saved.",
        )
        self.banner = style.Banner()
        self.image_pane, self.diagram_views = ImagePane(), (DiagramView(0), DiagramView(1))
        self.phases = PhaseButtons(choices)
        self.facts = CalibrationBar(images, self.image_pane.original)
        self.widths, self.table = FigurePane(pool, 100), TextTable()
        self.selected, self.footnote = (
            style.label(HOW_TO_SELECT, "hint"),
            style.label(role="hint", wrap=True),
        )
        self.preparation, self.scales = PreparationBox(choices), ScalesBox(choices)
        self.addWidget(self.welcome)
        self.addWidget(self._lay_out())

        self.model.changed.connect(self._draw)
        choices.changed.connect(self._follow_choices)
        self.welcome.sample_button.clicked.connect(self._open_sample)
        self.facts.changed.connect(lambda: self.model.show(self.model.entry))
        for rejected in (self.facts.pixel_size.rejected, self.scales.rejected):
            rejected.connect(lambda message: self.banner.say(message, "error"))
        self.banner.clicked.connect(lambda: self.model.show(self.model.entry, again=True))
        self.image_pane.region_drawn.connect(self.model.set_region)
        self.image_pane.marks_box.clicked.connect(self.model.set_marks_masked)
        self.image_pane.pixel_clicked.connect(self._select_at)
        self.image_pane.disorder_box.toggled.connect(self._draw_disorder)
        self.table.cellClicked.connect(self._select_row)
        enter = QShortcut(QKeySequence("Return"), self.table)
        enter.setContext(Qt.ShortcutContext.WidgetShortcut)
        enter.activated.connect(lambda: self._select_row(max(self.table.currentRow(), 0), 0))
        for view in self.diagram_views:
            view.pairs_chosen.connect(
                lambda degree, chosen: self._select(lambda _: {degree: chosen})
            )

    def _lay_out(self) -> QWidget:
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(TextTable.SelectionMode.SingleSelection)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # In so narrow a pane, its two plots are one above the other.
        self.widths.setMinimumHeight(270)
        side = QVBoxLayout(panel := QWidget())
        side.setContentsMargins(4, 0, 0, 0)
        for widget in (self.table, self.footnote, self.widths, self.preparation, self.scales):
            side.addWidget(widget, int(widget is self.widths))
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(panel)
        scroller.setMinimumWidth(panel.minimumSizeHint().width() + 16)

        plots = QVBoxLayout(lower := QWidget())
        plots.setContentsMargins(0, 0, 0, 0)
        self.selected.setMinimumWidth(40)
        plots.addWidget(self.selected)
        plots.addLayout(style.row(*self.diagram_views), 1)
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        panes.addWidget(self.image_pane)
        panes.addWidget(lower)
        panes.setSizes([1150, 950])
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(panes)
        halves.addWidget(scroller)
        halves.setStretchFactor(0, 1)
        halves.setSizes([2000, 410])

        layout = QVBoxLayout(page := QWidget())
        export = style.menu_button("Export", self.exports.actions)
        layout.addLayout(style.row(self.phases, self.facts, None, export))
        layout.addWidget(self.banner)
        layout.addWidget(halves, 1)
        return page

    def showEvent(self, _event: QShowEvent) -> None:
        if self._choices.picked is not None:
            self._select_kind(self._choices.picked)

    def _follow_choices(self) -> None:
        # Out of sight, the window calls `show` once this workspace is chosen again.
        if self.isVisible():
            self.model.show(self.model.entry)

    def _open_sample(self) -> None:
        self._pool.submit(
            "sample image",
            "Drawing the sample",
            lambda _: sample_image(),
            lambda image: self._images.add_image(image, "Simulated pattern"),
        )

    def _draw(self) -> None:
        model, entry = self.model, self.model.entry
        self.setCurrentIndex(0 if entry is None else 1)
        if entry is None:
            return
        analysis = model.analysis
        self.facts.show_entry(entry, model.micrograph)
        self.image_pane.show_micrograph(model.micrograph, entry.name)
        self.image_pane.show_region(entry.region)
        self.image_pane.show_pattern(
            model.pattern, self._choices.phase, analysis.survey.area_share if analysis else None
        )
        self.preparation.show_binarisation(model.pattern.binarisation if model.pattern else None)
        self._draw_table()
        if model.failure is not None:
            self.banner.say_failure(model.failure)
        elif analysis is not None:
            self._draw_notices(analysis)
        if analysis is not self._drawn or entry is not self._drawn_entry or model.failure:
            self._draw_analysis(
                analysis, wipe=entry is not self._drawn_entry or bool(model.failure)
            )
            self._drawn, self._drawn_entry = analysis, entry

    def _draw_analysis(self, analysis: TopologyAnalysis | None, wipe: bool) -> None:
        """While a slider moves, the last diagrams stay, greyed, until the next are ready."""
        for widget in (*self.diagram_views, self.table):
            widget.setEnabled(analysis is not None)
        if analysis is not None:
            for view, diagram in zip(self.diagram_views, analysis.diagrams, strict=True):
                view.show_diagram(diagram, analysis.scales)
            self.widths.draw(lambda size: width_figure(analysis, size))
            self.scales.show_scales(analysis.scales)
        elif wipe:
            for view in self.diagram_views:
                view.show_nothing()
            self.widths.say("")
            if self.model.failure is None:
                self.banner.say("")
        self._pool.drop(_HIGHLIGHT_JOB)
        self._show_selection({}, None)
        if self._choices.picked is not None:
            self._select_kind(self._choices.picked)
        self._draw_disorder()

    def _draw_table(self) -> None:
        analyses, analysis = self.model.analyses, self.model.analysis
        self.table.show_rows(
            text.feature_rows(
                {p: analyses[p].features if p in analyses else None for p in PHASES},
                self.model.pattern.unit if self.model.pattern else "nm",
            )
        )
        self.table.fit_height()
        for row, kind in enumerate(KINDS.values()):
            for column in range(self.table.columnCount()):
                if item := self.table.item(row, column):
                    item.setToolTip(text.DENSITIES if column in (2, 4) else f"{kind.meaning}.")
        if analysis is not None:
            scales, study = analysis.scales, self.model.study
            shared = (
                f"Shared with the study “{study.name}”. "
                if study and not scales.paper_preset
                else ""
            )
            self.footnote.setText(
                f"Small below {scales.characteristic:.3g} {scales.unit}; lifetime floor "
                f"{scales.lifetime_floor:.3g} {scales.unit} ({analysis.phase} phase). {shared}"
                f"{text.comparability(scales)}"
            )

    def _draw_notices(self, analysis: TopologyAnalysis) -> None:
        notices = {k: line for k, line in analysis.notices().items() if k not in SHOWN_NOTICES}
        lines = [
            LENGTHS_IN_PIXELS if name == "no_pixel_size" else line for name, line in notices.items()
        ]
        self.banner.say("\n".join(lines), "prompt" if lines == [LENGTHS_IN_PIXELS] else "warning")

    def _draw_disorder(self) -> None:
        self._pool.drop(_DISORDER_JOB)
        self.image_pane.show_disorder(None)
        if (analysis := self.model.analysis) and self.image_pane.disorder_box.isChecked():
            show = self.image_pane.show_disorder
            self._pool.submit(_DISORDER_JOB, "Mapping", lambda _: analysis.disorder_map(), show)

    def _select_row(self, row: int, column: int) -> None:
        kind, phase = list(KINDS)[row], PHASES[(column - 1) // 2] if column else self._choices.phase
        if phase != self._choices.phase:
            self._choices.picked = kind
            self._choices.set_phase(phase)
        elif kind == self._choices.picked:
            self._select(lambda _: {})
        else:
            self._select_kind(kind)

    def _select_kind(self, kind: str) -> None:
        self.table.selectRow(list(KINDS).index(kind))
        self._select(lambda analysis: {KINDS[kind].degree: analysis.pairs_of(kind)}, kind)

    def _select_at(self, row: int, column: int) -> None:
        self._select(lambda analysis: {d: analysis.pairs_at(d, row, column) for d in (0, 1)})

    def _select(
        self, choose: Callable[[TopologyAnalysis], Selection], kind: str | None = None
    ) -> None:
        self._choices.picked, analysis = kind, self.model.analysis
        if kind is None:
            self.table.clearSelection()
        if analysis is None:
            return

        def work(_job: Job) -> tuple[Selection, np.ndarray | None]:
            selection = {d: chosen for d, chosen in choose(analysis).items() if chosen.any()}
            paintings = [analysis.paint(degree, chosen) for degree, chosen in selection.items()]
            return selection, np.maximum.reduce(paintings) if paintings else None

        self._pool.submit(
            _HIGHLIGHT_JOB, "Finding", work, lambda found: self._show_selection(*found)
        )

    def _show_selection(self, selection: Selection, painting: np.ndarray | None) -> None:
        self.selection, analysis = selection, self.model.analysis
        for degree, view in enumerate(self.diagram_views):
            view.show_chosen(selection.get(degree))
        if analysis is None or not selection:
            self.image_pane.show_highlight(None)
            self.selected.setText(HOW_TO_SELECT)
            return
        pairs = [analysis.diagrams[degree].only(chosen) for degree, chosen in selection.items()]
        dots = np.concatenate([np.column_stack([each.columns, each.rows]) for each in pairs])
        self.image_pane.show_highlight(painting, dots if len(dots) <= _MOST_DOTS else None)
        self.selected.setText(text.selection_statement(analysis, selection))
