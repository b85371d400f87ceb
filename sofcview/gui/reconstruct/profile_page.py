"""The plots of fractions, sizes and TPB against the distance from the user's line."""

from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from sofcview.core.errors import InputError, describe_failure
from sofcview.core.lengths import parse_length_nm
from sofcview.gui import saving, style
from sofcview.gui.figure_pane import FigurePane
from sofcview.gui.jobs import JobPool
from sofcview.gui.reconstruct.model import ReconstructModel
from sofcview.inference.profile import Profile
from sofcview.projects.recipe import Recipe
from sofcview.report.profile_figure import profile_figure
from sofcview.report.profile_text import METHOD
from sofcview.workflows.profile import profile, save_profile

_JOB = "profile"


class ProfilePage(QWidget):
    def __init__(self, pool: JobPool, saver: saving.Saver, model: ReconstructModel) -> None:
        super().__init__()
        self._pool, self._saver, self._model = pool, saver, model
        self.profile: Profile | None = None
        self._recipe: Recipe | None = None
        self.figure = FigurePane(pool, 100)
        self.figure.setToolTip(METHOD)
        self.band = style.described(QLineEdit(), "Band width", "Clear it for about two grains.")
        self.band.setFixedWidth(96)
        self.export_table = QAction("Table…", self)
        self.export_figure = QAction("Figure…", self)
        self._export = style.menu_button("Export", [self.export_table, self.export_figure])
        side = QVBoxLayout()
        for widget in (style.label("Band width"), self.band, self._export):
            side.addWidget(widget)
        side.addWidget(style.label("Shaded: 90 % intervals", "hint", wrap=True))
        side.addStretch()
        layout = QHBoxLayout(self)
        layout.addWidget(self.figure, 1)
        layout.addLayout(side)

        model.changed.connect(self._follow_model)
        self.band.editingFinished.connect(self._measure)
        self.export_table.triggered.connect(lambda: self._save(" profile.csv", saving.CSV))
        self.export_figure.triggered.connect(lambda: self._save(" profile", saving.FIGURES))
        self._measure()

    def _follow_model(self) -> None:
        result = self._model.findings.result
        if result is None or result.recipe != self._recipe:
            self._measure()

    def _measure(self) -> None:
        result, entry = self._model.findings.result, self._model.entry
        self._recipe = result.recipe if result else None
        self._pool.drop(_JOB)
        self._show(None)
        if result is None or entry is None or entry.setup.profile_line is None:
            self.figure.say("The profile follows once the image has its numbers.")
            return
        try:
            text = self.band.text().strip()
            band_um = parse_length_nm(text, "width", "µm") / 1000 if text else None
        except InputError as error:
            self.figure.say(str(error))
            return
        predict = self._model.predictor(alone=True)
        self._pool.submit(
            _JOB,
            "Measuring the profile",
            lambda job: profile(predict(job.progress), band_um=band_um),
            self._show,
            lambda error: self.figure.say(describe_failure(error)),
        )

    def _show(self, found: Profile | None) -> None:
        self.profile, legend = found, self._model.legend
        self._export.setEnabled(found is not None and self._model.brighter is not None)
        if found is not None:
            self.band.setPlaceholderText(f"{found.bands[0].to_um - found.bands[0].from_um:g} µm")
            self.figure.draw(lambda size: profile_figure(found, size, legend, with_warnings=False))

    def _save(self, ending: str, kinds: dict[str, str]) -> None:
        found, entry = self.profile, self._model.entry
        assert found is not None and entry is not None

        def write(path: Path, _progress: object) -> None:
            save_profile(found, path, overwrite=True)

        self._saver.save("profile", entry.suggested_path(ending), kinds, write)
