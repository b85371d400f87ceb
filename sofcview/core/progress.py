"""One object through which a long function both reports and learns that it was cancelled."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event

from sofcview.core.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    """Calls `listener(share done, activity)`, possibly from several threads."""

    listener: Callable[[float, str], None] | None = None
    cancelled: Event = field(default_factory=Event)
    activity: str = ""
    start: float = 0.0
    span: float = 1.0

    def update(self, share_done: float) -> None:
        """Report, or raise `Cancelled`."""
        if self.cancelled.is_set():
            raise Cancelled
        if self.listener is not None:
            self.listener(self.start + self.span * share_done, self.activity)

    def part(self, start: float, end: float, activity: str = "") -> "Progress":
        """Begin the step that takes this job from `start` to `end`."""
        part = replace(self.later(start, end), activity=activity or self.activity)
        part.update(0.0)
        return part

    def later(self, start: float, end: float) -> "Progress":
        """A part that has not begun yet."""
        return replace(self, start=self.start + self.span * start, span=self.span * (end - start))

    def muted(self) -> "Progress":
        """For steps that run side by side: they can be cancelled but do not move the bar."""
        return replace(self, listener=None)


SILENT = Progress()
