"""Keeps the 3D view, the numbers and the choices about the volume in step with the findings."""

from dataclasses import replace

from PySide6.QtCore import QObject

from sofcview.gui.reconstruct.choices_bar import ChoicesBar
from sofcview.gui.reconstruct.model import Findings, ReconstructModel
from sofcview.gui.reconstruct.results_pane import ResultsPane
from sofcview.gui.view3d.volume_pane import VolumePane


class VolumeSide(QObject):
    def __init__(
        self, model: ReconstructModel, choices: ChoicesBar, pane: VolumePane, results: ResultsPane
    ) -> None:
        super().__init__(pane)
        self.model, self.choices, self.volume_pane, self.results = model, choices, pane, results
        pane.another_button.clicked.connect(self._next_realisation)

    def _next_realisation(self) -> None:
        entry = self.model.entry
        assert entry is not None
        entry.volume_choices = replace(entry.volume_choices, seed=entry.volume_choices.seed + 1)
        self.model.show(entry)

    def draw(self, found: Findings, before: Findings, waiting: str) -> None:
        model = self.model
        if found.volume is None:
            self.volume_pane.clear(waiting, model.legend)
        elif found.volume is not before.volume:
            self.volume_pane.show_volume(
                found.volume, model.legend, found.view_width_um, found.volume_is_preview
            )
        if found.prediction is None or found.cutout_answers is None:
            self.results.parameters.clear(waiting)
        elif model.brighter is None:
            self.results.parameters.clear("The parameters depend on which solid is nickel.")
        elif found.cutout_answers is not before.cutout_answers:
            self.results.show_parameters(found.prediction, found.cutout_answers)
        if found.reconstruction is None:
            self.results.descriptors.clear(waiting)
        elif found.reconstruction is not before.reconstruction:
            self.results.show_descriptors(found.reconstruction, model.legend)
