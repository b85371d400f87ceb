"""The Reconstruct workspace's export actions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import sofcview
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.gui import saving
from sofcview.gui.export_actions import REPORT_KEY, ExportActions
from sofcview.gui.reconstruct.finding_out import whole_volume
from sofcview.gui.reconstruct.workspace import ReconstructWorkspace
from sofcview.gui.saving import Saver
from sofcview.projects.commands import reconstruct_arguments
from sofcview.projects.result import Analysis


class ReconstructExports(ExportActions):
    def __init__(self, workspace: ReconstructWorkspace, saver: Saver) -> None:
        super().__init__(workspace)
        self._workspace, self._model, self._saver = workspace, workspace.model, saver
        self.report = self.add("Export report…", self._export_report, REPORT_KEY)
        self.volume = self.add("Export volume…", self._export_volume, "Ctrl+Shift+E")
        self.phase_map = self.add("Export phase map…", self._export_phase_map)
        self.figures = self.add(
            "Export figures…",
            lambda: saver.save_figures(self._suggest("").name.strip(), self._checked()),
        )
        self.command = self.add("Copy as command", lambda: saver.copy_command(self._arguments))
        workspace.report_button.setDefaultAction(self.report)
        workspace.more_exports.addActions(self.actions[1:])
        self._model.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        found = self._model.findings
        is_named = found.result is None or found.result.solids_named
        for action in self.actions:
            is_ready = found.result is not None and not (
                found.is_missing and action in (self.volume, self.phase_map)
            )
            if action in (self.report, self.figures):
                is_ready = is_ready and (found.finished or found.failure is not None)
            action.setEnabled(is_named and is_ready)
            waiting = "" if is_ready else "Once the numbers are complete."
            action.setToolTip(waiting if is_named else "First say which solid is the brighter one.")

    @property
    def _analysis(self) -> Analysis:
        assert self._model.findings.analysis is not None
        return self._model.findings.analysis

    def _suggest(self, ending: str) -> Path:
        entry = self._model.entry
        assert entry is not None
        path = entry.suggested_path(f" {ending}")
        return (
            path.with_name(f"{saving.file_name(entry.sample.name)} {ending}")
            if len(self._model.pooled) > 1
            else path
        )

    def _checked(self) -> Callable[[Progress], Analysis]:
        analysis, check = self._analysis, self._model.checker()

        def checked(_progress: Progress) -> Analysis:
            check()
            return analysis

        return checked

    def _arguments(self) -> list[str]:
        """With the files where they are now."""
        return reconstruct_arguments(self._model.recipe(), self._analysis.result.brighter)

    def _export_report(self) -> None:
        # The report has a picture of the volume anyway.
        pane = self._workspace.volume_pane
        view = pane.snapshot() if pane.is_arranged else None
        self._saver.save_report(self._suggest("report.pdf"), self._checked(), view=view)

    def _export_volume(self) -> None:
        checked, predict, at_hand = (
            self._checked(),
            self._model.predictor(),
            self._model.findings.volume,
        )

        def make(progress: Progress) -> tuple[Volume, dict[str, Any]]:
            from sofcview.workflows.export import volume_facts

            structure, prediction = (
                checked(progress).result.structure,
                predict(progress.part(0, 0.3)),
            )
            volume = at_hand or whole_volume(prediction, progress.part(0.3, 1))
            return volume, volume_facts(prediction, structure)

        self._saver.save_volume(self._suggest("volume.tif"), make)

    def _export_phase_map(self) -> None:
        checked, predict, place = (
            self._checked(),
            self._model.predictor(),
            self._model.findings.place,
        )

        def write(path: Path, progress: Progress) -> None:
            checked(progress)
            sofcview.save_phase_map(predict(progress), path, overwrite=True, image=place)

        assert self._model.entry is not None
        self._saver.save(
            "phase map", self._model.entry.suggested_path(" phases.tif"), saving.TIFF, write
        )
