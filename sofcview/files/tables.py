"""Writing tables that a spreadsheet opens as they are."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from sofcview.files.access import writing


def write_csv(path: Path, rows: Iterable[Sequence[object]], overwrite: bool) -> None:
    # Without the byte-order mark, Excel misreads µ and °.
    with (
        writing(path, overwrite) as partial,
        partial.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        csv.writer(file).writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        # A spreadsheet would run it as a formula.
        return f"'{value}"
    return f"{value:.10g}" if isinstance(value, float) else value
