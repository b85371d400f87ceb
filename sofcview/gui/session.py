"""The open project. Whatever the user says is in its file a second later, saved or not."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.projects import recent
from sofcview.projects.history import History
from sofcview.projects.library import Entry, Project
from sofcview.projects.project_file import ProjectFile

_LOOK_MS = 1000


class Session(QObject):
    # The user changed something, or saved.
    edited = Signal()
    # Another project was opened, or a step undone; with the entries that are worth showing.
    replaced = Signal(list)
    opened = Signal()
    # From any thread.
    result_kept = Signal()
    trouble = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Always this one object, whose contents are replaced.
        self.project = Project()
        self.history = History(self.project)
        self.has_unsaved_changes = False
        self._file: ProjectFile | None = None
        self._autosaved: object = self._beyond_history()
        self._last_trouble = ""
        # One thread, so that states are written in the order in which they arose.
        self._writer = ThreadPoolExecutor(1, "autosave")
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self.note)
        self._timer.start()

    @property
    def file(self) -> ProjectFile:
        """Work that has no name yet gets a file in the user's own folder."""
        if self._file is None:
            self._file = ProjectFile.create(recent.new_unnamed_path(), self.project)
            recent.remember(self._file.path)
        return self._file

    @property
    def path(self) -> Path | None:
        """`None` until the user has named it."""
        return None if self._file is None or recent.is_unnamed(self._file.path) else self._file.path

    def note(self) -> None:
        """Call it after an edit, to make that a step of its own. It is also called every second."""
        is_edited, rest = self.history.note(), self._beyond_history()
        if is_edited or rest != self._autosaved:
            self._autosave(is_edited)

    def undo(self) -> None:
        self._stepped(self.history.undo())

    def redo(self) -> None:
        self._stepped(self.history.redo())

    def save(self, path: Path | None = None) -> None:
        """With `path`, under that name, which the user has agreed to replace."""
        self.history.note()
        file, before = self.file, self.file.path
        if path is None or (path.exists() and path.samefile(before)):
            self._writer.submit(file.save, self.project).result()
        else:
            self._writer.submit(file.save_as, path, self.project, True).result()
            if recent.is_unnamed(before):
                before.unlink()
        recent.remember(file.path)
        self.has_unsaved_changes, self._last_trouble = False, ""
        self.edited.emit()

    def open(self, path: Path, last_saved: bool = False) -> str:
        """Gives what the user should be told, if anything."""
        is_open = (
            self._file is not None
            and path.exists()
            and self._file.path.exists()
            and path.samefile(self._file.path)
        )
        if is_open and not last_saved:
            return ""
        self._writer.submit(int).result()
        file = ProjectFile(path)
        loaded, message = file.load(last_saved), ""
        if loaded.recovered is not None:
            message = f"Your unsaved changes up to {loaded.recovered:%H:%M, %d %B,} were recovered."
        if not (os.access(path, os.W_OK) and os.access(file.path.parent, os.W_OK)):
            file.save_as(recent.new_unnamed_path(), loaded.project)
            message = f"{path.name} is read-only, so you are working on a copy of it."
        if not is_open:
            self._leave()
        recent.remember(path.absolute())
        self._take(file, loaded.project)
        if last_saved:
            self.save()
        return message

    def new(self) -> None:
        self._leave()
        self._take(None, Project())

    def close(self) -> None:
        """It raises, and stays open, if the last changes cannot be written."""
        self._leave()
        self.abandon()

    def abandon(self) -> None:
        self._timer.stop()
        self._writer.shutdown()

    def discard_if_trivial(self) -> None:
        """Call it once no job can write. Images that were only looked at are no work to keep."""
        if self._file is not None and self.path is None and not self._holds_work():
            self._file.path.unlink(missing_ok=True)

    def _holds_work(self) -> bool:
        def is_touched(entry: Entry) -> bool:
            said = (
                entry.sample.brighter,
                entry.notes,
                entry.sample.notes,
                entry.mask_edits,
                entry.region.crop,
            )
            return entry.setup != ImageSetup() or any(said) or not isinstance(entry.source, Path)

        project = self.project
        is_long = len(project.entries) > 3 or project.study_folder or project.volumes
        return bool(is_long or project.notes or any(map(is_touched, project.entries)))

    def _leave(self) -> None:
        self.note()
        if self._file is not None and (self.has_unsaved_changes or self._file.is_autosaved):
            self._writer.submit(self._file.save, self.project).result()
            self.has_unsaved_changes = False

    def _take(self, file: ProjectFile | None, project: Project) -> None:
        self.discard_if_trivial()
        self._file = file
        vars(self.project).update(vars(project))
        self.history, self._autosaved = History(self.project), self._beyond_history()
        self.has_unsaved_changes, self._last_trouble = False, ""
        self.opened.emit()
        self.replaced.emit(self.project.entries[:1])
        self.edited.emit()

    def _stepped(self, entries: list[Entry]) -> None:
        self._autosave(is_edited=True)
        self.replaced.emit(entries)

    def _beyond_history(self) -> object:
        p = self.project
        return (
            [e.seen.fingerprint for e in p.entries],
            p.study_folder,
            [*p.volumes],
            p.compared,
            p.compared_axis,
        )

    def _autosave(self, is_edited: bool) -> None:
        self._autosaved = self._beyond_history()
        self.has_unsaved_changes |= is_edited
        try:
            self._writer.submit(self._write, self.file, self.project.copy())
        except InputError as error:
            self._complain(str(error))
        self.edited.emit()

    def _write(self, file: ProjectFile, project: Project) -> None:
        try:
            file.save(project, is_autosave=True)
        except InputError as error:
            self._complain(str(error))

    def _complain(self, message: str) -> None:
        if message != self._last_trouble:
            self._last_trouble = message
            self.trouble.emit(f"Your latest changes are not being kept. {message}")
