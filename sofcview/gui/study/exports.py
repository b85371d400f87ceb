"""The Study workspace's export actions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sofcview.core.progress import Progress
from sofcview.files.tables import write_csv
from sofcview.gui import saving
from sofcview.gui.export_actions import REPORT_KEY, ExportActions
from sofcview.gui.figure_pane import FigurePane
from sofcview.gui.study.model import StudyModel
from sofcview.gui.study.pages import ScatterPage
from sofcview.report.document import Document
from sofcview.report.drawing import PAGE_WIDTH
from sofcview.report.study_figures import Plot
from sofcview.report.topology_commands import study_command
from sofcview.report.topology_report import study_document
from sofcview.topology.study import Study
from sofcview.workflows import topology_exports as workflow
from sofcview.workflows.reports import save_figure

_TABLES = {"features": "features.csv", "Table 1": "table1.csv", "pairs": "pairs.csv"}


class StudyExports(ExportActions):
    """The scatter plot is exported with the axes and colours that it has in the window."""

    def __init__(
        self,
        model: StudyModel,
        saver: saving.Saver,
        scatter: ScatterPage,
        pane: Callable[[], FigurePane],
    ) -> None:
        super().__init__(model)
        self._model, self._saver, self._scatter, self._pane = model, saver, scatter, pane
        self.report = self.add("Export report…", self._export_report, REPORT_KEY)
        self.figure = self.add("Export this figure…", self._export_figure)
        self.all_figures = self.add("Export all figures for a journal…", self._export_figures)
        for name in _TABLES:
            self.add(f"Export {name}…", partial(self._export_table, name))
        self.everything = self.add("Export everything to a folder…", self._export_everything)
        self.command = self.add(
            "Copy as command", lambda: saver.copy_command(lambda: study_command(self._study))
        )

    def enable(self) -> None:
        is_current = self._model.study is not None and not self._model.is_stale
        for action in self.actions:
            action.setEnabled(is_current)
        self.figure.setEnabled(is_current and self._pane().drawing is not None)

    @property
    def _study(self) -> Study:
        assert self._model.study is not None
        return self._model.study

    def _suggest(self, ending: str) -> Path:
        """Beside the study's folder, where no export is taken for an image or a sheet."""
        folder = (
            Path.home()
            if self._study.simulated or not self._model.folder
            else self._model.folder.parent
        )
        return folder / f"{self._study.name} {ending}"

    def _document_maker(self) -> Callable[[Progress], Document]:
        """For a job, which must not look at the window."""
        study, axes, colour = self._study, self._scatter.axes, self._scatter.colour
        return lambda _: study_document(study, axes, colour)

    def _export_report(self) -> None:
        self._saver.save_report(self._suggest("report.pdf"), self._document_maker())

    def _export_figures(self) -> None:
        self._saver.save_figures(self._study.name, self._document_maker())

    def _export_figure(self) -> None:
        pane = self._pane()
        drawing, size = (
            pane.drawing,
            (PAGE_WIDTH, PAGE_WIDTH * min(pane.height() / pane.width(), 1.2)),
        )
        assert drawing is not None

        def write(path: Path, _progress: Progress) -> None:
            drawn = drawing(size)
            save_figure(drawn.figure if isinstance(drawn, Plot) else drawn, path, True)

        self._saver.save("figure", self._suggest("figure"), saving.FIGURES, write)

    def _export_table(self, name: str) -> None:
        study, table = self._study, workflow.STUDY_TABLES[_TABLES[name]]
        suggestion = self._suggest(_TABLES[name])
        self._saver.save(
            name, suggestion, saving.CSV, lambda path, _: write_csv(path, table(study), True)
        )

    def _export_everything(self) -> None:
        study, axes, colour = self._study, self._scatter.axes, self._scatter.colour
        self._saver.save_folder(
            "results",
            f"{study.name} results",
            lambda path, progress: workflow.save_study(
                study, path, False, progress, axes=axes, colour=colour
            ),
        )
