"""A volume in 3D or as slices, with the controls for looking into it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.lengths import format_length
from sofcview.core.phases import LEGEND, TPB_COLOUR, Legend, Phase
from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.pictures import Canvas
from sofcview.gui.view3d.view_request import Appearance
from sofcview.gui.view3d.volume_view import VolumeView

SURFACES, THREE_SLICES, ONE_SLICE = "Surfaces", "Three slices", "One slice"
# Opaque solids would hide the TPB, which lies in their creases.
_OPACITY_WITH_TPB = 20


class VolumePane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.volume: Volume | None = None
        self._corner: Volume | None = None
        self._is_preview = False
        self._legend = LEGEND
        self.view = VolumeView()
        self.slice_canvas = Canvas()
        self.placeholder = style.label(role="placeholder", wrap=True)
        self.stack = QStackedWidget()
        for page in (self.placeholder, self.view, self.slice_canvas):
            self.stack.addWidget(page)
        self.title = style.label(role="title")
        self.title.setMinimumWidth(40)
        self.no_3d_reason = style.Banner()
        self.view.renderer.failed.connect(self._give_up_3d, Qt.ConnectionType.QueuedConnection)

        self.another_button = QPushButton("Another realisation")
        self.another_button.setToolTip("Draw another volume from the same prediction.")
        self.whole_box = QCheckBox("Whole")
        self.whole_box.setToolTip("Draw all of the volume, more coarsely, in place of one corner.")
        self.phase_boxes = [QCheckBox() for _ in Phase]
        for box, shown in zip(self.phase_boxes, Appearance().shown, strict=True):
            box.setChecked(shown)
        self.tpb_box = QCheckBox("TPB")
        self.tpb_box.setIcon(style.swatch(TPB_COLOUR))
        self.tpb_box.setToolTip("The lines where all three phases meet.")
        self.opacity = style.slider(100, "Opacity of the surfaces", 5)
        self.mode = QComboBox()
        self.mode.addItems([SURFACES, THREE_SLICES, ONE_SLICE])
        self.axis = QComboBox()
        self.axis.addItems(["z", "y", "x"])
        self.position = style.slider(0, "Position of the clipping plane or the slice")
        self._position_label = style.label()
        self.tpb_box.toggled.connect(self._reveal_tpb)
        self.mode.currentTextChanged.connect(self._centre_slices)
        for changed in (
            *(box.toggled for box in (*self.phase_boxes, self.tpb_box, self.whole_box)),
            *(each.valueChanged for each in (self.opacity, self.position)),
            *(combo.currentIndexChanged for combo in (self.mode, self.axis)),
        ):
            changed.connect(self._redraw)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addLayout(style.row(self.title, None, self.whole_box, self.another_button))
        layout.addWidget(self.no_3d_reason)
        layout.addWidget(self.stack, 1)
        layout.addLayout(style.row(*self.phase_boxes, self.tpb_box, self.opacity))
        layout.addLayout(style.row(self.mode, self._position_label, self.axis, self.position))
        self.clear("")

    def clear(self, reason: str, legend: Legend = LEGEND) -> None:
        self.volume = self._corner = None
        self._legend = legend
        self.placeholder.setText(reason)
        self._redraw()

    def show_volume(
        self, volume: Volume, legend: Legend, corner_um: float, is_preview: bool = False
    ) -> None:
        """The 3D view starts on a corner `corner_um` wide; slices show the whole volume."""
        side = max(round(corner_um / volume.voxel_um), 2)
        self._corner = Volume(volume.labels[:side, :side, :side], volume.voxel_nm)
        self.volume, self._legend, self._is_preview = volume, legend, is_preview
        self._redraw()

    def snapshot(self) -> np.ndarray | None:
        return self.view.snapshot() if self.stack.currentWidget() is self.view else None

    def _redraw(self) -> None:
        mode = self.mode.currentText()
        self._update_controls(mode)
        if self.volume is None or self._corner is None:
            self.title.setText("3D structure")
            self.stack.setCurrentWidget(self.placeholder)
            self.view.show_volume(None, Appearance())
            return
        axis, share = self.axis.currentIndex(), self.position.value() / 100
        if mode == ONE_SLICE:
            index = round(share * (self.volume.labels.shape[axis] - 1))
            section = self.volume.labels.take(index, axis)
            self.stack.setCurrentWidget(self.slice_canvas)
            self.slice_canvas.show_labels(section, self._legend, self.volume.voxel_nm)
            self.view.show_volume(None, Appearance())
            title = f"Slice at {self.axis.currentText()} = {index * self.volume.voxel_um:.3g} µm"
        else:
            shown = self.volume if self.whole_box.isChecked() else self._corner
            appearance = Appearance(
                self._legend.colours,
                tuple(box.isChecked() for box in self.phase_boxes),
                self.opacity.value() / 100,
                self.tpb_box.isChecked(),
                mode == THREE_SLICES,
                axis,
                share,
            )
            self.stack.setCurrentWidget(self.view)
            self.view.show_volume(shown, appearance)
            title = f"{_width(self.volume)} volume"
            if shown.labels.shape != self.volume.labels.shape:
                title = f"{_width(shown)} corner of a {title}"
        self.title.setText("Preview" if self._is_preview else title)

    def _update_controls(self, mode: str) -> None:
        for phase, box in zip(Phase, self.phase_boxes, strict=True):
            box.setText(self._legend.names[phase])
            box.setIcon(style.swatch(self._legend.colours[phase]))
        for control in (*self.phase_boxes, self.opacity):
            control.setEnabled(mode == SURFACES)
        for control in (self.tpb_box, self.whole_box):
            control.setEnabled(mode != ONE_SLICE)
        self.axis.setVisible(mode != THREE_SLICES)
        self.another_button.setEnabled(self.volume is not None)
        texts = {SURFACES: "Clip along", THREE_SLICES: "Position", ONE_SLICE: "Across"}
        self._position_label.setText(texts[mode])

    def _reveal_tpb(self, shown: bool) -> None:
        if self.opacity.value() == (100 if shown else _OPACITY_WITH_TPB):
            self.opacity.setValue(_OPACITY_WITH_TPB if shown else 100)

    def _centre_slices(self, mode: str) -> None:
        self.position.setValue(0 if mode == SURFACES else 50)

    def _give_up_3d(self, reason: str) -> None:
        self.no_3d_reason.say(f"No 3D view: {reason}. Slices, numbers and exports work.", "warning")
        self.mode.setCurrentText(ONE_SLICE)
        self.mode.setEnabled(False)


def _width(volume: Volume) -> str:
    return format_length(float(f"{max(volume.labels.shape) * volume.voxel_um:.3g}"))
