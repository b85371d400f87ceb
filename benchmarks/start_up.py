"""What comes before any work: `start_up.py [commands] [compiling]`."""

import os
import subprocess
import sys
from functools import partial

from timing import TINY, command_seconds, in_scratch, report, timed

import sofcview

MODEL = ("--fractions", "pore=0.3,nickel=0.3", "--p", "2,2,2,2")


def commands(folder):
    """Each loads all that it imports at its top, and then finds that its input is missing."""
    nothing, output = folder / "nothing.tif", ("-o", folder / "out")
    for arguments in (("--help",), ("info", sofcview.SAMPLE_IMAGE), ("models",), ("doctor",)):
        seconds = command_seconds(*arguments, repeats=3)
        report(arguments[0], f"{seconds:.2f} s", "0.4 s" * ("info" in arguments))
    for arguments in (
        ("predict", nothing),
        ("profile", nothing, "--line", "0,0,1,1"),
        ("reconstruct", nothing, *output),
        ("batch", folder / "nothing.sofc"),
        ("report", nothing, "-o", folder / "out.pdf"),
        ("generate", *MODEL, "-o", folder / "unknown.kind"),
        ("measure", nothing),
        ("export", nothing, "-o", folder / "out.stl"),
        ("compare", "--volume", nothing, "--round-trip"),
        ("simulate", nothing, "-o", folder / "out.tif"),
        ("dose", nothing, "--patch", "0,0,9,9"),
        ("topology", nothing),
        ("study", nothing, *output),
        ("evaluate", nothing, *output),
    ):
        report(
            f"{arguments[0]}, to its first look at a file",
            f"{command_seconds(*arguments, status=2):.2f} s",
        )


def compiling(folder):
    """As the installation does it."""
    empty_cache = {} if TINY else {"NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-m", "sofcview.workflows.warm_up"]
    _, seconds = timed(partial(subprocess.run, command, env=os.environ | empty_cache, check=True))
    report("compiling every kernel, once after installing", f"{seconds:.0f} s")


if __name__ == "__main__":
    in_scratch(commands, compiling)
