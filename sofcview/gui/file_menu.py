"""The File menu: the project, what can be opened, and the exports of the workspace on show."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from sofcview.core.image_setup import ImageSetup
from sofcview.gui import saving
from sofcview.gui.volumes.sections import ask_about_section
from sofcview.projects.library import Labels

if TYPE_CHECKING:
    from sofcview.gui.main_window import MainWindow


class FileMenu(QMenu):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__("&File", window.menuBar())
        self._window, project = window, window.project_actions
        self.addActions([project.new, project.open, project.recent.menuAction()])
        self.addActions([project.save, project.save_as, project.revert, project.find])
        self.addSeparator()
        self.addAction("&Open images…", QKeySequence.StandardKey.Open, self.ask_for_images)
        self.addAction("Open a &folder…", self._ask_for_folder)
        self.addAction("Open a s&tudy folder…", self.ask_for_study)
        self.addAction("Open se&gmented sections…", self._ask_for_sections)
        self.addAction("Open a vo&lume…", self._ask_for_volume)
        self.addAction("Open the simulated sampl&e", window.open_sample)
        self.addSeparator()
        self._exports: list[QAction] = []
        self._below_exports = self.addSeparator()
        self.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)
        self.list_exports(window.exports.actions)

    def list_exports(self, actions: list[QAction]) -> None:
        for action in self._exports:
            self.removeAction(action)
        self._exports = actions
        self.insertActions(self._below_exports, actions)

    def ask_for_images(self) -> None:
        if paths := saving.ask_images(self._window, "Open images"):
            self._window.open_paths(paths)

    def ask_for_study(self) -> None:
        title = "Open a folder with an image or a subfolder for each condition"
        if folder := saving.ask_folder(self._window, title):
            self._window.open_study(folder)

    def _ask_for_folder(self) -> None:
        if folder := saving.ask_folder(self._window, "Open a folder of images"):
            self._window.open_paths([folder])

    def _ask_for_volume(self) -> None:
        if path := saving.ask_volume(self._window):
            self._window.open_volume(path)

    def _ask_for_sections(self) -> None:
        window = self._window
        paths = saving.ask_images(window, "Open sections that are already segmented")

        def take(labels: Labels | None, pixel_nm: float | None) -> None:
            window.show_workspace("Reconstruct")
            window.images.add_paths(paths, labels=labels, setup=ImageSetup(pixel_nm=pixel_nm))

        if paths:
            ask_about_section(window, window.pool, paths[0], take)
