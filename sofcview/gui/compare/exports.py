"""The Compare workspace's export actions."""

from functools import partial
from pathlib import Path
from typing import Any

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.gui.compare.model import CompareModel
from sofcview.gui.export_actions import REPORT_KEY, ExportActions
from sofcview.gui.saving import Saver, known_arguments
from sofcview.inference.reconstruction import predicted_volume
from sofcview.microstructure.choices import VolumeChoices
from sofcview.projects import commands
from sofcview.projects.library import Project
from sofcview.report.comparison_text import LETTERS
from sofcview.workflows.export import volume_facts


class CompareExports(ExportActions):
    def __init__(self, model: CompareModel, saver: Saver, project: Project) -> None:
        super().__init__(model)
        self._model, self._saver, self._project = model, saver, project
        self.report = self.add("Export report…", self._export_report, REPORT_KEY)
        self.figures = self.add("Export figures…", self._export_figures)
        self.volumes = [
            self.add(f"Export volume {letter}…", partial(self._export_volume, side))
            for side, letter in enumerate(LETTERS)
        ]
        self.command = self.add("Copy as command", lambda: saver.copy_command(self._arguments))
        model.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for action in (self.report, self.figures, self.command):
            action.setEnabled(self._model.found.finished)
        for action, volume in zip(self.volumes, self._model.found.volumes, strict=True):
            action.setEnabled(volume is not None)

    def _export_report(self) -> None:
        folders = [sample.folder for sample in self._project.samples if sample.folder]
        suggestion = next(iter(folders), Path.home()) / "comparison.pdf"
        arguments = known_arguments(self._arguments)
        self._saver.save_report(suggestion, self._model.checked(), arguments=arguments)

    def _export_figures(self) -> None:
        arguments = known_arguments(self._arguments)
        self._saver.save_figures("comparison", self._model.checked(), arguments=arguments)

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
