"""Simulations that wait their turn, since each takes all the cores."""

import time
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

import sofcview
from sofcview.core.errors import Cancelled, describe_failure
from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.simulate.controls import ModelChoice
from sofcview.projects.library import VolumeFile
from sofcview.sem.microscope import Microscope, Specimen

JOB = "simulation"
WAITING, RUNNING, DONE, CANCELLED, FAILED = "Waiting", "Running", "Done", "Cancelled", "Failed"


@dataclass(eq=False)
class Run:
    number: int
    # Let go of once the run is done, as it may be large.
    source: Volume | ModelChoice | None
    microscope: Microscope
    specimen: Specimen
    engine: str
    seed: int
    # What a command can make or read the volume from. Reconstruct's has nothing.
    origin: ModelChoice | VolumeFile | None
    state: str = WAITING
    shape: tuple[int, ...] = ()
    top_slice: Volume | None = None
    counts: np.ndarray | None = None
    image: Micrograph | None = None
    seconds: float = 0.0
    messages: list[str] = field(default_factory=list)


def realise(source: Volume | ModelChoice, progress: Progress) -> Volume:
    if isinstance(source, Volume):
        return source
    from sofcview.workflows.simulate import slab_to_image

    parameters = sofcview.Parameters.from_fractions(*source.fractions_and_p)
    return slab_to_image(parameters, source.side, source.voxel_nm, source.seed, progress)


class RunQueue(QObject):
    changed = Signal(object)

    def __init__(self, pool: JobPool) -> None:
        super().__init__()
        self._pool = pool
        self.runs: list[Run] = []

    def add(self, run: Run) -> None:
        self.runs.append(run)
        self.repeat(run)

    def repeat(self, run: Run) -> None:
        self._update(run, state=WAITING, messages=[])
        self._start_next()

    def cancel(self, run: Run) -> None:
        if run.state == RUNNING:
            self._pool.cancel(JOB)
        elif run.state == WAITING:
            self._update(run, state=CANCELLED)

    def _update(self, run: Run, **changes: object) -> None:
        vars(run).update(changes)
        self.changed.emit(run)

    def _start_next(self) -> None:
        run = next((run for run in self.runs if run.state == WAITING), None)
        if run is not None and JOB not in self._pool.jobs:
            self._update(run, state=RUNNING)
            finish, fail = partial(self._finish, run), partial(self._fail, run)
            self._pool.submit(JOB, f"Run {run.number}", partial(self._work, run), finish, fail)

    def _work(self, run: Run, job: Job) -> tuple[Micrograph, list[str], float]:
        assert run.source is not None
        started = time.perf_counter()
        notices: list[str] = []
        volume = realise(run.source, job.progress.part(0, 0.03, "Building the volume"))
        top_slice = Volume(volume.labels[:1].copy(), volume.voxel_nm)
        job.deliver(partial(self._update, run, top_slice=top_slice, shape=volume.labels.shape))
        image = sofcview.simulate(
            volume,
            run.microscope,
            run.specimen,
            engine=run.engine,
            seed=run.seed,
            progress=job.progress.part(0.03, 1),
            on_counts=lambda counts: job.deliver(partial(self._update, run, counts=counts)),
            on_notice=notices.append,
        )
        return replace(image, name=f"Run {run.number}"), notices, time.perf_counter() - started

    def _finish(self, run: Run, result: tuple[Micrograph, list[str], float]) -> None:
        run.image, run.messages, run.seconds = result
        self._update(run, state=DONE, counts=run.image.pixels, source=None)
        self._start_next()

    def _fail(self, run: Run, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self._update(run, state=CANCELLED)
        else:
            self._update(run, state=FAILED, messages=[describe_failure(error)])
        self._start_next()
