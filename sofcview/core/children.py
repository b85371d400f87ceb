"""Running one of our modules as a child process."""

import subprocess
import sys

# Windows would open a console for each child of the window.
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def child_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the folder that the user happens to be in off the module path.
    return [sys.executable, "-P", "-m", module, *arguments]
