"""What the File and Edit menus do to the project as a whole."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMainWindow, QMenu, QMessageBox

from sofcview.core.errors import InputError
from sofcview.gui import saving
from sofcview.gui.image_list import ImageList
from sofcview.gui.jobs import JobPool
from sofcview.gui.session import Session
from sofcview.projects import recent
from sofcview.projects.library import Entry, Project, Sample
from sofcview.projects.missing_images import find_missing, relink
from sofcview.projects.project_file import SUFFIX

_KINDS = {f"sofcview project (*{SUFFIX})": SUFFIX[1:]}


class ProjectActions(QObject):
    said = Signal(str)

    def __init__(
        self, window: QMainWindow, session: Session, pool: JobPool, images: ImageList
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._pool, self._images = window, session, pool, images
        keys = QKeySequence.StandardKey
        self.new = self._action("&New project", session.new, keys.New)
        self.open = self._action("Open a &project…", self._ask_to_open, "Ctrl+Shift+O")
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.save = self._action("&Save the project", self._save, keys.Save)
        self.save_as = self._action("Save the project &as…", self._save_as, "Ctrl+Shift+S")
        self.revert = self._action("Re&vert to the last save…", self._revert)
        self.find = self._action("Find &missing images…", self._find_missing)
        self.undo = self._action("&Undo", session.undo, keys.Undo)
        self.redo = self._action("&Redo", session.redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        self.notes = [
            self._action("Notes on this &image…", lambda: self._edit_notes(images.current)),
            self._action(
                "Notes on this &sample…",
                lambda: self._edit_notes(images.current and images.current.sample),
            ),
            self._action("Notes on the &project…", lambda: self._edit_notes(session.project)),
        ]
        session.edited.connect(self._follow)
        session.opened.connect(lambda: pool.drop(self))
        session.trouble.connect(pool.failed)
        images.entry_chosen.connect(self._follow)
        self._follow()

    def open_path(self, path: Path) -> None:
        self._explaining(partial(self._open, path))

    def may_close(self) -> bool:
        """It asks only if the last changes cannot be written."""
        while True:
            try:
                self._session.close()
                return True
            except InputError as error:
                buttons = QMessageBox.StandardButton
                box = saving.message_box(self._window, f"Your latest changes are not kept. {error}")
                box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
                box.button(buttons.Save).setText("Save elsewhere…")
                if (answer := box.exec()) == buttons.Discard:
                    self._session.abandon()
                if answer != buttons.Save:
                    return answer == buttons.Discard
                self._explaining(self._save_as)

    def _action(
        self, text: str, act: Callable[[], object], key: QKeySequence.StandardKey | str = ""
    ) -> QAction:
        action = QAction(text, self, shortcut=QKeySequence(key))
        action.triggered.connect(lambda: self._explaining(act))
        return action

    def _explaining(self, act: Callable[[], object]) -> None:
        try:
            act()
        except InputError as error:
            self._pool.failed.emit(str(error))

    def _follow(self) -> None:
        session = self._session
        self.undo.setEnabled(session.history.can_undo)
        self.redo.setEnabled(session.history.can_redo)
        self.revert.setEnabled(session.path is not None and session.has_unsaved_changes)
        for action in self.notes[:2]:
            action.setEnabled(self._images.current is not None)
        self._window.setWindowTitle(
            f"{session.path.stem}[*] – sofcview" if session.path else "sofcview[*]"
        )
        self._window.setWindowModified(session.has_unsaved_changes)

    def _open(self, path: Path) -> None:
        messages = [self._session.open(path)]
        if missing := sum(entry.is_missing for entry in self._session.project.entries):
            messages.append(
                f"{missing} of its images cannot be found: see File, Find missing images."
            )
        self.said.emit(" ".join(filter(None, messages)))

    def _ask_to_open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open a project", "", next(iter(_KINDS))
        )
        if name:
            self._open(Path(name))

    def _list_recent(self) -> None:
        self.recent.clear()
        unnamed = sorted(recent.unnamed_folder().glob(f"[!.]*{SUFFIX}"), reverse=True)
        for path in dict.fromkeys([*recent.recent_projects(), *unnamed]):
            self.recent.addAction(path.stem.replace("&", "&&"), partial(self.open_path, path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _save(self) -> None:
        if self._session.path is None:
            self._save_as()
        else:
            self._session.save()
            self.said.emit(f"Saved {self._session.path}")

    def _save_as(self) -> None:
        folders = [sample.folder for sample in self._session.project.samples if sample.folder]
        # Beside the images' folders, so that it moves with them.
        folder = (folders[0].parent if len(folders) > 1 else folders[0]) if folders else Path.home()
        suggestion = self._session.path or folder / f"{folder.name}{SUFFIX}"
        if path := saving.ask_path(self._window, "Save the project", suggestion, _KINDS):
            self._session.save(path)
            self.said.emit(f"Saved {path}")

    def _revert(self) -> None:
        answer = QMessageBox.question(
            self._window, "sofcview", "Lose all changes since the last save?"
        )
        if answer == QMessageBox.StandardButton.Yes and self._session.path is not None:
            self._session.open(self._session.path, last_saved=True)

    def _find_missing(self) -> None:
        project = self._session.project
        if not (missing := sum(entry.is_missing for entry in project.entries)):
            self.said.emit("No image is missing.")
            return

        def take(found: dict[Entry, Path]) -> None:
            relink(found)
            self._session.note()
            self._session.replaced.emit([])
            self.said.emit(f"Found {len(found)} of the {missing} missing images.")

        if folder := saving.ask_folder(
            self._window, "Choose a folder to search, with all that is in it"
        ):
            self._pool.submit(
                self, "Searching", lambda job: find_missing(project, folder, job.progress), take
            )

    def _edit_notes(self, owner: Entry | Sample | Project | None) -> None:
        if owner is not None:
            label = "They go into its reports and tables."
            text, is_accepted = QInputDialog.getMultiLineText(
                self._window, "Notes", label, owner.notes
            )
            if is_accepted:
                owner.notes = text
                self._session.note()
