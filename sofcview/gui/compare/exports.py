"""The Compare workspace's export actions."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

import sofcview
from sofcview.files.tables import write_csv
from sofcview.gui import saving
from sofcview.gui.compare.model import CompareModel
from sofcview.gui.saving import Saver
from sofcview.report.comparison_text import LETTERS, difference_table


class CompareExports(QObject):
    def __init__(self, model: CompareModel, saver: Saver) -> None:
        super().__init__(model)
        self._model, self._saver = model, saver
        self.report = QAction("Export report…", self, shortcut=QKeySequence("Ctrl+E"))
        self.table = QAction("Export the differences as CSV…", self)
        self.volumes = [QAction(f"Export volume {letter}…", self) for letter in LETTERS]
        self.actions = [self.report, self.table, *self.volumes]
        self.report.triggered.connect(self._export_report)
        self.table.triggered.connect(self._export_table)
        for side, action in enumerate(self.volumes):
            action.triggered.connect(lambda _, side=side: self._export_volume(side))
        model.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        found = self._model.found
        for action in (self.report, self.table):
            action.setEnabled(found.finished)
        for action, volume, subject in zip(
            self.volumes, found.volumes, self._model.subjects, strict=True
        ):
            is_given = subject is not None and subject.volume is not None
            action.setEnabled(is_given or (volume is not None and found.comparison is not None))

    def _export_report(self) -> None:
        found = self._model.found.comparison
        self._saver.save(
            "comparison",
            Path.home() / "comparison.pdf",
            saving.PDF,
            lambda path, progress: sofcview.write_comparison(found, path, True, progress),
        )

    def _export_table(self) -> None:
        found = self._model.found.comparison
        assert found is not None
        self._saver.save(
            "differences",
            Path.home() / "differences.csv",
            saving.CSV,
            lambda path, _: write_csv(path, difference_table(found), True),
        )

    def _export_volume(self, side: int) -> None:
        subject, comparison = self._model.subjects[side], self._model.found.comparison
        assert subject is not None
        predicted = comparison.sides[side].reconstruction if comparison else None
        self._saver.save_volume(
            Path.home() / f"volume {LETTERS[side]}.tif", predicted or subject.volume
        )
