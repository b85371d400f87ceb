"""A report's content, apart from the format that it is written in."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

from matplotlib.figure import Figure
from PIL.Image import Image

from sofcview.core.version import __version__
from sofcview.files.tables import Rows
from sofcview.report.drawing import PAGE_WIDTH, pixels_of

# Numbers for a spreadsheet, by name. They are gathered only if they are written.
Sheets = dict[str, Callable[[], Rows]]


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["body", "caption", "notice"] = "body"


@dataclass(frozen=True)
class Table:
    """The first row is a header, as is a later one that starts with an empty cell like it."""

    rows: list[list[str]]

    def is_header(self, index: int) -> bool:
        return index == 0 or self.rows[index][0] == self.rows[0][0] == ""


@dataclass(frozen=True)
class Picture:
    # Of its file, when it is exported alone.
    name: str
    # Given a width in inches.
    draw: Callable[[float], Figure]
    caption: str = ""

    @cached_property
    def figure(self) -> Figure:
        """As a report shows it."""
        return self.draw(PAGE_WIDTH)

    @cached_property
    def pixels(self) -> Image:
        """Drawing is slow, so every format shares this."""
        return pixels_of(self.figure)


# A picture, and a stand-in for it that is quick and small enough to show hundreds.
Tile = tuple[Picture, Callable[[], Image]]


@dataclass(frozen=True)
class Gallery:
    tiles: list[Tile]


Block = Heading | Text | Table | Picture | Gallery


@dataclass(frozen=True)
class Document:
    title: str
    subject: str
    blocks: list[Block]
    # A CSV file holds the first, which must stand alone.
    sheets: Sheets = field(default_factory=dict)
    # The files that it was made from, which it never replaces.
    inputs: Sequence[Path] = ()

    @property
    def byline(self) -> str:
        return f"{date.today().isoformat()}  ·  sofcview {__version__}"

    @property
    def pictures(self) -> list[Picture]:
        found: list[Picture] = []
        for block in self.blocks:
            if isinstance(block, Gallery):
                found += [picture for picture, _ in block.tiles]
            elif isinstance(block, Picture):
                found.append(block)
        return found

    def text_rows(self) -> Iterator[Sequence[object]]:
        """All but the pictures, for a spreadsheet."""
        yield from ([self.title], [self.subject], [self.byline])
        for block in self.blocks:
            if isinstance(block, Table):
                yield from block.rows
            elif isinstance(block, Heading):
                yield from ([], [block.text])
            elif isinstance(block, Text):
                yield [block.text]


def captions(*texts: str) -> list[Block]:
    return [Text(text, "caption") for text in texts if text]


def notices(messages: Iterable[str]) -> list[Block]:
    return [Text(message, "notice") for message in messages]


def with_columns(rows: Rows, columns: Mapping[str, object]) -> Iterator[Sequence[object]]:
    """The same values beside every row, so that a row still has them when copied alone."""
    for index, row in enumerate(rows):
        yield [*row, *(columns.values() if index else columns)]
