"""A workspace's exports, which its own buttons and the File menu both list."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

REPORT_KEY = "Ctrl+E"


class ExportActions(QObject):
    """The dialog has already asked about replacing a file, so each export overwrites."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.actions: list[QAction] = []

    def add(self, text: str, export: Callable[[], object], key: str = "") -> QAction:
        self.actions.append(action := QAction(text, self, shortcut=QKeySequence(key)))
        action.triggered.connect(lambda: export())
        return action
