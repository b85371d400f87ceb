"""What a workspace shows until an image is open."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6 import QtGui
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from sofcview.gui import style


class Welcome(QWidget):
    def __init__(
        self,
        heading: str,
        hint: str,
        open_text: str = "Open images…",
        sample_text: str = "Try a simulated sample",
    ) -> None:
        super().__init__()
        title, explanation = style.label(heading), style.label(hint, "hint")
        title.setStyleSheet("font-size: 20pt;")
        explanation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open_button, self.sample_button = QPushButton(open_text), QPushButton(sample_text)
        for button in (self.open_button, self.sample_button):
            button.setMinimumSize(190, 32)
        self._recent: QWidget | None = None
        self.project_buttons: list[QPushButton] = []
        self._layout = layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.addStretch(2)
        for text in (title, explanation):
            layout.addWidget(text, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addLayout(style.row(None, self.open_button, self.sample_button, None))
        layout.addStretch(3)

    def offer(self, text: str, names: Iterable[str], choose: Callable[[str], None]) -> None:
        """A lesser row of buttons, for those who came for something else."""
        buttons = {name: QPushButton(name) for name in names}
        for name, button in buttons.items():
            button.clicked.connect(lambda _, name=name: choose(name))
        place = self._layout.count() - 1
        self._layout.insertLayout(
            place, style.row(None, style.label(text, "hint"), *buttons.values(), None)
        )
        self._layout.insertSpacing(place, 40)

    def list_projects(self, paths: list[Path], choose: Callable[[Path], None]) -> None:
        if self._recent is not None:
            self._recent.deleteLater()
        self._recent = QWidget()
        column = QVBoxLayout(self._recent)
        column.setSpacing(0)
        if paths:
            column.addWidget(style.label("Recent projects", "title"))
        self.project_buttons = [
            QPushButton(path.stem.replace("&", "&&"), flat=True) for path in paths
        ]
        for path, button in zip(paths, self.project_buttons, strict=True):
            button.setToolTip(QtGui.Qt.convertFromPlainText(str(path)))
            button.setStyleSheet("text-align: left; padding: 4px;")
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.clicked.connect(lambda _, path=path: choose(path))
            column.addWidget(button)
        self._layout.insertWidget(
            self._layout.count() - 1, self._recent, 0, Qt.AlignmentFlag.AlignHCenter
        )
