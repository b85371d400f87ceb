"""Opening a labelled volume from the window."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QWidget

from sofcview.core.errors import Cancelled, describe_failure
from sofcview.core.phases import FILE_VALUES
from sofcview.core.volume import Kind
from sofcview.files.labels import label_pairs, label_shares
from sofcview.files.stacks import Stack, UnknownShapeError, read_stack
from sofcview.files.volumes import stated_sides_nm, volume_of
from sofcview.gui import saving
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.volumes.dialog import LabelsDialog
from sofcview.projects.library import VolumeFile


class VolumeOpener(QObject):
    # The `VolumeFile` and the volume.
    opened = Signal(object, object)

    def __init__(self, parent: QWidget, pool: JobPool) -> None:
        super().__init__(parent)
        self._parent, self._pool = parent, pool
        self.dialog: LabelsDialog | None = None
        self.shape_dialog: QInputDialog | None = None
        self.actions = [QAction("A volume's file…", self), QAction("A folder of slices…", self)]
        self.actions[0].triggered.connect(self._ask_for_file)
        self.actions[1].triggered.connect(self._ask_for_folder)

    def _ask_for_file(self) -> None:
        if path := saving.ask_volume(self._parent):
            self.open(path)

    def _ask_for_folder(self) -> None:
        if folder := saving.ask_folder(self._parent, "Open a folder of slices"):
            self.open(folder)

    def open(self, path: Path, shape: Sequence[int] | None = None) -> None:
        def work(job: Job) -> tuple[Stack, dict[float, float]]:
            stack = read_stack(path, shape, job.progress)
            return stack, label_shares(stack.values, path)

        def fail(error: BaseException) -> None:
            if isinstance(error, UnknownShapeError):
                self._ask_for_shape(path)
            elif not isinstance(error, Cancelled):
                self._pool.failed.emit(describe_failure(error))

        self._pool.submit(
            self,
            "Opening the volume",
            work,
            lambda found: self._complete(
                VolumeFile(path.absolute(), shape=tuple(shape) if shape else None), *found
            ),
            fail,
        )

    def _ask_for_shape(self, path: Path) -> None:
        def take(text: str) -> None:
            sides = [int(side) for side in re.findall("[0-9]{1,9}", text)]
            self.open(path, sides[::-1] if len(sides) == 3 else None)

        self.shape_dialog = dialog = QInputDialog(self._parent)
        dialog.setWindowTitle("Open a raw file")
        dialog.setLabelText("Its width, height and number of slices, such as 500 × 400 × 300:")
        dialog.textValueSelected.connect(take)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _complete(self, file: VolumeFile, stack: Stack, shares: dict[float, float]) -> None:
        stated_nm = stated_sides_nm(stack)
        # Only sofcview's own files say which value is which.
        is_own = stack.facts.get("kind") in {kind.value for kind in Kind}
        if is_own and all(stated_nm) and set(shares) <= set(FILE_VALUES.values()):
            self._convert(file, stack)
            return
        self.dialog = dialog = LabelsDialog(
            self._parent, file.path.name, stack.values, shares, stated_nm
        )
        dialog.accepted.connect(
            lambda: self._convert(
                replace(file, voxel_nm=tuple(dialog.sides_nm), labels=label_pairs(dialog.labels)),
                stack,
            )
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _convert(self, file: VolumeFile, stack: Stack) -> None:
        labels = dict(file.labels) if file.labels else None
        self._pool.submit(
            self,
            "Opening the volume",
            lambda job: volume_of(stack, file.voxel_nm, labels, job.progress),
            lambda volume: self.opened.emit(file, volume),
        )
