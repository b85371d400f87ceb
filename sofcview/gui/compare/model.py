"""The two subjects on show, and the job that compares them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.gui.compare.subjects import Subject
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.session import Session
from sofcview.inference.structures import FittedStructures
from sofcview.projects.comparison import Comparison
from sofcview.projects.encoding import decode, encode
from sofcview.workflows.compare import compare

JOB = _RECORD = "comparison"


@dataclass(frozen=True)
class Compared:
    volumes: tuple[Volume | None, Volume | None] = (None, None)
    comparison: Comparison | None = None
    finished: bool = False
    failure: BaseException | None = None


class CompareModel(QObject):
    changed = Signal()

    def __init__(self, pool: JobPool, session: Session) -> None:
        super().__init__()
        self._pool, self._session = pool, session
        self.subjects: tuple[Subject | None, Subject | None] = (None, None)
        self.axis = "z"
        self.found = Compared()
        self._keys: tuple[str, ...] = ()
        # So that changing one side does not predict the other again.
        self._made: dict[str, Volume | FittedStructures] = {}

    def show(self, first: Subject | None, second: Subject | None, axis: str) -> None:
        if ((first, second), axis) != (self.subjects, self.axis):
            self.subjects, self.axis = (first, second), axis
            self.restart()

    def restart(self) -> None:
        self._pool.drop(JOB)
        first, second = self.subjects
        # A volume that is at hand shows at once, at its own voxel size.
        self.found = Compared((first.volume if first else None, second.volume if second else None))
        self.changed.emit()
        if first is None or second is None:
            return
        known, axis, file = dict(self._made), self.axis, self._session.file

        def work(job: Job) -> Comparison:
            keys = first.key(), second.key()
            job.deliver(setattr, self, "_keys", keys)
            whole_key = repr((keys, first.name, second.name, axis))
            if (stored := file.record(_RECORD, whole_key)) is not None:
                return decode(stored, Comparison)
            made = {}
            for index, (subject, key) in enumerate(zip((first, second), keys, strict=True)):
                made[key] = known.get(key) or subject.make(
                    job.progress.part(0.1 * index, 0.1 * (index + 1))
                )
            job.deliver(setattr, self, "_made", made)
            found = compare(
                made[keys[0]],
                made[keys[1]],
                names=(first.name, second.name),
                axis=axis,
                progress=job.progress.part(0.2, 1),
                on_volume=lambda side, volume: job.deliver(self._take_volume, side, volume),
                on_quick=lambda found: job.deliver(self._learn, {"comparison": found}),
            )
            # The autosave tells the user of a full disk.
            with suppress(InputError):
                file.keep_record(_RECORD, whole_key, encode(found.with_corners()))
            return found

        self._pool.submit(
            JOB,
            "Comparing",
            work,
            self._finish,
            lambda error: self._learn({"failure": error}),
        )

    def checked(self) -> Callable[[Progress], Comparison]:
        """For an export's job: it raises if the files are no longer those that were compared."""
        subjects, keys, found = self.subjects, self._keys, self.found.comparison

        def check(_progress: Progress) -> Comparison:
            if found is None or tuple(each and each.key() for each in subjects) != keys:
                raise InputError(
                    "A file has changed since this comparison was made. Choose it again."
                )
            return found

        return check

    def _finish(self, found: Comparison) -> None:
        volumes = tuple(side.volume for side in found.sides)
        self._learn({"volumes": volumes, "comparison": found, "finished": True})

    def _take_volume(self, side: int, volume: Volume) -> None:
        first, second = self.found.volumes
        self._learn({"volumes": (first, volume) if side else (volume, second)})

    def _learn(self, found: dict) -> None:
        self.found = replace(self.found, **found)
        self.changed.emit()
