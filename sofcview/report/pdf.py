"""The PDF report of one reconstruction."""

from datetime import date
from functools import cache
from io import BytesIO
from pathlib import Path
from xml.sax.saxutils import escape

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch, mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Image, KeepTogether, Paragraph, SimpleDocTemplate, Table

from sofcview.core.progress import SILENT, Progress
from sofcview.core.version import __version__
from sofcview.files.access import StrPath, writing
from sofcview.inference.reconstruction import Reconstruction
from sofcview.report import figures, methods, tables

_BODY = ParagraphStyle("body", fontName="DejaVuSans", fontSize=8.5, leading=12, spaceAfter=5)
_CAPTION = ParagraphStyle("caption", _BODY, fontSize=7.5, leading=10, textColor="#444444")
_NOTICE = ParagraphStyle("notice", _BODY, backColor="#fff3d0", borderPadding=3, spaceAfter=8)
_HEADING = ParagraphStyle("heading", _BODY, fontName="DejaVuSans-Bold", fontSize=11, spaceBefore=9)
_TITLE = ParagraphStyle("title", _HEADING, fontSize=16, leading=20, spaceBefore=0)
# ASCII-armouring the pictures, which ReportLab does in pure Python, is slow.
rl_config.useA85 = 0


def write_report(
    reconstruction: Reconstruction,
    path: StrPath,
    overwrite: bool = False,
    view: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> None:
    """`view` is an RGB picture of the window's 3D view, to show beside the cut-away cube."""
    _register_fonts()
    prediction, volume = reconstruction.prediction, reconstruction.volume
    names = ", ".join(section.micrograph.name for section in prediction.sections)
    title = "3D anode from a simulated image" if prediction.simulated else "3D anode reconstruction"
    story = [
        _text(title, _TITLE),
        _text(f"{names}  ·  {date.today().isoformat()}  ·  sofcview {__version__}", _CAPTION),
        _text(methods.solids_statement(prediction)),
        *(_text(notice.message, _NOTICE) for notice in reconstruction.notices()),
        _section(
            "Descriptors",
            _table(tables.descriptor_rows(reconstruction.descriptors)),
            _picture(figures.descriptor_figure(reconstruction.descriptors)),
            _text(f"With 90 % intervals. Measured on {reconstruction.measured_on}.", _CAPTION),
        ),
    ]
    progress.update(0.25)
    side = len(volume.labels)
    caption = (
        f"One realisation: {side}³ voxels of {volume.voxel_nm:.4g} nm, with a corner cut away."
        f"{'' if view is None else ' On the right, the view from the window.'}"
    )
    story.append(
        _section("Volume", _picture(figures.volume_figure(volume, view)), _text(caption, _CAPTION))
    )
    story.append(_section("Model parameters", _table(tables.parameter_rows(prediction.parameters))))
    for index, section in enumerate(prediction.sections):
        progress.update(0.5 + 0.4 * index / len(prediction.sections))
        pixels, phases = section.micrograph.analysed, prediction.phase_map(index)
        picture = _picture(figures.image_figure(pixels, phases, section.pixel_nm))
        story.append(
            _section(
                "Image and phase map", picture, _text(methods.image_statement(section), _CAPTION)
            )
        )
    paragraphs = map(_text, methods.method_paragraphs(reconstruction))
    story.append(_section("How these numbers were obtained", *paragraphs))
    progress.update(0.9)
    with writing(Path(path), overwrite) as partial:
        margins = {f"{edge}Margin": 15 * mm for edge in ("left", "right", "top", "bottom")}
        document = SimpleDocTemplate(str(partial), pagesize=A4, title=title, author="", **margins)
        document.build(story)


@cache
def _register_fonts() -> None:
    """PDF's built-in fonts have no Greek letters or superscripts."""
    for name in ("DejaVuSans", "DejaVuSans-Bold"):
        file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")
        pdfmetrics.registerFont(TTFont(name, str(file)))


def _text(text: str, style: ParagraphStyle = _BODY) -> Paragraph:
    return Paragraph(escape(text), style)


def _section(heading: str, *content: Flowable) -> KeepTogether:
    return KeepTogether([_text(heading, _HEADING), *content])


def _table(rows: list[list[str]]) -> Table:
    style: list[tuple] = [
        ("FONT", (0, 0), (-1, -1), "DejaVuSans", 8),
        ("FONT", (0, 0), (-1, 0), "DejaVuSans-Bold", 8),
        ("LINEBELOW", (0, 0), (-1, 0), 0.6, "black"),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["white", "#f1f3f6"]),
    ]
    for index, row in enumerate(rows):
        if len(row) < len(rows[0]):
            # One value that belongs to no column.
            style += [
                ("SPAN", (1, index), (-1, index)),
                ("ALIGN", (1, index), (-1, index), "CENTER"),
            ]
    return Table(rows, style=style, hAlign="LEFT", spaceAfter=6)


def _picture(figure: Figure) -> Image:
    png = BytesIO()
    figure.savefig(png, dpi=200, pil_kwargs={"compress_level": 1})
    return Image(png, *(figure.get_size_inches() * inch), mask=None)
