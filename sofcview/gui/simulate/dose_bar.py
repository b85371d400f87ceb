"""Marking a patch of the measured image, to get the dose that gives its noise."""

from typing import Any

import pyqtgraph
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from sofcview.core.errors import InputError
from sofcview.core.phases import TPB_COLOUR
from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.pictures import Canvas

_METHODS = {
    "the box, on ceramic": "ceramic",
    "the box, on nickel": "nickel",
    "this volume's top face": None,
}


class DoseBar(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.box = pyqtgraph.RectROI(
            (0, 0),
            (12, 12),
            pen=pyqtgraph.mkPen(TPB_COLOUR, width=2),
            scaleSnap=True,
            translateSnap=True,
        )
        self.box.setZValue(1)
        canvas.view.addItem(self.box, ignoreBounds=True)
        canvas.view.scene().sigMouseClicked.connect(
            lambda click: self.box.setPos(
                canvas.view.mapSceneToView(click.scenePos()) - self.box.size() / 2
            )
        )
        self.method = QComboBox()
        self.method.addItems(list(_METHODS))
        self.method.setToolTip(
            "<p>Click inside one grain of the measured image to put the red box there. If the "
            "image shows the top face of a segmented volume, the paper's search can use all of "
            "its ceramic.</p>"
        )
        self.black_level = QLineEdit(placeholderText="from the pores")
        self.black_level.setMaximumWidth(110)
        self.black_level.setToolTip("The grey that the image has with the beam blanked.")
        self.button = QPushButton("Match the dose")
        items = (
            None,
            "Noise in",
            self.method,
            "Black level",
            self.black_level,
            self.button,
        )
        self.setLayout(layout := style.row(*items))
        layout.setContentsMargins(0, 0, 0, 0)

    def centre_box(self, shape: tuple[int, ...]) -> None:
        side = max(12, min(shape) // 25)
        self.box.setSize((side, side))
        self.box.setPos((shape[1] // 2, shape[0] // 2))

    def options(self, volume: Volume | None) -> dict[str, Any]:
        """The keyword arguments of `match_dose`."""
        text = self.black_level.text().strip()
        try:
            options: dict[str, Any] = {"black_level": float(text) if text else None}
        except ValueError:
            raise InputError(
                f"'{text}' is not a grey level; write decimals with a point."
            ) from None
        phase = _METHODS[self.method.currentText()]
        if phase is not None:
            return options | {
                "phase": phase,
                "patch": tuple(map(round, (*self.box.pos(), *self.box.size()))),
            }
        if volume is None:
            raise InputError("First open the segmented volume: choose 'A file' under Volume.")
        return options | {"volume": volume}
