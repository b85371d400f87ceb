"""The pixel size and the phase, above both Topology and Study."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm
from sofcview.gui import style
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.topology.settings import PHASES


class PatternFactsBar(QWidget):
    # In nm, or None for the file's own.
    pixel_size_typed = Signal(object)
    rejected = Signal(str)

    def __init__(self, choices: TopologyChoices, tip: str) -> None:
        super().__init__()
        self._choices = choices
        self.pixel_size = style.described(
            QLineEdit(placeholderText="e.g. 0.4 nm"), "Pixel size", tip
        )
        self.pixel_size.setFixedWidth(105)
        self.pixel_size.editingFinished.connect(self._read_pixel_size)
        self._source = style.label(role="hint")
        self.phase_buttons = {phase: QPushButton(phase.capitalize()) for phase in PHASES}
        for phase, button in self.phase_buttons.items():
            button.setCheckable(True)
            button.clicked.connect(lambda _, phase=phase: choices.set_phase(phase))
        layout = style.row("Phase", *self.phase_buttons.values())
        layout.addSpacing(18)
        layout.addLayout(style.row("Pixel size", self.pixel_size, self._source, None))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        choices.changed.connect(self._show_phase)
        self._show_phase()

    def show_pixel_size(self, pixel_nm: float | None, source: str, needed: bool) -> None:
        # A half-typed number survives.
        if not self.pixel_size.isModified():
            self.pixel_size.setText("" if pixel_nm is None else f"{pixel_nm:.5g} nm")
        style.restyle(self.pixel_size, "needed", needed)
        self._source.setText(source)

    def _show_phase(self) -> None:
        for phase, button in self.phase_buttons.items():
            button.setChecked(phase == self._choices.phase)

    def _read_pixel_size(self) -> None:
        if self.pixel_size.isModified():
            self.pixel_size.setModified(False)
            text = self.pixel_size.text().strip()
            try:
                self.pixel_size_typed.emit(parse_size_nm(text) if text else None)
            except InputError as error:
                self.rejected.emit(str(error))
