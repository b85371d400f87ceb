"""The conditions sheet: a row for each condition, and a column for each thing known about it."""

import csv
import datetime
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.files.access import StrPath, reading
from sofcview.files.images import IMAGE_SUFFIXES

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
_LARGEST_BYTES = 20_000_000
_MOST_ROWS, _MOST_COLUMNS = 20_000, 200
_BLANKS = {"", "-", "–", "—", "?", "na", "n/a", "n.a.", "nan", "none", "null", "n.d.", "nd"}
_BLANKS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
_NUMBER = r"[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?"
_IMAGE_SUFFIX = re.compile(f"({'|'.join(map(re.escape, IMAGE_SUFFIXES))})$", re.IGNORECASE)
Cell = str | float


@dataclass(frozen=True)
class Column:
    """By condition, without the blanks. `numbers` is `None` unless every cell is a quantity."""

    texts: dict[str, str]
    numbers: dict[str, float] | None


@dataclass(frozen=True)
class ConditionsSheet:
    name: str
    columns: dict[str, Column]
    # The study's conditions that it has no row for.
    absent: list[str]

    def stray_words(self) -> list[str]:
        """A message for each column that only a few cells keep from being one of numbers."""
        messages = []
        for heading, column in self.columns.items():
            words = [text for text in column.texts.values() if not _quantity(text)]
            if column.numbers is None and 0 < 2 * len(words) < len(column.texts):
                messages.append(f"{self.name}: '{words[0]}' under '{heading}' is no number.")
        return messages

    def column_named(self, name: str) -> str:
        """The heading that `name` stands for, with or without its unit."""
        for matches in (str.__eq__, str.startswith):
            found = [heading for heading in self.columns if matches(_key(heading), _key(name))]
            if len(found) == 1:
                return found[0]
        raise InputError(f"{self.name}: '{name}' is not one of {', '.join(self.columns)}.")


class UnrelatedSheetError(InputError):
    """A table that names none of the conditions."""


def read_conditions(path: StrPath, conditions: Sequence[str]) -> ConditionsSheet:
    """Wherever the table stands in the file, it is found by the conditions' names."""
    path = Path(path)
    # Where two folders differ only in punctuation, the sheet has to spell them out.
    keys = Counter(map(_key, conditions))
    known = {_key(name): name for name in conditions if keys[_key(name)] == 1}

    def condition_in(cell: Cell) -> str | None:
        text = _text(cell)
        # A condition of one image may be given by its file's name.
        names = (text, _IMAGE_SUFFIX.sub("", text))
        found = (name if name in conditions else known.get(_key(name)) for name in names)
        return next(filter(None, found), None)

    def matches(column: Sequence[Cell]) -> int:
        return len({condition_in(cell) for cell in column if cell != ""} - {None})

    with reading(path):
        if path.stat().st_size > _LARGEST_BYTES:
            raise InputError("it is over the 20 MB that a conditions sheet may have.")
        tables = [_rectangular(table) for table in _tables(path)]
        # Conditions may also run across the page.
        tables += [list(zip(*table, strict=True)) for table in tables]
        count, rows, place = max(
            (
                (matches(column), table, place)
                for table in tables
                for place, column in enumerate(zip(*table, strict=True))
            ),
            key=lambda candidate: candidate[0],
            default=(0, [], 0),
        )
        if not count:
            raise UnrelatedSheetError(
                f"no column names the conditions, which are {', '.join(conditions)}."
            )
        names = [condition_in(row[place]) for row in rows]
        columns = _columns(rows, names, place)
    return ConditionsSheet(path.name, columns, [name for name in conditions if name not in names])


def _tables(path: Path) -> list[list[list[Cell]]]:
    """Each worksheet; or the text, split in each usual way."""
    content = path.read_bytes()
    if content.startswith(b"PK"):
        from openpyxl import load_workbook

        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()
        ranges = (s.iter_rows(1, _MOST_ROWS, 1, _MOST_COLUMNS, True) for s in book.worksheets)
        return [[list(map(_from_workbook, row)) for row in rows] for rows in ranges]
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or locked Excel file; save it as XLSX or CSV.")
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    decoded = from_bytes(content, cp_isolation=encodings, threshold=1.0).best()
    if decoded is None:
        raise InputError("this is not a CSV or XLSX file.")
    text = str(decoded)
    readers = (
        csv.reader(io.StringIO(text, newline=None), delimiter=mark, skipinitialspace=True)
        for mark in "\t;|,"
    )
    return [[[" ".join(cell.split()) for cell in row] for row in reader] for reader in readers]


def _from_workbook(value: object) -> Cell:
    # Excel takes a gas ratio of 2:1 for a time.
    if isinstance(value, datetime.time):
        return f"{value.hour}:{value.minute}"
    if isinstance(value, datetime.timedelta):
        return "{}:{}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return "" if value is None else " ".join(str(value).removesuffix(" 00:00:00").split())


def _rectangular(table: list[list[Cell]]) -> list[Sequence[Cell]]:
    rows = [row[:_MOST_COLUMNS] for row in table[:_MOST_ROWS] if any(cell != "" for cell in row)]
    width = max((i + 1 for row in rows for i, cell in enumerate(row) if cell != ""), default=0)
    return [(row + [""] * width)[:width] for row in rows]


