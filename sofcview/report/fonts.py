"""The fonts of PDFs and figures: matplotlib's DejaVu Sans, and the computer's own for the rest."""

from functools import cache
from pathlib import Path
from unicodedata import bidirectional

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FaceFlags, FT2Font

FAMILY = "DejaVu Sans"
REGULAR, BOLD = (
    Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
)
# Words in the names of the systems' own plain fonts.
_PLAIN = ("Sans", "Gothic", "Hei", "UI", "Arial")


@cache
def _own_letters() -> frozenset[str]:
    both = FT2Font(REGULAR).get_charmap().keys() & FT2Font(BOLD).get_charmap().keys()
    return frozenset(map(chr, both)) | {"\n"}


def fallbacks(text: str) -> list[str]:
    """The files of the fonts that the text needs beside DejaVu Sans."""
    return list(dict.fromkeys(filter(None, map(_font_with, sorted(set(text) - _own_letters())))))


def drawable(text: str) -> str:
    """A letter that no font has becomes its number, so that two names never look the same."""
    lacking = {letter for letter in set(text) - _own_letters() if not _font_with(letter)}
    return text.translate({ord(letter): f"[U+{ord(letter):04X}]" for letter in lacking})


def left_to_right(line: str) -> str:
    """So that a name in Arabic at the start of a line does not turn the rest of it round."""
    return "\u200e" * any(bidirectional(letter) in ("R", "AL") for letter in line) + line


@cache
def family_of(path: str) -> str:
    # Matplotlib's list is as old as its cache, so it may lack a font that was installed since.
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name


@cache
def _font_with(letter: str) -> str | None:
    return next((path for path in _installed() if FT2Font(path).get_char_index(ord(letter))), None)


@cache
def _installed() -> list[str]:
    """The plainest first and, of those, the fullest, so that a name stays in one font."""
    ranks = {}
    for path in font_manager.findSystemFonts():
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        is_outline = font.scalable and FaceFlags.COLOR not in font.face_flags
        # Last Resort has a box for every letter.
        if is_outline and "LastResort" not in font.family_name.replace(" ", ""):
            ranks[path] = (
                font.style_name not in ("Regular", "Book", "W3"),
                not any(word in font.family_name for word in _PLAIN),
                -font.num_glyphs,
                path,
            )
    return sorted(ranks, key=ranks.__getitem__)
