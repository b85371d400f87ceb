"""The Reconstruct workspace's export actions."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

import sofcview
from sofcview.gui import saving
from sofcview.gui.reconstruct.workspace import ReconstructWorkspace
from sofcview.gui.saving import Saver


class ReconstructExports(QObject):
    """The dialog has already asked about replacing a file, so each one overwrites."""

    def __init__(self, workspace: ReconstructWorkspace, saver: Saver) -> None:
        super().__init__(workspace)
        self._workspace, self._model, self._saver = workspace, workspace.model, saver
        self.report = QAction("Export report…", self, shortcut=QKeySequence("Ctrl+E"))
        self.volume = QAction("Export volume…", self, shortcut=QKeySequence("Ctrl+Shift+E"))
        self.phase_map = QAction("Export phase map…", self)
        self.actions = [self.report, self.volume, self.phase_map]
        self.report.triggered.connect(self._export_report)
        self.volume.triggered.connect(self._export_volume)
        self.phase_map.triggered.connect(self._export_phase_map)
        workspace.report_button.setDefaultAction(self.report)
        workspace.volume_button.setDefaultAction(self.volume)
        self._model.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        found = self._model.findings
        named = self._model.brighter is not None or bool(
            found.prediction and found.prediction.pores_only
        )
        for action in self.actions:
            is_ready = found.finished if action is self.report else found.reconstruction is not None
            action.setEnabled(named and is_ready)
            waiting = "" if is_ready else "Once the numbers are complete."
            action.setToolTip(waiting if named else "First say which solid is the brighter one.")

    def _suggest(self, ending: str) -> Path:
        assert self._model.entry is not None
        return self._model.entry.suggested_path(f" {ending}")

    def _export_report(self) -> None:
        result, view = self._model.findings.reconstruction, self._workspace.volume_pane.snapshot()
        self._saver.save(
            "report",
            self._suggest("report.pdf"),
            saving.PDF,
            lambda path, progress: sofcview.write_report(result, path, True, view, progress),
        )

    def _export_volume(self) -> None:
        self._saver.save_volume(self._suggest("volume.tif"), self._model.findings.reconstruction)

    def _export_phase_map(self) -> None:
        prediction = self._model.findings.prediction
        self._saver.save(
            "phase map",
            self._suggest("phases.tif"),
            saving.TIFF,
            lambda path, _: sofcview.save_phase_map(prediction, path, overwrite=True),
        )
