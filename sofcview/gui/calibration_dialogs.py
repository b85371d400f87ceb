"""Small forms for what a file does not say about its scale."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.core.lengths import parse_length_nm, parse_size_nm
from sofcview.gui import style

# It gets the changed fields of an `ImageSetup`, and may raise `InputError`.
Apply = Callable[..., None]
_USUAL_TILTS = ("0° (not foreshortened)", "52° (Thermo Fisher)", "54° (Zeiss)", "55° (Tescan)")


class _Form(QDialog):
    """It stays open, with the reason, until its entries can be used."""

    def __init__(
        self, parent: QWidget, title: str, explanation: str, fields: dict[str, QWidget]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(400)
        self.complaint = style.Banner()
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QFormLayout(self)
        layout.addRow(style.label(explanation, wrap=True))
        for name, field in fields.items():
            layout.addRow(name, field)
        layout.addRow(self.complaint)
        layout.addRow(buttons)

    def use_entries(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.use_entries()
        except InputError as error:
            self.complaint.say(str(error), "error")
        else:
            super().accept()


class ScaleBarDialog(_Form):
    def __init__(self, parent: QWidget, length_pixels: float, apply: Apply) -> None:
        self._pixels, self._apply = length_pixels, apply
        self.length = QLineEdit(placeholderText="e.g. 2 µm")
        explanation = f"The bar is {length_pixels:.5g} pixels long. What does its label say?"
        super().__init__(parent, "Scale bar", explanation, {"Length": self.length})

    def use_entries(self) -> None:
        self._apply(pixel_nm=None, scale_bar=(self._pixels, parse_length_nm(self.length.text())))


class TiltDialog(_Form):
    def __init__(self, parent: QWidget, setup: ImageSetup, apply: Apply) -> None:
        self._apply = apply
        self.tilt = QComboBox(editable=True)
        self.tilt.addItems(_USUAL_TILTS)
        self.tilt.setEditText("" if setup.tilt_degrees is None else f"{setup.tilt_degrees:g}°")
        height_nm = setup.pixel_height_nm
        self.pixel_height = QLineEdit(
            f"{height_nm:g} nm" if height_nm else "", placeholderText="only if it is not the width"
        )
        super().__init__(
            parent,
            "Tilt and unequal pixels",
            "A FIB section is seen at an angle, which squeezes it from top to bottom. Give the "
            "angle between the beam and its face, which is the stage's tilt. Give 0 if the "
            "microscope has corrected it.",
            {"Tilt": self.tilt, "Pixel height": self.pixel_height},
        )

    def use_entries(self) -> None:
        angle = self.tilt.currentText().partition("°")[0].strip()
        height = self.pixel_height.text().strip()
        try:
            tilt_degrees = float(angle.replace(",", ".")) if angle else None
        except ValueError:
            raise InputError(f"'{angle}' is not an angle; type it like 52.") from None
        self._apply(
            tilt_degrees=tilt_degrees, pixel_height_nm=parse_size_nm(height) if height else None
        )
