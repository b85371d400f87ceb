"""What a bug report needs to know about this computer."""

import platform
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

import psutil

from sofcview.core import extras, log
from sofcview.core.resources import IS_FROZEN
from sofcview.core.settings import log_file
from sofcview.core.threads import core_count
from sofcview.core.version import __version__

LIBRARIES = (
    "numpy", "scipy", "numba", "onnxruntime", "PySide6-Essentials", "pyqtgraph", "vtk", "pyvista",
    "matplotlib", "tifffile", "rosettasciio",
)  # fmt: skip
_LOG_LINES = 200


def system_report(more_facts: Mapping[str, str] | None = None) -> str:
    """It ends with the log's last lines. The user's home folder is written as ~."""
    memory = psutil.virtual_memory()
    facts = {
        "sofcview": f"{__version__}, from {'the installer' if IS_FROZEN else 'source'}",
        "System": platform.platform(),
        "Python": platform.python_version(),
        "Processor": f"{platform.machine()}, {core_count()} cores",
        "Memory": f"{memory.total / 1e9:.1f} GB, {memory.available / 1e9:.1f} GB free",
        **(more_facts or {}),
        "Libraries": ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES),
        "Extras": ", ".join(filter(extras.is_installed, extras.EXTRAS)) or "none",
        "Log": str(log_file()),
    }
    lines = [*(f"{name}: {fact}" for name, fact in facts.items()), "", *log.last_lines(_LOG_LINES)]
    home = Path.home()
    return "\n".join(lines).replace(str(home), "~") if home.name else "\n".join(lines)