def _columns(rows: list[Sequence[Cell]], names: list[str | None], place: int) -> dict[str, Column]:
    body: dict[str, Sequence[Cell]] = {}
    for name, row in zip(names, rows, strict=True):
        if name is not None and body.setdefault(name, row) != row:
            raise InputError(f"'{name}' has two rows that differ; keep one.")
    headings = _headings(rows[: next(i for i, name in enumerate(names) if name)], place)
    typed = (
        c for row in body.values() for i, c in enumerate(row) if i != place and isinstance(c, str)
    )
    sheet_marks = _decimal_marks([number for number, _ in filter(None, map(_quantity, typed))])
    columns: dict[str, Column] = {}
    for index, heading in enumerate(headings):
        cells = {
            n: row[index] for n, row in body.items() if _text(row[index]).lower() not in _BLANKS
        }
        if index == place or not cells:
            continue
        if not heading and index > place:
            raise InputError(
                f"column {index + 1} has values but no heading. If commas part the columns, write "
                "decimals with a point."
            )
        if heading in columns:
            raise InputError(f"two columns are headed '{heading}'; rename one.")
        if heading:
            columns[heading] = _column(heading, cells, sheet_marks)
    if not columns:
        raise InputError("it names the conditions but says nothing about them.")
    return columns


def _headings(above: list[Sequence[Cell]], place: int) -> list[str]:
    """Titles fill one cell, other conditions hold numbers, and a row of units may follow."""

    def words(row: Sequence[Cell]) -> int:
        return sum(cell != "" and not _quantity(_text(cell)) for cell in row)

    candidates = [i for i, row in enumerate(above) if any(row[:place]) or any(row[place + 1 :])]
    if not candidates or not any(words(above[i]) > (above[i][place] != "") for i in candidates):
        raise InputError("the columns need a row of headings above the conditions.")
    best = max(candidates, key=lambda index: words(above[index]))
    headings = list(map(_text, above[best]))
    for units in above[best + 1 : best + 2]:
        if _text(units[place]).lower() in _BLANKS | {"unit", "units"}:
            named = (_text(unit).strip("()[]") for unit in units)
            pairs = zip(headings, named, strict=True)
            headings = [h if u.lower() in _BLANKS else f"{h} ({u})" for h, u in pairs]
    return headings


def _column(heading: str, cells: dict[str, Cell], sheet_marks: set[str]) -> Column:
    texts = {name: _text(cell) for name, cell in cells.items()}
    # A spreadsheet saves 2:1 as the time 02:01:00.
    ratio = r"(\d+(?:[.,]\d+)?) ?: ?(\d+(?:[.,]\d+)?)(?::00)?(?: AM)?"
    ratios = {name: match for name, text in texts.items() if (match := re.fullmatch(ratio, text))}
    if len(ratios) == len(texts):
        parts = {n: [float(p.replace(",", ".")) for p in r.groups()] for n, r in ratios.items()}
        shares = {name: a / b for name, (a, b) in parts.items() if b}
        texts = {name: f"{a:g}:{b:g}" for name, (a, b) in parts.items()}
        return Column(texts, shares if len(shares) == len(texts) else None)

    typed = {name: _quantity(cell) for name, cell in cells.items() if isinstance(cell, str)}
    found = {name: quantity for name, quantity in typed.items() if quantity}
    if len(found) < len(typed) or len({unit for _, unit in found.values()} - {""}) > 1:
        return Column(texts, None)
    mark = _decimal_mark(heading, [number for number, _ in found.values()], sheet_marks)
    numbers = {name: cell for name, cell in cells.items() if isinstance(cell, float)}
    for name, (number, _) in found.items():
        try:
            numbers[name] = float(re.sub(rf"[^-+eE\d{mark}]", "", number).replace(mark, "."))
        except ValueError:
            return Column(texts, None)
    if not all(map(math.isfinite, numbers.values())):
        return Column(texts, None)
    return Column({name: _text(numbers[name]) for name in cells}, numbers)


def _quantity(text: str) -> tuple[str, str] | None:
    """A number and its unit, as in '500 °C' or '0.74 ± 0.02 eV'."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").lstrip("'")
    found = re.fullmatch(
        rf"({_NUMBER})(?: ?(?:±|\+/-) ?{_NUMBER})? ?([^\W\d_]|[°%]|$)(\D*(?:-?\d)?)", text
    )
    return (found[1], (found[2] + found[3]).replace(" ", "")) if found else None


def _decimal_marks(numbers: list[str]) -> set[str]:
    """Those that can be nothing else."""

    def could_group_thousands(number: str, mark: str) -> bool:
        return bool(re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([^\d{mark}]\d+)?", number))

    return {
        mark
        for mark in ".,"
        for number in numbers
        if mark in number and not could_group_thousands(number, mark)
    }


def _decimal_mark(heading: str, numbers: list[str], sheet_marks: set[str]) -> str:
    certain = _decimal_marks(numbers) or (sheet_marks if len(sheet_marks) == 1 else set())
    if len(certain) == 2:
        raise InputError(f"'{heading}' has decimals with a point and with a comma; use one.")
    doubtful = next((number for number in numbers if "," in number), None)
    if doubtful and not certain:
        raise InputError(
            f"{doubtful} under '{heading}' could mean {doubtful.replace(',', '.')} or "
            f"{doubtful.replace(',', '')}; write one of those."
        )
    return next(iter(certain), ".")


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.12g}"


def _key(name: str) -> str:
    """Without what people type in several ways, or what a folder's name cannot hold."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    # A spreadsheet turns 007 into 7.
    plain = re.sub(r"^0+(?=\d+$)", "", plain)
    return " ".join(re.findall(r"[^\W\d_]+|\d+|[+%]", plain))
