"""Whether there is a CUDA device to use."""

from collections.abc import Callable
from functools import cache
from textwrap import shorten

from sofcview.core import extras

NOT_INSTALLED = "the extra 'cuda' is not installed"


@cache
def gpu_problem(agrees_with_cpu: Callable[[], bool]) -> str | None:
    """Why some GPU code cannot be used, or `None` once it has passed its check on this device."""
    if not extras.is_installed("cuda"):
        return NOT_INSTALLED
    try:
        import cupy

        if cupy.cuda.runtime.getDeviceCount() == 0:
            return "no CUDA device was found"
        return None if agrees_with_cpu() else "the GPU's answer differs from the CPU's"
    # Drivers and toolkits fail in many ways, and the CPU can always do the job.
    except Exception as error:
        return f"CUDA does not work here ({shorten(str(error), 160)})"
