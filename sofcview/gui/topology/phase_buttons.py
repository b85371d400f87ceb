"""The choice of phase, above both Topology and Study."""

from PySide6.QtWidgets import QPushButton, QWidget

from sofcview.gui import style
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.topology.settings import PHASES


class PhaseButtons(QWidget):
    def __init__(self, choices: TopologyChoices) -> None:
        super().__init__()
        self._choices = choices
        self.buttons = {phase: QPushButton(phase.capitalize()) for phase in PHASES}
        for phase, button in self.buttons.items():
            button.setCheckable(True)
            button.clicked.connect(lambda _, phase=phase: choices.set_phase(phase))
        layout = style.row("Phase", *self.buttons.values())
        layout.setContentsMargins(0, 0, 18, 0)
        self.setLayout(layout)
        choices.changed.connect(self._show_phase)
        self._show_phase()

    def _show_phase(self) -> None:
        for phase, button in self.buttons.items():
            button.setChecked(phase == self._choices.phase)
