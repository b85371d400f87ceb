"""HomCloud, in a child process: it holds the GIL for seconds, which would freeze the window."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sofcview.core import extras
from sofcview.core.children import NO_WINDOW, child_command
from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress

NOT_INSTALLED = f"HomCloud is not installed. {extras.how_to_get('homcloud')}"


def is_installed() -> bool:
    return extras.is_installed("homcloud")


def require_installed() -> None:
    if not is_installed():
        raise InputError(NOT_INSTALLED)


def pair_tables(
    zeroth: np.ndarray, first: np.ndarray, progress: Progress = SILENT
) -> list[np.ndarray]:
    """For each degree's filtration, rows of birth, death, pixel row and pixel column."""
    with TemporaryDirectory(prefix="sofcview-") as folder:
        filtrations = [zeroth] if first is zeroth else [zeroth, first]
        np.save(source := Path(folder, "filtrations.npy"), filtrations)
        _run_child(source, result := Path(folder, "pairs.npz"), progress)
        with np.load(result) as tables:
            return [tables["zeroth"], tables["first"]]


def write_pdgm(filtration: np.ndarray, path: Path, progress: Progress = SILENT) -> None:
    with TemporaryDirectory(prefix="sofcview-") as folder:
        np.save(source := Path(folder, "filtrations.npy"), [filtration])
        _run_child(source, path, progress)


def _run_child(source: Path, result: Path, progress: Progress) -> None:
    require_installed()
    command = child_command(__name__, str(source), str(result.absolute()))
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, creationflags=NO_WINDOW
    ) as child:
        try:
            while True:
                try:
                    complaint = child.communicate(timeout=0.1)[1].decode(errors="replace")
                    break
                except subprocess.TimeoutExpired:
                    progress.update(0.5)
        finally:
            child.kill()
    if child.returncode:
        last_line = complaint.strip().rpartition("\n")[2] or f"status {child.returncode}"
        raise InputError(f"HomCloud failed ({last_line}).")


def _serve(source: str, result: str) -> None:
    from homcloud.interface import PDList

    if not result.endswith(".npz"):
        PDList.from_bitmap_levelset(np.load(source)[0], save_to=result)
        return
    found = [PDList.from_bitmap_levelset(filtration) for filtration in np.load(source)]
    zeroth, first = found[0][0], found[-1][1]

    def table(births: list, deaths: list, places: list) -> np.ndarray:
        return np.column_stack([births, deaths, np.reshape(places, (-1, 2))])

    finite = table(zeroth.births, zeroth.deaths, zeroth.birth_positions)
    oldest = table(zeroth.essential_births, [np.inf], zeroth.essential_birth_positions)
    holes = table(first.births, first.deaths, first.death_positions)
    np.savez(result, zeroth=np.concatenate([finite, oldest]), first=holes)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
