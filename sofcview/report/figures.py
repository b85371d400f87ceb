"""The report's pictures, drawn without a display or OpenGL."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from sofcview.core.estimate import Estimate
from sofcview.core.lengths import format_length, scale_bar_um
from sofcview.core.phases import LEGEND, TPB_COLOUR
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import Descriptors
from sofcview.descriptors.distributions import Curves

_PAGE_WIDTH_INCHES = 6.9
_MOST_PIXELS_DRAWN = 1200
_PHASE_RGB = to_rgba_array(LEGEND.colours)[:, :3].astype(np.float32)
# Where a step along z, y and x lands on the page, in a view from above the imaged face.
_PAGE_STEPS = np.array([[0, -0.92], [-0.57, -0.33], [0.82, -0.23]])
_LINE_STYLES: Final = ("-", "--")
_FACE_LIGHT = (1.0, 0.8, 0.62)


def image_figure(
    pixels: np.ndarray, phases: np.ndarray, pixel_nm: float, excluded: np.ndarray | None = None
) -> Figure:
    """A micrograph beside its phase map, which is blank where it was left out."""
    step = -(-max(pixels.shape) // _MOST_PIXELS_DRAWN)
    grey, colours = pixels[::step, ::step], _PHASE_RGB[phases[::step, ::step]]
    if excluded is not None:
        colours[excluded[::step, ::step]] = 0.88
    black, white = np.percentile(grey, (0.2, 99.8))
    return pair_figure([(grey - black) / max(white - black, 1e-12), colours], pixel_nm * step)


def pair_figure(
    pictures: Sequence[np.ndarray], pixel_nm: float, titles: Sequence[str] = ("", "")
) -> Figure:
    """At one scale. Each is RGB, greys from 0 to 1, or `Phase` labels."""
    rows, columns = np.max([picture.shape[:2] for picture in pictures], axis=0)
    height_inches = float(np.clip(3.4 * rows / columns, 0.8, 2.7)) + 0.3
    figure = Figure((_PAGE_WIDTH_INCHES, height_inches), layout="constrained")
    pixel_um = pixel_nm / 1000
    for axes, picture, title in zip(figure.subplots(1, 2), pictures, titles, strict=True):
        extent_um = (0, picture.shape[1] * pixel_um, len(picture) * pixel_um, 0)
        shown = _PHASE_RGB[picture] if picture.dtype == np.uint8 else picture
        axes.imshow(shown, cmap="gray", vmin=0, vmax=1, extent=extent_um)
        axes.set(xlim=(0, columns * pixel_um), ylim=(rows * pixel_um, 0))
        axes.set_title(title, fontsize=8, parse_math=False)
        axes.set_axis_off()
        length_um = scale_bar_um(columns * pixel_um)
        _scale_bar(axes, (0.04 * extent_um[1], 0.94 * extent_um[2]), length_um, length_um)
    if any(picture.ndim == 3 or picture.dtype == np.uint8 for picture in pictures):
        handles = [
            Patch(color=c, label=n) for n, c in zip(LEGEND.names, LEGEND.colours, strict=True)
        ]
        figure.legend(
            handles=handles, loc="outside lower right", ncols=3, frameon=False, fontsize=8
        )
    return figure


def curves_figure(
    first: Sequence[Curves], second: Sequence[Curves], names: Sequence[str]
) -> Figure:
    """The first's as full lines and the second's as dashes, two plots to a row."""
    figure = Figure((_PAGE_WIDTH_INCHES, 0.3 + 0.95 * len(first)), layout="constrained")
    for axes, *both in zip(figure.subplots(len(first) // 2, 2).ravel(), first, second, strict=True):
        for curves, style in zip(both, _LINE_STYLES, strict=True):
            for values, colour in zip(curves.values, LEGEND.colours, strict=True):
                axes.plot(curves.x_um, values, style, color=colour, linewidth=1.2)
        axes.set_title(curves.title, fontsize=8)
        axes.set_xlabel(curves.x_label, fontsize=7)
        axes.set_ylabel(curves.y_label, fontsize=7)
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.tick_params(labelsize=6)
        axes.spines[["top", "right"]].set_visible(False)
    handles = [Line2D([], [], color=colour) for colour in LEGEND.colours]
    handles += [Line2D([], [], color="grey", linestyle=style) for style in _LINE_STYLES]
    legend = figure.legend(
        handles,
        [*LEGEND.names, *names],
        loc="outside lower center",
        ncols=5,
        frameon=False,
        fontsize=7,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def volumes_figure(volumes: Sequence[Volume], titles: Sequence[str]) -> Figure:
    figure = Figure((_PAGE_WIDTH_INCHES, 3.0), layout="constrained")
    for axes, volume, title in zip(
        figure.subplots(1, 2, sharex=True, sharey=True), volumes, titles, strict=True
    ):
        _draw_cutaway(axes, volume)
        axes.set_title(title, fontsize=8, parse_math=False)
    return figure


def volume_figure(volume: Volume, view: np.ndarray | None) -> Figure:
    """The whole volume with a corner cut away, beside the window's view of it if there is one."""
    figure = Figure((_PAGE_WIDTH_INCHES, 3.2), layout="constrained")
    panes = figure.subplots(1, 1 if view is None else 2, squeeze=False)[0]
    _draw_cutaway(panes[0], volume)
    if view is not None:
        panes[1].imshow(view)
        panes[1].set_axis_off()
    return figure


def _draw_cutaway(axes: Axes, volume: Volume) -> None:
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
                _PHASE_RGB[face] * _FACE_LIGHT[normal],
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
    _scale_bar(axes, (left, 0.98 * bottom), length_um / volume.voxel_um, length_um)


def _scale_bar(axes: Axes, start: tuple[float, float], length: float, length_um: float) -> None:
    ends = ([start[0], start[0] + length], [start[1]] * 2)
    axes.plot(*ends, color="white", linewidth=5, scalex=False, scaley=False)
    axes.plot(
        *ends, color="black", linewidth=2.5, solid_capstyle="butt", scalex=False, scaley=False
    )
    axes.annotate(
        format_length(length_um),
        (start[0] + length / 2, start[1]),
        (0, 6),
        textcoords="offset points",
        ha="center",
        fontsize=8,
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 1.5},
    )


def descriptor_figure(descriptors: Descriptors[Estimate]) -> Figure:
    figure = Figure((_PAGE_WIDTH_INCHES, 1.5), layout="constrained")
    shown = list(descriptors)
    widths = [3 if descriptor.by_phase else 1.2 for descriptor in shown]
    for axes, descriptor in zip(
        figure.subplots(1, len(shown), width_ratios=widths), shown, strict=True
    ):
        row = descriptors.row(descriptor)
        for place, estimate in enumerate(row):
            if estimate is not None:
                errors = [[estimate.value - estimate.low], [estimate.high - estimate.value]]
                colour = LEGEND.colours[place] if descriptor.by_phase else TPB_COLOUR
                axes.errorbar(
                    place, estimate.value, np.abs(errors), fmt="o", color=colour, capsize=3
                )
        axes.set_xticks(range(len(row)), LEGEND.names if descriptor.by_phase else [""], rotation=30)
        axes.set_xlim(-0.6, len(row) - 0.4)
        axes.set_ylabel(descriptor.short_label, fontsize=7)
        axes.tick_params(labelsize=6)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
