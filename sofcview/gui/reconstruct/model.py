"""What is known so far about the image on show, and the jobs that find out more."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import LEGEND, UNNAMED_LEGEND, Legend, Phase
from sofcview.core.progress import Progress
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.reconstruct.finding_out import Findings, Request, find_out, prepare, whole_volume
from sofcview.gui.session import Session
from sofcview.projects.bench import Bench
from sofcview.projects.library import Entry
from sofcview.projects.recipe import Recipe

if TYPE_CHECKING:
    from sofcview.inference.prediction import Prediction

JOB, PREPARING, _WHOLE_VOLUME = "reconstruct", "prepare", "whole volume"
_PREPARED_AHEAD = 2
# Thirty usual images with their phase maps, at about 4 bytes a pixel.
_REMEMBERED_PIXELS = 100_000_000


class ReconstructModel(QObject):
    changed = Signal()

    def __init__(self, pool: JobPool, session: Session) -> None:
        super().__init__()
        self._pool, self.session, self._project = pool, session, session.project
        self.bench = Bench(remembered_pixels=_REMEMBERED_PIXELS)
        self.entry: Entry | None = None
        self.findings = Findings()
        self._inputs = self._current_inputs()

    @property
    def micrograph(self) -> Micrograph | None:
        """As the user has set it up."""
        return self.findings.micrograph

    @property
    def brighter(self) -> Phase | None:
        if self.entry is None or self.findings.micrograph is None:
            return None
        return Phase.CERAMIC if self.entry.labels else self.entry.brighter(self.findings.micrograph)

    @property
    def lacks_pixel_size(self) -> bool:
        """Known as soon as the file is read, or a size is typed."""
        read, entry = self.findings.micrograph, self.entry
        return bool(read and entry and not (read.pixel_nm or entry.setup.stated_pixel_nm))

    @property
    def legend(self) -> Legend:
        return UNNAMED_LEGEND if self.brighter is None else LEGEND

    @property
    def pooled(self) -> list[Entry]:
        """The images that the numbers come from. The first holds the choices about the volume."""
        assert self.entry is not None
        return self._pooled_with(self.entry)

    @property
    def is_outdated(self) -> bool:
        """Another workspace has changed what the findings depend on."""
        return self._inputs != self._current_inputs()

    def choose_model(self, name: str) -> None:
        self._project.model = name
        self.show(self.entry)

    def show(self, entry: Entry | None) -> None:
        """Also call this after changing the entry: whatever depended on that is made again."""
        for key in (JOB, PREPARING, _WHOLE_VOLUME):
            self._pool.drop(key)
        self.session.note()
        kept = (
            self.findings.micrograph
            if entry is self.entry and not self.findings.is_missing
            else None
        )
        self.entry, self.findings = entry, Findings(kept)
        self._inputs = self._current_inputs()
        self.changed.emit()
        if entry is None:
            return
        try:
            request = self._request(entry)
        except InputError as error:
            self._fail(error)
            return

        def work(job: Job) -> None:
            find_out(request, job.progress, lambda **found: job.deliver(self._learn, found))

        self._pool.submit(JOB, "Opening the image", work, on_failure=self._fail)

    def recipe(self) -> Recipe:
        assert self.entry is not None
        return self._request(self.entry).recipe()

    def predictor(self, alone: bool = False) -> "Callable[[Progress], Prediction]":
        """For a job that needs more than the result holds. `alone` ignores any pooling."""
        assert self.entry is not None
        return self._request(self.entry, alone).predict

    def checker(self) -> Callable[[], None]:
        """For an export's job: it raises if the files are no longer those of the result on show."""
        assert self.entry is not None and self.findings.analysis is not None
        request, key = self._request(self.entry), self.findings.analysis.result.recipe.key

        def check() -> None:
            if request.recipe().key != key:
                raise InputError(
                    "The image has changed since it was analysed. Click it to analyse it again."
                )

        return check

    def want_whole_volume(self) -> None:
        """A project keeps only a corner of each volume."""
        found = self.findings
        if (
            found.finished
            and found.volume is None
            and not found.is_missing
            and _WHOLE_VOLUME not in self._pool.jobs
        ):
            predict = self.predictor()
            self._pool.submit(
                _WHOLE_VOLUME,
                "Building the volume",
                lambda job: whole_volume(
                    predict(job.progress.part(0, 0.3)), job.progress.part(0.3, 1)
                ),
                lambda volume: self._learn({"volume": volume}),
            )

    def _current_inputs(self) -> list[object]:
        if self.entry is None:
            return []
        siblings, sample = self._project.of_sample(self.entry.sample), self.entry.sample
        said = [
            (e, e.setup, e.source, e.labels, e.overruling_brighter, e.insisted, e.volume_choices)
            for e in siblings
        ]
        return [
            *said,
            self._project.model,
            sample.brighter,
            sample.is_pooled,
            sample.shares_strokes,
        ]

    def _pooled_with(self, entry: Entry) -> list[Entry]:
        return self._project.of_sample(entry.sample) if entry.sample.is_pooled else [entry]

    def _request(self, entry: Entry, alone: bool = False) -> Request:
        pooled = [entry] if alone else self._pooled_with(entry)
        siblings = self._project.of_sample(entry.sample)
        self.bench.take(siblings)
        return Request(
            entry,
            pooled,
            siblings,
            self._project.model,
            self.session.file,
            self.bench,
            self.session.result_kept.emit,
        )

    def _prepare_the_next(self) -> None:
        assert self.entry is not None
        entries = self._project.listed
        place = entries.index(self.entry)
        near = [
            *entries[place + 1 : place + 1 + _PREPARED_AHEAD],
            *entries[max(place - 1, 0) : place],
        ]
        if requests := [self._request(entry) for entry in near]:
            self._pool.submit(
                PREPARING,
                "Preparing the next images",
                lambda job: prepare(requests, job.progress),
                on_failure=lambda _: None,
            )

    def _fail(self, error: BaseException) -> None:
        assert self.entry is not None
        if self.findings.micrograph is None and self.entry.open_stack_at_first(error):
            self.show(self.entry)
        else:
            self._learn({"failure": error})

    def _learn(self, found: dict[str, Any]) -> None:
        if self.is_outdated:
            self.show(self.entry)
            return
        had_outcome = self.findings.has_outcome
        self.findings = replace(self.findings, **found)
        self.changed.emit()
        if self.findings.has_outcome and not had_outcome:
            self._prepare_the_next()
