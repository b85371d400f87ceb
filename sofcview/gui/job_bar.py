"""The running jobs, along the bottom of the window."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from sofcview.gui import style
from sofcview.gui.jobs import Job, JobPool

_MOST_SHOWN = 3


def time_left_text(seconds: float) -> str:
    return f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {seconds:.0f} s left"


class _JobRow(QWidget):
    def __init__(self, pool: JobPool) -> None:
        super().__init__()
        self.job: Job | None = None
        self._pool = pool
        self._text = style.label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(110, 12)
        self.cancel_button = QToolButton()
        self.cancel_button.setText("Cancel")
        self.cancel_button.clicked.connect(self._cancel)
        self.setLayout(layout := style.row(self._text, self._bar, self.cancel_button))
        layout.setContentsMargins(8, 0, 0, 0)

    def follow(self, job: Job | None) -> None:
        self.job = job
        self.setVisible(job is not None)
        if job is not None:
            self._text.setText(job.activity or job.title)
            self._bar.setValue(round(100 * job.share_done))

    def _cancel(self) -> None:
        if self.job is not None:
            self._pool.cancel(self.job.key)


class JobBar(QWidget):
    def __init__(self, pool: JobPool) -> None:
        super().__init__(minimumHeight=26)
        self._pool = pool
        self.rows = [_JobRow(pool) for _ in range(_MOST_SHOWN)]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addStretch()
        for row in self.rows:
            layout.addWidget(row)
        # Polled, so that a job may report as often as it likes and a short one never shows. Moving
        # a progress bar also paints the whole window there and then.
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        pool.changed.connect(self._wake)
        self._refresh()

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        jobs = list(self._pool.jobs.values())
        for index, row in enumerate(self.rows):
            row.follow(jobs[index] if index < len(jobs) else None)
        if not jobs:
            self._timer.stop()
