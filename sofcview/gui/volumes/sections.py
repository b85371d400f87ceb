"""Opening sections that are already segmented."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from sofcview.files.access import reading
from sofcview.files.images import left_out_of_phase_map, read_picture
from sofcview.files.labels import label_pairs, label_shares
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.volumes.dialog import LabelsDialog
from sofcview.projects.library import Labels


def ask_about_section(
    parent: QWidget, pool: JobPool, path: Path, take: Callable[[Labels | None, float | None], None]
) -> None:
    """`take` gets the labels, and the pixel size unless it is the file's own."""

    def survey(_job: Job) -> tuple[np.ndarray, dict[float, float], float | None]:
        with reading(path):
            picture = read_picture(path)
        left_out = left_out_of_phase_map(picture)
        values = picture.pixels if left_out is None else picture.pixels * ~left_out
        return (
            values[None],
            label_shares(values, path),
            picture.scale.x_nm if picture.scale else None,
        )

    def ask(found: tuple[np.ndarray, dict[float, float], float | None]) -> None:
        dialog = LabelsDialog(parent, path.name, *found[:2], found[2:])

        def accept() -> None:
            is_own = found[2] is not None and not dialog.sizes[0].isModified()
            take(label_pairs(dialog.labels), None if is_own else dialog.sides_nm[0])

        dialog.accepted.connect(accept)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    pool.submit(path.name, "Opening the section", survey, ask)
