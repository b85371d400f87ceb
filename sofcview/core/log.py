"""The window's log file. It holds messages, file names and tracebacks, never an image's pixels."""

import faulthandler
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sofcview.core.settings import log_file

_LARGEST_BYTES = 1_000_000
# An exception's message could quote a whole array.
_LONGEST_LINE = 500


class _ShortLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(line[:_LONGEST_LINE] for line in super().format(record).splitlines())


@contextmanager
def logging_to_file() -> Iterator[None]:
    """A folder that cannot be written to costs the log, and nothing else."""
    path = log_file()
    with suppress(OSError):
        if path.stat().st_size > _LARGEST_BYTES:
            path.replace(path.with_suffix(".old.log"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
    except OSError:
        yield
        return
    handler.setFormatter(_ShortLines("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("sofcview").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # A crash in a compiled library leaves each thread's place behind.
    assert handler.stream is not None
    faulthandler.enable(handler.stream)
    try:
        yield
    finally:
        faulthandler.disable()
        logging.captureWarnings(False)
        logging.getLogger().removeHandler(handler)
        handler.close()


def last_lines(count: int) -> list[str]:
    try:
        return log_file().read_text("utf-8", "replace").splitlines()[-count:]
    except OSError:
        return []
