"""The figures of one image's topology, drawn without a display."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from sofcview.core.lengths import format_length, scale_bar_um
from sofcview.report.drawing import (
    PAGE_WIDTH,
    Inches,
    draw_scale_bar,
    dress,
    new_figure,
    panels_of,
    plain,
    row_size,
)
from sofcview.report.topology_text import DIAGRAM_TITLES, QUADRANT_NAMES, per_area
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.diagrams import Diagram
from sofcview.topology.pattern import Pattern
from sofcview.topology.settings import Scales

# A painting's values 1 and 2: the phase, and what it encloses.
HIGHLIGHT_COLOURS = ("#e0218a", "#ffd84d")
GUIDE_COLOUR = "#5c6470"
_BINS_PER_SIDE = 64
_MOST_PIXELS_DRAWN = 1200


def add_colour_bar(axes: Axes, image: Any, label: str) -> None:
    bar = axes.figure.colorbar(image, ax=axes, shrink=0.75, aspect=28)
    if isinstance(bar.norm, LogNorm):
        # The usual labels are typeset as mathematics, which is slow and not safe on threads.
        bar.ax.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    bar.set_label(plain(label), fontsize=8)
    bar.ax.tick_params(labelsize=7)


def diagram_histogram(diagram: Diagram, scales: Scales) -> tuple[np.ndarray, np.ndarray]:
    """Counts indexed (death, birth), and the edges of both axes. No bin straddles zero."""
    births, deaths = diagram.finite_pairs.T
    low = min(diagram.births.min(initial=0), -scales.feature_size)
    high = max(deaths.max(initial=0), scales.feature_size)
    step = (high - low) / _BINS_PER_SIDE
    edges = step * np.arange(np.floor(low / step) - 2, np.ceil(high / step) + 3)
    return np.histogram2d(deaths, births, [edges, edges])[0], edges


def counted_outline(degree: int, scales: Scales) -> np.ndarray:
    """The triangle that holds the narrow domains, or the small arcs, as (birth, death) corners."""
    scale = scales.characteristic
    floor = min(scales.lifetime_floor, scale)
    corners = np.array([(0, floor), (0, scale), (scale - floor, scale), (0, floor)])
    return corners if degree else -corners[:, ::-1]


def draw_diagram_guides(axes: Axes, degree: int, low: float, high: float, unit: str) -> None:
    axes.plot([low, high], [low, high], color=GUIDE_COLOUR, linewidth=0.6)
    for line in (axes.axhline, axes.axvline):
        line(0, color=GUIDE_COLOUR, linewidth=0.6, linestyle=":")
    upper_left, other = QUADRANT_NAMES[degree]
    style: dict = {"textcoords": "offset points", "fontsize": 7.5, "color": GUIDE_COLOUR}
    axes.annotate(upper_left, (0, high), (-3, -3), ha="right", va="top", **style)
    if degree:
        axes.annotate(other, (0, high), (3, -3), va="top", **style)
    else:
        axes.annotate(other, (0, low), (-3, 3), ha="right", va="bottom", **style)
    axes.set(xlim=(low, high), ylim=(low, high), aspect="equal")
    dress(axes, f"Birth ({unit})", f"Death ({unit})", DIAGRAM_TITLES[degree])


def draw_pattern(axes: Axes, pattern: Pattern, pixels: np.ndarray, **colouring: Any) -> None:
    """Any picture on the pattern's grid, or on a coarser one over it."""
    step = -(-max(pixels.shape) // _MOST_PIXELS_DRAWN)
    rows, columns = pattern.level.shape
    axes.imshow(pixels[::step, ::step], extent=(0, columns, rows, 0), **colouring)
    axes.set_axis_off()


def draw_grey(axes: Axes, pattern: Pattern, title: str) -> None:
    black, white = np.percentile(pattern.grey[::2, ::2], (0.2, 99.8))
    draw_pattern(axes, pattern, pattern.grey, cmap="gray", vmin=black, vmax=white)
    rows, columns = pattern.level.shape
    length = scale_bar_um(columns * pattern.pixel)
    text = format_length(length / 1000) if pattern.unit == "nm" else f"{length:g} pixels"
    draw_scale_bar(axes, (0.05 * columns, 0.95 * rows), length / pattern.pixel, text)
    axes.set_title(plain(title), fontsize=9)


def draw_painting(
    axes: Axes, pattern: Pattern, painting: np.ndarray, colours: tuple[str, ...]
) -> None:
    """Values 1, 2… take the colours in turn, and 0 is clear."""
    colouring = {"cmap": ListedColormap(colours), "vmin": 0.5, "vmax": len(colours) + 0.5}
    draw_pattern(
        axes,
        pattern,
        np.ma.masked_equal(painting, 0),
        alpha=0.7,
        interpolation="nearest",
        **colouring,
    )


def _two_pictures(pattern: Pattern, width: float) -> Figure:
    rows, columns = pattern.level.shape
    height = float(np.clip(3.2 * rows / columns, 1, 3.0)) + 0.4
    return new_figure(row_size(width, height), pattern.micrograph.simulated)


def preparation_figure(pattern: Pattern, width: float = PAGE_WIDTH) -> Figure:
    figure = _two_pictures(pattern, width)
    left, right = panels_of(figure)
    draw_grey(left, pattern, "Original")
    phases = (pattern.level > 0).astype(np.float32)
    draw_pattern(right, pattern, phases, cmap="gray", vmin=-0.2, vmax=1.05)
    right.set_title("Binarised", fontsize=9)
    if pattern.valid is not None:
        draw_painting(right, pattern, ~pattern.valid * 1, ("#c82828",))
        right.set_title("Binarised, with the mask in red", fontsize=9)
    return figure


def diagrams_figure(analysis: TopologyAnalysis, width: float = PAGE_WIDTH) -> Figure:
    figure = new_figure(row_size(width, 3.0), analysis.pattern.micrograph.simulated)
    for axes, diagram in zip(panels_of(figure), analysis.diagrams, strict=True):
        counts, edges = diagram_histogram(diagram, analysis.scales)
        image = axes.imshow(
            np.ma.masked_equal(counts, 0),
            origin="lower",
            extent=(edges[0], edges[-1]) * 2,
            norm=LogNorm(1, max(counts.max(), 10)),
            interpolation="nearest",
        )
        add_colour_bar(axes, image, "Pairs")
        draw_diagram_guides(axes, diagram.degree, edges[0], edges[-1], analysis.scales.unit)
        name = "Small arcs" if diagram.degree else "Narrow domains"
        outline = counted_outline(diagram.degree, analysis.scales).T
        axes.plot(*outline, color=HIGHLIGHT_COLOURS[0], linewidth=0.9, label=name)
        axes.legend(
            loc="lower right",
            # Clear of the quadrant's name.
            bbox_to_anchor=(1, 0.07),
            fontsize=7,
            frameon=False,
            handlelength=1,
        )
    return figure


def width_figure(analysis: TopologyAnalysis, size: Inches = (PAGE_WIDTH, 1.9)) -> Figure:
    """The paper's Figure 3, beside the rings' diameters."""
    figure = new_figure(size, analysis.pattern.micrograph.simulated)
    widths, rings = panels_of(figure)
    unit, fit, title = analysis.scales.unit, analysis.survey.width, "No stripes to measure"
    if fit is not None:
        spread = max(fit.deviation, analysis.pattern.pixel / 4)
        edges = np.linspace(max(fit.mean - 5 * spread, 0), fit.mean + 5 * spread, 32)
        widths.stairs(np.histogram(fit.widths, edges)[0], edges, fill=True, color="#9db7d5")
        along, step = np.linspace(edges[0], edges[-1], 200), edges[1] - edges[0]
        sigma = max(fit.deviation, step / np.sqrt(2 * np.pi))
        height = len(fit.widths) * step / (sigma * np.sqrt(2 * np.pi))
        curve = height * np.exp(-0.5 * ((along - fit.mean) / sigma) ** 2)
        widths.plot(along, curve, color=HIGHLIGHT_COLOURS[0])
        title = f"Fit: {fit.mean:.3g} {unit}, σ {fit.deviation:.2g}"
    dress(widths, f"Stripe width ({unit})", "Points", title)
    diameters = 2 * analysis.diagrams[1].deaths[analysis.pairs_of("rings")]
    rings.stairs(
        *np.histogram(diameters, 24, (0, 1.1 * diameters.max(initial=0) or 1)),
        fill=True,
        color="#9db7d5",
    )
    dress(rings, f"Ring diameter ({unit})", "Rings", f"Rings: {len(diameters)}")
    for axes in (widths, rings):
        axes.set_ylim(0, max(axes.get_ylim()[1], 1))
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def disorder_figure(analysis: TopologyAnalysis, width: float = PAGE_WIDTH) -> Figure:
    pattern = analysis.pattern
    figure = _two_pictures(pattern, width)
    left, right = panels_of(figure)
    draw_grey(left, pattern, "Small arcs")
    arcs = analysis.diagrams[1].only(analysis.pairs_of("small_arcs"))
    dots: dict = {"s": 9, "color": HIGHLIGHT_COLOURS[0], "edgecolors": "white", "linewidths": 0.4}
    left.scatter(arcs.columns + 0.5, arcs.rows + 0.5, **dots)
    draw_grey(right, pattern, "Disorder")
    density = analysis.disorder_map()
    highest = np.nanmax(density, initial=0) or 1
    draw_pattern(right, pattern, density, cmap="inferno", vmin=0, vmax=highest, alpha=0.7)
    add_colour_bar(right, right.images[-1], f"Small arcs {per_area(pattern.unit)}")
    return figure
