"""Results as rows of text, the same in the window, the terminal and the report."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from sofcview.core.estimate import Estimate
from sofcview.core.phases import LEGEND, Interface, Legend, Phase
from sofcview.descriptors.catalogue import (
    DESCRIPTORS,
    PAPER_KEYS,
    Descriptor,
    Descriptors,
    Key,
    Part,
)

if TYPE_CHECKING:
    from sofcview.inference.reconstruction import Reconstruction
    from sofcview.projects.result import FitCheck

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
    if abs(estimate.value) >= 0.1:
        decimals = min(decimals, 4)
    if abs(estimate.value) >= 1:
        decimals = min(max(decimals, int(abs(estimate.value) < 10)), 3)
    value, low, high = (f"{x:.{decimals}f}" for x in (estimate.value, estimate.low, estimate.high))
    return value, f"{low} to {high}"


def cell_text(value: Estimate | float) -> str:
    if isinstance(value, Estimate):
        return "{} ({})".format(*estimate_texts(value)).replace(" to ", "–")
    return f"{value:.4g}"


def part_name(part: Part, legend: Legend = LEGEND) -> str:
    if isinstance(part, Interface):
        first, second = part.phases
        return f"{legend.names[first]}–{legend.names[second].lower()}"
    return "" if part is None else legend.names[part]


def value_text(descriptors: Descriptors[Estimate] | Descriptors[float], key: Key) -> str:
    if (value := descriptors[key]) is not None:
        return cell_text(value)
    is_unknown = descriptors.pores_only and key[1] is not Phase.PORE
    return "not known" if is_unknown else DESCRIPTORS[key[0]].absent


def descriptor_rows(
    descriptors: Descriptors[Estimate] | Descriptors[float],
    legend: Legend = LEGEND,
    sources: dict[str, str] | None = None,
) -> list[list[str]]:
    """A row for each descriptor, and a header above each run of phases, TPBs or interfaces."""
    rows: list[list[str]] = []
    for names, run in groupby(
        descriptors, lambda each: [part_name(p, legend) or "All three phases" for p in each.parts]
    ):
        blanks = [""] * (len(Phase) - len(names))
        rows.append(["", *names, *blanks, *["From"] * bool(sources)])
        for descriptor in run:
            cells = [value_text(descriptors, (descriptor.key, part)) for part in descriptor.parts]
            source = [sources[descriptor.key]] if sources else []
            rows.append([descriptor.label, *cells, *blanks, *source])
    return rows


def definition_rows(descriptors: Iterable[Descriptor]) -> list[list[str]]:
    return [["Descriptor", "Meaning"], *([each.title, each.meaning] for each in descriptors)]


def parameter_rows(parameters: dict[str, Estimate | None]) -> list[list[str]]:
    return [["", "Value", "90 % interval", "Meaning"]] + [
        [
            PARAMETER_LABELS[key],
            *(estimate_texts(value) if value else ("not known", "")),
            PARAMETER_MEANINGS[key],
        ]
        for key, value in parameters.items()
    ]


def descriptor_caption(reconstruction: "Reconstruction") -> str:
    return (
        f"With 90 % intervals. Stereology counts at {reconstruction.section_nm:.4g} nm. "
        f"The model is {reconstruction.structures.used.title}, on {reconstruction.measured_on}."
    )


def parameter_advice(more_images: dict[str, int | None]) -> str:
    return _halving_advice({PARAMETER_LABELS[k].split()[0]: n for k, n in more_images.items()})


def descriptor_advice(more_images: Descriptors[int]) -> str:
    """A descriptor counts as halved once it is for every phase that can be. The paper's will do."""
    return _halving_advice({
        descriptor.plural: max(filter(None, more_images.row(descriptor)), default=None)
        for descriptor in more_images
        if descriptor.key in PAPER_KEYS
    })  # fmt: skip


def _halving_advice(more_images: dict[str, int | None]) -> str:
    by_count: dict[int | None, list[str]] = {}
    for name, count in more_images.items():
        by_count.setdefault(count, []).append(name)
    stuck = by_count.pop(None, [])
    if not by_count:
        return "More images would not halve these intervals."
    parts = [
        f"{count} for {', '.join(by_count[count])}" for count in sorted(filter(None, by_count))
    ]
    advice = f"More images of this size that would halve the intervals: {'; '.join(parts)}."
    return advice + f" More images cannot halve those of {', '.join(stuck)}." * bool(stuck)


def fit_caption(fit: "FitCheck") -> str:
    right = (
        f"a simulated image of the prediction ({fit.conditions})"
        if fit.conditions
        else "a section of the prediction"
    )
    return f"Left: the middle of the image. Right: {right}. They should look alike, not the same."
