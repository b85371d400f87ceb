"""Keeps the 3D view, the numbers and the choices about the volume in step with the findings."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QComboBox, QPushButton

from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.reconstruct.finding_out import Findings
from sofcview.gui.reconstruct.model import ReconstructModel
from sofcview.gui.reconstruct.results_pane import ResultsPane
from sofcview.gui.view3d.volume_pane import ONE_SLICE, VolumePane
from sofcview.microstructure.choices import CONTINUED, Structure, VolumeChoices

_STRUCTURES = (None, *Structure)


class VolumeSide(QObject):
    def __init__(self, model: ReconstructModel, pane: VolumePane, results: ResultsPane) -> None:
        super().__init__(pane)
        self.model, self.volume_pane, self.results = model, pane, results
        self.another_button = style.described(
            QPushButton("Another"),
            "Another realisation",
            "Draw another volume from the same prediction.",
        )
        self.structure = style.described(
            QComboBox(),
            "3D model",
            "<p>The 3D model. Left to itself, the one whose sections match the image is used.</p>",
        )
        self.structure.addItems(["Best 3D model", *(each.title.capitalize() for each in Structure)])
        self.continue_box = style.described(
            QCheckBox("Continue the image"),
            "Continue the image",
            f"<p>So that the eye can follow a grain down. {CONTINUED}</p>",
        )
        for widget in (self.continue_box, self.structure, self.another_button):
            pane.displays[0].heading.addWidget(widget)
        self.another_button.clicked.connect(lambda: self._choose(seed=self._choices.seed + 1))
        self.structure.activated.connect(lambda index: self._choose(structure=_STRUCTURES[index]))
        self.continue_box.clicked.connect(lambda on: self._choose(continues_image=on))
        pane.whole_box.toggled.connect(self._fetch_if_wanted)
        pane.mode.currentTextChanged.connect(self._fetch_if_wanted)
        self._shown: Volume | None = None

    @property
    def _choices(self) -> VolumeChoices:
        return self.model.pooled[0].volume_choices if self.model.entry else VolumeChoices()

    def _choose(self, **changes: Any) -> None:
        if self.model.entry is not None:
            self.model.pooled[0].volume_choices = replace(self._choices, **changes)
            self.model.show(self.model.entry)

    def _fetch_if_wanted(self) -> None:
        if (
            self.volume_pane.whole_box.isChecked()
            or self.volume_pane.mode.currentText() == ONE_SLICE
        ):
            self.model.want_whole_volume()

    def draw(self, found: Findings, before: Findings, waiting: str) -> None:
        analysis, choices = found.analysis, self._choices
        self.structure.setCurrentIndex(_STRUCTURES.index(choices.structure))
        self.continue_box.setChecked(choices.continues_image)
        for control in (self.structure, self.continue_box, self.another_button):
            control.setEnabled(analysis is not None and not found.is_missing)
        if analysis is None:
            self._shown = None
            self.volume_pane.clear(waiting, self.model.legend)
            self.results.clear_all(waiting)
            return
        corner, is_preview = (
            analysis.pictures.corner,
            not (found.volume or analysis.pictures.volume_size),
        )
        if (volume := found.volume or corner) is not self._shown:
            self._shown = volume
            # A corner of a continued image would be hard to find in the image.
            widest = volume if choices.continues_image else corner
            width_um = max(widest.labels.shape) * widest.voxel_um
            self.volume_pane.show_volumes([volume], analysis.result.legend, width_um, is_preview)
        if analysis is not before.analysis or found.failure is not before.failure:
            self.results.show_analysis(analysis, "Not worked out." if found.finished else waiting)
        self._fetch_if_wanted()
