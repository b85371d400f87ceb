"""Running one of our modules as a child process."""

import subprocess
import sys

from sofcview.core.resources import IS_FROZEN

# Windows would open a console for each child of the window.
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
# The installer's program has no `-m`; packaging/launch.py answers this in its place.
CHILD_FLAG = "--child"


def child_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the folder that the user happens to be in off the module path.
    flags = [CHILD_FLAG] if IS_FROZEN else ["-P", "-m"]
    return [sys.executable, *flags, module, *arguments]
