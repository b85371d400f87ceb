"""Running someone else's program, with progress, and an end to it on Cancel."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from sofcview.core.errors import InputError

_POLL_S = 0.1


def run_program(
    command: Sequence[str | Path],
    output: Path,
    log: Path,
    watch: Callable[[], None],
    environment: Mapping[str, str] | None = None,
) -> int:
    """Gives the exit status. `watch` is called ten times a second; if it raises, the child ends.

    The program runs in the log's folder. Its streams go to files, so it can never block on them.
    """
    with output.open("wb") as stdout, log.open("wb") as stderr:
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=log.parent,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise InputError(f"{command[0]}: cannot be started ({error.strerror}).") from None
    try:
        while True:
            try:
                return child.wait(_POLL_S)
            except subprocess.TimeoutExpired:
                watch()
    finally:
        child.kill()
        child.wait()


def last_line(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return lines[-1][:300] if lines else "it printed nothing"
