"""Loading code in a job, without stalling the window."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

_turn = Lock()


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For modules and kernels, which every full collection would walk, at up to 100 ms a time."""
    # Importing on two threads at once can fail.
    with _turn:
        gc.disable()
        try:
            yield
            gc.freeze()
        finally:
            gc.enable()


@cache
def load_once(*modules: str) -> None:
    with loading_for_good():
        for module in modules:
            import_module(module)


def import_own(*modules: str) -> None:
    for module in modules:
        import_module(f"sofcview.{module}")
