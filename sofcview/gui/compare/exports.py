"""The Compare workspace's export actions."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.gui.compare.model import CompareModel
from sofcview.gui.saving import Saver
from sofcview.inference.reconstruction import predicted_volume
from sofcview.microstructure.choices import VolumeChoices
from sofcview.projects import commands
from sofcview.projects.library import Project
from sofcview.report.comparison_text import LETTERS
from sofcview.workflows.export import volume_facts


class CompareExports(QObject):
    def __init__(self, model: CompareModel, saver: Saver, project: Project) -> None:
        super().__init__(model)
        self._model, self._saver, self._project = model, saver, project
        self.report = QAction("Export report…", self, shortcut=QKeySequence("Ctrl+E"))
        self.figures, self.command = (
            QAction("Export figures…", self),
            QAction("Copy as command", self),
        )
        self.volumes = [QAction(f"Export volume {letter}…", self) for letter in LETTERS]
        self.actions = [self.report, self.figures, *self.volumes, self.command]
        self.report.triggered.connect(
            lambda: saver.save_report(Path.home() / "comparison.pdf", model.checked())
        )
        self.figures.triggered.connect(lambda: saver.save_figures("comparison", model.checked()))
        self.command.triggered.connect(lambda: saver.copy_command(self._arguments))
        for side, action in enumerate(self.volumes):
            action.triggered.connect(lambda _, side=side: self._export_volume(side))
        model.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for action in (self.report, self.figures, self.command):
            action.setEnabled(self._model.found.finished)
        for action, volume in zip(self.volumes, self._model.found.volumes, strict=True):
            action.setEnabled(volume is not None)

    def _export_volume(self, side: int) -> None:
        subject, shown = self._model.subjects[side], self._model.found.volumes[side]
        assert subject is not None and shown is not None

        def make(progress: Progress) -> tuple[Volume, dict[str, Any]]:
            """A given volume at its own voxel size, and a predicted one as it was compared."""
            made = subject.make(progress.part(0, 0.6))
            if isinstance(made, Volume):
                return made, {}
            volume = predicted_volume(
                made, VolumeChoices(voxel_nm=shown.voxel_nm), progress.part(0.6, 1)
            )
            return volume, volume_facts(made.prediction, made.used.value) | {
                "seed": 0,
                "top_face": None,
            }

        self._saver.save_volume(Path.home() / f"volume {LETTERS[side]}.tif", make)

    def _arguments(self) -> list[str]:
        found, words = self._model.found.comparison, ["compare"]
        assert found is not None
        for subject, side in zip(self._model.subjects, found.sides, strict=True):
            assert subject is not None
            own = subject.arguments(side.analysis.result.brighter if side.analysis else None)
            if own == ["--round-trip"] and subject.inputs[0] != self._model.subjects[0]:
                raise InputError("The command predicts from a simulated image of side A alone.")
            words += own
        axis = None if found.axis == "z" else found.axis
        return [
            *words,
            *commands.option("axis", axis),
            *commands.model_option(self._project.model),
            "-o",
            "comparison.pdf",
        ]
