"""Parallel loops over work that releases the GIL.

Numba's own `prange` cannot be cancelled, and its default back end aborts when two jobs overlap.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from sofcview.core.progress import SILENT, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _on_passing_thread(work: Callable[[], Result]) -> Result:
    """threadpoolctl ignores every other thread while the last one that set a limit is alive."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


class _SerialBlas:
    """BLAS threads inside ours spin against them and triple the time. Loops may overlap."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._controller: ThreadpoolController | None = None
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            self._controller = self._controller or ThreadpoolController()
            if not self._users:
                self._limit = _on_passing_thread(
                    partial(self._controller.limit, limits=1, user_api="blas")
                )
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    _on_passing_thread(self._limit.restore_original_limits)


serial_blas = _SerialBlas()


@serial_blas()
def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress = SILENT
) -> list[Result]:
    """`work` on each item, on all cores. The results keep the items' order."""
    if len(items) == 1:
        return [work(items[0])]
    results = []
    pool = ThreadPoolExecutor(core_count())
    try:
        for result in pool.map(work, items):
            results.append(result)
            progress.update(len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def blocks(length: int, item_size: int, block_size: int = 1 << 18) -> list[slice]:
    """Cut `range(length)` into runs of about `block_size` elements, whatever the core count."""
    step = max(1, block_size // item_size)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
