"""The one window: images on the left, the workspace in the middle, jobs along the bottom."""

import gc
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeySequence
from PySide6.QtWidgets import (
    QFileDialog,
    QMainWindow,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QTabWidget,
)

from sofcview.core.micrograph import Micrograph
from sofcview.core.resources import ICON, SAMPLE_IMAGE
from sofcview.core.version import __version__
from sofcview.files.images import IMAGE_SUFFIXES
from sofcview.gui import style
from sofcview.gui.image_list import ImageList
from sofcview.gui.job_bar import JobBar
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.library import Entry
from sofcview.gui.reconstruct.exports import ReconstructExports
from sofcview.gui.reconstruct.workspace import ReconstructWorkspace
from sofcview.gui.saving import Saver
from sofcview.gui.welcome import Welcome

if TYPE_CHECKING:
    from sofcview.gui.simulate.workspace import SimulateWorkspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("sofcview")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() * 0.94).boundedTo(QSize(1440, 900)))
        self.pool = JobPool(_load_science)
        self.images = ImageList(self.pool)
        self.saver = Saver(self, self.pool, self._source_files)
        self.welcome = Welcome()
        self.reconstruct = ReconstructWorkspace(self.pool, self.images.of_sample)
        self.exports = ReconstructExports(self.reconstruct, self.saver)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.reconstruct)

        self.simulate: SimulateWorkspace | None = None
        self._simulate_page = QStackedWidget()
        self._simulate_page.addWidget(style.label("Preparing the simulator…", "placeholder"))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.pages, "Reconstruct")
        self.tabs.addTab(self._simulate_page, "Simulate")
        self.tabs.currentChanged.connect(self._prepare_simulate)

        splitter = QSplitter()
        splitter.addWidget(self.images)
        splitter.addWidget(self.tabs)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([190, 1200])
        self.setCentralWidget(splitter)
        self.job_bar = JobBar(self.pool)
        self.statusBar().addPermanentWidget(self.job_bar)
        self._add_menus()

        self.images.entry_chosen.connect(self._show_entry)
        self.welcome.open_button.clicked.connect(self._ask_for_images)
        self.welcome.sample_button.clicked.connect(self.open_sample)
        self.pool.failed.connect(self._show_failure)
        self.saver.saved.connect(lambda path: self.statusBar().showMessage(f"Saved {path}", 15_000))
        QTimer.singleShot(0, self, self._warm_up)

    def open_paths(self, paths: Iterable[Path]) -> None:
        if not self.images.add_paths(paths):
            self._show_failure(
                "There are no TIFF, PNG, JPEG or BMP images directly in that folder."
            )

    def open_sample(self) -> None:
        self.images.add_image(SAMPLE_IMAGE, "Simulated sample")

    def _add_menus(self) -> None:
        keys = QKeySequence.StandardKey
        file = self.menuBar().addMenu("&File")
        file.addAction("&Open images…", QKeySequence(keys.Open), self._ask_for_images)
        file.addAction("Open a &folder…", self._ask_for_folder)
        file.addAction("Open the simulated &sample", self.open_sample)
        file.addSeparator()
        file.addActions(self.exports.actions)
        file.addSeparator()
        file.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)
        go = self.menuBar().addMenu("&Go")
        go.addAction("&Next image", QKeySequence("PgDown"), lambda: self.images.step(1))
        go.addAction("&Previous image", QKeySequence("PgUp"), lambda: self.images.step(-1))
        self.menuBar().addMenu("&Help").addAction("&About sofcview", self._show_about)

    def _warm_up(self) -> None:
        def work(job: Job) -> None:
            from sofcview.workflows.warm_up import compile_descriptors

            compile_descriptors(job.progress)

        self.reconstruct.volume_pane.view.renderer.start()
        self.pool.submit("warm-up", "Getting ready", work)

    def _prepare_simulate(self) -> None:
        """It is built on first use, which keeps the launch quick."""
        if self.simulate is None and "simulate" not in self.pool.jobs:
            self.pool.submit("simulate", "Getting ready", _load_simulator, self._build_simulate)

    def _build_simulate(self, _: None) -> None:
        from sofcview.gui.simulate.workspace import SimulateWorkspace

        self.simulate = SimulateWorkspace(self.pool, self.saver, self.reconstruct.model)
        self.simulate.image_sent.connect(self._reconstruct_simulated)
        # Building and first painting it in one turn of the event loop would stall the window.
        page = self._simulate_page.addWidget(self.simulate)
        QTimer.singleShot(10, self, lambda: self._simulate_page.setCurrentIndex(page))

    def _reconstruct_simulated(self, image: Micrograph) -> None:
        # Runs differ in their materials, so each is a sample of its own.
        self.images.add_image(image, f"Simulated {image.name.lower()}")
        self.tabs.setCurrentWidget(self.pages)

    def _source_files(self) -> list[Path]:
        files = [entry.source for entry in self.images.entries if isinstance(entry.source, Path)]
        return [*files, self.simulate.file[0]] if self.simulate and self.simulate.file else files

    def _show_entry(self, entry: Entry | None) -> None:
        self.pages.setCurrentWidget(self.welcome if entry is None else self.reconstruct)
        self.reconstruct.model.show(entry)

    def _ask_for_images(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in IMAGE_SUFFIXES)
        kinds = f"Images ({patterns});;All files (*)"
        hide_patterns = QFileDialog.Option.HideNameFilterDetails
        names, _ = QFileDialog.getOpenFileNames(
            self, "Open images", "", kinds, options=hide_patterns
        )
        if names:
            self.open_paths(map(Path, names))

    def _ask_for_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a folder of images"):
            self.open_paths([Path(name)])

    def _show_failure(self, message: str) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, "sofcview", message, parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def _show_about(self) -> None:
        text = "The 3D microstructure of a fuel-cell anode from one SEM image."
        QMessageBox.about(self, "sofcview", f"sofcview {__version__}\n{text}\nGPL-3.0-or-later")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(Path(u.toLocalFile()) for u in event.mimeData().urls() if u.isLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.reconstruct.volume_pane.view.renderer.close()
        # An export that was asked for is finished; everything else stops.
        self.pool.close(finish=self.saver.running)
        super().closeEvent(event)


def _load_science() -> None:
    import_module("sofcview.workflows.reconstruct")
    # Full collections would otherwise walk all those modules, and stall the window for 100 ms.
    gc.freeze()


def _load_simulator(job: Job) -> None:
    from sofcview.workflows.warm_up import compile_simulator

    for module in ("workflows.dose", "workflows.setup", "gui.simulate.workspace"):
        import_module(f"sofcview.{module}")
    compile_simulator(job.progress)
    gc.freeze()
