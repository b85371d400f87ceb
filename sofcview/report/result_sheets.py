"""Results as numbers for a spreadsheet, with each unit in its column's heading."""

from collections.abc import Sequence
from dataclasses import astuple

from sofcview.core.estimate import Estimate
from sofcview.core.phases import LEGEND, Phase
from sofcview.descriptors.catalogue import DESCRIPTORS, KEY_OF_FLAT
from sofcview.descriptors.curves import Curves
from sofcview.files.tables import Rows
from sofcview.projects.overview import Row, SampleRows
from sofcview.projects.result import Result
from sofcview.report.provenance_text import provenance_record, warnings_of
from sofcview.report.tables import PARAMETER_LABELS, part_name

_ENDS = ("", ", 90 % low", ", 90 % high")
_LONG_HEADINGS = ["Quantity", "Of", "Unit", "Value", "90 % low", "90 % high"]


def quantity(key: str) -> list[str]:
    """Its title, what it is of, and its unit."""
    if key in PARAMETER_LABELS:
        title, _, unit = PARAMETER_LABELS[key].partition(" (")
        return [title, "", unit.removesuffix(")")]
    name, part = KEY_OF_FLAT[key]
    return [DESCRIPTORS[name].title, part_name(part).lower(), DESCRIPTORS[name].unit]


def keys_in(results: Sequence[Result]) -> list[str]:
    found = {key for result in results for key in (*result.values, *result.parameters)}
    return [key for key in (*KEY_OF_FLAT, *PARAMETER_LABELS) if key in found]


def _numbers(estimate: Estimate | None) -> tuple[float | None, ...]:
    return astuple(estimate) if estimate else (None,) * 3


def _heading(key: str) -> str:
    title, part, unit = quantity(key)
    return title + f", {part}" * bool(part) + f" ({unit})" * bool(unit)


def result_sheet(rows: Sequence[Row]) -> Rows:
    """A row for each image or pool. It carries its own warnings and provenance."""
    results = [row.result for row in rows if row.result]
    keys = keys_in(results)
    yield [
        *("Sample", "Image", "Status", "Warnings", "Simulated"),
        *(_heading(key) + end for key in keys for end in _ENDS),
        "Notes",
        *(provenance_record(results[0]) if results else ()),
    ]
    for row in rows:
        yield [
            *(row.sample, row.name, row.status.value),
            " ".join(warnings_of(row.result)) if row.result else row.message,
            row.result and row.result.simulated,
            *(number for key in keys for number in _numbers(row.estimate(key))),
            row.notes,
            *(provenance_record(row.result).values() if row.result else ()),
        ]


def descriptor_sheet(result: Result) -> Rows:
    yield [*_LONG_HEADINGS, "From"]
    for key, estimate in (result.values | result.parameters).items():
        yield [*quantity(key), *_numbers(estimate), result.sources.get(key.partition(".")[0])]


def mean_sheet(samples: Sequence[SampleRows]) -> Rows:
    yield ["Sample", *_LONG_HEADINGS, "Images"]
    for sample in samples:
        for key in keys_in([row.result for row in sample.images if row.result]):
            if found := sample.mean(key):
                yield [sample.name, *quantity(key), *_numbers(found[0]), found[1]]


def curve_sheet(sets: Sequence[tuple[str, Sequence[Curves], Sequence[Phase]]]) -> Rows:
    """Each set has its name, its curves, and the phases that are known."""
    yield ["Of", "Distribution", "x is", "y is", "x (µm)", *LEGEND.names]
    for name, each, known in sets:
        for curves in each:
            for x_um, values in zip(curves.x_um.tolist(), curves.values.T.tolist(), strict=True):
                shown = (values[phase] if phase in known else None for phase in Phase)
                yield [name, curves.title, curves.x_label, curves.y_label, x_um, *shown]
