"""Reconstruct: what is the 3D structure behind this image, and how sure is that?"""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSplitter, QToolButton, QVBoxLayout, QWidget

from sofcview.core.errors import Cancelled, UnsuitableImageError, describe_failure
from sofcview.core.phases import Phase
from sofcview.gui import style
from sofcview.gui.jobs import JobPool
from sofcview.gui.library import Entry, Sample
from sofcview.gui.reconstruct.choices_bar import ChoicesBar
from sofcview.gui.reconstruct.facts_bar import FactsBar
from sofcview.gui.reconstruct.image_pane import ImagePane
from sofcview.gui.reconstruct.model import Findings, ReconstructModel
from sofcview.gui.reconstruct.results_pane import ResultsPane
from sofcview.gui.reconstruct.volume_side import VolumeSide
from sofcview.gui.view3d.volume_pane import VolumePane

ASK_PIXEL_SIZE = "This file does not hold its pixel size. Type it above and press Enter."
ASK_BRIGHTER = (
    "Which solid is the brighter one? Click Nickel or Ceramic above. That names the phases for "
    "the whole sample, settles the numbers, and allows export."
)


class ReconstructWorkspace(QWidget):
    def __init__(self, pool: JobPool, of_sample: Callable[[Sample], list[Entry]]) -> None:
        super().__init__()
        self.model = ReconstructModel(pool, of_sample)
        self._drawn = Findings()
        self._drawn_entry: Entry | None = None
        self._drawn_facts: tuple = ()
        self.facts, self.choices = FactsBar(), ChoicesBar(pool)
        self.report_button, self.volume_button = QToolButton(), QToolButton()
        self.banner = style.Banner()
        self.retry_button = QPushButton()
        self.image_pane, self.volume_pane, self.results = ImagePane(), VolumePane(), ResultsPane()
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
        banner_row = style.row(self.banner, self.retry_button)
        banner_row.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(self.facts)
        layout.addLayout(style.row(self.choices, self.report_button, self.volume_button))
        layout.addLayout(banner_row)
        layout.addWidget(panes, 1)

        self.model.changed.connect(self._draw)
        self.facts.pixel_size_typed.connect(self._set_pixel_size)
        self.facts.pixel_size_rejected.connect(self._reject_pixel_size)
        self.facts.brighter_chosen.connect(self._set_brighter)
        self.facts.share_button.clicked.connect(self._share_pixel_size)
        self.choices.model_chosen.connect(self.model.choose_model)
        self.choices.pool_box.clicked.connect(self._set_pooled)
        self.retry_button.clicked.connect(self._retry)

    @property
    def _entry(self) -> Entry:
        assert self.model.entry is not None
        return self.model.entry

    def _set_pixel_size(self, pixel_nm: float | None) -> None:
        self._entry.typed_pixel_nm = pixel_nm
        self._drawn_facts = ()
        self.model.show(self._entry)

    def _reject_pixel_size(self, message: str) -> None:
        self._drawn_facts = ()
        self._draw()
        self._show_banner(message, "error")

    def _share_pixel_size(self) -> None:
        for entry in self.model.siblings:
            entry.typed_pixel_nm = self._entry.typed_pixel_nm
        self.facts.share_button.hide()
        self.model.show(self._entry)

    def _set_pooled(self, pooled: bool) -> None:
        samples = self.model.pooled_samples
        (samples.add if pooled else samples.discard)(self._entry.sample)
        self.model.show(self._entry)

    def _set_brighter(self, phase: Phase) -> None:
        self._entry.choose_brighter(self.model.micrograph, phase)
        self._drawn_facts = ()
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
            self._drawn_entry, self._drawn_facts, before = model.entry, (), Findings()
            self.image_pane.clear(model.entry.name)
        if found.micrograph is not None and found.micrograph is not before.micrograph:
            self.image_pane.show_micrograph(found.micrograph)

        facts = (found.micrograph, model.entry.typed_pixel_nm, model.brighter)
        facts_changed, self._drawn_facts = facts != self._drawn_facts, facts
        if facts_changed:
            typed_nm, micrograph = model.entry.typed_pixel_nm, model.micrograph
            unlike = any(entry.typed_pixel_nm != typed_nm for entry in self.model.siblings)
            self.facts.show_facts(micrograph, model.brighter, typed_nm is not None and unlike)
            self.image_pane.canvas.set_pixel_nm(micrograph.pixel_nm if micrograph else None)
        if found.section and (facts_changed or found.section is not before.section):
            self.image_pane.show_segmentation(found.section.segmentation, model.brighter)
        if found.prediction is not before.prediction:
            self.image_pane.show_cutouts(
                found.prediction.readings[0].squares if found.prediction else []
            )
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
        return read is not None and read.pixel_nm is None and self._entry.typed_pixel_nm is None

    def _draw_banner(self, found: Findings) -> None:
        notices = list(found.prediction.warnings) if found.prediction else []
        if found.reconstruction is not None:
            notices = found.reconstruction.notices(self.model.legend)
        # The image's title already says that it is simulated.
        lines = [notice.message for notice in notices if notice.name != "simulated_image"]
        if isinstance(found.failure, Cancelled):
            self._show_banner("Cancelled.", "prompt", "Carry on")
        elif isinstance(found.failure, UnsuitableImageError):
            self._show_banner(str(found.failure), "error", "Analyse anyway")
        elif found.failure is not None:
            self._show_banner(describe_failure(found.failure), "error", "Try again")
        elif self._lacks_pixel_size():
            self._show_banner(ASK_PIXEL_SIZE, "prompt")
        elif found.micrograph is not None and self.model.brighter is None:
            self._show_banner("\n".join([ASK_BRIGHTER, *lines]), "prompt")
        else:
            self._show_banner("\n".join(lines), "warning")

    def _show_banner(self, text: str, role: str, action: str = "") -> None:
        self.banner.say(text, role)
        self.retry_button.setText(action)
        self.retry_button.setVisible(bool(action))
