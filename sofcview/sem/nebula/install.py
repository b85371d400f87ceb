"""Finding the user's Nebula and its material files."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.core.settings import Settings
from sofcview.sem.programs import last_line

PROGRAM_NAMES = ("nebula_gpu", "nebula_cpu_mt")
HOW_TO_GET = (
    "Build it from github.com/Nebula-simulator/Nebula, then put nebula_gpu or nebula_cpu_mt on "
    "PATH, choose it under Simulate > Set up Nebula, or run: sofcview configure --nebula PATH"
)
_INCOMPLETE_ON_GPU = ("1.0.0", "1.0.1")
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


@dataclass(frozen=True)
class Program:
    path: Path
    version: str


def find_programs(settings: Settings) -> list[Program]:
    """The one in the settings, or else those on PATH, the GPU's first."""
    if settings.nebula:
        return [identify(Path(settings.nebula))]
    programs, errors = [], []
    for path in filter(None, map(shutil.which, PROGRAM_NAMES)):
        try:
            programs.append(identify(Path(path)))
        except InputError as error:
            errors.append(error)
    if not programs:
        raise errors[0] if errors else InputError(f"Nebula was not found. {HOW_TO_GET}")
    return programs


def identify(path: Path) -> Program:
    """Nebula has no --version, but names itself when started without arguments."""
    path = path.absolute()
    try:
        done = subprocess.run([path], stdin=subprocess.DEVNULL, capture_output=True, timeout=15)
    except OSError as error:
        raise InputError(f"{path}: cannot be started ({error.strerror}).") from None
    except subprocess.TimeoutExpired:
        raise InputError(f"{path}: this is not Nebula; it did not answer.") from None
    text = done.stderr.decode("latin-1")
    version = re.search(r"This is Nebula version (\S+)", text)
    if version is None:
        raise InputError(f"{path}: this is not a working Nebula ({last_line(text)}).")
    if "deposit-filename" in text:
        raise InputError(f"{path}: this Nebula program writes no image; use nebula_cpu_mt.")
    if "prescan-size" in text and version[1] in _INCOMPLETE_ON_GPU:
        raise InputError(
            f"{path}: version {version[1]} leaves electrons out of small runs on a GPU; use 1.0.2."
        )
    return Program(path, version[1])


def material_file(name: str, settings: Settings) -> Path:
    if name not in settings.material_files:
        raise InputError(
            f"Nebula needs a material file for {name}. Choose or make one under Simulate "
            f"> Set up Nebula, or run: sofcview configure --mat {name}=FILE.mat"
        )
    return check_material_file(Path(settings.material_files[name]))


def check_material_file(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            signature = file.read(len(_HDF5_SIGNATURE))
    except OSError as error:
        raise InputError(f"{path}: the material file cannot be read ({error.strerror}).") from None
    if signature != _HDF5_SIGNATURE:
        raise InputError(f"{path}: this is not a Nebula material file, which is HDF5 from cstool.")
    return path.absolute()
