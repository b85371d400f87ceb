"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock

from sofcview.core.progress import SILENT, Progress


@dataclass(frozen=True)
class Outcome:
    """A command's result, for a program and for a person."""

    document: object
    text: str
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def show(self, as_json: bool) -> int:
        """Print it, and return the exit status."""
        if as_json:
            print(json.dumps(self.document, indent=2, allow_nan=False))
        elif self.text:
            print(self.text)
        for warning in self.warnings:
            print(f"sofcview: note: {warning}", file=sys.stderr)
        for error in self.errors:
            print(f"sofcview: {error}", file=sys.stderr)
        return 2 if self.errors else 0


def table(rows: list[list[str]]) -> str:
    widths = [
        max(len(row[column]) for row in rows if column < len(row)) for column in range(len(rows[0]))
    ]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a log file."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from tqdm import tqdm

    layout = "{desc:<24} {percentage:3.0f}% |{bar:30}| {elapsed}, {remaining} left"
    lock = Lock()
    with tqdm(total=1.0, bar_format=layout, leave=False, delay=0.3, miniters=0) as bar:

        def show(share_done: float, activity: str) -> None:
            with lock:
                bar.desc = activity
                bar.update(min(share_done, 1.0) - bar.n)

        yield Progress(show)
