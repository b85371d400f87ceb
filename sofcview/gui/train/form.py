"""The conditions to train for, as a form."""

from dataclasses import replace

from PySide6.QtWidgets import QDoubleSpinBox, QVBoxLayout, QWidget

from sofcview.gui import style
from sofcview.gui.simulate.fields import MaterialField, group, number_box
from sofcview.training.conditions import Conditions

_FRACTION, _FINENESS, _SMOOTHNESS = (0.02, 0.96, 0.05), (0.01, 100, 0.05), (1, 2, 0.05)
# Label, then the boxes' lowest, highest and step.
_RANGES: dict[str, tuple[str, float, float, float]] = {
    "pore_fraction": ("Pore fraction", *_FRACTION),
    "nickel_fraction": ("Nickel fraction", *_FRACTION),
    "ceramic_fraction": ("Ceramic fraction", *_FRACTION),
    "p1_per_um": ("Fineness of nickel, p1 (µm⁻¹)", *_FINENESS),
    "p3_per_um": ("Fineness of the rest, p3 (µm⁻¹)", *_FINENESS),
    "p2": ("Smoothness of nickel, p2", *_SMOOTHNESS),
    "p4": ("Smoothness of the rest, p4", *_SMOOTHNESS),
}
_NUMBERS: dict[str, tuple[str, float, float, float, str]] = {
    "kv": ("Voltage", 1, 30, 0.5, " kV"),
    "pixel_nm": ("Pixel size", 1, 2000, 0.5, " nm"),
    "electrons": ("Electrons per pixel", 50, 20_000, 100, ""),
    "spot_nm": ("Spot size", 0, 1000, 1, " nm"),
}


class ConditionsForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.materials = {
            "nickel": MaterialField("Ni", "NiO"),
            "ceramic": MaterialField("CGO", "YSZ"),
            "pores": MaterialField("open", "resin"),
        }
        self.numbers: dict[str, QDoubleSpinBox] = {}
        self.ranges: dict[str, list[QDoubleSpinBox]] = {}
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)

        box, form = group("Materials")
        for name, field in self.materials.items():
            form.addRow(name.capitalize(), field)
        layout.addWidget(box)
        box, form = group("Microscope")
        for name, (label, low, high, step, unit) in _NUMBERS.items():
            self.numbers[name] = number_box(low, low, high, step, unit)
            form.addRow(label, self.numbers[name])
        self.numbers["electrons"].setToolTip("Match the dose in Simulate finds this from an image.")
        layout.addWidget(box)
        box, form = group("Anodes to expect")
        box.setToolTip("Grains are about 1 / p wide. The default model's answer is a good guide.")
        for name, (label, low, high, step) in _RANGES.items():
            self.ranges[name] = ends = [number_box(low, low, high, step) for _ in range(2)]
            for end in ends:
                end.setFixedWidth(72)
            form.addRow(label, row := style.row(ends[0], "to", ends[1]))
            row.setSpacing(6)
        layout.addWidget(box)
        self.set_conditions(Conditions())

    def set_conditions(self, conditions: Conditions) -> None:
        self._given = conditions
        for name, field in self.materials.items():
            field.setCurrentText(getattr(conditions, name))
        for name, box in self.numbers.items():
            box.setValue(getattr(conditions, name))
        for name, ends in self.ranges.items():
            for box, value in zip(ends, getattr(conditions, name), strict=True):
                box.setValue(value)
        self._shown = self._values()

    def conditions(self) -> Conditions:
        """What the user left alone stays as given, with more digits than its box shows."""
        changed = {key: value for key, value in self._values().items() if value != self._shown[key]}
        return replace(self._given, **changed)

    def _values(self) -> dict:
        return (
            {name: field.currentText() for name, field in self.materials.items()}
            | {name: box.value() for name, box in self.numbers.items()}
            | {name: [box.value() for box in ends] for name, ends in self.ranges.items()}
        )
