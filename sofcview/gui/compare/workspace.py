"""Compare: does the prediction look and measure like the real thing? How do samples differ?"""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QPushButton,
    QSplitter,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.phases import LEGEND
from sofcview.core.volume import Volume
from sofcview.gui import style
from sofcview.gui.compare import subjects
from sofcview.gui.compare.exports import CompareExports
from sofcview.gui.compare.model import Compared, CompareModel
from sofcview.gui.compare.pages import Differences, Distributions
from sofcview.gui.compare.subjects import Subject
from sofcview.gui.image_list import ImageList
from sofcview.gui.jobs import JobPool
from sofcview.gui.result_page import ResultPage
from sofcview.gui.saving import Saver
from sofcview.gui.session import Session
from sofcview.gui.simulate.controls import ModelChoice
from sofcview.gui.view3d.volume_pane import VolumePane
from sofcview.gui.volumes.opener import VolumeOpener
from sofcview.inference.reconstruction import VIEW_CHORDS_ACROSS
from sofcview.projects.library import VolumeFile
from sofcview.report.comparison_text import LETTERS

_ROUND_TRIP = "round trip of "
_INCOMPLETE = "The numbers appear once both sides are chosen."
_CHOOSE = "Choose a sample or a volume above, or open a segmented volume from tomography."


class _SubjectList(QComboBox):
    opening = Signal()

    def __init__(self, letter: str) -> None:
        super().__init__(placeholderText="Choose…")
        self.setAccessibleName(f"Side {letter}")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._keys: list[str] = []
        self._offered: dict[str, Subject] = {}

    @property
    def key(self) -> str | None:
        return self._keys[self.currentIndex()] if self.currentIndex() >= 0 else None

    @property
    def subject(self) -> Subject | None:
        return self._offered.get(self.key or "")

    def offer(self, offered: dict[str, Subject], chosen: str | None) -> None:
        self._offered, self._keys = offered, list(offered)
        with QSignalBlocker(self):
            self.clear()
            self.addItems([subject.title for subject in offered.values()])
            self.setCurrentIndex(self._keys.index(chosen) if chosen and chosen in offered else -1)

    def showPopup(self) -> None:
        self.opening.emit()
        super().showPopup()


