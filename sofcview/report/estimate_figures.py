"""Descriptors with their intervals, for each image of a sample or each sample of a project."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from sofcview.core.estimate import Estimate
from sofcview.core.phases import LEGEND, TPB_COLOUR, Phase
from sofcview.descriptors.catalogue import KEY_OF_FLAT, MEAN_CHORD, TPB, VOLUME_FRACTION
from sofcview.report.drawing import add_key, dress, is_narrow, new_figure, plain, shortened

Lookup = Callable[[str], Estimate | None]
# More would not fit a page.
MOST_LINES = 36
_MOST_STACKED_LINES = 18
_PLOTTED = (VOLUME_FRACTION, MEAN_CHORD, TPB)


@dataclass(frozen=True)
class Line:
    """One line of the plot. Its `members` are drawn as ticks behind its interval."""

    name: str
    estimate: Lookup
    members: Sequence[Lookup] = field(default_factory=list)


def estimates_figure(lines: Sequence[Line], simulated: bool, width: float) -> Figure:
    keys = {
        descriptor: [key for key, (name, _) in KEY_OF_FLAT.items() if name == descriptor.key]
        for descriptor in _PLOTTED
    }
    keys = {d: own for d, own in keys.items() if any(x.estimate(k) for x in lines for k in own)}
    is_stacked = is_narrow(width) and len(lines) <= _MOST_STACKED_LINES
    pitch = min(0.3, 0.12 + (0.3 if is_stacked else 2) / len(lines))
    height = (0.45 + pitch * len(lines)) * (len(keys) if is_stacked else 1) + 0.35
    figure = new_figure((width, height), simulated)
    shape = (len(keys), 1) if is_stacked else (1, len(keys))
    names = [plain(shortened(line.name, 18 if is_narrow(width) else 28)) for line in lines]
    colours = {}
    grid = figure.subplots(*shape, squeeze=False).flat
    for index, (axes, descriptor) in enumerate(zip(grid, keys, strict=True)):
        for key in keys[descriptor]:
            phase = KEY_OF_FLAT[key][1]
            if not isinstance(phase, Phase):
                _draw(axes, lines, key, TPB_COLOUR, 0)
            elif _draw(axes, lines, key, colour := LEGEND.colours[phase], 0.22 * (phase - 1)):
                colours[LEGEND.names[phase]] = colour
        dress(axes, descriptor.short_label if is_narrow(width) else descriptor.label)
        # Ticks are slow to draw, so only the names have them.
        is_named = is_stacked or index == 0
        axes.set_yticks(range(len(lines) * is_named), names * is_named)
        axes.set_ylim(len(lines) - 0.5, -0.5)
        axes.xaxis.set_major_locator(MaxNLocator(4 if is_stacked or not is_narrow(width) else 2))
        for place in range(1, len(lines), 2):
            axes.axhspan(place - 0.5, place + 0.5, color="#f1f3f6", linewidth=0, zorder=0)
    add_key(
        figure, [Line2D([], [], color=c, marker="o", ms=3, label=n) for n, c in colours.items()]
    )
    return figure


def _draw(axes: Axes, lines: Sequence[Line], key: str, colour: str, shift: float) -> bool:
    """Says whether there was anything to draw."""
    found = [(i + shift, *astuple(e)) for i, line in enumerate(lines) if (e := line.estimate(key))]
    if not found:
        return False
    ticks = [
        (estimate.value, place + shift)
        for place, line in enumerate(lines)
        for member in line.members
        if (estimate := member(key))
    ]
    if ticks:
        axes.plot(*np.transpose(ticks), "|", color=colour, markersize=4, alpha=0.45)
    places, values, lows, highs = np.transpose(found)
    axes.hlines(places, lows, highs, color=colour, linewidth=1.1)
    axes.plot(values, places, "o", color=colour, markersize=3)
    return True
