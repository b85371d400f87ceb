"""`sofcview report`, and the report files of other commands."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from unicodedata import normalize

from sofcview.cli.output import Outcome
from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.files.access import require_not_source, require_writable
from sofcview.projects.overview import Overview, Row, SampleRows
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.provenance import overview_of
from sofcview.workflows import reports

if TYPE_CHECKING:
    from sofcview.report.document import Document

Named = TypeVar("Named", Row, SampleRows)


def run_report(options: Namespace, progress: Progress) -> Outcome:
    if not options.output and not options.figures:
        raise InputError("Say what to write, with -o FILE or --figures DIR.")
    check_report_files(options, [options.project])
    file = ProjectFile(options.project)
    project = file.load().project
    check_report_files(options, [e.source for e in project.entries if isinstance(e.source, Path)])
    overview = overview_of(project, file, progress.part(0, 0.1, "Checking the files"))
    subject = _chosen(overview, options.sample, options.image)
    written = write_report_files(reports.document_of(subject), options, progress.part(0.1, 1))
    samples = subject.samples if isinstance(subject, Overview) else [subject]
    rows = [r for s in samples if isinstance(s, SampleRows) for r in (*s.images, s.pool) if r]
    lacking = [
        f"{row.sample}/{row.name} has no numbers: {row.status.value}. {row.message}".strip()
        for row in rows
        if row.result is None
    ]
    places = [*options.output, *filter(None, [options.figures])]
    text = f"Wrote {', '.join(map(str, places))}."
    return Outcome({"files": list(map(str, written)), "without_results": lacking}, text, lacking)


def check_report_files(options: Namespace, sources: Sequence[Path]) -> None:
    for path in options.output:
        reports.check_report_path(path, options.overwrite)
        require_not_source(path, sources)
    check_figure_folder(options)


def check_figure_folder(options: Namespace) -> None:
    if options.figures:
        require_writable(options.figures / reports.CAPTIONS_FILE, options.overwrite)


def write_report_files(document: "Document", options: Namespace, progress: Progress) -> list[Path]:
    paths = list(dict.fromkeys(options.output))
    step = 1 / max(len(paths) + bool(options.figures), 1)
    for index, path in enumerate(paths):
        part = progress.part(index * step, (index + 1) * step)
        reports.save_report(document, path, options.overwrite, progress=part)
    return paths + write_figures(document, options, progress.part(len(paths) * step, 1))


def write_figures(
    subject: "reports.Subject", options: Namespace, progress: Progress, subfolder: str = ""
) -> list[Path]:
    if not options.figures:
        return []
    folder, kind, width = options.figures / subfolder, options.figure_kind, options.figure_width
    return reports.save_figures(
        subject, folder, options.overwrite, kind=kind, width=width, progress=progress
    )


def _chosen(
    overview: Overview, sample: str | None, image: str | None
) -> Overview | SampleRows | Row:
    samples = overview.samples if sample is None else _named(overview.samples, sample, "sample")
    if image is not None:
        rows = _named([row for each in samples for row in each.images], image, "image")
        if len(rows) > 1:
            where = ", ".join(row.sample for row in rows)
            raise InputError(f"There is an image '{image}' in each of {where}; give --sample.")
        return rows[0]
    if sample is not None and len(samples) > 1:
        raise InputError(f"{len(samples)} samples are called '{sample}'; rename one in the window.")
    return overview if sample is None else samples[0]


def _named(choices: list[Named], name: str, kind: str) -> list[Named]:
    # A Mac spells an accent in a file's name as two letters, and a keyboard as one.
    found = [each for each in choices if normalize("NFC", each.name) == normalize("NFC", name)]
    if not found:
        names = [each.name for each in choices]
        shown = ", ".join(names[:20]) + ", …" * (len(names) > 20)
        raise InputError(f"There is no {kind} '{name}'; there are {shown or 'none'}.")
    return found
