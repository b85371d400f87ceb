"""Form fields for the Simulate workspace."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QGroupBox, QWidget

from sofcview.gui import style


def number_box(
    value: float, low: float, high: float, step: float, suffix: str = ""
) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setKeyboardTracking(False)
    box.setDecimals(0 if step >= 1 else 1 if step >= 0.1 else 2)
    box.setRange(low, high)
    box.setSingleStep(step)
    box.setValue(value)
    box.setSuffix(suffix)
    return box


class SliderField(QWidget):
    """A slider, with a box in which to type the exact value."""

    changed = Signal()

    def __init__(
        self, value: float, low: float, high: float, step: float, suffix: str = ""
    ) -> None:
        super().__init__()
        self.box = number_box(value, low, high, step, suffix)
        self.box.setFixedWidth(88)
        self.slider = style.slider(round(value / step), "", round(low / step), round(high / step))
        self.slider.valueChanged.connect(lambda steps: self.box.setValue(steps * step))
        self.box.valueChanged.connect(self._follow_box)
        self.setLayout(layout := style.row(self.slider, self.box))
        layout.setContentsMargins(0, 0, 0, 0)

    def value(self) -> float:
        return self.box.value()

    def _follow_box(self, value: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(value / self.box.singleStep()))
        self.changed.emit()


class MaterialField(QComboBox):
    """A choice from the list, or a formula and density typed in."""

    changed = Signal()

    def __init__(self, *names: str) -> None:
        super().__init__(editable=True)
        self.addItems(names)
        self.setToolTip("Choose one, or type a formula and its density in g/cm³: Al2O3:3.95")
        self.currentIndexChanged.connect(self.changed)
        line = self.lineEdit()
        assert line is not None
        line.editingFinished.connect(self.changed)


def group(title: str) -> tuple[QGroupBox, QFormLayout]:
    box = QGroupBox(title)
    form = QFormLayout(box)
    form.setVerticalSpacing(3)
    form.setContentsMargins(6, 4, 6, 4)
    return box, form
