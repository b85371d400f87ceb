"""Keeps the 3D view, the numbers and the choices about the volume in step with the findings."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QComboBox, QPushButton

from sofcview.core.phases import ONE_SOLID_LEGEND
from sofcview.gui import style
from sofcview.gui.reconstruct.choices_bar import ChoicesBar
from sofcview.gui.reconstruct.model import Findings, ReconstructModel
from sofcview.gui.reconstruct.results_pane import ResultsPane
from sofcview.gui.view3d.volume_pane import VolumePane
from sofcview.microstructure.choices import Structure, VolumeChoices

_STRUCTURES = (None, *Structure)


class VolumeSide(QObject):
    def __init__(
        self, model: ReconstructModel, choices: ChoicesBar, pane: VolumePane, results: ResultsPane
    ) -> None:
        super().__init__(pane)
        self.model, self.choices, self.volume_pane, self.results = model, choices, pane, results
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
            "<p>Make the phase map the volume's top face, so that the eye can follow a grain down. "
            "What lies beneath is one possibility of many.</p>",
        )
        for widget in (self.continue_box, self.structure, self.another_button):
            pane.displays[0].heading.addWidget(widget)
        self.another_button.clicked.connect(lambda: self._choose(seed=self._choices.seed + 1))
        self.structure.activated.connect(lambda index: self._choose(structure=_STRUCTURES[index]))
        self.continue_box.clicked.connect(lambda on: self._choose(continues_image=on))

    @property
    def _choices(self) -> VolumeChoices:
        return self.model.entry.volume_choices if self.model.entry else VolumeChoices()

    def _choose(self, **changes: Any) -> None:
        if (entry := self.model.entry) is not None:
            entry.volume_choices = replace(entry.volume_choices, **changes)
            self.model.show(entry)

    def draw(self, found: Findings, before: Findings, waiting: str) -> None:
        model, results = self.model, self.results
        pores_only = found.prediction is not None and found.prediction.pores_only
        legend = ONE_SOLID_LEGEND if pores_only else model.legend
        self.structure.setCurrentIndex(_STRUCTURES.index(self._choices.structure))
        self.structure.setEnabled(not pores_only)
        self.continue_box.setChecked(self._choices.continues_image)
        self.another_button.setEnabled(found.volume is not None)
        if found.volume is None:
            self.volume_pane.clear(waiting, legend)
        elif found.volume is not before.volume:
            # A corner of a continued image would be hard to find in the image.
            width_um = 1e6 if self._choices.continues_image else found.view_width_um
            self.volume_pane.show_volumes([found.volume], legend, width_um, found.volume_is_preview)
        prediction, answers = found.prediction, found.cutout_answers
        if prediction is None or answers is None:
            results.parameters.clear(waiting)
        elif pores_only or model.brighter is None:
            results.parameters.clear("The parameters depend on which solid is nickel.")
        elif answers is not before.cutout_answers:
            results.parameters.fill(lambda page: page.show_parameters(prediction, answers))
        if found.reconstruction is None:
            results.clear_reconstruction(waiting)
        elif (
            found.reconstruction is not before.reconstruction or found.failure is not before.failure
        ):
            results.show_reconstruction(found.reconstruction, legend, waiting)
