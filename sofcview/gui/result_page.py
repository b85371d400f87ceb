"""A result, or the reason why there is none yet. Only a page on show is built and filled."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sofcview.gui import style

Content = TypeVar("Content", bound=QWidget)


class ResultPage(QStackedWidget, Generic[Content]):
    def __init__(self, build: Callable[[], Content]) -> None:
        super().__init__()
        self.placeholder = style.label(role="placeholder", wrap=True)
        self.addWidget(self.placeholder)
        self._build = build
        self.content: Content | None = None
        self._waiting: Callable[[Content], None] | None = None

    def clear(self, reason: str) -> None:
        self._waiting = None
        self.placeholder.setText(reason)
        self.setCurrentWidget(self.placeholder)

    def fill(self, fill: Callable[[Content], None]) -> None:
        self._waiting = fill
        if self.isVisible():
            self._catch_up()

    def showEvent(self, _event: QShowEvent) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self._waiting is not None:
            if self.content is None:
                self.content = self._build()
                self.addWidget(self.content)
            self._waiting(self.content)
            self._waiting = None
            self.setCurrentWidget(self.content)
