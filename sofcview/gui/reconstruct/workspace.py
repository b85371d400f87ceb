"""Reconstruct: what is the 3D structure behind this image, and how sure is that?"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSplitter, QToolButton, QVBoxLayout, QWidget

from sofcview.core.errors import Cancelled, UnsuitableImageError, describe_failure
from sofcview.core.image_setup import ImageSetup
from sofcview.core.phases import Phase
from sofcview.gui import style
from sofcview.gui.calibration_bar import SHOWN_NOTICES
from sofcview.gui.image_list import ImageList
from sofcview.gui.jobs import JobPool
from sofcview.gui.lazy_page import LazyPage
from sofcview.gui.library import Entry
from sofcview.gui.reconstruct.choices_bar import ChoicesBar
from sofcview.gui.reconstruct.facts_bar import FactsBar
from sofcview.gui.reconstruct.image_pane import ImagePane
from sofcview.gui.reconstruct.model import Findings, ReconstructModel
from sofcview.gui.reconstruct.results_pane import ResultsPane
from sofcview.gui.reconstruct.volume_side import VolumeSide
from sofcview.gui.saving import Saver
from sofcview.gui.view3d.volume_pane import VolumePane

if TYPE_CHECKING:
    from sofcview.gui.reconstruct.profile_page import ProfilePage

ASK_PIXEL_SIZE = (
    "This file does not hold its pixel size. Type it above and press Enter, or click Scale bar to "
    "measure it."
)
ASK_BRIGHTER = (
    "Which solid is the brighter one? Click Nickel or Ceramic above. That names the phases for "
    "the whole sample, settles the numbers, and allows export."
)
ANALYSED_ANYWAY = "Analysed anyway, and every export says so."
# The image's title and the picture itself show these.
_OBVIOUS_NOTICES = ("simulated_image", "marks_left_out", *SHOWN_NOTICES)
_PROFILE_MODULE = "sofcview.gui.reconstruct.profile_page"


class ReconstructWorkspace(QWidget):
    def __init__(self, pool: JobPool, saver: Saver, images: ImageList) -> None:
        super().__init__()
        self.model = ReconstructModel(pool, images.of_sample)
        self._drawn = Findings()
        self._drawn_entry: Entry | None = None
        self._notice_lines: list[str] = []
        self.image_pane, self.volume_pane, self.results = ImagePane(), VolumePane(), ResultsPane()
        self.facts, self.choices = FactsBar(images, self.image_pane.canvas), ChoicesBar(pool)
        self.report_button, self.volume_button = QToolButton(), QToolButton()
        self.banner = style.Banner()
        self.retry_button = QPushButton()
        self.profile_page: ProfilePage | None = None
        self._profile_tab = LazyPage(
            pool, lambda _: _load_profile_page(), lambda: self._build_profile_page(pool, saver)
        )
        self.results.addTab(self._profile_tab, "Profile")
        self.volume_side = VolumeSide(self.model, self.choices, self.volume_pane, self.results)

        views = QSplitter(childrenCollapsible=False)
        views.addWidget(self.image_pane)
        views.addWidget(self.volume_pane)
        views.setSizes([1000, 1000])
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        panes.addWidget(views)
        panes.addWidget(self.results)
        panes.setStretchFactor(0, 1)
        panes.setSizes([2000, 1])
        # Painting wants all the room there is.
        for splitter in (views, panes):
            splitter.setCollapsible(1, True)
        banner_row = style.row(self.banner, self.retry_button)
        banner_row.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(self.facts)
        layout.addLayout(style.row(self.choices, self.report_button, self.volume_button))
        layout.addLayout(banner_row)
        layout.addWidget(panes, 1)

        self.model.changed.connect(self._draw)
        self.facts.changed.connect(lambda: self.model.show(self._entry))
        self.facts.pixel_size.rejected.connect(lambda message: self._show_banner(message, "error"))
        self.facts.brighter_chosen.connect(self._set_brighter)
        self.image_pane.sketcher.edited.connect(self._edit)
        tools = self.image_pane.tools
        tools.undo_button.clicked.connect(lambda: self._change(Entry.undo))
        tools.redo_button.clicked.connect(lambda: self._change(Entry.redo))
        tools.carry_over_box.clicked.connect(self._set_carry_over)
        self.choices.model_chosen.connect(self.model.choose_model)
        self.choices.pool_box.clicked.connect(self._set_pooled)
        self.retry_button.clicked.connect(self._retry)

    @property
    def _entry(self) -> Entry:
        assert self.model.entry is not None
        return self.model.entry

    def _build_profile_page(self, pool: JobPool, saver: Saver) -> QWidget:
        self.profile_page = page = import_module(_PROFILE_MODULE).ProfilePage(
            pool, saver, self.model
        )
        return page

    def _change(self, change: Callable[[Entry], None]) -> None:
        change(self._entry)
        self.model.show(self._entry)

    def _edit(self, setup: ImageSetup) -> None:
        has_new_line = setup.profile_line not in (None, self._entry.setup.profile_line)
        self._change(lambda entry: entry.edit(setup))
        if has_new_line:
            self.results.setCurrentWidget(self._profile_tab)

    def _set_carry_over(self, is_on: bool) -> None:
        self._entry.sample.shares_strokes = is_on
        self.model.show(self._entry)

    def _set_pooled(self, pooled: bool) -> None:
        samples = self.model.pooled_samples
        (samples.add if pooled else samples.discard)(self._entry.sample)
        self.model.show(self._entry)

    def _set_brighter(self, phase: Phase) -> None:
        self._entry.choose_brighter(self.model.micrograph, phase)
        self.model.show(self._entry)

    def _retry(self) -> None:
        self._entry.insisted |= isinstance(self.model.findings.failure, UnsuitableImageError)
        self.model.show(self._entry)

    def _draw(self) -> None:
        """Redraw only what changed, so that a zoom or a half-typed number survives."""
        model, before = self.model, self._drawn
        found = self._drawn = model.findings
        if model.entry is None:
            return
        if model.entry is not self._drawn_entry:
            self._drawn_entry, self._notice_lines, before = model.entry, [], Findings()
            self.image_pane.clear()
        self.facts.show_entry(model.entry, found.micrograph)
        self.facts.show_brighter(model.brighter, found.micrograph is not None)
        self.image_pane.show_entry(model.entry, found.micrograph, model.brighter)
        self.image_pane.show_section(found.section, model.brighter)
        if found.prediction is not before.prediction or found.prediction is None:
            self.image_pane.show_cutouts(found.prediction)
        has_line = model.entry.setup.profile_line is not None
        if not has_line and self.results.currentWidget() is self._profile_tab:
            self.results.setCurrentIndex(0)
        self.results.setTabVisible(self.results.indexOf(self._profile_tab), has_line)
        self.choices.show_sample(
            1 + len(model.siblings), model.entry.sample in model.pooled_samples
        )
        self._draw_results(found, before)
        self._draw_banner(found)

    def _draw_results(self, found: Findings, before: Findings) -> None:
        waiting = "Working…"
        if found.failure is not None:
            waiting = "Cancelled." if isinstance(found.failure, Cancelled) else "No result."
        elif self._lacks_pixel_size():
            waiting = "Waiting for the pixel size."

        self.volume_side.draw(found, before, waiting)

    def _lacks_pixel_size(self) -> bool:
        read = self.model.findings.micrograph
        return read is not None and (read.pixel_nm or self._entry.setup.stated_pixel_nm) is None

    def _draw_banner(self, found: Findings) -> None:
        # The last lines stay while the numbers are made again, or the picture would jump under
        # the brush.
        if found.prediction is not None:
            self._notice_lines = self._lines_about(found)
        lines = self._notice_lines
        if isinstance(found.failure, Cancelled):
            self._show_banner("Cancelled.", "prompt", "Carry on")
        elif isinstance(found.failure, UnsuitableImageError):
            self._show_banner(str(found.failure), "error", "Analyse anyway")
        elif found.failure is not None:
            self._show_banner(describe_failure(found.failure), "error", "Try again")
        elif self._lacks_pixel_size():
            causes = found.micrograph.notices if found.micrograph else ()
            lines = [each.message for each in causes if each.name == "unusable_calibration"]
            self._show_banner("\n".join([ASK_PIXEL_SIZE, *lines]), "prompt")
        elif found.micrograph is not None and self.model.brighter is None:
            self._show_banner("\n".join([ASK_BRIGHTER, *lines]), "prompt")
        else:
            self._show_banner("\n".join(lines), "warning")

    def _lines_about(self, found: Findings) -> list[str]:
        from sofcview.workflows.predict import anyway_reasons

        assert found.prediction is not None
        notices = found.prediction.warnings
        if found.reconstruction is not None:
            notices = tuple(found.reconstruction.notices(self.model.legend))
        # The strokes on this image are known; those that carry over from another are not.
        hidden = _OBVIOUS_NOTICES + (("painted",) if self._entry.setup.strokes else ())
        lines = [notice.message for notice in notices if notice.name not in hidden]
        is_insisted = self._entry.insisted and anyway_reasons(found.prediction)
        return [f"{ANALYSED_ANYWAY} {lines[0]}", *lines[1:]] if is_insisted else lines

    def _show_banner(self, text: str, role: str, action: str = "") -> None:
        self.banner.say(text, role)
        self.retry_button.setText(action)
        self.retry_button.setVisible(bool(action))


def _load_profile_page() -> None:
    import_module(_PROFILE_MODULE)
