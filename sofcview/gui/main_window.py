"""The one window: images on the left, the workspace in the middle, jobs along the bottom."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeySequence
from PySide6.QtWidgets import (
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from sofcview.core.micrograph import Micrograph
from sofcview.core.resources import ICON, SAMPLE_IMAGE
from sofcview.files.folders import conditions_in, images_in
from sofcview.files.images import FORMAT_NAMES
from sofcview.files.volume_formats import is_volume
from sofcview.gui import saving
from sofcview.gui.desktop import Desktop
from sofcview.gui.file_menu import FileMenu
from sofcview.gui.image_list import ImageList
from sofcview.gui.job_bar import JobBar
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.lazy_page import LazyPage
from sofcview.gui.loading import import_own, loading_for_good
from sofcview.gui.project_actions import ProjectActions
from sofcview.gui.reconstruct.exports import ReconstructExports
from sofcview.gui.reconstruct.workspace import ReconstructWorkspace
from sofcview.gui.saving import Saver
from sofcview.gui.session import Session
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.gui.welcome import Welcome
from sofcview.projects.library import Entry
from sofcview.projects.project_file import SUFFIX
from sofcview.projects.recent import recent_projects

if TYPE_CHECKING:
    from sofcview.gui.compare.workspace import CompareWorkspace
    from sofcview.gui.results.workspace import ResultsWorkspace
    from sofcview.gui.simulate.workspace import SimulateWorkspace
    from sofcview.gui.study.workspace import StudyWorkspace
    from sofcview.gui.topology.workspace import TopologyWorkspace


_MESSAGE_MS = 15_000


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("sofcview")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() * 0.94).boundedTo(QSize(1440, 900)))
        self.pool = JobPool(_load_science)
        self.session = Session(self)
        self.images = ImageList(self.pool, self.session)
        self.project_actions = ProjectActions(self, self.session, self.pool, self.images)
        self.saver = Saver(self, self.pool, self._source_files)
        self.welcome = Welcome(
            "From one SEM image to a 3D anode",
            "Drop backscatter images of a polished section here, as the microscope saved them.",
        )
        self.welcome.offer(
            "For STEM images of a two-phase pattern:", ("Topology", "Study"), self.show_workspace
        )
        self.reconstruct = ReconstructWorkspace(self.pool, self.saver, self.images, self.session)
        self.exports = ReconstructExports(self.reconstruct, self.saver)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.reconstruct)

        self.choices = TopologyChoices(self.session.project)
        self.results: ResultsWorkspace | None = None
        self.compare: CompareWorkspace | None = None
        self.topology: TopologyWorkspace | None = None
        self.study: StudyWorkspace | None = None
        self.simulate: SimulateWorkspace | None = None
        self._workspaces = {
            "Reconstruct": self.pages,
            "Results": LazyPage(self.pool, _load_results, self._build_results),
            "Compare": LazyPage(self.pool, _load_compare, self._build_compare),
            "Topology": LazyPage(self.pool, _load_topology, self._build_topology),
            "Study": LazyPage(self.pool, _load_topology, self._build_study),
            "Simulate": LazyPage(self.pool, _load_simulator, self._build_simulate),
        }
        self.tabs = QTabWidget(documentMode=True)
        for name, page in self._workspaces.items():
            self.tabs.addTab(page, name)
        self.tabs.currentChanged.connect(self._follow_workspace)
        # What was opened before its workspace had been built.
        self._waiting_study: Path | None = None
        self._waiting_volume: Path | None = None
        # Those that came with images. Compare shares the list.
        self._offered_volumes: list[Path] = []

        splitter = QSplitter()
        splitter.addWidget(self.images)
        splitter.addWidget(self.tabs)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([190, 1200])
        self.setCentralWidget(splitter)
        self.job_bar = JobBar(self.pool)
        self.statusBar().addPermanentWidget(self.job_bar)
        self.file_menu = FileMenu(self)
        self._add_menus()
        self._list_recent()

        self.images.entry_chosen.connect(self._show_entry)
        self.welcome.open_button.clicked.connect(self.file_menu.ask_for_images)
        self.welcome.sample_button.clicked.connect(self.open_sample)
        self.reconstruct.search_wanted.connect(self.project_actions.find.trigger)
        self.session.opened.connect(self._follow_opening)
        self.session.replaced.connect(self.choices.changed)
        self.saver.said.connect(self.tell)
        self.pool.failed.connect(self._show_failure)
        self.project_actions.said.connect(self.tell)
        QTimer.singleShot(0, self, self._warm_up)

    @property
    def workspace(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    def show_workspace(self, name: str) -> None:
        self.tabs.setCurrentWidget(self._workspaces[name])

    def open_paths(self, paths: Iterable[Path]) -> None:
        paths = list(paths)
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self.project_actions.open_path(paths[0])
        elif len(paths) == 1 and is_volume(paths[0], self.workspace == "Compare"):
            self.open_volume(paths[0])
        elif len(paths) == 1 and self._is_study(paths[0]):
            self.open_study(paths[0])
        else:
            self._open_images(paths)

    def _open_images(self, paths: list[Path]) -> None:
        """Tomography often lies beside the images, and must not be pooled with them."""
        files = [file for path in paths for file in (images_in(path) if path.is_dir() else [path])]
        volumes = [file for file in files if is_volume(file, any_stack=False)]
        if not files:
            self._show_failure(f"There are no {FORMAT_NAMES} images directly in that folder.")
        elif len(files) == len(volumes) == 1:
            self.open_volume(volumes[0])
        else:
            self.images.add_paths(file for file in files if file not in volumes)
            if volumes:
                self._offered_volumes += [v for v in volumes if v not in self._offered_volumes]
                names = ", ".join(volume.name for volume in volumes)
                self.tell(f"Volumes are not listed with the images. Compare offers {names}.")
                if self.compare is not None:
                    self.compare.refresh()

    def tell(self, message: str) -> None:
        self.statusBar().showMessage(message, _MESSAGE_MS)

    def open_volume(self, path: Path) -> None:
        self.show_workspace("Compare")
        if self.compare is None:
            self._waiting_volume = path
        else:
            self.compare.opener.open(path)

    def open_study(self, folder: Path) -> None:
        self.show_workspace("Study")
        if self.study is None:
            self._waiting_study = folder
        else:
            self.study.model.open(folder)

    def _is_study(self, path: Path) -> bool:
        has_only_subfolders = not images_in(path) and bool(conditions_in(path))
        return path.is_dir() and (self.workspace == "Study" or has_only_subfolders)

    def open_sample(self) -> None:
        self.images.add_image(SAMPLE_IMAGE, "Simulated sample")

    def _add_menus(self) -> None:
        self.menuBar().addMenu(self.file_menu)
        project = self.project_actions
        edit = self.menuBar().addMenu("&Edit")
        go = self.menuBar().addMenu("&Go")
        go.addAction("&Next image", QKeySequence("PgDown"), lambda: self.images.step(1))
        go.addAction("&Previous image", QKeySequence("PgUp"), lambda: self.images.step(-1))
        self.menuBar().addMenu("&Model").addAction(self.reconstruct.choices.train_action)
        self.desktop = Desktop(self, self.tabs)
        edit.addActions([project.undo, project.redo, self.desktop.copy_action])
        edit.addSeparator()
        edit.addActions(project.notes)

    def _list_recent(self) -> None:
        self.welcome.list_projects(recent_projects()[:5], self.project_actions.open_path)

    def _follow_opening(self) -> None:
        self.choices.study = self._waiting_study = self._waiting_volume = None
        self._offered_volumes.clear()
        self._show_entry(None)
        self._list_recent()

    def _warm_up(self) -> None:
        def work(job: Job) -> None:
            from sofcview.workflows.warm_up import compile_descriptors

            compile_descriptors(job.progress)

        self.reconstruct.volume_pane.start()
        self.pool.submit("warm-up", "Getting ready", work)

    def _build_results(self) -> QWidget:
        from sofcview.gui.results.workspace import ResultsWorkspace

        self.results = ResultsWorkspace(self.pool, self.saver, self.images, self.session)
        self.results.image_wanted.connect(lambda: self.show_workspace("Reconstruct"))
        self._follow_workspace()
        return self.results

    def _build_compare(self) -> QWidget:
        from sofcview.gui.compare.workspace import CompareWorkspace

        self.compare = CompareWorkspace(
            self.pool,
            self.saver,
            self.images,
            self.session,
            lambda: self.simulate.model_choice if self.simulate else None,
            self._offered_volumes,
        )
        self.compare.pane.start()
        if self._waiting_volume is not None:
            self.compare.opener.open(self._waiting_volume)
        self._follow_workspace()
        return self.compare

    def _build_simulate(self) -> QWidget:
        from sofcview.gui.simulate.workspace import SimulateWorkspace

        self.simulate = SimulateWorkspace(self.pool, self.saver, self.reconstruct.model)
        self.simulate.image_sent.connect(self._reconstruct_simulated)
        return self.simulate

    def _build_topology(self) -> QWidget:
        from sofcview.gui.topology.workspace import TopologyWorkspace

        self.topology = TopologyWorkspace(self.pool, self.saver, self.images, self.choices)
        self.topology.welcome.open_button.clicked.connect(self.file_menu.ask_for_images)
        self._follow_workspace()
        return self.topology

    def _build_study(self) -> QWidget:
        from sofcview.gui.study.workspace import StudyWorkspace

        self.study = StudyWorkspace(self.pool, self.saver, self.images, self.choices)
        self.study.folder_wanted.connect(self.file_menu.ask_for_study)
        self.study.topology_wanted.connect(lambda: self.show_workspace("Topology"))
        if self._waiting_study is not None:
            # In the turn that built the workspace, this would stall the window.
            QTimer.singleShot(30, self, self._open_waiting_study)
        else:
            self.study.model.recall()
        self._follow_workspace()
        return self.study

    def _open_waiting_study(self) -> None:
        if self.study is not None and self._waiting_study is not None:
            self.study.model.open(self._waiting_study)

    def _reconstruct_simulated(self, image: Micrograph, true_phases: np.ndarray) -> None:
        self.reconstruct.true_phases[image.checksum] = true_phases
        # Runs differ in their materials, so each is a sample of its own.
        self.images.add_image(image, f"Simulated {image.name.lower()}")
        self.show_workspace("Reconstruct")

    def _source_files(self) -> list[Path]:
        files = [entry.source for entry in self.images.entries if isinstance(entry.source, Path)]
        files += [volume.path for volume in self.session.project.volumes]
        return (
            [*files, self.simulate.file[0].path] if self.simulate and self.simulate.file else files
        )

    def _show_entry(self, entry: Entry | None) -> None:
        """Only the workspace on show starts work, since a STEM image is no anode.

        The others let go of an image that is no longer the chosen one: it may have been removed.
        """
        self.pages.setCurrentWidget(self.welcome if entry is None else self.reconstruct)
        if self.workspace in ("Reconstruct", "Simulate"):
            self.reconstruct.model.show(entry)
        elif self.reconstruct.model.entry is not entry:
            self.reconstruct.model.show(None)
        if self.topology is not None:
            is_wanted = self.workspace == "Topology" or self.topology.model.entry is entry
            self.topology.model.show(entry if is_wanted else None)
        if self.workspace == "Compare" and self.compare is not None:
            self.compare.refresh()

    def _follow_workspace(self) -> None:
        entry = self.images.current
        model = self.reconstruct.model
        if self.workspace == "Topology" or model.entry is not entry or model.is_outdated:
            self._show_entry(entry)
        if self.workspace == "Simulate":
            model.want_whole_volume()
        owners = {
            "Results": self.results,
            "Compare": self.compare,
            "Topology": self.topology,
            "Study": self.study,
        }
        owner = owners.get(self.workspace, self)
        self.file_menu.list_exports(owner.exports.actions if owner else [])

    def _show_failure(self, message: str) -> None:
        box = saving.message_box(self, message)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(Path(u.toLocalFile()) for u in event.mimeData().urls() if u.isLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible() and not self.project_actions.may_close():
            event.ignore()
            return
        self.hide()
        self.reconstruct.volume_pane.stop()
        if self.compare is not None:
            self.compare.pane.stop()
        # An export that was asked for is finished; everything else stops.
        self.pool.close(finish=self.saver.running)
        self.session.abandon()
        self.session.discard_if_trivial()
        super().closeEvent(event)


def _load_science() -> None:
    with loading_for_good():
        import_own("workflows.analyse")


def _load_results(_job: Job) -> None:
    import_own("gui.results.workspace")


def _load_compare(_job: Job) -> None:
    import_own("gui.compare.workspace")


def _load_simulator(job: Job) -> None:
    from sofcview.workflows.warm_up import compile_simulator

    import_own("workflows.dose", "workflows.setup", "gui.simulate.workspace")
    compile_simulator(job.progress)


def _load_topology(job: Job) -> None:
    from sofcview.workflows.topology import compile_topology

    import_own("gui.topology.workspace", "gui.study.workspace")
    compile_topology(job.progress)
