"""Telling the user about a fault of ours, and giving them what a bug report needs."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from sofcview.core.errors import describe_failure
from sofcview.gui import style

_log = logging.getLogger(__name__)
_LONGEST_MESSAGE = 400


def display_facts() -> dict[str, str]:
    screens = (
        f"{screen.size().width()} × {screen.size().height()} at {screen.devicePixelRatio():.0%}"
        for screen in QGuiApplication.screens()
    )
    return {"Display": f"{QGuiApplication.platformName()}; {', '.join(screens)}"}


class ReportDialog(QDialog):
    def __init__(self, window: QWidget, failure: str = "") -> None:
        # Its imports would slow each launch by 50 ms.
        from sofcview.workflows.system_report import system_report

        super().__init__(window)
        self.setWindowTitle("Something went wrong" if failure else "System report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 480)
        self.banner = style.Banner()
        if failure:
            self.banner.say(
                f"{failure[:_LONGEST_MESSAGE]}\nThis is a fault in sofcview, and the last step may "
                "not have been done. Your images are untouched. Save the project, and please send "
                "us this report.",
                "error",
            )
        self.report = style.described(QPlainTextEdit(system_report(display_facts())), "Report")
        self.report.setReadOnly(True)
        self.report.setTabChangesFocus(True)
        self.report.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy_button = buttons.addButton("&Copy the report", buttons.ButtonRole.ActionRole)
        self.copy_button.clicked.connect(self._copy)
        buttons.rejected.connect(self.reject)
        note = "Nothing is sent. The report may name your files, but holds no image data."
        layout = QVBoxLayout(self)
        for part in (self.banner, self.report, style.label(note, "hint", wrap=True), buttons):
            layout.addWidget(part)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.report.toPlainText())


class _Announcer(QObject):
    """Exceptions come on any thread, and one in a paint handler comes again and again."""

    failed = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._announced: set[str] = set()
        self.failed.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def note(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        error = error or kind()
        _log.error("Unhandled exception", exc_info=(kind, error, trace))
        self.failed.emit(describe_failure(error))

    def _show(self, failure: str) -> None:
        if failure not in self._announced and self._window.findChild(ReportDialog) is None:
            self._announced.add(failure)
            ReportDialog(self._window, failure).show()


@contextmanager
def reporting_faults(window: QWidget) -> Iterator[None]:
    """Log and show the exceptions that nothing else handles, and log Qt's own warnings."""
    announcer, hooks = _Announcer(window), (sys.excepthook, threading.excepthook)
    sys.excepthook = announcer.note
    threading.excepthook = lambda fault: announcer.note(*fault[:3])
    qInstallMessageHandler(_log_qt_message)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = hooks
        qInstallMessageHandler(None)


def _log_qt_message(kind: QtMsgType, _context: object, message: str) -> None:
    if kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg):
        _log.warning("Qt: %s", message)
