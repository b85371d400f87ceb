"""The two things that only the user can know: the pixel size, and which solid is nickel."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QToolButton, QWidget

from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import LEGEND, Phase
from sofcview.gui import style


class FactsBar(QWidget):
    # In nm, or None for the file's own.
    pixel_size_typed = Signal(object)
    pixel_size_rejected = Signal(str)
    brighter_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.pixel_size = QLineEdit(placeholderText="e.g. 25 nm")
        self.pixel_size.setMaximumWidth(105)
        self.pixel_size.setAccessibleName("Pixel size")
        self.pixel_size.editingFinished.connect(self._read_pixel_size)
        self._source = style.label(role="hint")
        self.share_button = QToolButton()
        self.share_button.setText("Use for the sample")
        self.share_button.setToolTip("Give this pixel size to the sample's other images too.")
        self.brighter_buttons = {}
        for phase in (Phase.NICKEL, Phase.CERAMIC):
            self.brighter_buttons[phase] = button = QPushButton(LEGEND.names[phase])
            button.setCheckable(True)
            button.setToolTip("Holds for every image of this sample.")
            button.clicked.connect(lambda _, phase=phase: self.brighter_chosen.emit(phase))
        layout = style.row("Pixel size", self.pixel_size, self._source, self.share_button)
        layout.addSpacing(24)
        layout.addLayout(style.row("The brighter solid is", *self.brighter_buttons.values(), None))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_facts(
        self, micrograph: Micrograph | None, brighter: Phase | None, can_share: bool
    ) -> None:
        self.setEnabled(micrograph is not None)
        pixel_nm = None if micrograph is None else micrograph.pixel_nm
        self.pixel_size.setText("" if pixel_nm is None else f"{pixel_nm:g} nm")
        style.restyle(self.pixel_size, "needed", micrograph is not None and pixel_nm is None)
        self._source.setText("" if micrograph is None else micrograph.pixel_size_source)
        self.share_button.setVisible(can_share)
        for phase, button in self.brighter_buttons.items():
            button.setChecked(phase is brighter)

    def _read_pixel_size(self) -> None:
        if not self.pixel_size.isModified():
            return
        self.pixel_size.setModified(False)
        text = self.pixel_size.text().strip()
        try:
            self.pixel_size_typed.emit(parse_size_nm(text) if text else None)
        except InputError as error:
            self.pixel_size_rejected.emit(str(error))
