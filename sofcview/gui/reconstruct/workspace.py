"""Reconstruct: what is the 3D structure behind this image, and how sure is that?"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QToolButton, QVBoxLayout, QWidget

from sofcview.core.errors import NoPixelSizeError, UnsuitableImageError
from sofcview.core.image_setup import ImageSetup
from sofcview.core.phases import LEGEND, Phase
from sofcview.gui import style
from sofcview.gui.calibration_bar import SHOWN_NOTICES
from sofcview.gui.image_list import ImageList
from sofcview.gui.jobs import JobPool
from sofcview.gui.lazy_page import LazyPage
from sofcview.gui.loading import import_own
from sofcview.gui.reconstruct.choices_bar import ChoicesBar
from sofcview.gui.reconstruct.facts_bar import FactsBar
from sofcview.gui.reconstruct.finding_out import Findings
from sofcview.gui.reconstruct.image_pane import ImagePane
from sofcview.gui.reconstruct.model import ReconstructModel
from sofcview.gui.reconstruct.results_pane import ResultsPane
from sofcview.gui.reconstruct.sketcher import PAINT
from sofcview.gui.reconstruct.volume_side import VolumeSide
from sofcview.gui.saving import Saver
from sofcview.gui.session import Session
from sofcview.gui.view3d.volume_pane import VolumePane
from sofcview.microstructure.choices import CONTINUED
from sofcview.projects.library import Entry
from sofcview.projects.result import Result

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
# The window shows these in its own way.
_OBVIOUS_NOTICES = ("simulated_image", "continued_image", "marks_left_out", *SHOWN_NOTICES)


class ReconstructWorkspace(QWidget):
    search_wanted = Signal()

    def __init__(self, pool: JobPool, saver: Saver, images: ImageList, session: Session) -> None:
        super().__init__()
        self.model = ReconstructModel(pool, session)
        # By checksum, for the images that Simulate has sent.
        self.true_phases: dict[str, np.ndarray] = {}
        self._drawn = Findings()
        self._drawn_entry: Entry | None = None
        self._notice_lines: list[str] = []
        self.image_pane, self.volume_pane, self.results = ImagePane(), VolumePane(), ResultsPane()
        self.facts, self.choices = FactsBar(images, self.image_pane.canvas), ChoicesBar(pool)
        self.report_button, self.more_exports = QToolButton(), QMenu(self)
        (more_button := QPushButton("More")).setMenu(self.more_exports)
        self.banner = style.Banner()
        self._way_out: Callable[[], None] = self._retry
        self.profile_page: ProfilePage | None = None
        self._profile_tab = LazyPage(
            pool,
            lambda _: import_own("gui.reconstruct.profile_page"),
            lambda: self._build_profile_page(pool, saver),
        )
        self.results.addTab(self._profile_tab, "Profile")
        self.volume_side = VolumeSide(self.model, self.volume_pane, self.results)

        views = QSplitter(childrenCollapsible=False)
        views.addWidget(self.image_pane)
        views.addWidget(self.volume_pane)
        views.setSizes([1000, 1000])
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        panes.addWidget(views)
        panes.addWidget(self.results)
        panes.setStretchFactor(0, 1)
        panes.setSizes([2000, 275])
        # Painting wants all the room there is.
        for splitter in (views, panes):
            splitter.setCollapsible(1, True)
        layout = QVBoxLayout(self)
        layout.addWidget(self.facts)
        layout.addLayout(style.row(self.choices, self.report_button, more_button))
        layout.addWidget(self.banner)
        layout.addWidget(panes, 1)

        self.model.changed.connect(self._draw)
        self.facts.changed.connect(lambda: self.model.show(self._entry))
        self.facts.pixel_size.rejected.connect(lambda message: self.banner.say(message, "error"))
        self.facts.brighter_chosen.connect(self._set_brighter)
        self.image_pane.sketcher.edited.connect(self._edit)
        tools = self.image_pane.tools
        tools.undo_button.clicked.connect(session.undo)
        tools.redo_button.clicked.connect(session.redo)
        session.edited.connect(self._enable_undo)
        tools.carry_over_box.clicked.connect(self._set_carry_over)
        self.choices.model_chosen.connect(self.model.choose_model)
        self.choices.pool_box.clicked.connect(self._set_pooled)
        self.banner.clicked.connect(lambda: self._way_out())

    @property
    def _entry(self) -> Entry:
        assert self.model.entry is not None
        return self.model.entry

    def _build_profile_page(self, pool: JobPool, saver: Saver) -> QWidget:
        from sofcview.gui.reconstruct.profile_page import ProfilePage

        self.profile_page = ProfilePage(pool, saver, self.model)
        return self.profile_page

    def _enable_undo(self) -> None:
        history, tools = self.model.session.history, self.image_pane.tools
        tools.undo_button.setEnabled(history.can_undo)
        tools.redo_button.setEnabled(history.can_redo)

    def _edit(self, setup: ImageSetup) -> None:
        has_new_line = setup.profile_line not in (None, self._entry.setup.profile_line)
        self._entry.setup = setup
        self.model.show(self._entry)
        if has_new_line:
            self.results.setCurrentWidget(self._profile_tab)

    def _set_carry_over(self, is_on: bool) -> None:
        self._entry.sample.shares_strokes = is_on
        self.model.show(self._entry)

    def _set_pooled(self, pooled: bool) -> None:
        self._entry.sample.is_pooled = pooled
        self.model.show(self._entry)

    def _set_brighter(self, phase: Phase) -> None:
        self._entry.choose_brighter(self.model.micrograph, phase)
        self.model.show(self._entry)

    def _retry(self) -> None:
        self.model.show(self._entry)

    def _insist(self) -> None:
        self._entry.insisted = True
        self.model.show(self._entry)

    def _draw(self) -> None:
        """Redraw only what changed, so that a zoom or a half-typed number survives."""
        model, before = self.model, self._drawn
        found = self._drawn = model.findings
        if model.entry is None:
            return
        if model.entry is not self._drawn_entry:
            self._drawn_entry, self._notice_lines, before = model.entry, [], Findings()
        if found.micrograph is None:
            self.image_pane.clear()
        # The setup's places are in the file's pixels, which the project's picture is not.
        entry = replace(model.entry, setup=ImageSetup()) if found.is_missing else model.entry
        controls: list[QWidget] = [self.facts, *self.image_pane.tools.buttons.values()]
        for control in controls:
            control.setEnabled(not found.is_missing)
        self.image_pane.tools.buttons[PAINT].setEnabled(not (found.is_missing or entry.labels))
        self.facts.show_entry(entry, found.micrograph)
        self.facts.show_brighter(
            None if entry.labels else model.brighter,
            found.micrograph is not None and not entry.labels,
        )
        self.image_pane.show_entry(entry, found.micrograph, model.brighter)
        self._draw_map(found, before)
        has_line = model.entry.setup.profile_line is not None
        if not has_line and self.results.currentWidget() is self._profile_tab:
            self.results.setCurrentIndex(0)
        self.results.setTabVisible(self.results.indexOf(self._profile_tab), has_line)
        project = model.session.project
        self.choices.show_choices(
            project.model, len(project.of_sample(entry.sample)), entry.sample.is_pooled
        )
        waiting = style.waiting_text(found.failure)
        if model.lacks_pixel_size or isinstance(found.failure, NoPixelSizeError):
            waiting = "Waiting for the pixel size."
        self.volume_side.draw(found, before, waiting)
        self._draw_banner(found)

    def _draw_map(self, found: Findings, before: Findings) -> None:
        pictures, brighter = (
            found.analysis.pictures if found.analysis else None,
            self.model.brighter,
        )
        if found.section is not None:
            self.image_pane.show_map(found.section.segmentation.classes, True, brighter)
        else:
            self.image_pane.show_map(
                pictures.images[found.place].phases if pictures else None, False, brighter
            )
        if found.analysis is not before.analysis or pictures is None:
            has_cutouts = pictures is not None and found.place == 0 and not found.is_missing
            self.image_pane.show_cutouts(pictures.cutouts if pictures and has_cutouts else [])

    def _draw_banner(self, found: Findings) -> None:
        # The last lines stay while the numbers are made again, or the picture would jump under
        # the brush.
        if found.result is not None:
            self._notice_lines = self._lines_about(found.result) + self._check_against_truth(found)
        is_continued = self.model.pooled[0].volume_choices.continues_image
        lines = self._notice_lines + [CONTINUED] * is_continued
        failure, say = found.failure, self.banner.say
        if self._entry.is_missing and (found.is_missing or failure):
            kept = " This is the result that the project holds." * found.is_missing
            say(f"{self._entry.source} cannot be found.{kept}", "warning", "Find it…")
            self._way_out = self.search_wanted.emit
        elif isinstance(failure, UnsuitableImageError):
            say(str(failure), "error", "Analyse anyway")
            self._way_out = self._insist
        elif failure is not None and not isinstance(failure, NoPixelSizeError):
            self.banner.say_failure(failure)
            self._way_out = self._retry
        elif failure is not None or self.model.lacks_pixel_size:
            self._ask_for_pixel_size(found)
        elif found.micrograph is not None and self.model.brighter is None:
            say("\n".join([ASK_BRIGHTER, *lines]), "prompt")
        else:
            say("\n".join(lines))

    def _ask_for_pixel_size(self, found: Findings) -> None:
        """That of the image on show, or of another that is pooled with it."""
        lines, action = [], ""
        if self.model.lacks_pixel_size and found.micrograph is not None:
            causes = (n for n in found.micrograph.notices if n.name == "unusable_calibration")
            lines = [ASK_PIXEL_SIZE, *(cause.message for cause in causes)]
        elif isinstance(found.failure, NoPixelSizeError):
            lines = [f"{found.failure.cause} Go to it, and type it."]
        siblings = self.model.session.project.of_sample(self._entry.sample)
        typed = {
            each.setup.stated_pixel_nm: each for each in siblings if each.setup.stated_pixel_nm
        }
        if len(typed) == 1:
            ((pixel_nm, giver),) = typed.items()
            action = f"Use {pixel_nm:.5g} nm for the whole sample"
            self._way_out = partial(self.facts.share, giver, siblings)
        self.banner.say("\n".join(lines), "prompt", action)

    def _check_against_truth(self, found: Findings) -> list[str]:
        source = self._entry.source
        truth = None if isinstance(source, Path) else self.true_phases.get(source.checksum)
        phases = found.analysis.pictures.images[found.place].phases if found.analysis else None
        if truth is None or phases is None or phases.shape != truth.shape:
            return []
        shares = ", ".join(
            f"{LEGEND.names[phase].lower()} {np.mean(truth == phase):.3f}" for phase in Phase
        )
        right = 100 * np.mean(phases == truth)
        return [
            f"This simulated face is truly {shares}. The phase map has {right:.1f} % of it right."
        ]

    def _lines_about(self, result: Result) -> list[str]:
        # The strokes on this image are known; those that carry over from another are not.
        hidden = _OBVIOUS_NOTICES + (("painted",) if self._entry.setup.strokes else ())
        lines = [notice.message for notice in result.notices if notice.name not in hidden]
        return [f"{ANALYSED_ANYWAY} {lines[0]}", *lines[1:]] if result.anyway_reasons else lines
