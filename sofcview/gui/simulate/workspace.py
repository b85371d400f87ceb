"""Simulate: what would the microscope see of this volume?"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QScrollArea, QVBoxLayout, QWidget

import sofcview
from sofcview.core.errors import Cancelled, InputError, describe_failure
from sofcview.core.micrograph import Micrograph
from sofcview.core.volume import Volume
from sofcview.gui import saving, style
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.reconstruct.model import ReconstructModel
from sofcview.gui.saving import Saver
from sofcview.gui.simulate.commands import commands_of
from sofcview.gui.simulate.controls import (
    FROM_FILE,
    FROM_MODEL,
    FROM_RECONSTRUCT,
    Controls,
    ModelChoice,
)
from sofcview.gui.simulate.dose_bar import DoseBar
from sofcview.gui.simulate.image_panel import ImagePanel
from sofcview.gui.simulate.nebula_dialog import NebulaDialog
from sofcview.gui.simulate.run_list import RunList
from sofcview.gui.simulate.runs import FAILED, Run, RunQueue, realise
from sofcview.gui.volumes.opener import VolumeOpener
from sofcview.projects.library import VolumeFile
from sofcview.sem.dose import Dose
from sofcview.workflows.simulate import PREVIEW_PIXELS, previews

PREVIEW_JOB, _DOSE_JOB = "preview", "dose"
# A dragged slider sends many values, and a fresh start for each would show none of them.
_PREVIEW_DELAY_MS = 30


class SimulateWorkspace(QWidget):
    # The image, and the true phases of its face.
    image_sent = Signal(object, object)
    previewed = Signal()

    def __init__(self, pool: JobPool, saver: Saver, reconstruct: ReconstructModel) -> None:
        super().__init__()
        self._pool, self._saver, self._reconstruct = pool, saver, reconstruct
        self.file: tuple[VolumeFile, Volume] | None = None
        self._measured: Micrograph | None = None
        self._reconstructed: Volume | None = None
        self._dose_message = ""
        self.controls, self.queue, self.opener = (
            Controls(),
            RunQueue(pool),
            VolumeOpener(self, pool),
        )
        self.slice_panel = ImagePanel("Share of the slice")
        self.simulated_panel = ImagePanel("Electrons counted")
        self.measured_panel = ImagePanel("Grey level")
        self.dose_bar = DoseBar(self.measured_panel.canvas)
        self.run_list = RunList(self.queue)
        self.run_list.setFixedHeight(150)
        self.banner = style.Banner()
        self.nebula_dialog: NebulaDialog | None = None
        self._lay_out()

        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_DELAY_MS)
        self._preview_timer.timeout.connect(self._preview)
        self.controls.changed.connect(self._settings_changed)
        self.controls.file_button.setMenu(menu := QMenu(self))
        menu.addActions(self.opener.actions)
        self.opener.opened.connect(self._take_file)
        self.dose_bar.button.clicked.connect(self._match_dose)
        self.queue.changed.connect(self._follow_run)
        self.run_list.run_chosen.connect(self._show_run)
        self.run_list.run_button.clicked.connect(self._queue_run)
        self.run_list.setup_button.clicked.connect(self._set_up_nebula)
        self.run_list.save_button.clicked.connect(self._save_image)
        self.run_list.command_button.clicked.connect(self._copy_commands)
        self.run_list.reconstruct_button.clicked.connect(self._send_image)
        reconstruct.changed.connect(self._follow_reconstruct)
        self._clear_pictures("Preparing the simulator…")
        self._show_measured(None)
        self._preview_timer.start()

    def _lay_out(self) -> None:
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.controls)
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFixedWidth(self.controls.minimumSizeHint().width() + 24)
        panels = QHBoxLayout()
        for panel in (self.slice_panel, self.simulated_panel, self.measured_panel):
            panels.addWidget(panel, 1)
        right = QVBoxLayout()
        right.addLayout(panels, 1)
        for widget in (self.dose_bar, self.banner, self.run_list):
            right.addWidget(widget)
        layout = QHBoxLayout(self)
        layout.addWidget(scroll)
        layout.addLayout(right, 1)

    def showEvent(self, _event: QShowEvent) -> None:
        self._follow_reconstruct()

    def _follow_reconstruct(self) -> None:
        if not self.isVisible():
            return
        found = self._reconstruct.findings
        if found.micrograph is not self._measured:
            self._show_measured(found.micrograph)
        volume = None if self._reconstruct.brighter is None else found.volume
        if volume is not self._reconstructed:
            self._reconstructed = volume
            if self.controls.source.currentText() == FROM_RECONSTRUCT and not self.run_list.chosen:
                self._preview_timer.start()

    def _show_measured(self, image: Micrograph | None) -> None:
        self._measured = image
        self._pool.drop(_DOSE_JOB)
        self.dose_bar.setEnabled(image is not None)
        if image is None:
            self.measured_panel.clear("Measured image", "Open an image to compare with.")
        else:
            title = f"{image.name} (simulated)" if image.simulated else f"Measured: {image.name}"
            self.measured_panel.show_grey(title, image.analysed, image.pixel_nm)
            self.dose_bar.centre_box(image.analysed.shape)

    @property
    def model_choice(self) -> ModelChoice | None:
        """The sliders' model, while they are the source."""
        with suppress(InputError):
            return source if isinstance(source := self._source(), ModelChoice) else None
        return None

    def _take_file(self, file: VolumeFile, volume: Volume) -> None:
        self.file = (file, volume)
        self.controls.source.setCurrentText(FROM_FILE)
        self._settings_changed()

    def _source(self) -> Volume | ModelChoice:
        choice, note = self.controls.source.currentText(), self.controls.source_note
        if choice == FROM_MODEL:
            return self.controls.model_choice()
        note.clear()
        if choice == FROM_FILE and self.file is not None:
            name, volume = self.file[0].path.name, self.file[1]
        elif choice == FROM_FILE:
            raise InputError("Open a labelled volume, or a folder of its slices.")
        elif self._reconstructed is not None and self._measured is not None:
            name, volume = f"From {self._measured.name}", self._reconstructed
        else:
            raise InputError("Reconstruct has no volume yet; finish an image there first.")
        note.setText(f"{name}: {volume.size_text}")
        return volume

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._show_failure(error)

    def _show_failure(self, error: BaseException) -> None:
        self.banner.say("" if isinstance(error, Cancelled) else describe_failure(error), "error")

    def _settings_changed(self) -> None:
        self._pool.drop(PREVIEW_JOB)
        self.run_list.table.clearSelection()
        self._preview_timer.start()

    def _preview(self) -> None:
        def fail(error: BaseException) -> None:
            self._clear_pictures("No preview.")
            self._show_failure(error)

        self.banner.say(self._dose_message, "prompt")
        self._dose_message = ""
        try:
            source, microscope, specimen = (
                self._source(),
                self.controls.microscope(),
                self.controls.specimen(),
            )
        except InputError as error:
            fail(error)
            return

        def work(job: Job) -> None:
            small = source if isinstance(source, Volume) else replace(source, side=PREVIEW_PIXELS)
            volume = realise(small, job.progress.muted())
            top_slice = Volume(volume.labels[:1, :PREVIEW_PIXELS, :PREVIEW_PIXELS], volume.voxel_nm)
            for electrons, counts in previews(volume, microscope, specimen, job.progress):
                title = f"Preview, {electrons:,} electrons"
                job.deliver(self._show_pictures, title, top_slice, counts)
                job.deliver(self.previewed.emit)

        self._pool.submit(PREVIEW_JOB, "Previewing", work, on_failure=fail)

    def _clear_pictures(self, reason: str) -> None:
        self.slice_panel.clear("Top slice", "")
        self.simulated_panel.clear("Simulated image", reason)

    def _show_pictures(self, title: str, top_slice: Volume, counts: np.ndarray | None) -> None:
        self.slice_panel.show_slice("Top slice", top_slice)
        if counts is None:
            self.simulated_panel.clear(title, "No electrons yet.")
        else:
            self.simulated_panel.show_grey(title, counts, top_slice.voxel_nm, top_slice.labels[0])

    def _follow_run(self, run: Run) -> None:
        if run is self.run_list.chosen:
            self._show_run(run)

    def _show_run(self, run: Run | None) -> None:
        if run is None:
            self._preview_timer.start()
            return
        self._preview_timer.stop()
        self._pool.drop(PREVIEW_JOB)
        self.banner.say("\n".join(run.messages), "error" if run.state == FAILED else "warning")
        if run.top_slice is None:
            self._clear_pictures(f"Run {run.number}: {run.state.lower()}.")
        else:
            self._show_pictures(f"Simulated: run {run.number}", run.top_slice, run.counts)

    def _queue_run(self) -> None:
        with self._explaining():
            conditions = (self._source(), self.controls.microscope(), self.controls.specimen())
            engine, seed = self.run_list.engine.currentData(), int(self.controls.seed.value())
            is_file = self.controls.source.currentText() == FROM_FILE
            origin = self.file[0] if is_file and self.file else self.model_choice
            self.queue.add(Run(len(self.queue.runs) + 1, *conditions, engine, seed, origin))

    def _copy_commands(self) -> None:
        if (run := self.run_list.chosen) is not None:
            self._saver.copy_commands(lambda: commands_of(run))

    def _match_dose(self) -> None:
        image = self._measured
        with self._explaining():
            is_file = self.file is not None and self.controls.source.currentText() == FROM_FILE
            options = self.dose_bar.options(self.file[1] if self.file and is_file else None)
            options |= {
                "microscope": self.controls.microscope(),
                "specimen": self.controls.specimen(),
            }
            self._pool.submit(
                _DOSE_JOB,
                "Matching the dose",
                lambda job: sofcview.match_dose(image, progress=job.progress, **options),
                self._take_dose,
                self._show_failure,
            )

    def _take_dose(self, dose: Dose) -> None:
        self._dose_message = f"{dose} The dose is now set to that."
        self.controls.electrons.setValue(dose.electrons)
        self._settings_changed()

    def _set_up_nebula(self) -> None:
        names = []
        with self._explaining():
            names = [material.name for material in self.controls.specimen().materials if material]
        self.nebula_dialog = NebulaDialog(self, self._pool, names)
        self.nebula_dialog.show()

    def _send_image(self) -> None:
        run = self.run_list.chosen
        assert run is not None and run.top_slice is not None
        self.image_sent.emit(run.image, run.top_slice.labels[0])

    def _save_image(self) -> None:
        image = self.run_list.chosen.image if self.run_list.chosen else None
        assert image is not None
        suggestion = Path.home() / f"simulated {image.name.lower()}.tif"
        self._saver.save(
            "image",
            suggestion,
            saving.TIFF,
            lambda path, _: sofcview.write_image(image, path, True),
        )
