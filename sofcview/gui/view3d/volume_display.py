"""One volume in 3D or as a slice, under its title."""

from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from sofcview.core.lengths import format_length
from sofcview.core.phases import Legend
from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.pictures import Canvas
from sofcview.gui.view3d.view_request import Appearance
from sofcview.gui.view3d.volume_view import VolumeView


class VolumeDisplay(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.volume: Volume | None = None
        self.corner: Volume | None = None
        self.view, self.slice_canvas = VolumeView(), Canvas()
        self.placeholder = style.label(role="placeholder", wrap=True)
        self.stack = QStackedWidget()
        for page in (self.placeholder, self.view, self.slice_canvas):
            self.stack.addWidget(page)
        self.title = style.label(role="title")
        self.title.setMinimumWidth(40)
        self.heading = style.row(self.title, None)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(self.heading)
        layout.addWidget(self.stack, 1)

    def show_nothing(self) -> None:
        self.title.setText("3D structure")
        self.stack.setCurrentWidget(self.placeholder)
        self.view.show_volume(None, Appearance())

    def show_slice(self, axis: int, share: float, legend: Legend) -> None:
        assert self.volume is not None
        index = round(share * (self.volume.labels.shape[axis] - 1))
        self.stack.setCurrentWidget(self.slice_canvas)
        self.slice_canvas.show_labels(
            self.volume.labels.take(index, axis), legend, self.volume.voxel_nm
        )
        self.view.show_volume(None, Appearance())
        self.title.setText(f"Slice at {'zyx'[axis]} = {index * self.volume.voxel_um:.3g} µm")

    def show_3d(self, appearance: Appearance, whole: bool) -> None:
        assert self.volume is not None and self.corner is not None
        shown = self.volume if whole else self.corner
        self.stack.setCurrentWidget(self.view)
        self.view.show_volume(shown, appearance)
        if shown.labels.shape == self.volume.labels.shape:
            self.title.setText(f"All of it: {_width(shown)}")
        else:
            self.title.setText(f"A corner: {_width(shown)}")
        self.title.setToolTip(f"The volume is {_width(self.volume)} wide.")


def _width(volume: Volume) -> str:
    return format_length(float(f"{max(volume.labels.shape) * volume.voxel_um:.3g}"))
