"""The pictures of an anode, drawn without a display or OpenGL."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from PIL import Image, ImageDraw, ImageFont

from sofcview.core.lengths import format_length, scale_bar_um
from sofcview.core.phases import LEGEND, ONE_SOLID_LEGEND, Phase
from sofcview.core.volume import Volume
from sofcview.descriptors.curves import Curves
from sofcview.projects.result import ImagePictures
from sofcview.report import fonts
from sofcview.report.drawing import (
    SIMULATED_COLOUR,
    add_key,
    draw_scale_bar,
    dress,
    is_narrow,
    new_figure,
    panels_of,
    plain,
    row_size,
)

_MOST_PIXELS_DRAWN = 2000
_THUMBNAIL_PIXELS = 280
_LEFT_OUT_COLOUR = "#ffffff"
# Where a step along z, y and x lands on the page, in a view from above the imaged face.
_PAGE_STEPS = np.array([[0, -0.92], [-0.57, -0.33], [0.82, -0.23]])
_LINE_STYLES: Final = ("-", "--")
_FACE_LIGHT = (1.0, 0.8, 0.62)


@dataclass(frozen=True)
class Look:
    """What a figure must own up to."""

    simulated: bool
    pores_only: bool = False

    @property
    def key(self) -> dict[str, str]:
        """Colours by name."""
        legend = ONE_SOLID_LEGEND if self.pores_only else LEGEND
        shown = (Phase.PORE, Phase.CERAMIC) if self.pores_only else Phase
        return {legend.names[phase]: legend.colours[phase] for phase in shown}

    @property
    def known_phases(self) -> list[Phase]:
        return [Phase.PORE] if self.pores_only else list(Phase)

    def coloured(self, labels: np.ndarray) -> np.ndarray:
        """With one solid, the trace of nickel that the 3D model needs is solid like the rest."""
        pore, *solids = self.key.values()
        colours = to_rgba_array([pore, solids[0], solids[-1], _LEFT_OUT_COLOUR])
        return np.round(255 * colours[:, :3]).astype(np.uint8)[labels]


@dataclass(frozen=True)
class Pane:
    """Greys from 0 to 1, or `Phase` labels."""

    values: np.ndarray
    pixel_nm: float
    look: Look
    title: str = ""

    @property
    def size_um(self) -> np.ndarray:
        return np.array(self.values.shape[::-1]) * self.pixel_nm / 1000


def image_figure(image: ImagePictures, pixel_nm: float, look: Look, width: float) -> Figure:
    """A micrograph beside its phase map, which is blank where it was left out."""
    step = math.ceil(max(image.phases.shape) / _MOST_PIXELS_DRAWN)
    greys = Pane(image.greys / np.float32(255), image.grey_pixel_nm, look)
    return pair_figure([greys, Pane(image.phases[::step, ::step], step * pixel_nm, look)], width)


def thumbnail(image: ImagePictures, look: Look) -> Image.Image:
    """As `image_figure`, in a hundredth of the time."""
    rows, columns = image.greys.shape
    zoom, gap = _THUMBNAIL_PIXELS / max(rows, columns), 4
    width, height = (max(round(zoom * side), 1) for side in (columns, rows))
    step = max(max(image.phases.shape) // (2 * _THUMBNAIL_PIXELS), 1)
    both = Image.new("RGB", (2 * _THUMBNAIL_PIXELS + gap, max(height, 40)), "white")
    for place, pixels in enumerate((image.greys, look.coloured(image.phases[::step, ::step]))):
        small = Image.fromarray(pixels).resize((width, height), Image.Resampling.BOX)
        both.paste(small, (place * (width + gap), 0))
    width_um = columns * image.grey_pixel_nm / 1000
    length_um = scale_bar_um(width_um)
    length, label, bottom = width * length_um / width_um, format_length(length_um), both.height
    pen, font = ImageDraw.Draw(both), ImageFont.truetype(fonts.REGULAR, 18)
    pen.rectangle((0, bottom - 34, max(length, font.getlength(label)) + 10, bottom), "white")
    pen.rectangle((5, bottom - 9, 4 + round(length), bottom - 5), "black")
    pen.text((5, bottom - 32), label, "black", font)
    if look.simulated:
        plate: dict[str, Any] = {"stroke_width": 3, "stroke_fill": "white"}
        pen.text((5, 2), "simulated", SIMULATED_COLOUR, font, **plate)
    return both


def pair_figure(panes: Sequence[Pane], width: float) -> Figure:
    """At one scale."""
    width_um, height_um = np.max([pane.size_um for pane in panes], axis=0)
    height = float(np.clip(3.3 * height_um / width_um, 0.8, 3.0)) + 0.3
    figure = new_figure(row_size(width, height), any(pane.look.simulated for pane in panes))
    key: dict[str, str] = {}
    for axes, pane in zip(panels_of(figure), panes, strict=True):
        shown, (right, bottom) = pane.values, pane.size_um
        if shown.dtype == np.uint8:
            shown, key = pane.look.coloured(shown), key | pane.look.key
        axes.imshow(shown, cmap="gray", vmin=0, vmax=1, extent=(0, right, bottom, 0))
        axes.set(xlim=(0, width_um), ylim=(height_um, 0))
        axes.set_title(plain(pane.title), fontsize=8)
        axes.set_axis_off()
        length_um = scale_bar_um(width_um)
        draw_scale_bar(axes, (0.04 * right, 0.94 * bottom), length_um, format_length(length_um))
    add_key(figure, [Patch(color=colour, label=name) for name, colour in key.items()])
    return figure


def curves_figure(sets: Mapping[str, tuple[Sequence[Curves], Look]], width: float) -> Figure:
    """The first set's as full lines and the second's as dashes, two plots to a row."""
    looks = [look for _, look in sets.values()]
    count = min(len(curves) for curves, _ in sets.values())
    rows = math.ceil(count / 2)
    figure = new_figure((width, 0.45 + 1.7 * rows), any(look.simulated for look in looks))
    for index in range(count):
        axes = figure.add_subplot(rows, 2, index + 1)
        for (each, look), style in zip(sets.values(), _LINE_STYLES, strict=False):
            curves = each[index]
            for phase in look.known_phases:
                colour = LEGEND.colours[phase]
                axes.plot(curves.x_um, curves.values[phase], style, color=colour, linewidth=1.2)
        dress(axes, curves.x_label, curves.y_label, curves.title)
        axes.title.set_fontsize(7 if is_narrow(width) else 8)
        axes.set(xlim=(0, None), ylim=(0, None))
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.set_fontsize(7)
            axis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    phases = sorted({phase for look in looks for phase in look.known_phases})
    handles = [Line2D([], [], color=LEGEND.colours[p], label=LEGEND.names[p]) for p in phases]
    if len(sets) > 1:
        for name, style in zip(sets, _LINE_STYLES, strict=True):
            handles.append(Line2D([], [], color="grey", ls=style, label=name))
    add_key(figure, handles)
    return figure


def volumes_figure(
    volumes: dict[str, tuple[Volume, Look]], width: float, view: np.ndarray | None = None
) -> Figure:
    """By title, each with a corner cut away; then the window's view, if there is one."""
    count = len(volumes) + (view is not None)
    looks = [look for _, look in volumes.values()]
    figure = new_figure(row_size(width, 3.0, count), any(look.simulated for look in looks))
    panes = panels_of(figure, count)
    for axes, (title, (volume, look)) in zip(panes, volumes.items(), strict=False):
        _draw_cutaway(axes, volume, look)
        axes.set_title(title, fontsize=8)
    if view is not None:
        panes[-1].imshow(view)
        panes[-1].set_axis_off()
    key = {name: colour for look in looks for name, colour in look.key.items()}
    add_key(figure, [Patch(color=colour, label=name) for name, colour in key.items()])
    return figure


