"""What all figures share: their sizes, their lettering, and how they become pixels."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from sofcview.files.tables import printable
from sofcview.report import fonts

Inches = tuple[float, float]
# A journal's columns, of 85 and 175 mm. A report's figures span two.
WIDTHS = {"single": 85 / 25.4, "double": 175 / 25.4}
PAGE_WIDTH = WIDTHS["double"]
REPORT_DPI = 200
SIMULATED_COLOUR = "#b3541e"


class _AnyScriptFigure(Figure):
    def draw(self, renderer: RendererBase) -> None:
        for text in self.findobj(Text):
            if not (words := text.get_text()).isascii():
                text.set_fontfamily([fonts.FAMILY, *map(fonts.family_of, fonts.fallbacks(words))])
        super().draw(renderer)


def new_figure(size: Inches, simulated: bool) -> Figure:
    figure = _AnyScriptFigure(size, layout="constrained")
    if simulated:
        figure.set_layout_engine("constrained", rect=(0, 0.08 / size[1], 1, 1 - 0.08 / size[1]))
        place: dict[str, Any] = {"ha": "right", "va": "bottom"}
        figure.text(0.998, 0.003, "simulated", fontsize=7, color=SIMULATED_COLOUR, **place)
    return figure


def is_narrow(width: float) -> bool:
    return width < 0.7 * PAGE_WIDTH


def row_size(width: float, height: float, panels: int = 2) -> Inches:
    """Panels that stand side by side on a page are stacked in a column, and keep their size."""
    return width, height * (panels if is_narrow(width) else 1)


def panels_of(figure: Figure, count: int = 2, **sharing: Any) -> list[Axes]:
    """Side by side, unless the figure is tall or narrow."""
    width, height = figure.get_size_inches()
    shape = (1, count) if width > 1.2 * height and not is_narrow(width) else (count, 1)
    return list(figure.subplots(*shape, squeeze=False, **sharing).flat)


def plain(text: str) -> str:
    """A user's words, ready to draw. Matplotlib would read their dollar signs as mathematics."""
    return fonts.left_to_right(fonts.drawable(printable(text))).replace("$", r"\$")


def shortened(name: str, most: int = 28) -> str:
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


def dress(axes: Axes, x_label: str = "", y_label: str = "", title: str = "") -> None:
    axes.set_xlabel(plain(x_label), fontsize=8)
    axes.set_ylabel(plain(y_label), fontsize=8)
    # A given height saves measuring the axes, again and again, to find one.
    axes.set_title(plain(title), fontsize=9, y=1)
    axes.tick_params(labelsize=7)
    axes.spines[["top", "right"]].set_visible(False)


def add_key(figure: Figure, handles: Sequence[Artist]) -> None:
    if handles:
        look: dict[str, Any] = {"frameon": False, "fontsize": 7.5}
        across = 3 if is_narrow(figure.get_figwidth()) else 5
        figure.legend(handles=handles, loc="outside upper center", ncols=across, **look)


def draw_scale_bar(axes: Axes, start: tuple[float, float], length: float, label: str) -> None:
    ends = ([start[0], start[0] + length], [start[1]] * 2)
    for colour, width, cap in (("white", 5, "projecting"), ("black", 2.5, "butt")):
        style: dict[str, Any] = {"color": colour, "linewidth": width, "solid_capstyle": cap}
        axes.plot(*ends, scalex=False, scaley=False, **style)
    plate = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    place: dict[str, Any] = {"xytext": (0, 6), "textcoords": "offset points", "ha": "center"}
    axes.annotate(label, (start[0] + length / 2, start[1]), fontsize=8, bbox=plate, **place)


def pixels_of(figure: Figure) -> Image.Image:
    figure.set_dpi(REPORT_DPI)
    (canvas := FigureCanvasAgg(figure)).draw()
    # It is laid out now, which saving it need not repeat.
    figure.set_layout_engine("none")
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def encoded(image: Image.Image, is_photo: bool = False) -> bytes:
    """As JPEG if it is a photo, and else as PNG."""
    file = BytesIO()
    if is_photo:
        image.save(file, "JPEG", quality=70)
    else:
        image.save(file, "PNG", compress_level=3)
    return file.getvalue()
