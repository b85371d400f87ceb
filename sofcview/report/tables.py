"""Results as rows of text, the same in the window, the terminal and the report."""

import math

from sofcview.core.estimate import Estimate
from sofcview.core.phases import LEGEND, Legend
from sofcview.descriptors.catalogue import Descriptors

PARAMETER_LABELS = {
    "lambda_y": "λY",
    "lambda_z": "λZ",
    "p1": "p1 (µm⁻¹)",
    "p2": "p2",
    "p3": "p3 (µm⁻¹)",
    "p4": "p4",
}
PARAMETER_MEANINGS = {
    "lambda_y": "Threshold between pore and ceramic",
    "lambda_z": "Threshold for nickel",
    "p1": "Fineness of the nickel",
    "p2": "Smoothness of the nickel",
    "p3": "Fineness of pore and ceramic",
    "p4": "Smoothness of pore and ceramic",
}


def estimate_texts(estimate: Estimate) -> tuple[str, str]:
    """The value and its interval, with no more digits than the interval supports."""
    width = estimate.high - estimate.low
    decimals = min(max(1 - math.floor(math.log10(width)), 0), 5) if width > 0 else 3
    if abs(estimate.value) >= 1:
        decimals = min(decimals, 3)
    value, low, high = (f"{x:.{decimals}f}" for x in (estimate.value, estimate.low, estimate.high))
    return value, f"{low} to {high}"


def cell_text(value: Estimate | float) -> str:
    if isinstance(value, Estimate):
        return "{} ({})".format(*estimate_texts(value)).replace(" to ", "–")
    return f"{value:.4g}"


def descriptor_rows(
    descriptors: Descriptors[Estimate] | Descriptors[float],
    legend: Legend = LEGEND,
) -> list[list[str]]:
    """A header and a row for each descriptor. The TPB's row has one value."""
    rows = [["", *legend.names]]
    for descriptor in descriptors:
        cells = [
            descriptor.absent if value is None else cell_text(value)
            for value in descriptors.row(descriptor)
        ]
        rows.append([descriptor.label, *cells])
    return rows


def parameter_rows(parameters: dict[str, Estimate]) -> list[list[str]]:
    return [["", "Value", "90 % interval", "Meaning"]] + [
        [PARAMETER_LABELS[key], *estimate_texts(estimate), PARAMETER_MEANINGS[key]]
        for key, estimate in parameters.items()
    ]
