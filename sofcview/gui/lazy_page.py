"""A workspace that is loaded and built on first use, which keeps the launch quick."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sofcview.core.errors import Cancelled, describe_failure
from sofcview.gui import style
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.loading import loading_for_good


class LazyPage(QStackedWidget):
    def __init__(
        self, pool: JobPool, load: Callable[[Job], None], build: Callable[[], QWidget]
    ) -> None:
        super().__init__()
        self._pool, self._load, self._build = pool, load, build
        self.failure = ""
        self._placeholder = style.label(role="placeholder", wrap=True)
        self.addWidget(self._placeholder)

    @property
    def is_ready(self) -> bool:
        return self.currentWidget() is not self._placeholder

    def showEvent(self, event: QShowEvent) -> None:
        if self.count() == 1 and self not in self._pool.jobs:
            self.failure = ""
            self._placeholder.setText("Getting ready…")
            self._pool.submit(self, "Getting ready", self._work, self._add_workspace, self._explain)

    def _work(self, job: Job) -> None:
        with loading_for_good():
            self._load(job)

    def _add_workspace(self, _: None) -> None:
        # Building and first painting it in one turn of the event loop would stall the window.
        page = self.addWidget(self._build())
        QTimer.singleShot(10, self, lambda: self.setCurrentIndex(page))

    def _explain(self, error: BaseException) -> None:
        retry = " Open this tab again to carry on." if isinstance(error, Cancelled) else ""
        self.failure = describe_failure(error)
        self._placeholder.setText(self.failure + retry)
