"""What only the user may know: the scale, and which solid is nickel."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from sofcview.core.phases import LEGEND, Phase
from sofcview.gui import style
from sofcview.gui.calibration_bar import CalibrationBar
from sofcview.gui.drawing_canvas import DrawingCanvas
from sofcview.gui.image_list import ImageList


class FactsBar(CalibrationBar):
    brighter_chosen = Signal(object)

    def __init__(self, images: ImageList, canvas: DrawingCanvas) -> None:
        super().__init__(images, canvas)
        self.brighter_buttons = {}
        for phase in (Phase.NICKEL, Phase.CERAMIC):
            self.brighter_buttons[phase] = button = QPushButton(LEGEND.names[phase])
            button.setCheckable(True)
            button.setToolTip("Holds for every image of this sample.")
            button.clicked.connect(lambda _, phase=phase: self.brighter_chosen.emit(phase))
        self.row.addLayout(style.row("The brighter solid is", *self.brighter_buttons.values()))

    def show_brighter(self, brighter: Phase | None, can_choose: bool) -> None:
        for phase, button in self.brighter_buttons.items():
            button.setChecked(phase is brighter)
            button.setEnabled(can_choose)
