"""The study on show, and the jobs that make and remake it."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.files.conditions import read_conditions
from sofcview.files.folders import conditions_of, mask_beside, require_conditions
from sofcview.gui.image_list import ImageList
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.loading import load_once
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.projects.encoding import encode
from sofcview.projects.library import Entry
from sofcview.projects.provenance import image_input
from sofcview.topology.study import Study
from sofcview.topology.study_images import StudyImage
from sofcview.workflows import study as workflow
from sofcview.workflows.study_record import decode_study, encode_study

JOB = _RECORD = "study"


class StudyModel(QObject):
    changed = Signal()

    def __init__(self, pool: JobPool, images: ImageList, choices: TopologyChoices) -> None:
        super().__init__()
        self._pool, self._images, self._choices = pool, images, choices
        self._session = images.session
        self.failure: BaseException | None = None
        # The user's, in place of the one in the folder.
        self._sheet: Path | None = None
        self._inputs: tuple = ()
        self._session.opened.connect(self.recall)

    @property
    def folder(self) -> Path | None:
        return self._session.project.study_folder

    @property
    def study(self) -> Study | None:
        return self._choices.study

    @property
    def is_busy(self) -> bool:
        return JOB in self._pool.jobs

    @property
    def is_stale(self) -> bool:
        """The images or the settings have changed since the study was run."""
        return self.study is not None and self._inputs != self._current_inputs()

    @property
    def entries(self) -> list[Entry]:
        return list(self._conditions())

    def _conditions(self) -> dict[Entry, str]:
        """Those of the listed images that belong to the study, each with its condition."""
        if self.folder is None:
            return {}
        paths = {e: e.source for e in self._images.entries if isinstance(e.source, Path)}
        found = zip(paths, conditions_of(list(paths.values()), self.folder), strict=True)
        return {entry: condition for entry, condition in found if condition}

    def open(self, folder: Path) -> None:
        try:
            conditions = require_conditions(folder)
        except InputError as error:
            self._fail(error)
            return
        self._session.project.study_folder = folder.absolute()
        self._sheet = self._choices.study = None
        self._images.add_paths(path for paths in conditions.values() for path in paths)
        self.run()

    def recall(self) -> None:
        """Take the project's study, if its images and settings have not changed."""
        self._pool.drop(JOB)
        self._sheet = self.failure = None
        folder, key = self.folder, self._key_maker()
        if folder is None:
            self.changed.emit()
            return
        file = self._session.file

        def work(_progress: Progress) -> Study:
            if (stored := file.record(_RECORD, key())) is None:
                raise InputError(
                    "The project holds no study of these images and settings. Run it again."
                )
            return decode_study(stored, folder)

        self._start(work, self._current_inputs(), keep=False)

    def open_sample(self) -> None:
        self._pool.submit(
            JOB,
            "Drawing the sample study",
            lambda job: workflow.sample_study(progress=job.progress),
            self.open,
            self._fail,
        )
        self.failure = None
        self.changed.emit()

    def run(self, refit: bool = False) -> None:
        folder, sheet = self.folder, self._sheet
        settings, phase = self._choices.settings, self._choices.phase
        assert folder is not None
        images = [
            StudyImage(entry.source, condition, entry.setup.for_patterns(), entry.region)
            for entry, condition in self._conditions().items()
        ]

        def work(progress: Progress) -> Study:
            load_once("sklearn.ensemble")
            return workflow.run_study(
                folder,
                None,
                phase,
                settings,
                sheet=sheet,
                refit=refit,
                images=images,
                progress=progress,
            )

        self._start(work, self._current_inputs())

    def set_pixel_size(self, pixel_nm: float | None) -> None:
        for entry in self.entries:
            entry.setup = replace(entry.setup, pixel_nm=pixel_nm, scale_bar=None)
        self.run()

    def classify(self, conditions: list[str]) -> None:
        if (study := self.study) is not None:
            self._start(
                lambda progress: study.classify(conditions, progress=progress), self._inputs
            )

    def use_sheet(self, path: Path) -> None:
        if (study := self.study) is None:
            return

        def work(progress: Progress) -> Study:
            return workflow.with_sheet(study, read_conditions(path, study.conditions), path)

        self._start(work, self._inputs, sheet=path)

    def _current_inputs(self) -> tuple:
        # Topology also puts the mask from beside a file into its entry, which changes nothing.
        images = [(e, e.setup.for_patterns(), e.region.crop, e.mask_edits) for e in self.entries]
        return self._choices.settings, self._choices.phase, images

    def _key_maker(self) -> Callable[[], str]:
        """For a job: a checksum of the images' contents and of all that was said of them."""
        project = self._session.project
        conditions = {entry.copy(): name for entry, name in self._conditions().items()}
        settings = project.topology_settings, project.topology_phase

        def facts(entry: Entry) -> tuple:
            seen, (crop, mask) = image_input(entry), (entry.region.crop, entry.region.mask)
            if mask is None and isinstance(entry.source, Path):
                mask = mask_beside(entry.source)
            return (
                conditions[entry],
                seen.sha256,
                seen.beside_sha256,
                entry.setup.for_patterns(),
                crop,
                mask,
            )

        # Reading a project turns 50 into 50.0.
        return lambda: hashlib.sha256(
            re.sub(rb"\.0\b", b"", encode([settings, *map(facts, conditions)]))
        ).hexdigest()

    def _start(
        self,
        work: Callable[[Progress], Study],
        inputs: tuple,
        sheet: Path | None = None,
        keep: bool = True,
    ) -> None:
        key, file = self._key_maker(), self._session.file
        is_kept = keep and inputs == self._current_inputs()

        def work_and_keep(job: Job) -> Study:
            study = work(job.progress)
            # The autosave tells the user of a full disk.
            with suppress(InputError):
                if is_kept:
                    file.keep_record(_RECORD, key(), encode_study(study))
            return study

        def finish(study: Study) -> None:
            self._inputs, self._sheet, self._choices.study = inputs, sheet or self._sheet, study
            self._choices.changed.emit()
            self.changed.emit()

        self.failure = None
        self._pool.submit(JOB, "Running the study", work_and_keep, finish, self._fail)
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self.failure = error
        self.changed.emit()