class CompareWorkspace(QWidget):
    def __init__(
        self,
        pool: JobPool,
        saver: Saver,
        images: ImageList,
        session: Session,
        simulated: Callable[[], ModelChoice | None],
        unopened: list[Path],
    ) -> None:
        """`unopened` holds the volumes that came with images."""
        super().__init__()
        self._images, self._project, self._simulated = images, session.project, simulated
        self._unopened = unopened
        self._at_hand: dict[VolumeFile, Volume] = {}
        self.model = CompareModel(pool, session)
        self.exports = CompareExports(self.model, saver, session.project)
        self.opener = VolumeOpener(self, pool)
        self._drawn = Compared()
        self.lists = [_SubjectList(letter) for letter in LETTERS]
        self.round_trip_button = QPushButton("Test the prediction on A")
        self.round_trip_button.setToolTip(
            "<p>Simulate an SEM image of A's top face, predict a volume from that image alone, and "
            "compare the two. The microscope is the paper's: Ni and CGO at 5 kV.</p>"
        )
        self.axis = style.described(
            QComboBox(), "Axis", "The direction of paths and connection in a given volume."
        )
        self.axis.addItems(["z", "y", "x"])
        self.banner, self.offer = style.Banner(), style.Banner()
        self.pane = VolumePane(len(LETTERS))
        self.differences, self.distributions = ResultPage(Differences), ResultPage(Distributions)
        self.results = QTabWidget()
        self.results.addTab(self.differences, "Differences")
        self.results.addTab(self.distributions, "Distributions")
        self._lay_out()

        for each in self.lists:
            each.opening.connect(self.refresh)
            each.activated.connect(self._follow_lists)
        self.axis.activated.connect(self._follow_lists)
        session.opened.connect(self._forget)
        self.opener.opened.connect(self._take_volume)
        self.round_trip_button.clicked.connect(
            lambda: self.choose(self.lists[0].key, f"{_ROUND_TRIP}{self.lists[0].key}")
        )
        self.banner.clicked.connect(self.model.restart)
        self.offer.clicked.connect(self._open_offered)
        self.model.changed.connect(self._draw)
        self._draw()

    def _lay_out(self) -> None:
        report_button = QToolButton()
        report_button.setDefaultAction(self.exports.report)
        tools = style.row(
            style.menu_button("Open a volume", self.opener.actions),
            self.round_trip_button,
            None,
            "Paths along",
            self.axis,
            report_button,
            style.menu_button("More exports", self.exports.actions[1:]),
        )
        sides = QHBoxLayout()
        for letter, each in zip(LETTERS, self.lists, strict=True):
            sides.addWidget(style.label(letter, "title"))
            sides.addWidget(each, 1)
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        panes.addWidget(self.pane)
        panes.addWidget(self.results)
        panes.setSizes([1100, 900])
        layout = QVBoxLayout(self)
        layout.addLayout(tools)
        layout.addLayout(sides)
        layout.addWidget(self.offer)
        layout.addWidget(self.banner)
        layout.addWidget(panes, 1)

    def showEvent(self, _event: QShowEvent) -> None:
        self.refresh()

    def choose(self, first: str | None, second: str | None) -> None:
        self._project.compared = first, second
        self.refresh()

    def refresh(self) -> None:
        """Offer what is open now, and compare again if either side has changed."""
        offered, project = self._offered(), self._project
        for each, key in zip(self.lists, project.compared, strict=True):
            each.offer(offered, key)
        self.axis.setCurrentText(project.compared_axis)
        self.round_trip_button.setEnabled(f"{_ROUND_TRIP}{self.lists[0].key}" in offered)
        self.model.show(self.lists[0].subject, self.lists[1].subject, project.compared_axis)
        opened = [file.path for file in project.volumes]
        self._unopened[:] = [path for path in self._unopened if path not in opened]
        offer = f"{self._unopened[0].name} came with your images." if self._unopened else ""
        self.offer.say(offer, "prompt", "Open this volume")

    def _open_offered(self) -> None:
        self.opener.open(self._unopened.pop(0))
        self.refresh()

    def _follow_lists(self) -> None:
        self._project.compared_axis = self.axis.currentText()
        self.choose(self.lists[0].key, self.lists[1].key)

    def _forget(self) -> None:
        self._at_hand.clear()
        self.model.show(None, None, "z")
        if self.isVisible():
            self.refresh()

    def _offered(self) -> dict[str, Subject]:
        project, current = self._project, self._images.current
        volumes = {
            f"volume {place}": subjects.of_volume(file, self._at_hand.get(file))
            for place, file in enumerate(project.volumes)
        }
        offered = dict(volumes)
        for sample in project.samples:
            entries = project.of_sample(sample)
            offered[sample.id] = subjects.of_images(sample.name, entries, entries, project.model)
            for entry in entries:
                if len(entries) > 1 and (entry is current or entry.id in project.compared):
                    offered[entry.id] = subjects.of_images(
                        entry.name, [entry], entries, project.model
                    )
        for key, volume in volumes.items():
            offered[f"{_ROUND_TRIP}{key}"] = subjects.of_round_trip(volume, project.model)
        if (simulated := self._simulated()) is not None:
            offered["simulate"] = subjects.of_model(simulated)
        return offered

    def _take_volume(self, file: VolumeFile, volume: Volume) -> None:
        """A first volume goes to A, so that differences are from the truth."""
        files = self._project.volumes
        place = next(
            (place for place, each in enumerate(files) if each.path == file.path), len(files)
        )
        files[place : place + 1] = [file]
        self._at_hand = {f: v for f, v in self._at_hand.items() if f in files} | {file: volume}
        key, (first, second) = f"volume {place}", self._project.compared
        if first is not None and first.startswith("volume") and first != key:
            self.choose(first, key)
        else:
            self.choose(key, second if first in (None, key) else first)

    def _draw(self) -> None:
        found, before = self.model.found, self._drawn
        self._drawn = found
        waiting = style.waiting_text(found.failure) if all(self.model.subjects) else _INCOMPLETE
        for display, subject in zip(self.pane.displays, self.model.subjects, strict=True):
            display.placeholder.setText(waiting if subject else _CHOOSE)
        if found.volumes != before.volumes or not any(found.volumes):
            self.pane.show_volumes(found.volumes, LEGEND, _view_width_um(found.volumes))
        comparison = found.comparison
        if comparison is None:
            self.differences.clear(waiting)
        elif comparison is not before.comparison or found.finished != before.finished:
            self.differences.fill(lambda page: page.show_comparison(comparison, found.finished))
        if comparison is None or not found.finished:
            self.distributions.clear(waiting)
        else:
            self.distributions.fill(lambda page: page.show_comparison(comparison))
        notices = comparison.notices() if comparison else []
        lines = [notice.message for notice in notices if notice.name != "simulated_image"]
        if found.failure is not None:
            self.banner.say_failure(found.failure)
        else:
            self.banner.say("\n".join(lines))


def _view_width_um(volumes: tuple[Volume | None, ...]) -> float:
    """From the first volume's middle slice, since the view comes before any descriptor."""
    for volume in filter(None, volumes):
        middle = volume.labels[len(volume.labels) // 2]
        return (
            VIEW_CHORDS_ACROSS
            * volume.voxel_um
            * middle.size
            / (1 + (middle[:, 1:] != middle[:, :-1]).sum())
        )
    return 0.0
