"""The report's pictures, drawn without a display or OpenGL."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from sofcview.core.estimate import Estimate
from sofcview.core.lengths import format_length, scale_bar_um
from sofcview.core.phases import LEGEND, TPB_COLOUR
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import Descriptors

_PAGE_WIDTH_INCHES = 6.9
_MOST_PIXELS_DRAWN = 1200
_PHASE_RGB = to_rgba_array(LEGEND.colours)[:, :3].astype(np.float32)
# Where a step along z, y and x lands on the page, in a view from above the imaged face.
_PAGE_STEPS = np.array([[0, -0.92], [-0.57, -0.33], [0.82, -0.23]])
_FACE_LIGHT = (1.0, 0.8, 0.62)


def image_figure(pixels: np.ndarray, phases: np.ndarray, pixel_nm: float) -> Figure:
    """A micrograph beside its phase map."""
    rows, columns = pixels.shape
    height_inches = float(np.clip(3.4 * rows / columns, 0.8, 3.1)) + 0.3
    figure = Figure((_PAGE_WIDTH_INCHES, height_inches), layout="constrained")
    step = -(-max(rows, columns) // _MOST_PIXELS_DRAWN)
    extent_um = (0, columns * pixel_nm / 1000, rows * pixel_nm / 1000, 0)
    grey = pixels[::step, ::step]
    black, white = np.percentile(grey, (0.2, 99.8))
    left, right = figure.subplots(1, 2)
    left.imshow(grey, cmap="gray", vmin=black, vmax=white, extent=extent_um)
    right.imshow(_PHASE_RGB[phases[::step, ::step]], extent=extent_um)
    for axes in (left, right):
        axes.set_axis_off()
        length_um = scale_bar_um(extent_um[1])
        start = (0.04 * extent_um[1], 0.94 * extent_um[2])
        _scale_bar(axes, start, length_um, length_um)
    handles = [Patch(color=c, label=n) for n, c in zip(LEGEND.names, LEGEND.colours, strict=True)]
    figure.legend(handles=handles, loc="outside lower right", ncols=3, frameon=False, fontsize=8)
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