def _draw_cutaway(axes: Axes, volume: Volume, look: Look) -> None:
    labels = volume.labels
    depth, rows, columns = labels.shape
    z, y, x = depth // 2, rows // 2, columns // 2
    # Each face: its corner, the axis that it faces along, and its labels. The notch's come first.
    faces = [
        ((z, y, x), 0, labels[z, y:, x:]),
        ((0, y, x), 1, labels[:z, y - 1, x:]),
        ((0, y, x), 2, labels[:z, y:, x - 1]),
        ((0, 0, 0), 0, labels[0, :y]),
        ((0, y, 0), 0, labels[0, y:, :x]),
        ((0, rows, 0), 1, labels[:, -1, :x]),
        ((z, rows, x), 1, labels[z:, -1, x:]),
        ((0, 0, columns), 2, labels[:, :y, -1]),
        ((z, y, columns), 2, labels[z:, y:, -1]),
    ]
    for corner, normal, face in faces:
        if face.size:
            down, across = np.delete(_PAGE_STEPS, normal, axis=0)
            shear = Affine2D.from_values(*across, *down, *(corner @ _PAGE_STEPS))
            axes.imshow(
                (look.coloured(face) * _FACE_LIGHT[normal]).astype(np.uint8),
                extent=(-0.4, face.shape[1] + 0.4, face.shape[0] + 0.4, -0.4),
                transform=shear + axes.transData,
                interpolation="nearest",
            )
    notch = [(0, y, x), (0, y, columns), (z, y, columns), (z, y, x), (0, y, x), (0, rows, x)]
    notch += [(z, rows, x), (z, y, x), (z, y, columns), (z, rows, columns), (z, rows, x)]
    axes.plot(*(notch @ _PAGE_STEPS).T, color="white", linewidth=1)
    left, right = rows * _PAGE_STEPS[1, 0], columns * _PAGE_STEPS[2, 0]
    bottom = labels.shape @ _PAGE_STEPS[:, 1]
    axes.set(xlim=(left, right), ylim=(bottom, 0))
    axes.set_axis_off()
    length_um = scale_bar_um(columns * volume.voxel_um)
    draw_scale_bar(
        axes, (left, 0.98 * bottom), length_um / volume.voxel_um, format_length(length_um)
    )
