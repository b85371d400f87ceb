"""What the benchmarks share."""

import statistics
import time


def median_seconds(work, repeats=3):
    """After one run that compiles and loads."""
    work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def report(what, value, target=""):
    print(f"{what:<62}{value:>22}   {target and f'target {target}'}", flush=True)
