"""Where the installer's program keeps its compiled kernels.

Its own folder may be read-only, and Numba would find nothing that was compiled in another place.
So the kernels that it ships are copied to the user's cache, and found by module.
"""

import os
import platform
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from sofcview.core.resources import RESOURCES
from sofcview.core.settings import cache_folder

SHIPPED = RESOURCES.parent / "kernels"
# It holds a name that no other build has.
BUILD_FILE = RESOURCES.parent / "build.txt"
# Children keep their parent's folder.
FOLDER_VARIABLE = "SOFCVIEW_KERNELS"


def use_shipped_kernels() -> None:
    """Call it before Numba is imported."""
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = f"{__name__}.{Locator.__name__}"
    os.environ.setdefault(FOLDER_VARIABLE, str(cache_folder() / "kernels" / BUILD_FILE.read_text()))
    if "NUMBA_CPU_NAME" not in os.environ and (family := _processor_family()):
        os.environ.update(NUMBA_CPU_NAME=family, NUMBA_CPU_FEATURES="")


def _processor_family() -> str | None:
    """What the shipped kernels are compiled for. Any other processor compiles its own, once."""
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return "apple-m1"
    import numpy as np

    features = np.show_config("dicts")["SIMD Extensions"].get("found", ())
    return "x86-64-v3" if {"X86_V3", "AVX2"} & set(features) else None


@cache
def _folder() -> Path:
    folder = Path(os.environ[FOLDER_VARIABLE])
    if not folder.exists():
        # Whole or not at all, since another process may be doing the same.
        with suppress(OSError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as unfinished:
                _copy_shipped(Path(unfinished, "kernels")).rename(folder)
    if not os.access(folder, os.W_OK):
        return _copy_shipped(Path(tempfile.mkdtemp(prefix="sofcview-")))
    return folder


def _copy_shipped(folder: Path) -> Path:
    """Without their permissions, which may be read-only."""
    folder.mkdir(exist_ok=True)
    for path in SHIPPED.glob("*/*"):
        (folder / path.parent.name).mkdir(exist_ok=True)
        shutil.copyfile(path, folder / path.parent.name / path.name)
    return folder


class Locator:
    """Numba's interface for finding a function's cache."""

    def __init__(self, function: Callable[..., Any], source_file: str) -> None:
        self._function, self._py_file = function, source_file

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> "Locator":
        return cls(function, source_file)

    def get_cache_path(self) -> str:
        return str(_folder() / self._function.__module__)

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(exist_ok=True)

    def get_source_stamp(self) -> str:
        return BUILD_FILE.read_text()

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)
