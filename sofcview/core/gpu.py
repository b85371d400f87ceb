"""Whether there is a CUDA device to use."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from textwrap import shorten

NOT_INSTALLED = "the extra 'cuda' is not installed"


@cache
def gpu_problem(agrees_with_cpu: Callable[[], bool]) -> str | None:
    """Why some GPU code cannot be used, or `None` once it has passed its check on this device."""
    if find_spec("cupy") is None:
        return NOT_INSTALLED
    try:
        import cupy

        if cupy.cuda.runtime.getDeviceCount() == 0:
            return "no CUDA device was found"
        return None if agrees_with_cpu() else "the GPU's answer differs from the CPU's"
    # Drivers and toolkits fail in many ways, and the CPU can always do the job.
    except Exception as error:
        return f"CUDA does not work here ({shorten(str(error), 160)})"
