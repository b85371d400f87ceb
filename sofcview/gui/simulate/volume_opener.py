"""Opening a labelled volume from the window."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from sofcview.core.phases import FILE_VALUES
from sofcview.files.labels import LabelValues
from sofcview.files.volumes import read_volume, survey_volume
from sofcview.gui.jobs import JobPool
from sofcview.gui.simulate.volume_dialog import VolumeDialog

_JOB = "open volume"


class VolumeOpener(QObject):
    # The path and the volume.
    opened = Signal(object, object)

    def __init__(self, parent: QWidget, pool: JobPool) -> None:
        super().__init__(parent)
        self._parent, self._pool = parent, pool
        self.dialog: VolumeDialog | None = None

    def ask(self) -> None:
        kinds = "Labelled volumes (*.tif *.tiff *.npy);;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self._parent, "Open a volume", "", kinds)
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        self._pool.submit(
            _JOB,
            "Opening the volume",
            lambda _: survey_volume(path),
            lambda found: self._complete(path, *found),
        )

    def _complete(self, path: Path, shares: dict[float, float], voxel_nm: float | None) -> None:
        if voxel_nm is not None and set(shares) <= set(FILE_VALUES.values()):
            self._read(path, voxel_nm, None)
            return
        self.dialog = dialog = VolumeDialog(self._parent, path.name, shares, voxel_nm)
        dialog.accepted.connect(lambda: self._read(path, dialog.voxel_nm, dialog.labels))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _read(self, path: Path, voxel_nm: float | None, labels: LabelValues | None) -> None:
        self._pool.submit(
            _JOB,
            "Opening the volume",
            lambda _: read_volume(path, voxel_nm, labels),
            lambda volume: self.opened.emit(path, volume),
        )
