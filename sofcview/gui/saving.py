"""Asking where a file should go, and writing it in the background."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.files.access import require_not_source
from sofcview.files.stacks import STACK_SUFFIXES
from sofcview.gui.jobs import Job, JobPool

if TYPE_CHECKING:
    from sofcview.inference.reconstruction import Reconstruction

PDF = {"PDF (*.pdf)": "pdf"}
TIFF = {"TIFF (*.tif *.tiff)": "tif"}
CSV = {"CSV (*.csv)": "csv"}
PNG = {"PNG (*.png)": "png"}
FIGURES = PNG | {"SVG (*.svg)": "svg"}
VOLUMES = TIFF | {
    "VTK image (*.vti)": "vti",
    "Legacy VTK (*.vtk)": "vtk",
    "Raw voxels with a header (*.raw)": "raw",
    "STL surfaces, a file for each phase (*.stl)": "stl",
}


def ask_path(parent: QWidget, title: str, suggestion: Path, kinds: dict[str, str]) -> Path | None:
    """The dialog adds the suffix itself, so that it asks before replacing the right file."""
    dialog = QFileDialog(parent, title, str(suggestion), ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def ask_volume(parent: QWidget) -> Path | None:
    kinds = f"Labelled volumes ({' '.join(f'*{each}' for each in STACK_SUFFIXES)});;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Open a volume", "", kinds)
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


class Saver(QObject):
    saved = Signal(object)

    def __init__(
        self, window: QWidget, pool: JobPool, sources: Callable[[], Iterable[Path]]
    ) -> None:
        super().__init__(window)
        self._window, self._pool, self._sources = window, pool, sources
        self._folder: Path | None = None

    @property
    def running(self) -> list[Path]:
        """The keys of the exports under way."""
        return [key for key in self._pool.jobs if isinstance(key, Path)]

    def save(
        self,
        what: str,
        suggestion: Path,
        kinds: dict[str, str],
        write: Callable[[Path, Progress], object],
    ) -> None:
        suggestion = (self._folder or suggestion.parent) / suggestion.name
        path = ask_path(self._window, f"Export the {what}", suggestion, kinds)
        if path is not None:
            self._write(what, path, write)

    def save_volume(self, suggestion: Path, source: "Volume | Reconstruction | None") -> None:
        sources = list(self._sources())

        def write(path: Path, progress: Progress) -> None:
            from sofcview.workflows.export import export_volume, exported_paths
            from sofcview.workflows.reconstruct import save_volume

            # The dialog asked about `path` alone.
            for other in set(exported_paths(path)) - {path}:
                require_not_source(other, sources)
                if other.exists() and not path.exists():
                    raise InputError(f"{other} already exists; choose another name.")
            if isinstance(source, Volume):
                export_volume(source, path, True, progress=progress)
            elif source is not None:
                save_volume(source, path, True, progress)

        self.save("volume", suggestion, VOLUMES, write)

    def save_folder(self, what: str, name: str, write: Callable[[Path, Progress], object]) -> None:
        """Many files go into a new folder, so that none replaces another."""
        parent = ask_folder(self._window, f"Choose where the folder of the {what} goes")
        if parent is not None:
            choices = (parent / (name if n == 1 else f"{name} {n}") for n in count(1))
            free = next(path for path in choices if not path.exists() and path not in self.running)
            self._write(what, free, write)

    def _write(self, what: str, path: Path, write: Callable[[Path, Progress], object]) -> None:
        self._folder = path.parent
        sources = list(self._sources())

        def work(job: Job) -> Path:
            require_not_source(path, sources)
            write(path, job.progress)
            return path

        self._pool.submit(path, f"Writing the {what}", work, self.saved.emit)
