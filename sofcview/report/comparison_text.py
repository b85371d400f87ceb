"""A comparison as rows and sentences, the same in the window, the terminal and the report."""

from dataclasses import astuple
from typing import TYPE_CHECKING

from sofcview.core.estimate import Estimate
from sofcview.descriptors.catalogue import DESCRIPTORS
from sofcview.report.tables import cell_text, part_name, value_text

if TYPE_CHECKING:
    from sofcview.projects.comparison import Comparison, Difference, Side

LETTERS = ("A", "B")


def side_title(letter: str, side: "Side") -> str:
    return f"{letter}: {side.name} ({side.origin})"


def difference_rows(comparison: "Comparison") -> list[list[str]]:
    """Like the paper's Table 4."""
    has_intervals = any(side.analysis for side in comparison.sides)
    headings = [
        f"{letter}: {side.origin}" for letter, side in zip(LETTERS, comparison.sides, strict=True)
    ]
    rows = [["Descriptor", "Of", *headings, "B against A", *["Differs"] * has_intervals]]
    for key, difference in comparison.differences.values.items():
        values = [value_text(side.descriptors, key) for side in comparison.sides]
        verdict = ["yes" if difference and difference.is_clear else ""] * has_intervals
        rows.append(
            [
                DESCRIPTORS[key[0]].label,
                part_name(key[1]),
                *values,
                _difference_text(difference),
                *verdict,
            ]
        )
    return rows


def difference_table(comparison: "Comparison", warnings: str) -> list[list[object]]:
    """For a spreadsheet: numbers alone, each interval's ends in columns of their own."""

    def cells(value: Estimate | float | None) -> tuple[float | None, ...]:
        return astuple(value) if isinstance(value, Estimate) else (value, None, None)

    names = [*map(side_title, LETTERS, comparison.sides), "B - A", "(B - A) / A"]
    headings = [name + end for name in names for end in ("", ", low", ", high")]
    rows: list[list[object]] = [["descriptor", "of", "unit", *headings, "voxel_nm", "notes"]]
    for key, found in comparison.differences.values.items():
        values = [side.descriptors[key] for side in comparison.sides]
        values += [found.absolute, found.relative] if found else [None, None]
        numbers = [cell for value in values for cell in cells(value)]
        rows.append(
            [
                key[0],
                part_name(key[1]),
                DESCRIPTORS[key[0]].unit,
                *numbers,
                comparison.voxel_nm,
                warnings,
            ]
        )
    return rows


def _difference_text(difference: "Difference | None") -> str:
    if difference is None:
        return ""
    if difference.relative is None:
        return cell_text(
            difference.absolute if difference.has_interval else difference.absolute.value
        )
    return _percent_text(difference.relative).replace("-", "−")


def _percent_text(share: Estimate) -> str:
    decimals = int(share.high - share.low < 0.1)
    value, low, high = (f"{100 * x:+z.{decimals}f}" for x in (share.value, share.low, share.high))
    return f"{value} %" if share.low == share.high else f"{value} % ({low} to {high})"


def comparison_caption(comparison: "Comparison") -> str:
    caption = f"Both at {comparison.voxel_nm:g} nm voxels, with paths along {comparison.axis}."
    if not any(side.analysis for side in comparison.sides):
        return f"{caption} These are the two volumes' own values, so they have no intervals."
    return (
        f"{caption} In brackets, 90 % intervals. “Differs” marks an interval that leaves out 0, "
        "which one in ten do by chance."
    )
