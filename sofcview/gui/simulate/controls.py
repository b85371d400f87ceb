"""The settings on the left of the Simulate workspace."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QVBoxLayout, QWidget

from sofcview.gui import style
from sofcview.gui.simulate.fields import MaterialField, SliderField, group, number_box
from sofcview.inference.suitability import SMALLEST_SIDE
from sofcview.sem.microscope import MAX_ELECTRONS, Microscope, Specimen

FROM_MODEL, FROM_RECONSTRUCT, FROM_FILE = "The stochastic model", "Reconstruct's volume", "A file"


@dataclass(frozen=True)
class ModelChoice:
    # The arguments of `Parameters.from_fractions`.
    fractions_and_p: tuple[float, ...]
    voxel_nm: float
    side: int
    seed: int


class Controls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.source = QComboBox()
        self.source.addItems([FROM_MODEL, FROM_RECONSTRUCT, FROM_FILE])
        self.file_button = QPushButton("Open a volume…")
        self.source_note = style.label(role="hint", wrap=True)
        self.model_fields = {
            "Pore fraction": SliderField(0.33, 0.02, 0.9, 0.01),
            "Nickel fraction": SliderField(0.3, 0.02, 0.9, 0.01),
            "Nickel fineness p1": SliderField(2, 0.3, 6, 0.05, " /µm"),
            "Nickel smoothness p2": SliderField(1.9, 1, 2, 0.01),
            "Pore fineness p3": SliderField(2, 0.3, 6, 0.05, " /µm"),
            "Pore smoothness p4": SliderField(1.9, 1, 2, 0.01),
        }
        self.voxel = number_box(50, 1, 1000, 0.5, " nm")
        self.side = number_box(400, 16, 1024, 16, " px")
        self.seed = number_box(0, 0, 1e6, 1)
        self.kv = SliderField(5, 1, 30, 0.5, " kV")
        self.electrons = number_box(1400, 1, MAX_ELECTRONS, 100, " per pixel")
        self.spot = SliderField(0, 0, 200, 1, " nm")
        self.angles = number_box(0, 0, 89, 5, "°"), number_box(90, 1, 90, 5, "°")
        self.threshold = number_box(50, 50, 29_000, 50, " eV")
        self.nickel, self.ceramic = MaterialField("Ni", "NiO"), MaterialField("CGO", "YSZ")
        self.pores = MaterialField("open", "resin")

        volume, self._volume_form = group("Volume")
        for widget in (self.source, self.file_button, self.source_note):
            self._volume_form.addRow(widget)
        for title, field in self.model_fields.items():
            self._volume_form.addRow(title, field)
        self._size_row = style.row(self.voxel, self.side)
        self._volume_form.addRow("Voxel, image side", self._size_row)
        self.too_small = style.label(f"Reconstruct needs at least {SMALLEST_SIDE} px.", "hint")
        self._volume_form.addRow(self.too_small)
        self._volume_form.addRow("Seed", self.seed)
        microscope, form = group("Microscope")
        form.addRow("Voltage", self.kv)
        form.addRow("Electrons", self.electrons)
        form.addRow("Spot (FWHM)", self.spot)
        form.addRow("Detector angles", style.row(*self.angles))
        form.addRow("Detects above", self.threshold)
        materials, form = group("Materials")
        form.addRow("Nickel", self.nickel)
        form.addRow("Ceramic", self.ceramic)
        form.addRow("Pores", self.pores)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        for box in (volume, microscope, materials):
            layout.addWidget(box)
        layout.addStretch()

        self.source.currentIndexChanged.connect(self._show_source)
        self.side.valueChanged.connect(self._show_source)
        boxes = (self.voxel, self.seed, self.electrons, *self.angles, self.threshold)
        for changed in (
            self.source.currentIndexChanged,
            *(box.valueChanged for box in boxes),
            *(field.changed for field in (*self.model_fields.values(), self.kv, self.spot)),
            *(field.changed for field in (self.nickel, self.ceramic, self.pores)),
        ):
            changed.connect(self.changed)
        self._show_source()

    def model_choice(self) -> ModelChoice:
        values = tuple(field.value() for field in self.model_fields.values())
        return ModelChoice(
            values, self.voxel.value(), int(self.side.value()), int(self.seed.value())
        )

    def microscope(self) -> Microscope:
        angles = (self.angles[0].value(), self.angles[1].value())
        electrons = int(self.electrons.value())
        return Microscope(
            self.kv.value(), electrons, self.spot.value(), angles, self.threshold.value()
        )

    def specimen(self) -> Specimen:
        return Specimen.named(
            *(each.currentText() for each in (self.nickel, self.ceramic, self.pores))
        )

    def _show_source(self) -> None:
        source = self.source.currentText()
        for field in self.model_fields.values():
            self._volume_form.setRowVisible(field, source == FROM_MODEL)
        self._volume_form.setRowVisible(self._size_row, source == FROM_MODEL)
        is_small = source == FROM_MODEL and self.side.value() < SMALLEST_SIDE
        self._volume_form.setRowVisible(self.too_small, is_small)
        self._volume_form.setRowVisible(self.file_button, source == FROM_FILE)
        self._volume_form.setRowVisible(self.source_note, source != FROM_MODEL)
