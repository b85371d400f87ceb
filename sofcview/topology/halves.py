"""Running the two halves of a step side by side, where that pays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from sofcview.core.threads import Item, Result, parallel_map

_FEWEST_PIXELS = 1 << 17
_cores_are_busy = ContextVar("cores_are_busy", default=False)


def both(work: Callable[[Item], Result], halves: Sequence[Item], pixels: int) -> list[Result]:
    if pixels < _FEWEST_PIXELS or _cores_are_busy.get():
        return list(map(work, halves))
    return parallel_map(work, halves)


@contextmanager
def one_after_the_other() -> Iterator[None]:
    """For a thread of a loop over images, where more threads would only cost memory and time."""
    token = _cores_are_busy.set(True)
    try:
        yield
    finally:
        _cores_are_busy.reset(token)
