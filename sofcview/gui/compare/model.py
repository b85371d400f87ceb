"""The two subjects on show, and the job that compares them."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from sofcview.core.volume import Volume
from sofcview.gui.compare.subjects import Subject
from sofcview.gui.jobs import Job, JobPool
from sofcview.inference.comparison import Comparison
from sofcview.inference.structures import FittedStructures
from sofcview.workflows.compare import compare

JOB = "compare"


@dataclass(frozen=True)
class Compared:
    volumes: tuple[Volume | None, Volume | None] = (None, None)
    comparison: Comparison | None = None
    finished: bool = False
    failure: BaseException | None = None


class CompareModel(QObject):
    changed = Signal()

    def __init__(self, pool: JobPool) -> None:
        super().__init__()
        self._pool = pool
        self.subjects: tuple[Subject | None, Subject | None] = (None, None)
        self.axis = "z"
        self.found = Compared()
        # So that changing one side does not predict the other again.
        self._made: dict[Subject, Volume | FittedStructures] = {}

    def show(self, first: Subject | None, second: Subject | None, axis: str) -> None:
        if ((first, second), axis) != (self.subjects, self.axis):
            self.subjects, self.axis = (first, second), axis
            self.restart()

    def restart(self) -> None:
        self._pool.drop(JOB)
        first, second = self.subjects
        # A volume that is at hand shows at once, at its own voxel size.
        self.found = Compared((first.volume if first else None, second.volume if second else None))
        self._made = {each: made for each, made in self._made.items() if each in self.subjects}
        self.changed.emit()
        if first is None or second is None:
            return
        known, axis = dict(self._made), self.axis

        def work(job: Job) -> Comparison:
            for index, subject in enumerate((first, second)):
                if subject not in known:
                    known[subject] = subject.make(job.progress.part(0.1 * index, 0.1 * (index + 1)))
                    job.deliver(self._made.update, {subject: known[subject]})
            return compare(
                known[first],
                known[second],
                names=(first.name, second.name),
                axis=axis,
                progress=job.progress.part(0.2, 1),
                on_volume=lambda side, volume: job.deliver(self._take_volume, side, volume),
                on_quick=lambda found: job.deliver(self._learn, {"comparison": found}),
            )

        self._pool.submit(
            JOB,
            "Comparing",
            work,
            lambda found: self._learn({"comparison": found, "finished": True}),
            lambda error: self._learn({"failure": error}),
        )

    def _take_volume(self, side: int, volume: Volume) -> None:
        first, second = self.found.volumes
        self._learn({"volumes": (first, volume) if side else (volume, second)})

    def _learn(self, found: dict) -> None:
        self.found = replace(self.found, **found)
        self.changed.emit()
