"""Study: which features tell my synthesis conditions apart?"""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QPushButton,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.errors import Cancelled, describe_failure
from sofcview.files.conditions import SHEET_SUFFIXES
from sofcview.gui import style
from sofcview.gui.calibration_bar import LENGTHS_IN_PIXELS, PixelSizeField
from sofcview.gui.figure_pane import FigurePane
from sofcview.gui.image_list import ImageList
from sofcview.gui.jobs import JobPool
from sofcview.gui.saving import Saver
from sofcview.gui.study.components_page import ComponentsPage
from sofcview.gui.study.exports import StudyExports
from sofcview.gui.study.model import StudyModel
from sofcview.gui.study.pages import (
    ClusteringPage,
    Page,
    RankingPage,
    ScatterPage,
    TablePage,
    TrendPage,
)
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.gui.topology.phase_buttons import PhaseButtons
from sofcview.gui.welcome import Welcome
from sofcview.report import study_text, topology_text
from sofcview.report.study_figures import Variable
from sofcview.topology.study import Study

STALE = "The images or the settings have changed; what is shown here is from before."
_MOST_FAILURES_SHOWN = 3


class StudyWorkspace(QWidget):
    folder_wanted = Signal()
    topology_wanted = Signal()

    def __init__(
        self, pool: JobPool, saver: Saver, images: ImageList, choices: TopologyChoices
    ) -> None:
        super().__init__()
        self._images, self._choices = images, choices
        self.model = StudyModel(pool, images, choices)
        self._drawn: Study | None = None
        self.welcome = Welcome(
            "Which features tell your conditions apart?",
            "Drop a folder here, with an image or a subfolder of images for each condition.\n"
            "A CSV or XLSX sheet in it, with a row for each, can add temperatures or properties.",
            "Open a study folder…",
            "Try the simulated study",
        )
        self.phases = PhaseButtons(choices)
        self.pixel_size = PixelSizeField(
            "For all the study's images. Clear it to go back to the files'."
        )
        self.banner = style.Banner()
        self.sheet_button = QPushButton("Conditions sheet…")
        self.sheet_button.setToolTip("A CSV or XLSX file with a row for each condition.")
        self.scatter, self.ranking = ScatterPage(pool), RankingPage(pool)
        self.clustering, self.components = ClusteringPage(pool), ComponentsPage(pool)
        self.trends, self.table = TrendPage(pool), TablePage(pool)
        self._pages: dict[str, Page] = {
            "Scatter plot": self.scatter,
            "Which features matter": self.ranking,
            "What follows the series": self.trends,
            "Which conditions are alike": self.clustering,
            "What differs (PCA)": self.components,
            "Table": self.table,
        }
        self.tabs = QTabWidget()
        for name, page in self._pages.items():
            self.tabs.addTab(page, name)
        self.exports = StudyExports(self.model, saver, self.scatter, self._figure_on_show)
        self._waiting, self.footnote = (
            style.label(role="placeholder"),
            style.label(role="hint", wrap=True),
        )
        self._stack = QStackedWidget()
        for widget in (self.welcome, self._waiting, self.tabs):
            self._stack.addWidget(widget)

        another, self.refit = (
            QAction("Open another study folder…", self),
            QAction("Refit the frozen scales to these images", self),
        )
        settings = QAction("Change the preparation and scales, in Topology", self)
        more = style.menu_button("Study", [another, self.refit, settings])
        self._bar = QWidget()
        self._bar.setLayout(
            bar := style.row(
                self.phases,
                "Pixel size",
                self.pixel_size,
                None,
                self.sheet_button,
                more,
                style.menu_button("Export", self.exports.actions),
            )
        )
        bar.setContentsMargins(0, 0, 0, 0)
        layout = QVBoxLayout(self)
        layout.addWidget(self._bar)
        layout.addWidget(self.banner)
        layout.addWidget(self._stack, 1)
        layout.addWidget(self.footnote)

        self.model.changed.connect(self._draw)
        images.entry_chosen.connect(self._draw)
        self.welcome.open_button.clicked.connect(self.folder_wanted)
        another.triggered.connect(self.folder_wanted)
        settings.triggered.connect(self.topology_wanted)
        self.refit.triggered.connect(lambda: self.model.run(refit=True))
        self.welcome.sample_button.clicked.connect(self.model.open_sample)
        for button in (self.banner.button, *self.phases.buttons.values()):
            button.clicked.connect(lambda: self.model.run())
        self.pixel_size.typed.connect(self.model.set_pixel_size)
        self.pixel_size.rejected.connect(lambda message: self.banner.say(message, "error"))
        self.sheet_button.clicked.connect(self._ask_for_sheet)
        self.ranking.conditions_chosen.connect(self.model.classify)
        for plot in (self.scatter, self.trends):
            plot.figure.point_clicked.connect(lambda i, plot=plot: self._open_image(i, plot.axes))
        self.components.figure.point_clicked.connect(self._choose_image)
        self.tabs.currentChanged.connect(self.exports.enable)
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def _figure_on_show(self) -> FigurePane:
        return list(self._pages.values())[self.tabs.currentIndex()].figure

    def _ask_for_sheet(self) -> None:
        kinds = f"Sheets ({' '.join(f'*{suffix}' for suffix in SHEET_SUFFIXES)});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(
            self, "Open the conditions sheet", str(self.model.folder), kinds
        )
        if name:
            self.model.use_sheet(Path(name))

    def _choose_image(self, index: int) -> None:
        assert self._drawn is not None
        source = self._drawn.images[index].image.source
        if not self._images.choose(source) and isinstance(source, Path):
            self._images.add_paths([source])

    def _open_image(self, index: int, axes: tuple[Variable, ...]) -> None:
        """With the plotted feature picked out."""
        self._choices.picked = next((each.key for each in axes if each.source == "feature"), None)
        self._choose_image(index)
        self.topology_wanted.emit()

    def _draw(self) -> None:
        model, study = self.model, self.model.study
        has_begun = model.folder is not None or model.is_busy
        self._stack.setCurrentWidget(
            self.tabs if study else self._waiting if has_begun else self.welcome
        )
        self._waiting.setText("Analysing the images…" if model.is_busy else "No result.")
        self._bar.setVisible(model.folder is not None)
        self.sheet_button.setEnabled(study is not None and not model.is_busy)
        self.ranking.conditions.setEnabled(not (model.is_busy and model.is_stale))
        self.footnote.setVisible(study is not None)
        self._draw_banner()
        if study is None:
            self.pixel_size.show_size(None, False)
        else:
            if study is not self._drawn:
                self._draw_study(study)
            current = self._images.current
            sources = [measured.image.source for measured in study.images]
            index = sources.index(current.source) if current and current.source in sources else None
            self.scatter.figure.mark(index)
            self.trends.figure.mark(index)
            self.components.show_image(index)
        self._drawn = study
        self.exports.enable()

    def _draw_study(self, study: Study) -> None:
        for page in self._pages.values():
            page.show_study(study)
        had_trends = self._drawn is not None and self._drawn.trends
        if study.trends and not had_trends and study.ranking is None:
            self.tabs.setCurrentWidget(self.trends)
        sheet = f" Sheet: {study.sheet.name}." if study.sheet else ""
        self.pixel_size.show_size(study.pixel_nm, study.pixel_nm is None)
        scales = study.scales[study.phase]
        self.footnote.setText(
            f"{study.name}: {study_text.overview(study)}{sheet} "
            f"{topology_text.scales_statement(scales, study.phase)} "
            f"{topology_text.comparability(scales)}"
        )

    def _draw_banner(self) -> None:
        model, study = self.model, self.model.study
        can_run = model.folder is not None and not model.is_busy
        is_cancelled = isinstance(model.failure, Cancelled)
        action = "Run again" if can_run and (model.is_stale or is_cancelled or not study) else ""
        if model.failure is not None:
            role = "prompt" if is_cancelled else "error"
            self.banner.say(describe_failure(model.failure), role, action)
        elif model.is_stale:
            self.banner.say(STALE, "prompt", action)
        elif study is None:
            self.banner.say("")
        else:
            failures = [f"Left out: {message}" for message in study.failures.values()]
            if len(failures) > _MOST_FAILURES_SHOWN + 1:
                more = len(failures) - _MOST_FAILURES_SHOWN
                failures[_MOST_FAILURES_SHOWN:] = [
                    f"{more} more were left out; the report lists them."
                ]
            notices = study.notices | (
                {"no_pixel_size": LENGTHS_IN_PIXELS} if study.pixel_nm is None else {}
            )
            lines = [
                *([topology_text.SIMULATED] if study.simulated else []),
                *notices.values(),
                *failures,
            ]
            self.banner.say("\n".join(lines), "warning")
