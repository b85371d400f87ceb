"""PCA: what differs between the diagrams, and where that is in an image."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel

from sofcview.core.errors import describe_failure
from sofcview.gui import style
from sofcview.gui.drawing_canvas import Overlay
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.pictures import Canvas, grey_levels
from sofcview.gui.study.pages import Page, column, combo_box, side_by_side
from sofcview.report.study_figures import NEGATIVE_COLOUR, POSITIVE_COLOUR, component_plot
from sofcview.report.topology_text import DIAGRAM_TITLES
from sofcview.topology.pattern import Pattern

_JOB = "paint a component"


class ComponentsPage(Page):
    def __init__(self, pool: JobPool) -> None:
        super().__init__(pool)
        self._pool = pool
        self._image = 0
        self.degree, self.component = combo_box("Diagram", DIAGRAM_TITLES), combo_box("Component")
        self.canvas, self.overlay = Canvas(), Overlay((POSITIVE_COLOUR, NEGATIVE_COLOUR), 0.7)
        self.canvas.view.addItem(self.overlay)
        self.title = style.label(role="title", wrap=True)
        legend = QLabel(
            f"{style.swatch_html(POSITIVE_COLOUR)} raises the score &nbsp; "
            f"{style.swatch_html(NEGATIVE_COLOUR)} lowers it"
        )
        for box in (self.degree, self.component):
            box.currentIndexChanged.connect(self.draw)
        hint = style.label("Click a point, or an image in the list, to paint it.", "hint")
        self.body.addLayout(style.row(self.degree, self.component, None, hint))
        picture = column(self.title, self.canvas, legend, stretching=1)
        self.body.addWidget(side_by_side({self.figure: 560, picture: 620}), 1)

    def show_image(self, index: int | None) -> None:
        self.figure.mark(index)
        if index is not None and index != self._image:
            self._image = index
            self._paint()

    def draw(self) -> None:
        study, degree = self.study, self.degree.currentIndex()
        assert study is not None
        components, index = study.pca[degree], max(self.component.currentIndex(), 0)
        shares = components.variance_shares if components else np.empty(0)
        with QSignalBlocker(self.component):
            self.component.clear()
            self.component.addItems([f"PC{n} ({100 * s:.0f} %)" for n, s in enumerate(shares, 1)])
            self.component.setCurrentIndex(index := min(index, len(shares) - 1))
        if components is None:
            self.figure.say(study.missing[f"pca{degree}"])
        else:
            names = [image.name for image in study.images]
            self.figure.draw(partial(component_plot, study, components, index), names)
        self._paint()

    def showEvent(self, event: QShowEvent) -> None:
        self._paint()

    def _paint(self) -> None:
        study, index = self.study, self.component.currentIndex()
        components = study.pca[self.degree.currentIndex()] if study else None
        self._pool.drop(_JOB)
        self.overlay.clear()
        if study is None or components is None or not self.isVisible():
            self.canvas.picture.clear()
            self.title.clear()
            return
        image = min(self._image, len(study.images) - 1)

        def work(_job: Job) -> tuple[Pattern, np.ndarray]:
            analysis = study.analysis(image)
            return analysis.pattern, components.paint(index, analysis) % 3

        def show(found: tuple[Pattern, np.ndarray]) -> None:
            pattern, painting = found
            self.title.setText(study.images[image].name)
            self.canvas.show_picture(pattern.grey, grey_levels(pattern.grey), study.pixel_nm)
            self.overlay.show_values(painting, (0, 0, *painting.shape[::-1]))

        self._pool.submit(
            _JOB, "Painting", work, show, lambda e: self.title.setText(describe_failure(e))
        )
