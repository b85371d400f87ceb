"""Running independent tasks on this machine's threads, or on a Dask cluster."""

import operator
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import TypeVar

from sofcview.core import extras
from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.threads import core_count
from sofcview.core.version import __version__

Result = TypeVar("Result")
Submit = Callable[[int], Future]
_POLL_S = 0.2
_CONNECTING_S = 10


def run_tasks(
    task: Callable[..., Result],
    indices: Sequence[int],
    on_result: Callable[[int, Result], None],
    progress: Progress,
    workers: int | None = None,
    scheduler: str | None = None,
) -> None:
    """`task(index, progress=...)` for each index. `on_result` runs here, in order of finishing."""
    if workers is not None and workers < 1:
        raise InputError("There must be at least one worker.")
    stop = Event()
    on_threads = _threads(partial(task, progress=Progress(cancelled=stop)), workers)
    with on_threads if scheduler is None else _cluster(task, scheduler) as submit:
        pending = {submit(index): index for index in indices}
        try:
            while pending:
                progress.update(1 - len(pending) / len(indices))
                for future in wait(pending, _POLL_S, FIRST_COMPLETED).done:
                    on_result(pending.pop(future), future.result())
        finally:
            stop.set()
            for future in pending:
                future.cancel()


@contextmanager
def _threads(task: Callable[[int], Result], workers: int | None) -> Iterator[Submit]:
    # Each task spreads over all cores itself; the others fill the gaps that it leaves.
    with ThreadPoolExecutor(workers or 2 + core_count() // 8) as pool:
        yield lambda index: pool.submit(task, index)


@contextmanager
def _cluster(task: Callable[[int], Result], scheduler: str) -> Iterator[Submit]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(f"--scheduler needs Dask. {extras.how_to_get('cluster')}") from None
    try:
        client = Client(scheduler, timeout=_CONNECTING_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{scheduler}: no Dask scheduler answers there ({error}).") from None
    try:
        with client:
            # It travels once, not with every index; and as bytes, or else the scheduler would
            # unpack it, and need sofcview itself.
            packed = pickle.dumps(partial(_in_version, __version__, task))
            shared = client.submit(pickle.loads, packed, pure=False)
            yield partial(client.get_executor(pure=False).submit, operator.call, shared)
    except ModuleNotFoundError as error:
        raise InputError(f"{scheduler}: its workers lack {error.name}.") from None
    except KilledWorker:
        raise InputError(
            f"{scheduler}: one task ended several workers, most likely for lack of memory. "
            "What is finished has been kept."
        ) from None
    except CancelledError:
        raise InputError(
            f"{scheduler}: the scheduler has gone. What is finished has been kept."
        ) from None


def _in_version(version: str, task: Callable[[int], Result], index: int) -> Result:
    """Results are recorded under the version that asked for them."""
    if version != __version__:
        raise InputError(f"A worker has sofcview {__version__}, and this computer {version}.")
    return task(index)
