"""A document as a PDF on A4 pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

import numpy as np
from fpdf import FPDF

from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import writing
from sofcview.files.tables import printable
from sofcview.report import drawing, fonts
from sofcview.report.document import Document, Gallery, Heading, Picture, Table, Text

# All lengths are in points.
_LEFT, _TOP, _WIDTH, _BOTTOM = 42.5, 42.5, 510.0, 792.0
_PADDING = 3.0
_COLUMN_GAP = 10.0
_TILES_ACROSS = 3
_MOST_LINES_A_ROW = 12
# Latin, Greek, Cyrillic, punctuation and symbols are set letter by letter. The rest is shaped.
_NEEDS_SHAPING = re.compile(
    "[^ -\u02ff\u0370-\u0482\u2009-\u200a\u2010-\u2027\u2030-\u205e\u2070-\u209f\u2190-\u22ff]"
)


@dataclass(frozen=True)
class _Type:
    points: float
    is_bold: bool = False
    colour: str = "#000000"

    @property
    def leading(self) -> float:
        return 1.38 * self.points


_TITLE, _SUBJECT, _CELL = _Type(16, True), _Type(11), _Type(7.5)
_HEADINGS = {1: _Type(11, True), 2: _Type(9, True)}
_TEXTS = {"body": _Type(8.5), "notice": _Type(8.5), "caption": _Type(7.5, colour="#444444")}


def write_pdf(document: Document, path: Path, overwrite: bool, progress: Progress = SILENT) -> None:
    pages = _Pages()
    pages.pdf.set_title(printable(f"{document.title}: {document.subject}"))
    pages.paragraph(document.title, _TITLE)
    pages.paragraph(document.subject, _SUBJECT)
    pages.paragraph(document.byline, _TEXTS["caption"])
    for index, block in enumerate(document.blocks):
        part = progress.part(index / len(document.blocks), (index + 1) / len(document.blocks))
        match block:
            case Heading():
                pages.waiting.append(block)
            case Text(text, style):
                pages.paragraph(text, _TEXTS[style], is_notice=style == "notice")
            case Table():
                pages.table(block)
            case Picture():
                pages.picture(block)
            case Gallery():
                pages.gallery(block, part)
    with writing(path, overwrite) as partial:
        pages.pdf.output(partial)


class _Pages:
    """It breaks lines itself, since fpdf2 takes seconds over a project's tables."""

    def __init__(self) -> None:
        self.pdf = FPDF(unit="pt", format="A4")
        self.pdf.set_auto_page_break(False)
        self.pdf.c_margin = 0
        self.pdf.add_font("sans", "", fonts.REGULAR)
        self.pdf.add_font("sans", "B", fonts.BOLD)
        # Headings wait for what follows them, so that none ends a page.
        self.waiting: list[Heading] = []
        self._fallbacks: dict[str, str] = {}
        self._widths: dict[tuple[str, bool], float] = {}
        self._new_page()

    def paragraph(self, text: str, kind: _Type, is_notice: bool = False) -> None:
        inset = _PADDING * is_notice
        lines = self._lines(text, kind, _WIDTH - 2 * inset)
        self._make_room(min(len(lines), 4) * kind.leading)
        for line in lines:
            self._make_room(kind.leading)
            if is_notice:
                self._fill(self._y - 1, kind.leading + 2, _WIDTH, "#fff3d0")
            self._write([line], kind, _LEFT + inset, self._y)
            self._y += kind.leading
        self._y += 5

    def table(self, table: Table) -> None:
        widths, kind = self._columns(table)
        kinds, rows = [], []
        for index, row in enumerate(table.rows):
            own = replace(kind, is_bold=table.is_header(index))
            cells = list(self._cells(row, own, widths))
            # A pool's checksums can fill more than a page, so a tall row becomes several.
            for first in range(0, max(len(lines) for _, lines in cells), _MOST_LINES_A_ROW):
                kinds.append(own)
                rows.append([(left, lines[first:][:_MOST_LINES_A_ROW]) for left, lines in cells])
        heights = [max(len(lines) for _, lines in row) * kind.leading + _PADDING for row in rows]

        def put(index: int) -> None:
            if kinds[index].is_bold:
                self._fill(self._y + heights[index] - 0.6, 0.6, sum(widths), "#000000")
            elif index % 2 == 0:
                self._fill(self._y, heights[index], sum(widths), "#f1f3f6")
            for left, lines in rows[index]:
                self._write(lines, kinds[index], left, self._y + _PADDING / 2)
            self._y += heights[index]

        self._make_room(sum(heights) if sum(heights) < 300 else sum(heights[:4]))
        header = 0
        for index, height in enumerate(heights):
            header = index if kinds[index].is_bold else header
            if self._make_room(height) and header != index:
                put(header)
            put(index)
        self._y += 7

    def picture(self, picture: Picture) -> None:
        width, height = (72 * side / drawing.REPORT_DPI for side in picture.pixels.size)
        self._make_room(height + 2 * _TEXTS["caption"].leading * bool(picture.caption))
        self.pdf.image(picture.pixels, _LEFT, self._y, width, height)
        self._y += height + 2
        if picture.caption:
            self.paragraph(picture.caption, _TEXTS["caption"])

    def gallery(self, gallery: Gallery, progress: Progress) -> None:
        kind, step = _TEXTS["caption"], _WIDTH / _TILES_ACROSS
        for first in range(0, len(gallery.tiles), _TILES_ACROSS):
            progress.update(first / len(gallery.tiles))
            row = [
                (make(), self._lines(picture.caption, kind, step - 6))
                for picture, make in gallery.tiles[first : first + _TILES_ACROSS]
            ]
            heights = [(step - 6) * image.height / image.width for image, _ in row]
            room = max(heights) + max(len(lines) for _, lines in row) * kind.leading + 7
            self._make_room(room)
            for place, ((image, lines), height) in enumerate(zip(row, heights, strict=True)):
                left, jpeg = _LEFT + place * step, BytesIO(drawing.encoded(image, is_photo=True))
                self.pdf.image(jpeg, left, self._y, step - 6, height)
                self._write(lines, kind, left, self._y + height + 1)
            self._y += room

    def _columns(self, table: Table) -> tuple[list[float], _Type]:
        """Each has room for its longest word, and the rest goes to those with the longest lines."""
        least, most = np.zeros((2, len(table.rows[0])))
        for index, row in enumerate(table.rows):
            kind = replace(_CELL, is_bold=table.is_header(index))
            for column, cell in enumerate(row):
                for line in self._prepared(cell).split("\n"):
                    words = [self._width(word, kind) for word in line.split(" ")]
                    whole = sum(words) + (len(words) - 1) * self._width(" ", kind)
                    least[column] = max(least[column], min(max(words), _WIDTH / 5))
                    most[column] = max(most[column], min(whole, 2 * _WIDTH))
        free = _WIDTH - _COLUMN_GAP * len(least)
        # Smaller type reads better than broken lines, up to a point.
        scale = min(max(free / max(most.sum(), 1), 0.87), free / max(least.sum(), 1), 1)
        least, most = scale * least, scale * most
        slack = most - least
        for count, column in enumerate(np.argsort(slack)):
            least[column] += min(slack[column], (free - least.sum()) / (len(least) - count))
        return (least + _COLUMN_GAP).tolist(), replace(_CELL, points=scale * _CELL.points)

    def _cells(
        self, row: list[str], kind: _Type, widths: list[float]
    ) -> Iterator[tuple[float, list[str]]]:
        """Where each starts, and its lines."""
        for column, cell in enumerate(row):
            left = _LEFT + sum(widths[:column]) + _PADDING
            yield left, self._lines(cell, kind, widths[column] - _COLUMN_GAP)

    def _new_page(self) -> None:
        self.pdf.add_page()
        self._write([str(self.pdf.page)], _TEXTS["caption"], _LEFT + _WIDTH - 10, _BOTTOM + 14)
        self._y = _TOP

    def _make_room(self, height: float) -> bool:
        """Also writes the headings that wait. Says whether a new page was needed."""
        waiting, self.waiting = self.waiting, []
        if is_full := self._y > _TOP and self._y + height + 28 * len(waiting) > _BOTTOM:
            self._new_page()
        for heading in waiting:
            self._y += 7 * (self._y > _TOP)
            self.pdf.set_y(self._y)
            self.pdf.start_section(printable(heading.text), heading.level - 1, strict=False)
            self.paragraph(heading.text, _HEADINGS[heading.level])
        return is_full

    def _fill(self, top: float, height: float, width: float, colour: str) -> None:
        self.pdf.set_fill_color(colour)
        self.pdf.rect(_LEFT, top, width, height, "F")

    def _prepared(self, text: str) -> str:
        """Also loads the fonts that it needs."""
        text = fonts.drawable(printable(text).replace("\t", " ").replace("\r", ""))
        for path in fonts.fallbacks(text):
            if path not in self._fallbacks:
                self._fallbacks[path] = f"fallback{len(self._fallbacks)}x"
                self.pdf.add_font(self._fallbacks[path], "", path)
                self.pdf.set_fallback_fonts(list(self._fallbacks.values()), exact_match=False)
        return text

    def _choose(self, text: str, kind: _Type) -> bool:
        """Set the font for the text, and say whether it is shaped."""
        is_shaped = bool(_NEEDS_SHAPING.search(text))
        self.pdf.set_font("sans", "B" * kind.is_bold, kind.points)
        self.pdf.set_text_shaping(is_shaped)
        return is_shaped

    def _width(self, word: str, kind: _Type) -> float:
        if (key := (word, kind.is_bold)) not in self._widths:
            if self._choose(word, kind):
                width = self.pdf.get_string_width(word)
            else:
                assert self.pdf.current_font is not None
                width = self.pdf.current_font.get_text_width(word, kind.points, None)[1]
            self._widths[key] = width / kind.points
        return self._widths[key] * kind.points

    def _lines(self, text: str, kind: _Type, room: float) -> list[str]:
        lines, room = [], room + 0.01
        for given in self._prepared(text).split("\n"):
            lines.append("")
            used = 0.0
            for word in given.split(" "):
                # A path, or a sentence in Chinese, may have no space to break at.
                pieces = [word] if self._width(word, kind) <= room else list(word)
                gap = " " * bool(lines[-1])
                for piece in pieces:
                    width = self._width(piece, kind)
                    if lines[-1] and used + self._width(gap, kind) + width > room:
                        lines.append(gap := "")
                        used = 0
                    lines[-1] += gap + piece
                    used, gap = used + self._width(gap, kind) + width, ""
        return lines

    def _write(self, lines: list[str], kind: _Type, left: float, top: float) -> None:
        self.pdf.set_text_color(kind.colour)
        for index, line in enumerate(lines):
            y = top + index * kind.leading
            if self._choose(line, kind):
                self.pdf.set_xy(left, y)
                self.pdf.cell(h=kind.leading, text=fonts.left_to_right(line))
            elif line:
                self.pdf.text(left, y + kind.leading / 2 + 0.3 * kind.points, line)
