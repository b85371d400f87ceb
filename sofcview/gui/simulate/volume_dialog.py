"""Asking for what a volume's file does not say."""

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm
from sofcview.core.phases import LEGEND, Phase
from sofcview.gui import style


class VolumeDialog(QDialog):
    """After it is accepted, `labels` and `voxel_nm` hold the answers."""

    def __init__(
        self, parent: QWidget, name: str, shares: dict[float, float], voxel_nm: float | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open a volume")
        self.labels: dict[Phase, float] = {}
        self.voxel_nm = voxel_nm
        form = QFormLayout(self)
        form.addRow(style.label(name, "title"))
        self.choices = {}
        for value, share in shares.items():
            self.choices[value] = choice = QComboBox(placeholderText="Choose a phase")
            choice.addItems(LEGEND.names)
            form.addRow(f"Value {value:g} ({share:.0%} of the volume) is", choice)
        self.voxel_size = QLineEdit(
            "" if voxel_nm is None else f"{voxel_nm:g} nm", placeholderText="e.g. 25 nm"
        )
        form.addRow("Voxel size", self.voxel_size)
        self.problem = style.Banner()
        form.addRow(self.problem)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    def accept(self) -> None:
        chosen = {choice.currentIndex(): value for value, choice in self.choices.items()}
        try:
            if -1 in chosen or len(chosen) < len(self.choices):
                raise InputError("Give each value a phase of its own.")
            self.voxel_nm = parse_size_nm(self.voxel_size.text(), "voxel size")
        except InputError as error:
            self.problem.say(str(error), "error")
            return
        self.labels = {Phase(index): value for index, value in chosen.items()}
        super().accept()
