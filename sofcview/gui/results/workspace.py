"""Results: what did all my images give, and how do the samples differ?"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QPushButton,
    QSplitter,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.errors import Cancelled, InputError, describe_failure
from sofcview.core.progress import Progress
from sofcview.gui import saving, style
from sofcview.gui.export_actions import REPORT_KEY, ExportActions
from sofcview.gui.image_list import ImageList
from sofcview.gui.job_bar import time_left_text
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.results.sample_plot import SamplePlot
from sofcview.gui.results.table import ResultsTable, quantity_name, remarks
from sofcview.gui.saving import Saver
from sofcview.gui.session import Session
from sofcview.gui.text_table import dress_table
from sofcview.projects.overview import Overview, Row, Status
from sofcview.projects.provenance import overview_of
from sofcview.projects.result import Level
from sofcview.workflows.batch import Levels, run_batch

BATCH, _LISTING = "batch", "list the results"
_REFRESH_MS = 400
_PLANS = {
    "Each image's section: about a second each": Levels(),
    "And each sample in 3D, from all its images": Levels(pools=Level.WHOLE),
    "Each image in 3D: about 15 s each": Levels(Level.WHOLE),
}
_HINT = (
    "Click a row or a dot to choose its image, and double-click a row to open it. Diamonds: each "
    "sample's mean, with its 90 % interval."
)


class ResultsWorkspace(QWidget):
    image_wanted = Signal()

    def __init__(self, pool: JobPool, saver: Saver, images: ImageList, session: Session) -> None:
        super().__init__()
        self._pool, self._saver, self._images, self._session = pool, saver, images, session
        self.overview = Overview("", "", [])
        self.exports = self._add_exports()
        self.run_button = QPushButton("Analyse all")
        self.plans = style.described(QComboBox(), "How far", "What is done already is kept.")
        self.plans.addItems([*_PLANS])
        self.progress_text, self.banner = style.label(role="hint"), style.Banner()
        self.rows, self.table = ResultsTable(), QTableView()
        self.quantities = style.described(QComboBox(), "Quantity")
        self.quantities.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.plot, self.remarks = SamplePlot(), style.label(_HINT, "hint", wrap=True)
        self._lay_out()

        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        for signal in (session.edited, session.result_kept):
            signal.connect(self._refresh_soon)
        session.opened.connect(self._leave_project)
        pool.changed.connect(self._show_state)
        images.entry_chosen.connect(self._show_chosen)
        self.run_button.clicked.connect(self._run_or_stop)
        self.quantities.activated.connect(self._show_chosen)
        self.plot.row_clicked.connect(self._choose)
        self.table.selectionModel().currentChanged.connect(self._follow_cell)
        self.table.activated.connect(lambda _: self.image_wanted.emit())

    def _add_exports(self) -> ExportActions:
        exports, saver = ExportActions(self), self._saver
        exports.add(
            "Export the table…",
            lambda: saver.save_report(self._suggest(".xlsx"), self._current(), saving.TABLES),
        )
        exports.add(
            "Export the project's report…",
            lambda: saver.save_report(self._suggest(" report.pdf"), self._current()),
            REPORT_KEY,
        )
        exports.add("Export this sample's report…", self._export_sample)
        exports.add(
            "Export figures…", lambda: saver.save_figures(self._suggest("").name, self._current())
        )
        exports.add("Copy as command", lambda: saver.copy_command(self._arguments))
        return exports

    def _lay_out(self) -> None:
        table, header = self.table, self.table.horizontalHeader()
        table.setModel(self.rows)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setResizeContentsPrecision(250)
        header.setStretchLastSection(True)
        table.setSortingEnabled(True)
        dress_table(table)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        below = QVBoxLayout(plots := QWidget())
        below.setContentsMargins(0, 0, 0, 0)
        below.addWidget(self.remarks)
        below.addLayout(style.row("Plot", self.quantities, None))
        below.addWidget(self.plot, 1)
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        panes.addWidget(table)
        panes.addWidget(plots)
        panes.setSizes([1100, 900])
        layout = QVBoxLayout(self)
        export_button = style.menu_button("Export", self.exports.actions)
        layout.addLayout(
            style.row(self.run_button, self.plans, self.progress_text, None, export_button)
        )
        layout.addWidget(self.banner)
        layout.addWidget(panes, 1)

    def showEvent(self, _event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self._session.project.entries:
            self._show(Overview("", "", []))
        elif _LISTING in self._pool.jobs:
            self._timer.start()
        else:
            current = self._current()
            self._pool.submit(
                _LISTING,
                "Checking the results",
                lambda job: current(job.progress),
                self._show,
                self._explain,
            )

    def _leave_project(self) -> None:
        for key in (BATCH, _LISTING):
            self._pool.drop(key)
        self._show(Overview("", "", []))

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _current(self) -> Callable[[Progress], Overview]:
        """For a job. It looks at the files again, so that nothing stale is shown or exported."""
        project, file = self._session.project.copy(), self._session.file
        return lambda progress: overview_of(project, file, progress)

    def _show(self, overview: Overview) -> None:
        self.overview, keys = overview, self.rows.keys
        scrolled = self.table.horizontalScrollBar().value(), self.table.verticalScrollBar().value()
        self.rows.show_rows([row for s in overview.samples for row in (*s.images, s.pool) if row])
        if self.rows.keys != keys or not keys:
            self.table.horizontalHeader().resizeSections(QHeaderView.ResizeMode.ResizeToContents)
            chosen = self.quantities.currentData() or "tpb_per_um2"
            self.quantities.clear()
            for key in self.rows.keys:
                self.quantities.addItem(quantity_name(key), key)
            self.quantities.setCurrentIndex(max(self.quantities.findData(chosen), 0))
        self._show_chosen()
        self.table.horizontalScrollBar().setValue(scrolled[0])
        self.table.verticalScrollBar().setValue(scrolled[1])
        self._show_state()
        troubled = [row for row in self.rows.rows if row.message and row.status is not Status.STALE]
        more = f" {len(troubled) - 1} more are marked in the table." * (len(troubled) > 1)
        self.banner.say(f"{troubled[0].message}{more}" if troubled else "", "warning")

    def _show_state(self) -> None:
        is_running, rows = BATCH in self._pool.jobs, self.rows.rows
        self.run_button.setText("Stop" if is_running else "Analyse all")
        self.run_button.setEnabled(bool(rows))
        self.plans.setEnabled(not is_running)
        for action in self.exports.actions:
            action.setEnabled(any(row.result for row in rows))
        if not is_running:
            done, model = sum(row.result is not None for row in rows), self._session.project.model
            self.progress_text.setText(
                f"{done} of {len(rows)} have a current result, with the model {model}."
                if rows
                else "Open some images first."
            )

    def _show_chosen(self) -> None:
        entry, index = self._images.current, self.table.currentIndex()
        owners = [row.owner for row in self.rows.rows]
        if (
            entry is not None
            and entry.id in owners
            and not (index.isValid() and owners[index.row()] in (entry.id, entry.sample.id))
        ):
            with QSignalBlocker(self.table.selectionModel()):
                self.table.selectRow(owners.index(entry.id))
            self.table.viewport().update()
        index = self.table.currentIndex()
        row = self.rows.rows[index.row()] if index.isValid() else None
        self.remarks.setText((row and remarks(row)) or _HINT)
        self.plot.show_samples(self.overview.samples, self.quantities.currentData(), row)

    def _follow_cell(self) -> None:
        if (index := self.table.currentIndex()).isValid():
            if (key := self.rows.key_at(index.column())) is not None:
                self.quantities.setCurrentIndex(self.quantities.findData(key))
            self._choose(self.rows.rows[index.row()])

    def _choose(self, row: Row) -> None:
        for entry in self._session.project.entries:
            if row.owner in (entry.id, entry.sample.id):
                self._images.choose(entry.source)
                break
        self._show_chosen()

    def _run_or_stop(self) -> None:
        if BATCH in self._pool.jobs:
            self._pool.cancel(BATCH)
            return
        project, file, plan = (
            self._session.project.copy(),
            self._session.file,
            _PLANS[self.plans.currentText()],
        )
        started = time.monotonic()

        def tell(done: int, total: int) -> None:
            left_s = (time.monotonic() - started) * (total - done) / done
            self.progress_text.setText(f"{done} of {total} done; {time_left_text(left_s)}.")
            self._refresh_soon()

        def work(job: Job) -> None:
            run_batch(
                project,
                file,
                plan,
                job.progress,
                on_kept=lambda *counts: job.deliver(tell, *counts),
            )

        self.progress_text.setText("Starting…")
        self._pool.submit(BATCH, "Analysing", work, lambda _: self.refresh(), self._explain)

    def _explain(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.banner.say(describe_failure(error), "error")

    def _suggest(self, ending: str) -> Path:
        path = self._session.path or Path.home() / "results"
        return path.with_name(path.stem + ending)

    def _export_sample(self) -> None:
        if (entry := self._images.current) is not None:
            place, current = self._session.project.samples.index(entry.sample), self._current()
            name = f"{saving.file_name(entry.sample.name)} report.pdf"
            self._saver.save_report(
                self._suggest("").with_name(name), lambda progress: current(progress).samples[place]
            )

    def _arguments(self) -> list[Any]:
        if self._session.path is None:
            raise InputError(
                "Save the project first: the command takes all its settings from that file."
            )
        plan = _PLANS[self.plans.currentText()]
        level = (
            ["--level", plan.images.name.lower()]
            if plan.images and plan.images is not Level.SECTION
            else []
        )
        return [
            "batch",
            self._session.path,
            *level,
            *["--pool"] * bool(plan.pools),
            "-o",
            "results.xlsx",
        ]
