"""The check of fit: the image beside a simulated one of the prediction, and their statistics."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from sofcview.core.phases import Legend
from sofcview.gui import style
from sofcview.gui.curve_plot import CurvePlot
from sofcview.gui.pictures import Canvas

if TYPE_CHECKING:
    from sofcview.inference.reconstruction import Reconstruction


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

    def show_fit(self, reconstruction: "Reconstruction", legend: Legend) -> None:
        # It loads the science, which the window opens without.
        from sofcview.report import methods

        fit, fitted = reconstruction.fit, reconstruction.structures
        assert fit is not None
        for canvas, picture in zip(self.pictures, (fit.measured, fit.simulated), strict=True):
            if fit.conditions:
                canvas.show_picture(picture, (0, 1), fit.pixel_nm)
            else:
                canvas.show_labels(picture, legend, fit.pixel_nm)
        for plot, *both in zip(self.plots, fit.measured_curves, fit.predicted_curves, strict=True):
            plot.show_curves(both[0], both[1], legend)
        self.caption.setText(
            f"{methods.fit_caption(fit)} Lines: the image; dashes: the prediction. "
            f"{methods.structure_statement(fitted)} {methods.anisotropy_statement(fitted)}"
        )
