"""The background pool. Work runs on threads; every callback runs on the window's thread."""

import logging
import os
import sys
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from sofcview.core.errors import Cancelled, InputError, describe_failure
from sofcview.core.progress import Progress

_THREADS = 8
_NICENESS = 5


@dataclass(eq=False)
class Job:
    key: object
    title: str
    on_done: Callable[[Any], None] | None
    on_failure: Callable[[BaseException], None] | None
    _send: Callable[["Job", Callable[[], None]], None]
    share_done: float = 0.0
    activity: str = ""
    cancelled: Event = field(default_factory=Event)

    @property
    def progress(self) -> Progress:
        return Progress(self._note, self.cancelled)

    def deliver(self, callback: Callable[..., None], *values: object) -> None:
        """Hand the window an early result. It is dropped if the job is no longer wanted."""
        self._send(self, partial(callback, *values))

    def _note(self, share_done: float, activity: str) -> None:
        self.share_done, self.activity = share_done, activity


class JobPool(QObject):
    """At most one job for each key: a newer one cancels and silences the older."""

    changed = Signal()
    failed = Signal(str)
    _arrived = Signal(object, object)

    def __init__(self, prepare: Callable[[], None] = lambda: None) -> None:
        """Jobs wait for `prepare`, since importing on two threads at once can fail."""
        super().__init__()
        self.jobs: dict[object, Job] = {}
        self._threads = ThreadPoolExecutor(_THREADS, "job", _give_way)
        self._prepare = prepare
        self._prepared: Any = None
        self._closed = False
        self._arrived.connect(self._run_if_current, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        key: object,
        title: str,
        work: Callable[[Job], Any],
        on_done: Callable[[Any], None] | None = None,
        on_failure: Callable[[BaseException], None] | None = None,
    ) -> None:
        """`on_failure` also hears, with `Cancelled`, when the user cancels."""
        if self._closed:
            return
        self._prepared = self._prepared or self._threads.submit(self._prepare)
        self.drop(key)
        self.jobs[key] = job = Job(key, title, on_done, on_failure, self._arrived.emit)
        self._threads.submit(self._work, job, work)
        self.changed.emit()

    def drop(self, key: object) -> Job | None:
        """Stop a job without telling its owner."""
        job = self.jobs.pop(key, None)
        if job is not None:
            job.cancelled.set()
            self.changed.emit()
        return job

    def cancel(self, key: object) -> None:
        job = self.drop(key)
        if job is not None and job.on_failure is not None:
            job.on_failure(Cancelled())

    def close(self, finish: Collection[object] = ()) -> None:
        """Cancel all jobs but those with these keys, and wait for every thread."""
        self._closed = True
        for key in self.jobs.keys() - set(finish):
            self.drop(key)
        self._threads.shutdown()

    def _work(self, job: Job, work: Callable[[Job], Any]) -> None:
        try:
            self._prepared.result()
            job.progress.update(0)
            result = work(job)
        except Cancelled:
            return
        except Exception as error:
            if not isinstance(error, InputError):
                logging.getLogger(__name__).exception("%s failed", job.title)
            job.deliver(self._finish, job, job.on_failure or self._announce, error)
        else:
            job.deliver(self._finish, job, job.on_done, result)

    def _finish(self, job: Job, callback: Callable[[Any], None] | None, outcome: object) -> None:
        del self.jobs[job.key]
        if callback is not None:
            callback(outcome)
        self.changed.emit()

    def _announce(self, error: BaseException) -> None:
        self.failed.emit(describe_failure(error))

    def _run_if_current(self, job: Job, callback: Callable[[], None]) -> None:
        if self.jobs.get(job.key) is job:
            callback()


def _give_way() -> None:
    """To the window. On Linux this holds for one thread, and for those that it starts."""
    if sys.platform == "linux":
        os.nice(_NICENESS)
