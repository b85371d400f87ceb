"""Writing any result's report, tables and figures."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath, require_not_source, require_writable, writing
from sofcview.files.tables import printable, write_csv, write_xlsx
from sofcview.projects.comparison import Comparison
from sofcview.projects.overview import Overview, Row, SampleRows
from sofcview.projects.result import Analysis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sofcview.inference.reconstruction import Reconstruction
    from sofcview.report.document import Document
    from sofcview.topology import analysis as topology
    from sofcview.topology.study import Study

Subject: TypeAlias = (
    "Reconstruction | Analysis | Row | SampleRows | Overview | Comparison | Study"
    " | topology.TopologyAnalysis | Sequence[topology.TopologyAnalysis] | Document"
)
REPORT_SUFFIXES = (".pdf", ".html", ".xlsx", ".csv")
FIGURE_KINDS = ("svg", "png")
CAPTIONS_FILE = "captions.txt"
# What journals ask of pictures with lines and letters in them.
_JOURNAL_DPI = 600


def check_report_path(path: StrPath, overwrite: bool) -> None:
    """Fail before the work rather than after it."""
    if Path(path).suffix.lower() not in REPORT_SUFFIXES:
        raise InputError(f"{path}: a report's name ends in .pdf, .html, .xlsx or .csv.")
    require_writable(Path(path), overwrite)


def document_of(
    subject: Subject, view: np.ndarray | None = None, arguments: Sequence[str] = ()
) -> "Document":
    # Matplotlib is slow to load, and checking a path needs none of this.
    from sofcview.report import project_report, result_report
    from sofcview.report.document import Document

    match subject:
        case Document():
            return subject
        case Analysis():
            return result_report.result_document(subject, view)
        case Row(result=None):
            reason = f"{subject.status.value}. {subject.message}".strip()
            raise InputError(f"{subject.name} has no result to report: {reason}")
        case Row(result=result) if result:
            analysis = Analysis(result, subject.load_pictures())
            return result_report.result_document(analysis, view, subject)
        case SampleRows():
            return project_report.sample_document(subject, view)
        case Overview():
            return project_report.project_document(subject)
        case Comparison():
            from sofcview.report.comparison_report import comparison_document

            return comparison_document(subject, arguments)
    # Its class is known by a field, since importing it would load all of the science.
    if hasattr(subject, "structures"):
        from sofcview.report.analysis_records import analysis_of

        return result_report.result_document(analysis_of(cast("Reconstruction", subject)), view)
    return _topology_document(subject, arguments)


def _topology_document(subject: Any, arguments: Sequence[str]) -> "Document":
    from sofcview.report.topology_report import study_document, topology_document
    from sofcview.topology.analysis import TopologyAnalysis
    from sofcview.topology.study import Study

    if isinstance(subject, Study):
        return study_document(subject)
    analyses = list(subject) if isinstance(subject, Sequence) else [subject]
    images = {
        each.pattern.micrograph.checksum if isinstance(each, TopologyAnalysis) else None
        for each in analyses
    }
    if len(images) != 1 or None in images:
        raise InputError("A report is of one result, sample, project, comparison, study or image.")
    return topology_document(analyses, arguments)


def save_report(
    subject: Subject,
    path: StrPath,
    overwrite: bool = False,
    *,
    view: np.ndarray | None = None,
    arguments: Sequence[str] = (),
    progress: Progress = SILENT,
) -> None:
    """By the suffix: a PDF, one HTML file, an XLSX workbook, or its main table as CSV.

    `view` is an RGB picture of the window's 3D view, to show beside the cut-away cube. `arguments`
    are those of the command that repeats a comparison or a topology analysis, for the record.
    """
    path = Path(path)
    check_report_path(path, overwrite)
    progress = progress.part(0, 1, "Writing the report")
    document = document_of(subject, view, arguments)
    require_not_source(path, document.inputs)
    match path.suffix.lower():
        case ".csv":
            write_csv(path, next(iter(document.sheets.values()))(), overwrite)
        case ".xlsx":
            sheets = {name: rows() for name, rows in document.sheets.items()}
            write_xlsx(path, sheets | {"Report": document.text_rows()}, overwrite)
        case ".html":
            from sofcview.report.html import write_html

            write_html(document, path, overwrite, progress)
        case ".pdf":
            from sofcview.report.pdf import write_pdf

            write_pdf(document, path, overwrite, progress)


def write_report(
    reconstruction: "Reconstruction",
    path: StrPath,
    overwrite: bool = False,
    view: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> None:
    """A reconstruction's PDF, whatever the file's name. `save_report` writes the other kinds."""
    from sofcview.report.pdf import write_pdf

    require_writable(Path(path), overwrite)
    document = document_of(reconstruction, view)
    require_not_source(Path(path), document.inputs)
    write_pdf(document, Path(path), overwrite, progress)


def save_figures(
    subject: Subject,
    folder: StrPath,
    overwrite: bool = False,
    *,
    kind: str = "svg",
    width: str = "double",
    arguments: Sequence[str] = (),
    progress: Progress = SILENT,
) -> list[Path]:
    """Each figure of its report, for a journal's "single" column of 85 mm or "double" of 175 mm.

    `kind` is "svg" or "png". `captions.txt` has their captions, the warnings, the methods and the
    provenance. Gives the files written.
    """
    from sofcview.report.drawing import WIDTHS

    if kind not in FIGURE_KINDS or width not in WIDTHS:
        raise InputError(f"Figures are svg or png, and single or double; not {kind} and {width}.")
    document = document_of(subject, None, arguments)
    pictures, record = document.pictures, Path(folder, CAPTIONS_FILE)
    paths = [Path(folder, f"{stem}.{kind}") for stem in file_stems(p.name for p in pictures)]
    for path in (*paths, record):
        require_not_source(path, document.inputs)
        require_writable(path, overwrite)
    for index, (picture, path) in enumerate(zip(pictures, paths, strict=True)):
        progress.part(index / len(paths), 1, "Drawing the figures")
        save_figure(picture.draw(WIDTHS[width]), path, overwrite)
    lines = ["\t".join(map(str, row)) for row in document.text_rows()]
    lines += [
        "",
        "Figures",
        *(f"{a.name}\t{b.caption}" for a, b in zip(paths, pictures, strict=True)),
    ]
    with writing(record, overwrite) as partial:
        partial.write_text(printable("\n".join(lines)), "utf-8")
    return [*paths, record]


def save_figure(figure: "Figure", path: Path, overwrite: bool, dpi: int = _JOURNAL_DPI) -> None:
    if (kind := path.suffix.lower()[1:]) not in FIGURE_KINDS:
        raise InputError(f"{path}: figures are written as .png or .svg.")
    with writing(path, overwrite) as partial:
        # In an SVG file only the photographs have pixels, and journals ask half as many of those.
        figure.savefig(partial, dpi=dpi if kind == "png" else min(dpi, _JOURNAL_DPI // 2))


def file_stems(names: Iterable[str]) -> list[str]:
    """Allowed on any system, and numbered where they would be the same."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r'[<>:"/\\|?*\s]', lambda m: " " if m[0] == " " else "_", printable(name))
        choices = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        free = next(choice for choice in choices if choice.casefold() not in stems)
        stems[free.casefold()] = free
    return list(stems.values())
