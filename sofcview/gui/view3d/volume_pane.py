"""A volume, or two that move together, with the controls for looking into them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QVBoxLayout, QWidget

from sofcview.core.phases import LEGEND, TPB_COLOUR, Legend, Phase
from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.view3d.view_request import Appearance, Camera
from sofcview.gui.view3d.volume_display import VolumeDisplay

SURFACES, THREE_SLICES, ONE_SLICE = "Surfaces", "Three slices", "One slice"
# Opaque solids would hide the TPB, which lies in their creases.
_OPACITY_WITH_TPB = 20


class VolumePane(QWidget):
    def __init__(self, count: int = 1) -> None:
        super().__init__()
        self._is_preview = False
        self._legend = LEGEND
        self.displays = [VolumeDisplay() for _ in range(count)]
        self.view = self.displays[0].view
        self.no_3d_reason = style.Banner()
        for display in self.displays:
            display.view.renderer.failed.connect(
                self._give_up_3d, Qt.ConnectionType.QueuedConnection
            )
        for other in self.displays[1:]:
            other.view.turned.connect(self.view.turn)
            self.view.turned.connect(other.view.turn)
            other.slice_canvas.move_with(self.displays[0].slice_canvas)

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
        layout.addWidget(self.no_3d_reason)
        layout.addLayout(beside := style.row(*self.displays), 1)
        for place in range(count):
            beside.setStretch(place, 1)
        what = (*self.phase_boxes, self.tpb_box, self.opacity)
        where = (self.mode, self._position_label, self.axis, self.position, self.whole_box)
        for row in (what, where) if count == 1 else ((*what, *where),):
            layout.addLayout(style.row(*row))
        self.clear("")

    @property
    def volume(self) -> Volume | None:
        return self.displays[0].volume

    @property
    def is_arranged(self) -> bool:
        """The user has turned the view, or changed what it shows."""
        usual = Appearance(self._legend.colours), Camera(), False
        return (self._appearance(), self.view.camera, self.whole_box.isChecked()) != usual

    def start(self) -> None:
        """Ahead of the first volume, since starting OpenGL takes a second."""
        for display in self.displays:
            display.view.renderer.start()

    def stop(self) -> None:
        for display in self.displays:
            display.view.renderer.close()

    def clear(self, reason: str, legend: Legend = LEGEND) -> None:
        for display in self.displays:
            display.placeholder.setText(reason)
        self.show_volumes([None] * len(self.displays), legend, 0)

    def show_volumes(
        self,
        volumes: Sequence[Volume | None],
        legend: Legend,
        corner_um: float,
        is_preview: bool = False,
    ) -> None:
        """The 3D view starts on a corner `corner_um` wide. Two are cut to their common size."""
        sizes_um = [np.multiply(each.labels.shape, each.voxel_um) for each in volumes if each]
        for display, volume in zip(self.displays, volumes, strict=True):
            display.volume = display.corner = None
            if volume is not None:
                shared = (
                    np.maximum(np.round(np.min(sizes_um, axis=0) / volume.voxel_um), 2)
                    .astype(int)
                    .tolist()
                )
                display.volume = (
                    volume if tuple(shared) == volume.labels.shape else volume.corner(shared)
                )
                display.corner = display.volume.corner(
                    [max(round(corner_um / volume.voxel_um), 2)] * 3
                )
        self._legend, self._is_preview = legend, is_preview
        self._redraw()

    def snapshot(self) -> np.ndarray | None:
        return self.view.snapshot() if self.displays[0].stack.currentWidget() is self.view else None

    def _appearance(self) -> Appearance:
        return Appearance(
            self._legend.colours,
            tuple(box.isChecked() for box in self.phase_boxes),
            self.opacity.value() / 100,
            self.tpb_box.isChecked(),
            self.mode.currentText() == THREE_SLICES,
            self.axis.currentIndex(),
            self.position.value() / 100,
        )

    def _redraw(self) -> None:
        mode, appearance = self.mode.currentText(), self._appearance()
        self._update_controls(mode)
        for display in self.displays:
            if display.volume is None:
                display.show_nothing()
            elif mode == ONE_SLICE:
                display.show_slice(appearance.cut_axis, appearance.cut_share, self._legend)
            else:
                display.show_3d(appearance, self.whole_box.isChecked())
            if self._is_preview:
                display.title.setText("Preview")

    def _update_controls(self, mode: str) -> None:
        for phase, box in zip(Phase, self.phase_boxes, strict=True):
            box.setText(self._legend.names[phase])
            box.setIcon(style.swatch(self._legend.colours[phase]))
        for control in (*self.phase_boxes, self.opacity):
            control.setEnabled(mode == SURFACES)
        for control in (self.tpb_box, self.whole_box):
            control.setEnabled(mode != ONE_SLICE)
        self.axis.setVisible(mode != THREE_SLICES)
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
