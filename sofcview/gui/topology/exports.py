"""The Topology workspace's export actions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from sofcview.core.progress import Progress
from sofcview.files.folders import MASK_ENDING, write_mask
from sofcview.files.tables import write_csv
from sofcview.gui import saving
from sofcview.gui.export_actions import REPORT_KEY, ExportActions
from sofcview.gui.topology.model import TopologyModel
from sofcview.projects.library import Entry
from sofcview.report import topology_figures, topology_text
from sofcview.report.document import Document
from sofcview.report.topology_commands import topology_command
from sofcview.report.topology_report import topology_document
from sofcview.topology import homcloud_engine
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.settings import PHASES
from sofcview.workflows import topology_exports as workflow
from sofcview.workflows.reports import save_figure

_FIGURES: dict[str, Callable[[TopologyAnalysis], Figure]] = {
    "binarisation": lambda analysis: topology_figures.preparation_figure(analysis.pattern),
    "diagrams": topology_figures.diagrams_figure,
    "widths": topology_figures.width_figure,
    "disorder map": topology_figures.disorder_figure,
}


class TopologyExports(ExportActions):
    def __init__(self, model: TopologyModel, saver: saving.Saver) -> None:
        super().__init__(model)
        self._model, self._saver = model, saver
        self.report = self.add("Export report…", self._export_report, REPORT_KEY)
        self.features = self.add("Export features…", self._export_features)
        self.pairs = self.add("Export pairs…", self._export_pairs)
        self.figures = {
            name: self.add(f"Export figure: {name}…", partial(self._export_figure, name))
            for name in _FIGURES
        }
        self.all_figures = self.add("Export all figures for a journal…", self._export_figures)
        self.pdgm = self.add("Export HomCloud file…", self._export_pdgm)
        self.mask = self.add("Export mask…", self._export_mask)
        self.command = self.add("Copy as command", lambda: saver.copy_command(self._command))
        model.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        ready, entry = len(self._model.analyses) == len(PHASES), self._model.entry
        for action in self.actions:
            action.setEnabled(ready)
        self.pdgm.setEnabled(ready and homcloud_engine.is_installed())
        self.mask.setEnabled(entry is not None and entry.region.mask is not None)

    @property
    def _entry(self) -> Entry:
        assert self._model.entry is not None
        return self._model.entry

    @property
    def _analyses(self) -> list[TopologyAnalysis]:
        """The chosen phase first."""
        return sorted(
            self._model.analyses.values(), key=lambda each: each is not self._model.analysis
        )

    def _command(self) -> list[str]:
        return topology_command(self._analyses, self._entry.source, self._entry.region)

    def _document_maker(self) -> Callable[[Progress], Document]:
        """For a job, which must not look at the window."""
        analyses, arguments = self._analyses, saving.known_arguments(self._command)
        return lambda _: topology_document(analyses, arguments)

    def _export_report(self) -> None:
        self._saver.save_report(self._entry.suggested_path(" topology.pdf"), self._document_maker())

    def _export_figures(self) -> None:
        self._saver.save_figures(f"{Path(self._entry.name).stem} topology", self._document_maker())

    def _export_features(self) -> None:
        rows = topology_text.feature_table(self._analyses)
        self._saver.save(
            "features",
            self._entry.suggested_path(" features.csv"),
            saving.CSV,
            lambda path, _: write_csv(path, rows, True),
        )

    def _export_pairs(self) -> None:
        rows = topology_text.pair_table(self._analyses)
        self._saver.save(
            "pairs",
            self._entry.suggested_path(" pairs.csv"),
            saving.CSV,
            lambda path, _: write_csv(path, rows, True),
        )

    def _export_figure(self, name: str) -> None:
        analysis = self._analyses[0]
        self._saver.save(
            "figure",
            self._entry.suggested_path(f" {name}"),
            saving.FIGURES,
            lambda path, _: save_figure(_FIGURES[name](analysis), path, overwrite=True),
        )

    def _export_pdgm(self) -> None:
        analysis = self._analyses[0]
        self._saver.save(
            "HomCloud file",
            self._entry.suggested_path(f" {analysis.phase}.pdgm"),
            {"HomCloud (*.pdgm)": "pdgm"},
            lambda path, progress: workflow.save_pdgm(analysis, path, True, progress),
        )

    def _export_mask(self) -> None:
        mask = self._entry.region.mask
        assert mask is not None
        self._saver.save(
            "mask",
            self._entry.suggested_path(MASK_ENDING),
            saving.PNG,
            lambda path, _: write_mask(mask, path, True),
        )
