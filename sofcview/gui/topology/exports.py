"""The Topology workspace's export actions."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from matplotlib.figure import Figure
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.files.folders import MASK_ENDING, write_mask
from sofcview.files.tables import write_csv
from sofcview.gui import saving
from sofcview.gui.topology.model import TopologyModel
from sofcview.projects.library import Entry
from sofcview.report import topology_figures, topology_text
from sofcview.report.document import Document
from sofcview.report.topology_commands import topology_command
from sofcview.report.topology_report import topology_document
from sofcview.topology import homcloud_engine
from sofcview.topology.analysis import Analysis
from sofcview.topology.settings import PHASES
from sofcview.workflows import topology_exports as workflow
from sofcview.workflows.reports import save_figure

_FIGURES: dict[str, Callable[[Analysis], Figure]] = {
    "binarisation": lambda analysis: topology_figures.preparation_figure(analysis.pattern),
    "diagrams": topology_figures.diagrams_figure,
    "widths": topology_figures.width_figure,
    "disorder map": topology_figures.disorder_figure,
}


class TopologyExports(QObject):
    """The dialog has already asked about replacing a file, so each one overwrites."""

    def __init__(self, model: TopologyModel, saver: saving.Saver) -> None:
        super().__init__(model)
        self._model, self._saver = model, saver
        self.actions: list[QAction] = []
        self.report = self._add("Export report…", self._export_report)
        self.report.setShortcut(QKeySequence("Ctrl+E"))
        self.features = self._add("Export features…", self._export_features)
        self.pairs = self._add("Export pairs…", self._export_pairs)
        self.figures = {
            name: self._add(
                f"Export figure: {name}…", lambda _, name=name: self._export_figure(name)
            )
            for name in _FIGURES
        }
        self.all_figures = self._add("Export all figures for a journal…", self._export_figures)
        self.pdgm = self._add("Export HomCloud file…", self._export_pdgm)
        self.mask = self._add("Export mask…", self._export_mask)
        self.command = self._add("Copy as command", lambda: saver.copy_command(self._command))
        model.changed.connect(self._enable)
        self._enable()

    def _add(self, text: str, export: Callable[..., None]) -> QAction:
        self.actions.append(action := QAction(text, self))
        action.triggered.connect(export)
        return action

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
    def _analyses(self) -> list[Analysis]:
        """The chosen phase first."""
        return sorted(
            self._model.analyses.values(), key=lambda each: each is not self._model.analysis
        )

    def _save(
        self,
        what: str,
        ending: str,
        kinds: dict[str, str],
        write: Callable[[Path, Progress], object],
    ) -> None:
        self._saver.save(what, self._entry.suggested_path(ending), kinds, write)

    def _command(self) -> list[str]:
        return topology_command(self._analyses, self._entry.source, self._entry.region)

    def _document_maker(self) -> Callable[[Progress], Document]:
        """For a job, which must not look at the window."""
        analyses, arguments = self._analyses, []
        with suppress(InputError):
            arguments = self._command()
        return lambda _: topology_document(analyses, arguments)

    def _export_report(self) -> None:
        self._saver.save_report(self._entry.suggested_path(" topology.pdf"), self._document_maker())

    def _export_figures(self) -> None:
        self._saver.save_figures(f"{Path(self._entry.name).stem} topology", self._document_maker())

    def _export_features(self) -> None:
        rows = topology_text.feature_table(self._analyses)
        self._save(
            "features", " features.csv", saving.CSV, lambda path, _: write_csv(path, rows, True)
        )

    def _export_pairs(self) -> None:
        rows = topology_text.pair_table(self._analyses)
        self._save("pairs", " pairs.csv", saving.CSV, lambda path, _: write_csv(path, rows, True))

    def _export_figure(self, name: str) -> None:
        analysis = self._analyses[0]
        self._save(
            "figure",
            f" {name}",
            saving.FIGURES,
            lambda path, _: save_figure(_FIGURES[name](analysis), path, overwrite=True),
        )

    def _export_pdgm(self) -> None:
        analysis = self._analyses[0]
        self._save(
            "HomCloud file",
            f" {analysis.phase}.pdgm",
            {"HomCloud (*.pdgm)": "pdgm"},
            lambda path, progress: workflow.save_pdgm(analysis, path, True, progress),
        )

    def _export_mask(self) -> None:
        mask = self._entry.region.mask
        assert mask is not None
        self._save("mask", MASK_ENDING, saving.PNG, lambda path, _: write_mask(mask, path, True))
