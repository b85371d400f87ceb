"""The check of fit: the image beside a simulated one of the prediction, and their statistics."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from sofcview.gui import style
from sofcview.gui.curve_plot import CurvePlot
from sofcview.gui.pictures import Canvas
from sofcview.projects.result import Analysis
from sofcview.report.tables import fit_caption


class FitPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures, self.plots = [Canvas(), Canvas()], [CurvePlot(), CurvePlot()]
        self.caption = style.label(role="hint", wrap=True)
        beside = QHBoxLayout()
        for picture in self.pictures:
            picture.setMinimumSize(120, 120)
            beside.addWidget(picture, 2)
        for plot in self.plots:
            beside.addWidget(plot, 3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addLayout(beside, 1)
        layout.addWidget(self.caption)

    def show_fit(self, analysis: Analysis) -> None:
        fit, legend, said = (
            analysis.pictures.fit,
            analysis.result.legend,
            analysis.result.statements,
        )
        assert fit is not None
        for canvas, picture in zip(self.pictures, (fit.measured, fit.simulated), strict=True):
            if fit.conditions:
                canvas.show_picture(picture, (0, 1), fit.pixel_nm)
            else:
                canvas.show_labels(picture, legend, fit.pixel_nm)
        for plot, *both in zip(self.plots, fit.measured_curves, fit.predicted_curves, strict=True):
            plot.show_curves(both[0], both[1], legend)
        self.caption.setText(
            f"{fit_caption(fit)} Lines: the image; dashes: the prediction. "
            f"{said.structure} {said.anisotropy}"
        )
