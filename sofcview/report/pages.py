"""The parts that every PDF report is built from."""

from datetime import date
from functools import cache
from io import BytesIO
from pathlib import Path
from xml.sax.saxutils import escape

import matplotlib
from matplotlib.figure import Figure
from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch, mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Image, KeepTogether, Paragraph, SimpleDocTemplate, Table

from sofcview.core.version import __version__
from sofcview.files.access import StrPath, writing
from sofcview.report.tables import SPANNED

BODY = ParagraphStyle("body", fontName="DejaVuSans", fontSize=8.5, leading=12, spaceAfter=5)
CAPTION = ParagraphStyle("caption", BODY, fontSize=7.5, leading=10, textColor="#444444")
NOTICE = ParagraphStyle("notice", BODY, backColor="#fff3d0", borderPadding=3, spaceAfter=8)
HEADING = ParagraphStyle("heading", BODY, fontName="DejaVuSans-Bold", fontSize=11, spaceBefore=9)
TITLE = ParagraphStyle("title", HEADING, fontSize=16, leading=20, spaceBefore=0)
# ASCII-armouring the pictures, which ReportLab does in pure Python, is slow.
rl_config.useA85 = 0


def write_pdf(path: StrPath, title: str, story: list[Flowable], overwrite: bool) -> None:
    with writing(Path(path), overwrite) as partial:
        margins = {f"{edge}Margin": 15 * mm for edge in ("left", "right", "top", "bottom")}
        document = SimpleDocTemplate(str(partial), pagesize=A4, title=title, author="", **margins)
        document.build(story)


def masthead(title: str, subject: str) -> list[Flowable]:
    byline = f"{subject}  ·  {date.today().isoformat()}  ·  sofcview {__version__}"
    return [text(title, TITLE), text(byline, CAPTION)]


@cache
def _register_fonts() -> None:
    """PDF's built-in fonts have no Greek letters or superscripts."""
    for name in ("DejaVuSans", "DejaVuSans-Bold"):
        file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")
        pdfmetrics.registerFont(TTFont(name, str(file)))


def text(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    _register_fonts()
    return Paragraph(escape(text), style)


def section(heading: str, *content: Flowable) -> KeepTogether:
    return KeepTogether([text(heading, HEADING), *content])


def table(rows: list[list[str]], points: float = 8) -> Table:
    _register_fonts()
    style: list[tuple] = [
        ("FONT", (0, 0), (-1, -1), "DejaVuSans", points),
        ("FONT", (0, 0), (-1, 0), "DejaVuSans-Bold", points),
        ("TOPPADDING", (0, 0), (-1, -1), 2),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 2),
        ("LINEBELOW", (0, 0), (-1, 0), 0.6, "black"),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["white", "#f1f3f6"]),
    ]
    for index, row in enumerate(rows):
        if SPANNED in row:
            span = (
                (row.index(SPANNED) - 1, index),
                (row.index(SPANNED) + row.count(SPANNED) - 1, index),
            )
            style += [("SPAN", *span), ("ALIGN", *span, "CENTER")]
        elif index and row[0] == rows[0][0] == "":
            style.append(("FONT", (0, index), (-1, index), "DejaVuSans-Bold", points))
    return Table(rows, style=style, hAlign="LEFT", spaceAfter=6, repeatRows=1)


def png_of(figure: Figure) -> bytes:
    png = BytesIO()
    figure.savefig(png, dpi=200, pil_kwargs={"compress_level": 1})
    return png.getvalue()


def picture(figure: Figure, png: bytes | None = None) -> Image:
    """`png` saves drawing the figure again."""
    return Image(BytesIO(png or png_of(figure)), *(figure.get_size_inches() * inch), mask=None)
