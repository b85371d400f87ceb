"""What the benchmarks share. With `--tiny`, each only shows that it runs."""

import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

if TINY := "--tiny" in sys.argv:
    sys.argv.remove("--tiny")
# Without its compiled modules every command would start slower than a user's.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
SOFCVIEW = [sys.executable, "-m", "sofcview"]


def in_scratch(*parts):
    """Runs those that the arguments name, or all, each on a folder, with settings of its own."""
    with TemporaryDirectory() as scratch:
        os.environ["SOFCVIEW_HOME"] = str(Path(scratch, "home"))
        for part in parts:
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                (folder := Path(scratch, part.__name__)).mkdir()
                part(folder)


def size(full, tiny):
    return tiny if TINY else full


def timed(work):
    """Its result, and the seconds that it took."""
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def median_seconds(work, repeats=3):
    """After one run that compiles and loads."""
    work()
    return statistics.median(timed(work)[1] for _ in range(size(repeats, 1)))


def run_command(*arguments, status=0):
    done = subprocess.run([*SOFCVIEW, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr


def command_seconds(*arguments, repeats=1, status=0):
    work = partial(run_command, *arguments, status=status)
    return statistics.median(timed(work)[1] for _ in range(size(repeats, 1)))


def command_seconds_and_gb(*arguments):
    """The peak is sampled, since the system's own count starts at the parent's."""
    started, peak_bytes = time.perf_counter(), 0
    child = psutil.Popen([*SOFCVIEW, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while child.poll() is None:
        peak_bytes = max(peak_bytes, child.memory_info().rss)
        time.sleep(0.02)
    assert child.returncode == 0
    return time.perf_counter() - started, peak_bytes / 1e9


def both_ways(what, work, command, target="", repeats=1):
    """Through the API, whose kernels the caller has loaded, and as a command from its start."""
    api_s = statistics.median(timed(work)[1] for _ in range(size(repeats, 1)))
    report(f"{what}: API; command", f"{api_s:.2f} s; {command_seconds(*command):.2f} s", target)


def report(what, value, target=""):
    print(f"{what:<62}{value:>22}   {target and f'target {target}'}", flush=True)
