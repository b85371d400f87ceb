"""One run of Nebula. Its exit status alone proves nothing, so its text and output are checked."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.sem.nebula.electrons import RECORD
from sofcview.sem.programs import last_line, run_program

GEOMETRY_FILE, PRIMARIES_FILE = "geometry.tri", "primaries.pri"
_KILLED = (-9, 137)


class NebulaError(InputError):
    """Nebula ran, and gave no image that can be trusted."""


class NoGpuError(NebulaError):
    """`nebula_gpu` found no device, and would have waited forever."""


def run_nebula(
    program: Path,
    folder: Path,
    materials: Sequence[Path],
    primaries: int,
    seed: int,
    on_records: Callable[[np.ndarray], None],
    progress: Progress,
) -> int:
    """Run on the two files in `folder`. Gives the number of electrons detected."""
    output, log = folder / "detected.det", folder / "nebula.log"
    records_read = 0

    def watch() -> None:
        nonlocal records_read
        text = log.read_text("latin-1")
        _check_text(text)
        shares = re.findall(r"Progress +([\d.]+)%", text[-400:])
        progress.update(float(shares[-1]) / 100 if shares else 0)
        if arrived := output.stat().st_size // RECORD.itemsize - records_read:
            on_records(np.fromfile(output, RECORD, arrived, offset=records_read * RECORD.itemsize))
            records_read += arrived

    # Slower electrons are never counted, and following them takes ten times as long.
    options = ["--energy-threshold=50", f"--seed={seed}"]
    command: list[str | Path] = [program, *options, GEOMETRY_FILE, PRIMARIES_FILE, *materials]
    status = run_program(command, output, log, watch)
    text = log.read_text("latin-1")
    _check_status(status, text)
    _check_text(text)
    loaded = re.search(r"Loaded (\d+) primaries", text)
    if loaded is None or int(loaded[1]) != primaries:
        count = loaded[1] if loaded else "none"
        raise NebulaError(f"Nebula loaded {count} of the {primaries} primary electrons.")
    if output.stat().st_size % RECORD.itemsize or "Timing" not in text:
        raise NebulaError("Nebula's output ends early. Is the disk full?")
    watch()
    return records_read


def _check_text(text: str) -> None:
    if "Found 0 GPUs" in text:
        raise NoGpuError(
            "nebula_gpu found no usable GPU. Choose nebula_cpu_mt, or mend the driver."
        )
    if failure := re.search(r"CUDA error code \d+", text):
        raise NebulaError(f"Nebula ended with {failure[0]}, so its image is incomplete.")
    # In lower case, a warning only says that a material went unused.
    if warning := re.search(r"WARNING:(.*)\n", text):
        raise NebulaError(
            f"Nebula would have left electrons out: {warning[1].strip()} "
            "Check that the material files reach the beam's energy."
        )


def _check_status(status: int, text: str) -> None:
    if status == 0:
        return
    if status in _KILLED:
        raise NebulaError("Nebula was killed, most likely for lack of memory.")
    reason = re.search(r"(?:what\(\):|Error:)(.*)", text)
    stages = re.findall(r"Loading ([a-z ]+)\.\.\.", text)
    during = f" while loading {stages[-1]}" if stages and "Loaded " not in text else ""
    cause = reason[1].strip() if reason else last_line(text)
    raise NebulaError(f"Nebula stopped{during}, with status {status}: {cause}")
