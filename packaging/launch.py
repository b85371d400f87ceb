"""Where the installer's program starts, as the window, a command or a child of either."""

import os
import runpy
import sys

from sofcview.core.children import CHILD_FLAG
from sofcview.core.kernel_cache import use_shipped_kernels
from sofcview.core.settings import cache_folder

# Nebula and the user's PDF viewer must not load our libraries. Our own children find them afresh.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
# PyInstaller's choice is a temporary folder, so matplotlib would list all fonts at each launch.
os.environ["MPLCONFIGDIR"] = str(cache_folder() / "matplotlib")
use_shipped_kernels()

module = "sofcview"
if sys.argv[1:2] == [CHILD_FLAG]:
    module = sys.argv[2]
    del sys.argv[1:3]
runpy.run_module(module, run_name="__main__", alter_sys=True)
