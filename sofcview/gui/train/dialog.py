"""Train for my microscope: choose the conditions, watch the loss, read the evaluation."""

import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.errors import Cancelled, InputError, describe_failure
from sofcview.files import model_folders
from sofcview.gui import style
from sofcview.gui.job_bar import time_left_text
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.text_table import TextTable
from sofcview.gui.train.form import ConditionsForm
from sofcview.gui.train.loss_plot import LossPlot
from sofcview.report import evaluation_tables
from sofcview.training.order import Order
from sofcview.workflows.train import missing_for_training, own_model_folder, train

JOB = "train"
_LEAST_PACED_S = 10
_INTRODUCTION = (
    "sofcview simulates images like yours, adapts the default model to them, and tests it on "
    "others. On two cores that takes about 15 minutes; you can close this and keep working."
)
_COLUMNS = (
    "Mean prediction: the error of ignoring the image. Inside: true values within the intervals."
)


class TrainDialog(QDialog):
    trained = Signal()
    use_requested = Signal(str)

    def __init__(self, pool: JobPool, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train for my microscope")
        self.resize(1020, 600)
        self._pool = pool
        self.order = Order()
        self._folder: Path | None = None
        # The times and shares done, within the present stage.
        self._stage, self._marks = "", list[tuple[float, float]]()
        self.name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.name.setAccessibleName("The model's name")
        self.name.setToolTip("Type a name. The list holds trainings that you can carry on.")
        self.form, self.banner, self.loss_plot = ConditionsForm(), style.Banner(), LossPlot()
        self.parameters, self.descriptors = TextTable(), TextTable()
        self.tabs = QTabWidget()
        self.tabs.addTab(self.loss_plot, "Loss")
        self.tabs.addTab(self.descriptors, "Descriptor errors")
        self.tabs.addTab(self.parameters, "Parameter errors")
        self._bar, self._activity = QProgressBar(), style.label(role="hint")
        self.start_button, self.use_button = QPushButton(), QPushButton("Use this model")
        self.report_button, close = QPushButton("Open its report"), QPushButton("Close")

        left, right = QVBoxLayout(), QVBoxLayout()
        left.addLayout(name_row := style.row("Name", self.name))
        name_row.setStretch(1, 1)
        left.addWidget(self.form)
        left.addStretch()
        right.addWidget(self.banner)
        right.addWidget(self.tabs, 1)
        right.addWidget(self._activity)
        right.addWidget(self._bar)
        right.addLayout(
            style.row(self.start_button, self.use_button, self.report_button, None, close)
        )
        layout = QHBoxLayout(self)
        layout.addLayout(left)
        layout.addLayout(right, 1)
        # Enter in a number's box must not start the training.
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)

        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._show_progress)
        self.start_button.clicked.connect(self._start_or_cancel)
        self.use_button.clicked.connect(self._use)
        self.report_button.clicked.connect(self._open_report)
        close.clicked.connect(self.hide)
        self.name.currentTextChanged.connect(self._recall)
        self._unfinished: dict[str, Order] = {}
        self._list_unfinished()
        self.name.setCurrentText(next(iter(self._unfinished), "My microscope"))
        problem = missing_for_training()
        self.banner.say(problem or _INTRODUCTION, "error" if problem else "prompt")
        self._show_state()

    def _list_unfinished(self) -> None:
        typed = self.name.currentText()
        self._unfinished = {n: Order.of(o) for n, o in model_folders.unfinished_orders().items()}
        self.name.clear()
        self.name.addItems(list(self._unfinished))
        self.name.setCurrentText(typed)

    def _recall(self, name: str) -> None:
        if name.strip() in self._unfinished:
            self.order = self._unfinished[name.strip()]
            self.form.set_conditions(self.order.conditions)
        self._show_state()

    def _start_or_cancel(self) -> None:
        if JOB in self._pool.jobs:
            self._pool.cancel(JOB)
            return
        name = self.name.currentText().strip()
        try:
            order = replace(self.order, conditions=self.form.conditions())
            exists = (own_model_folder(name) / model_folders.RECORD_FILE).exists()
        except InputError as error:
            self.banner.say(str(error), "error")
            return
        earlier = self._unfinished.get(name)
        replaces = earlier != order if earlier else exists
        if replaces and not self._may_replace(name, "unfinished training" if earlier else "model"):
            return

        def work(job: Job) -> Path:
            return train(
                name,
                order,
                overwrite=replaces or exists,
                progress=job.progress,
                on_losses=lambda *both: job.deliver(self.loss_plot.show_losses, *both),
            )

        self._folder, self._stage, self._marks = None, "Starting", []
        self.loss_plot.reset()
        self.banner.say(_INTRODUCTION, "prompt")
        self._pool.submit(JOB, "Training", work, self._finish, self._stop)
        self._show_state()

    def _may_replace(self, name: str, what: str) -> bool:
        answer = QMessageBox.question(self, self.windowTitle(), f"Replace the {what} '{name}'?")
        return answer == QMessageBox.StandardButton.Yes

    def _finish(self, folder: Path) -> None:
        self._folder = folder
        record = model_folders.read_model_evaluation(folder)
        assert record is not None
        for table, rows in (
            (self.parameters, evaluation_tables.parameter_rows(record)),
            (self.descriptors, evaluation_tables.descriptor_rows(record)),
        ):
            table.show_rows(rows, {row[0]: _COLUMNS for row in rows})
        summary = " ".join(evaluation_tables.summary_sentences(record))
        self.banner.say(f"'{folder.name}' is now in the model list. {summary}", "prompt")
        self._list_unfinished()
        self._show_state()
        self.tabs.setCurrentWidget(self.descriptors)
        self.trained.emit()
        self.show()

    def _stop(self, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self.banner.say("Stopped. The work so far is kept, even after you quit.", "prompt")
        else:
            self.banner.say(describe_failure(error), "error")
            self.show()
        self._list_unfinished()
        self._show_state()

    def _show_state(self) -> None:
        running, finished = JOB in self._pool.jobs, self._folder is not None
        resumable = self.name.currentText().strip() in self._unfinished
        self.start_button.setText("Cancel" if running else "Carry on" if resumable else "Train")
        self.start_button.setEnabled(missing_for_training() is None)
        widget: QWidget
        for widget in (self.name, self.form):
            widget.setEnabled(not running)
        for widget in (self.use_button, self.report_button):
            widget.setVisible(finished)
        for tab in (1, 2):
            self.tabs.setTabVisible(tab, finished)
        for widget in (self._bar, self._activity):
            widget.setVisible(running)
        (self._timer.start if running else self._timer.stop)()

    def _show_progress(self) -> None:
        if (job := self._pool.jobs.get(JOB)) is None:
            return
        if job.activity not in ("", self._stage):
            self._stage, self._marks = job.activity, []
        self._marks.append((now := time.monotonic(), job.share_done))
        # A stage that is carried on begins with a leap.
        then, share_then = self._marks[len(self._marks) // 2]
        text = self._stage
        if now - then > _LEAST_PACED_S and job.share_done > share_then:
            left_s = (now - then) * (1 - job.share_done) / (job.share_done - share_then)
            text += f"; {time_left_text(left_s)} at this pace"
        self._bar.setValue(round(100 * job.share_done))
        self._activity.setText(text)

    def _use(self) -> None:
        assert self._folder is not None
        self.use_requested.emit(self._folder.name)
        self.hide()

    def _open_report(self) -> None:
        assert self._folder is not None
        path = self._folder / model_folders.EVALUATION_FOLDER / model_folders.EVALUATION_PDF
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
