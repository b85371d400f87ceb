"""Asking for what a segmented file does not say, beside a preview of it."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm
from sofcview.core.phases import LEGEND, Phase
from sofcview.gui import style
from sofcview.gui.pictures import Canvas, phase_colours

_LARGEST_PREVIEW = 1024


class LabelsDialog(QDialog):
    """After it is accepted, `labels` and `sides_nm` hold the answers."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        values: np.ndarray,
        shares: dict[float, float],
        stated_nm: Sequence[float | None],
    ) -> None:
        """`values` is (z, y, x). `stated_nm` is the file's (z, y, x) sides, or a section's one."""
        super().__init__(parent)
        self.setWindowTitle("Which value is which phase?")
        self.labels: dict[Phase, float] = {}
        self.sides_nm: list[float] = []
        self._values = values
        self.preview = Canvas()
        self.preview.setMinimumSize(340, 340)
        self._slice = style.slider(len(values) // 2, "Slice", 0, len(values) - 1)
        self._slice.setVisible(len(values) > 1)
        self._slice.valueChanged.connect(self._draw)
        form = QFormLayout()
        form.addRow(title := style.label(name, "title"))
        title.setMaximumWidth(340)
        self._greys = dict(
            zip(shares, np.linspace(20, 235, len(shares)).astype(int).tolist(), strict=True)
        )
        self.choices = {}
        for value, share in shares.items():
            self.choices[value] = choice = QComboBox(placeholderText="Choose a phase")
            for phase_name, colour in zip(LEGEND.names, LEGEND.colours, strict=True):
                choice.addItem(style.swatch(colour), phase_name)
            choice.currentIndexChanged.connect(self._draw)
            grey = style.label()
            grey.setPixmap(style.swatch("#" + f"{self._greys[value]:02x}" * 3).pixmap(12))
            form.addRow(style.row(grey, f"Value {value:g} ({share:.0%}) is", choice))
        # A FIB's slices are seldom as thin as its pixels, so a file that gives only those is asked.
        self._needs_all = any(stated_nm)
        names = (
            ["Pixel size"]
            if len(stated_nm) == 1
            else ["Voxel width (x)", "Height (y)", "Slice spacing (z)"]
        )
        self.sizes: list[QLineEdit] = []
        for label, side_nm in zip(names, reversed(stated_nm), strict=True):
            hint = "the same" if self.sizes and not self._needs_all else "e.g. 25 nm"
            self.sizes.append(QLineEdit(f"{side_nm:g} nm" if side_nm else "", placeholderText=hint))
            form.addRow(label, self.sizes[-1])
        self.problem = style.Banner()
        form.addRow(self.problem)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        left, right, layout = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        left.addWidget(self.preview, 1)
        left.addWidget(self._slice)
        right.addLayout(form, 1)
        right.addWidget(buttons)
        layout.addLayout(left, 1)
        layout.addLayout(right)
        self._draw()

    def _draw(self) -> None:
        step = -(-max(self._values.shape[1:]) // _LARGEST_PREVIEW)
        plane = self._values[self._slice.value(), ::step, ::step]
        picture = np.full((*plane.shape, 3), 255, np.uint8)
        for value, choice in self.choices.items():
            index = choice.currentIndex()
            picture[plane == value] = (
                self._greys[value] if index < 0 else phase_colours(LEGEND)[index, :3]
            )
        self.preview.show_picture(picture, None, None)

    def accept(self) -> None:
        chosen = {choice.currentIndex(): value for value, choice in self.choices.items()}
        texts = [field.text().strip() for field in self.sizes]
        texts = texts if self._needs_all else [text or texts[0] for text in texts]
        try:
            if -1 in chosen or len(chosen) < len(self.choices):
                raise InputError("Give each value a phase of its own.")
            if not all(texts):
                raise InputError("Type the size that is missing, such as 25 nm.")
            self.sides_nm = [parse_size_nm(text, "size") for text in reversed(texts)]
        except InputError as error:
            self.problem.say(str(error), "error")
            return
        self.labels = {Phase(index): value for index, value in chosen.items()}
        super().accept()
