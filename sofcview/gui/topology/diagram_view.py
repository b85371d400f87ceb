"""A persistence diagram as a 2D histogram, whose pairs can be clicked and lassoed."""

from typing import Any

import numpy as np
import pyqtgraph
from matplotlib.path import Path as Outline
from PySide6.QtCore import Qt, Signal

from sofcview.gui import copying
from sofcview.report.topology_figures import (
    GUIDE_COLOUR,
    HIGHLIGHT_COLOURS,
    counted_outline,
    diagram_histogram,
)
from sofcview.report.topology_text import DIAGRAM_TITLES, QUADRANT_NAMES
from sofcview.topology.diagrams import Diagram
from sofcview.topology.settings import Scales

_REACH_POINTS = 14
_COLOURS = pyqtgraph.colormap.get("viridis")
_TIPS = (
    "The phase is shrunk to nothing and then grown. Each point is a patch: where it appeared "
    "(birth, minus half its width) and where it joined another (death).",
    "The phase is shrunk to nothing and then grown. Each point is a hole: where it closed (birth) "
    "and where it filled (death, its radius).",
)
_HOW = "\nClick a square, or drag a loop round several. The wheel zooms; the right button pans."


class _Marks(pyqtgraph.ScatterPlotItem):
    def mouseClickEvent(self, event: Any) -> None:
        """The click is for the pairs beneath."""
        event.ignore()


class _LassoBox(pyqtgraph.ViewBox):
    clicked = Signal(object)
    lassoed = Signal(object)
    fitted = Signal()

    def __init__(self) -> None:
        super().__init__(lockAspect=True, enableMenu=False)
        self._loop = pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen(HIGHLIGHT_COLOURS[0], width=1.5))
        self._loop.setZValue(10)
        self.addItem(self._loop, ignoreBounds=True)
        self._corners: list[tuple[float, float]] = []

    def _place(self, scene_point: Any) -> tuple[float, float]:
        point = self.mapSceneToView(scene_point)
        return point.x(), point.y()

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        if event.double():
            self.fitted.emit()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(np.array(self._place(event.scenePos())))
        elif event.button() == Qt.MouseButton.RightButton:
            copying.offer(self.getViewWidget(), event.screenPos().toPoint())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.button() != Qt.MouseButton.LeftButton:
            moved = np.subtract(self._place(event.lastScenePos()), self._place(event.scenePos()))
            self.translateBy(x=moved[0], y=moved[1])
            return
        if event.isStart():
            self._corners = [self._place(event.buttonDownScenePos())]
        self._corners.append(self._place(event.scenePos()))
        loop = np.array([*self._corners, self._corners[0]])
        self._loop.setData(*loop.T)
        if event.isFinish():
            self._loop.clear()
            self.lassoed.emit(loop)


