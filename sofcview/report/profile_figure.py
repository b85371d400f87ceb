"""A profile against distance as three plots."""

import textwrap
from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sofcview.core.estimate import Estimate
from sofcview.core.phases import LEGEND, TPB_COLOUR, Legend, Phase
from sofcview.descriptors.curves import Band
from sofcview.report.drawing import PAGE_WIDTH, Inches, dress, new_figure, panels_of, plain

if TYPE_CHECKING:
    from sofcview.inference.profile import Profile

_LETTERS_PER_INCH = 19


def bands_figure(
    bands: Sequence[Band], size: Inches, simulated: bool, legend: Legend = LEGEND
) -> Figure:
    figure = new_figure(size, simulated)
    fractions, chords, tpb = plots = panels_of(figure, 3, sharex=True)
    middles = [(band.from_um + band.to_um) / 2 for band in bands]
    for phase, name, colour in zip(Phase, legend.names, legend.colours, strict=True):
        _draw(fractions, middles, [band.volume_fraction[phase] for band in bands], colour, name)
        _draw(chords, middles, [band.mean_chord_um[phase] for band in bands], colour)
    _draw(tpb, middles, [band.tpb_per_um2 for band in bands], TPB_COLOUR)
    for axes, label in zip(
        plots, ("Volume fraction", "Mean chord (µm)", "TPB (µm⁻²)"), strict=True
    ):
        dress(axes, "Distance from the line (µm)", label)
        axes.set_ylim(bottom=0)
    figure.legend(loc="outside upper right", ncols=3, fontsize=8, frameon=False)
    return figure


def profile_figure(
    profile: "Profile",
    size: Inches = (PAGE_WIDTH, 2.9),
    legend: Legend = LEGEND,
    with_warnings: bool = True,
) -> Figure:
    figure = bands_figure(profile.bands, size, profile.micrograph.simulated, legend)
    notes = [notice.message for notice in profile.warnings if notice.name != "simulated_image"]
    if with_warnings:
        text = " ".join([f"{profile.micrograph.name}, with 90 % intervals.", *notes])
        wrapped = textwrap.fill(text, round(size[0] * _LETTERS_PER_INCH))
        figure.supxlabel(plain(wrapped), x=0.01, ha="left", fontsize=6.5)
    return figure


def _draw(
    axes: Axes,
    distances: list[float],
    values: Sequence[Estimate | None],
    colour: str,
    name: str = "",
) -> None:
    if any(values):
        middle, low, high = np.transpose([astuple(v) if v else [np.nan] * 3 for v in values])
        axes.fill_between(distances, low, high, color=colour, alpha=0.18, linewidth=0)
        axes.plot(distances, middle, "o-", color=colour, markersize=2.5, linewidth=1.2, label=name)
