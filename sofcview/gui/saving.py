"""Asking where a file should go, and writing it in the background."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.files.access import require_not_source
from sofcview.files.images import IMAGE_SUFFIXES
from sofcview.files.volume_formats import STACK_SUFFIXES
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.loading import load_once
from sofcview.projects.commands import command_line

PDF = {"PDF (*.pdf)": "pdf"}
TIFF = {"TIFF (*.tif *.tiff)": "tif"}
CSV = {"CSV (*.csv)": "csv"}
PNG = {"PNG (*.png)": "png"}
FIGURES = PNG | {"SVG (*.svg)": "svg"}
TABLES = {"Excel workbook (*.xlsx)": "xlsx"} | CSV
REPORTS = PDF | {"Web page, in one file (*.html)": "html"} | TABLES
_FIGURE_CHOICES = {
    f"{kind.upper()}, {columns}": (kind, width)
    for kind in ("svg", "png")
    for columns, width in (("one column", "single"), ("two columns", "double"))
}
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


def file_name(text: str) -> str:
    """A sample's name may hold what a file's may not."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", text).strip(". ") or "sample"


def message_box(parent: QWidget, message: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, "sofcview", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def ask_images(parent: QWidget, title: str) -> list[Path]:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in IMAGE_SUFFIXES)
    hide_patterns = QFileDialog.Option.HideNameFilterDetails
    names, _ = QFileDialog.getOpenFileNames(
        parent, title, "", f"Images ({patterns});;All files (*)", options=hide_patterns
    )
    return [*map(Path, names)]


def ask_volume(parent: QWidget) -> Path | None:
    kinds = f"Labelled volumes ({' '.join(f'*{each}' for each in STACK_SUFFIXES)});;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Open a volume", "", kinds)
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def known_arguments(arguments: Callable[[], list[str]]) -> list[str]:
    """For a report, which goes without its command if there can be none."""
    with suppress(InputError):
        return arguments()
    return []


class Saver(QObject):
    said = Signal(str)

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

    def save_volume(
        self, suggestion: Path, make: Callable[[Progress], tuple[Volume, dict[str, Any]]]
    ) -> None:
        """`make` gives the volume and the facts for its header."""
        sources = list(self._sources())

        def write(path: Path, progress: Progress) -> None:
            from sofcview.workflows.export import export_volume, exported_paths, surface_note

            # The dialog asked about `path` alone.
            for other in set(exported_paths(path)) - {path}:
                require_not_source(other, sources)
                if other.exists() and not path.exists():
                    raise InputError(f"{other} already exists; choose another name.")
            volume, facts = make(progress.part(0, 0.4))
            export_volume(volume, path, True, facts, progress.part(0.4, 1))
            if path.suffix.lower() == ".stl" and (note := surface_note(volume)):
                self._pool.failed.emit(note)

        self.save("volume", suggestion, VOLUMES, write)

    def save_report(
        self,
        suggestion: Path,
        subject: Callable[[Progress], Any],
        kinds: dict[str, str] = REPORTS,
        **options: Any,
    ) -> None:
        """`subject` runs in the job, and gives what `save_report` takes with these options."""

        def write(path: Path, progress: Progress) -> None:
            load_once("sofcview.report.pdf", "sofcview.report.project_report")
            from sofcview.workflows.reports import save_report

            made = subject(progress.part(0, 0.1))
            save_report(made, path, True, progress=progress.part(0.1, 1), **options)

        self.save("report", suggestion, kinds, write)

    def save_figures(self, name: str, subject: Callable[[Progress], Any], **options: Any) -> None:
        choice, is_accepted = QInputDialog.getItem(
            self._window,
            "Export the figures",
            "Format and width",
            [*_FIGURE_CHOICES],
            editable=False,
        )

        def write(folder: Path, progress: Progress) -> None:
            from sofcview.workflows.reports import save_figures

            kind, width = _FIGURE_CHOICES[choice]
            made, rest = subject(progress.part(0, 0.1)), progress.part(0.1, 1)
            save_figures(made, folder, kind=kind, width=width, progress=rest, **options)

        if is_accepted:
            self.save_folder("figures", f"{name} figures", write)

    def copy_command(self, arguments: Callable[[], Sequence[object]]) -> None:
        self.copy_commands(lambda: [arguments()])

    def copy_commands(self, commands: Callable[[], Iterable[Sequence[object]]]) -> None:
        try:
            lines = "\n".join(map(command_line, commands()))
        except InputError as error:
            self._pool.failed.emit(str(error))
            return
        QGuiApplication.clipboard().setText(lines)
        self.said.emit("The command is on the clipboard.")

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

        def work(job: Job) -> str:
            require_not_source(path, sources)
            write(path, job.progress)
            return f"Saved {path}"

        self._pool.submit(path, f"Writing the {what}", work, self.said.emit)
