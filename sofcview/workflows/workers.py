"""Running independent tasks on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import TypeVar

from sofcview.core import extras
from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.threads import core_count

Result = TypeVar("Result")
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
    if scheduler is None:
        task = partial(task, progress=Progress(cancelled=stop))
    with _executor(workers, scheduler) as executor:
        pending = {executor.submit(task, index): index for index in indices}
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
def _executor(workers: int | None, scheduler: str | None) -> Iterator[Executor]:
    if scheduler is None:
        # Each task spreads over all cores itself; the others fill the gaps that it leaves.
        with ThreadPoolExecutor(workers or 2 + core_count() // 8) as pool:
            yield pool
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(f"--scheduler needs Dask. {extras.how_to_get('cluster')}") from None
    try:
        client = Client(scheduler, timeout=_CONNECTING_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{scheduler}: no Dask scheduler answers there ({error}).") from None
    with client:
        yield client.get_executor(pure=False)
