"""Writing tables that a spreadsheet opens as they are."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from sofcview.files.access import writing

Rows = Iterable[Sequence[object]]

# Control codes, and what is left of a file's name that is not Unicode.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def write_csv(path: Path, rows: Rows, overwrite: bool) -> None:
    # Without the byte-order mark, Excel misreads µ and °.
    with (
        writing(path, overwrite) as partial,
        partial.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        csv.writer(file).writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        # A spreadsheet would run it as a formula.
        return "'" * value.startswith(_FORMULA_STARTS) + printable(value)
    return f"{value:.10g}" if isinstance(value, float) else value


def write_xlsx(path: Path, sheets: Mapping[str, Rows], overwrite: bool) -> None:
    """Each sheet's first row is its header. Text stays text, whatever it looks like."""
    # It takes longer to load than most commands run.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    def cell(value: object, is_header: bool = False) -> object:
        if not isinstance(value, str):
            return None if isinstance(value, float) and math.isnan(value) else value
        text = WriteOnlyCell(sheet, printable(value))
        text.data_type = "s"
        if value.startswith(_FORMULA_STARTS):
            text.quotePrefix = True
        if is_header:
            text.font = Font("Calibri", 11, bold=True)
            text.alignment = Alignment(wrap_text=True, vertical="top")
        return text

    with writing(path, overwrite) as partial:
        book = Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet, rest = book.create_sheet(name), iter(rows)
            header, *first = islice(rest, 100)
            sheet.freeze_panes = "A2"
            # Room for a heading of three lines.
            sheet.row_dimensions[1].height = 48
            for column in range(max(map(len, [header, *first]))):
                texts = (t for row in first for t in row[column : column + 1] if isinstance(t, str))
                width = min(max([16, *map(len, texts)]) + 2, 40)
                sheet.column_dimensions[get_column_letter(column + 1)].width = width
            sheet.append([cell(value, is_header=True) for value in header])
            for row in chain(first, rest):
                sheet.append([cell(value) if value != "" else None for value in row])
        book.save(partial)