class DiagramView(pyqtgraph.PlotWidget):
    # The degree, and which of its pairs.
    pairs_chosen = Signal(int, object)

    def __init__(self, degree: int) -> None:
        super().__init__(viewBox=(box := _LassoBox()))
        self.box, self._degree = box, degree
        self.setMinimumSize(190, 190)
        self.setTitle(DIAGRAM_TITLES[degree], size="9pt", bold=True)
        self.setToolTip(_TIPS[degree] + _HOW)
        self.hideButtons()
        # Dragging with the right button pans, so the menu waits for a click.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAccessibleName(DIAGRAM_TITLES[degree])
        # Each pair's place. The domain that never dies is drawn along the top.
        self.places = np.empty((0, 2))
        self._edges = np.array([-1.0, 1.0])
        self._diagram: Diagram | None = None
        self._histogram = pyqtgraph.ImageItem()
        self._counted = pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen(HIGHLIGHT_COLOURS[0]))
        self._oldest = _Marks(symbol="t1", size=9, pen=None, brush="#440154")
        self.chosen = _Marks(
            size=6, pen=pyqtgraph.mkPen("white", width=0.6), brush=HIGHLIGHT_COLOURS[0]
        )
        anchors = ((1, 0), (0, 0) if degree else (1, 1))
        self._names = [
            pyqtgraph.TextItem(name, GUIDE_COLOUR, anchor=anchor)
            for name, anchor in zip(QUADRANT_NAMES[degree], anchors, strict=True)
        ]
        counted_name = "Small\narcs" if degree else "Narrow\ndomains"
        self._names.append(
            pyqtgraph.TextItem(
                counted_name,
                HIGHLIGHT_COLOURS[0],
            )
        )
        self._key = pyqtgraph.LabelItem(size="8pt", color=GUIDE_COLOUR, parent=box)
        self._key.anchor((1, 1), (1, 1))
        guide = pyqtgraph.mkPen("#9aa1ab")
        lines = [pyqtgraph.InfiniteLine((0, 0), angle, guide) for angle in (0, 45, 90)]
        for item in (
            *lines,
            self._histogram,
            self._counted,
            self._oldest,
            *self._names,
            self.chosen,
        ):
            box.addItem(item, ignoreBounds=True)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
        box.clicked.connect(self._choose_near)
        box.lassoed.connect(self._choose_inside)
        box.fitted.connect(self._fit)
        self.show_nothing()

    def show_nothing(self) -> None:
        self._diagram, self.places = None, np.empty((0, 2))
        for item in (self._histogram, self._counted, self._oldest, self.chosen):
            item.clear()
        for label in (*self._names, self._key):
            label.hide()

    def show_diagram(self, diagram: Diagram, scales: Scales) -> None:
        counts, self._edges = diagram_histogram(diagram, scales)
        low, high, step = self._edges[0], self._edges[-1], self._edges[1] - self._edges[0]
        most = max(counts.max(), 10)
        colours = _COLOURS.map(np.log(np.maximum(counts, 1)) / np.log(most))
        colours[counts == 0] = 0
        self._histogram.setImage(colours, levels=(0, 255))
        self._histogram.setRect(low, low, high - low, high - low)
        self.places = np.column_stack([diagram.births, np.minimum(diagram.deaths, high + step)])
        self._oldest.setData(pos=self.places[np.isinf(diagram.deaths)])
        self._counted.setData(*counted_outline(self._degree, scales).T)
        scale = scales.characteristic
        middle = scale / 2 if self._degree else -scale / 2
        corners = [(0, high), (0, high if self._degree else low), (middle, middle)]
        for name, corner in zip(self._names, corners, strict=True):
            name.setPos(*corner)
            name.show()
        squares = "".join(
            f'<font color="{_COLOURS.mapToQColor(share).name()}">■</font>'
            for share in np.linspace(0, 1, 5)
        )
        self._key.setText(f"1 {squares} {most:.0f} pairs")
        self._key.show()
        self.setLabels(bottom=f"Birth ({scales.unit})", left=f"Death ({scales.unit})")
        if diagram is not self._diagram:
            self._diagram = diagram
            self._fit()

    def show_chosen(self, chosen: np.ndarray | None) -> None:
        self.chosen.setData(
            pos=np.unique(self.places[chosen if chosen is not None else []], axis=0)
        )

    def _fit(self) -> None:
        ends = (self._edges[0], self._edges[-1])
        self.box.setRange(xRange=ends, yRange=ends, padding=0.035)

    def _choose_near(self, point: np.ndarray) -> None:
        """All pairs in the square that was clicked, or else in that of the nearest pair."""
        if not len(self.places):
            return
        squares = np.digitize(self.places, self._edges)
        chosen = (squares == np.digitize(point, self._edges)).all(axis=1)
        distances = np.hypot(*(self.places - point).T)
        if not chosen.any() and distances.min() <= _REACH_POINTS * self.box.viewPixelSize()[0]:
            chosen = (squares == squares[distances.argmin()]).all(axis=1)
        self.pairs_chosen.emit(self._degree, chosen)

    def _choose_inside(self, loop: np.ndarray) -> None:
        if len(self.places):
            self.pairs_chosen.emit(self._degree, Outline(loop).contains_points(self.places))
