"""The reports of a sample and of a whole project."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from sofcview.core.estimate import Estimate
from sofcview.descriptors.catalogue import KEY_OF_FLAT, Descriptors
from sofcview.projects.overview import Overview, Row, SampleRows, Status
from sofcview.projects.result import Analysis, Result
from sofcview.report import provenance_text as provenance
from sofcview.report import result_report, result_sheets, tables
from sofcview.report.anode_methods import anode_paragraph, counted
from sofcview.report.citations import methods_section
from sofcview.report.document import (
    Block,
    Document,
    Heading,
    Picture,
    Sheets,
    Table,
    Text,
    captions,
    notices,
)
from sofcview.report.estimate_figures import MOST_LINES, Line, Lookup, estimates_figure

_PRINTED = {
    "Pore fraction": "volume_fraction.pore",
    "Nickel fraction": "volume_fraction.nickel",
    "Ceramic fraction": "volume_fraction.ceramic",
    "Pore chord (µm)": "mean_chord_um.pore",
    "TPB (µm⁻²)": "tpb_per_um2",
}
_MEANS = (
    "A mean's 90 % interval covers the scatter between different images, by Student's rule, and "
    "the errors that they share."
)


def sample_document(sample: SampleRows, view: np.ndarray | None = None) -> Document:
    rows, pool = _rows_of([sample]), sample.pool
    pooled = Analysis(pool.result, pool.load_pictures()) if pool and pool.result else None
    blocks = [
        *notices([*_warnings(rows), *_lacking(rows)]),
        *[Text(sample.notes)] * bool(sample.notes),
    ]
    if pool and pooled:
        blocks += [Text(f"First, the one result of its {pool.name}; then each image's own.")]
        blocks += result_report.result_blocks(pooled, view)
    blocks += [Heading("Image by image"), *_image_table(sample)]
    lines = [Line(row.name, row.estimate) for row in rows if row.result]
    blocks += [*_plots("by_image", lines, rows), *_mean_table(sample, _MEANS)]
    if gallery := _gallery(sample):
        blocks += [Heading("Images and phase maps"), *gallery]
    blocks += _methods(rows, pooled.result if pooled else None)
    sheets = _sheets([sample]) | (result_report.detail_sheets(pooled) if pooled else {})
    return Document(_title("Sample", rows), sample.name, blocks, sheets, _inputs(rows))


def project_document(overview: Overview) -> Document:
    samples, rows = overview.samples, _rows_of(overview.samples)
    images = [row for sample in samples for row in sample.images]
    done = sum(row.result is not None for row in images)
    summaries = [(sample, *_summary(sample)) for sample in samples]
    table = [["Sample", "From", *_PRINTED]]
    table += [[sample.name, basis, *_cells(lookup)] for sample, basis, lookup in summaries]
    lines = [
        Line(sample.name, lookup, [row.estimate for row in sample.images])
        for sample, _, lookup in summaries
        if _results([sample.pool, *sample.images])
    ]
    blocks = [
        *notices(_project_warnings(rows)),
        *[Text(overview.notes)] * bool(overview.notes),
        Heading("Samples"),
        Text(f"{counted(len(samples), 'sample')}. {done} of {len(images)} images have a result."),
        Table(table),
        *captions(f"In brackets, 90 % intervals. {_MEANS}"),
        *_plots("by_sample", lines, rows, " Each tick is one image."),
    ]
    for sample in samples:
        blocks += [Heading(sample.name), *notices(_warnings(_rows_of([sample])))]
        blocks += [Text(sample.notes)] * bool(sample.notes)
        if sample.pool and (result := sample.pool.result):
            descriptors = tables.descriptor_rows(result.descriptors, sources=result.sources)
            blocks += [Heading(sample.pool.name, 2), Table(descriptors)]
            blocks += captions(result.statements.caption, result.statements.structure)
            blocks.append(Heading("Image by image", 2))
        blocks += [*_image_table(sample), *_mean_table(sample), *_gallery(sample)]
    blocks += _methods(rows, None)
    return Document(_title("Project", rows), overview.name, blocks, _sheets(samples), _inputs(rows))


def _rows_of(samples: Sequence[SampleRows]) -> list[Row]:
    rows = [row for sample in samples for row in (*sample.images, sample.pool) if row]
    for result in _results(rows):
        provenance.require_named(result)
    return rows


def _results(rows: Sequence[Row | None]) -> list[Result]:
    return [row.result for row in rows if row and row.result]


def _inputs(rows: Sequence[Row]) -> list[Path]:
    return provenance.input_paths(_results(rows))


def _title(kind: str, rows: Sequence[Row]) -> str:
    is_simulated = any(result.simulated for result in _results(rows))
    return f"{kind} report" + ", with simulated images" * is_simulated


def _sheets(samples: Sequence[SampleRows]) -> Sheets:
    return {
        "Results": partial(result_sheets.result_sheet, _rows_of(samples)),
        "Means": partial(result_sheets.mean_sheet, samples),
    }


def _warnings(rows: Sequence[Row]) -> list[str]:
    """Each once, with the images that it is about. What was analysed anyway comes first."""
    about: dict[str, list[str]] = {}
    for row, result in ((row, row.result) for row in rows if row.result):
        for message in provenance.warnings_of(result):
            if len(result.images) == 1:
                message = message.replace(f"{result.images[0].name}: ", "")
            about.setdefault(message, []).append(row.name)
    messages = []
    for message, names in about.items():
        is_of_all = len(names) == len(_results(rows)) > 1
        _, anyway, reason = message.rpartition(f"{provenance.ANYWAY} ")
        messages.append(f"{anyway}{'All images' if is_of_all else ', '.join(names)}: {reason}")
    return provenance.gravest_first(messages)


def _project_warnings(rows: Sequence[Row]) -> list[str]:
    """Those of 200 images would bury the table, so each sample has its own in full."""
    names = [f"{r.sample}/{r.name}" for r in rows if r.result and r.result.anyway_reasons]
    warned = sum(bool(result.notices) for result in _results(rows))
    return [
        *[f"{provenance.ANYWAY} {', '.join(names)}. The reasons are under the sample."]
        * bool(names),
        *[f"Results with warnings, which are under their samples: {warned}."] * bool(warned),
        *_lacking(rows),
    ]


def _lacking(rows: Sequence[Row]) -> list[str]:
    count = sum(row.result is None for row in rows)
    return [f"Listed without numbers, for want of a current result: {count}."] * bool(count)


def _span(counts: Iterable[int]) -> str:
    """Images that give only the pores make a mean's count differ from another's."""
    ordered = sorted(set(counts)) or [0]
    return " to ".join(dict.fromkeys(map(str, (ordered[0], ordered[-1]))))


def _summary(sample: SampleRows) -> tuple[str, Lookup]:
    """What its numbers are from, and those numbers."""
    if sample.pool and sample.pool.result:
        return sample.pool.name, sample.pool.estimate
    count = _span(found[1] for key in _PRINTED.values() if (found := sample.mean(key)))
    basis = {"0": "no result", "1": "1 image"}.get(count, f"mean of {count}")
    return basis, partial(_mean, sample)


def _mean(sample: SampleRows, key: str) -> Estimate | None:
    found = sample.mean(key)
    return found[0] if found else None


def _cells(lookup: Lookup) -> list[str]:
    return [_text(lookup(key)) for key in _PRINTED.values()]


def _text(estimate: Estimate | None) -> str:
    return tables.cell_text(estimate) if estimate else "–"


def _image_table(sample: SampleRows) -> list[Block]:
    rows, remarks = [["Image", *_PRINTED, "Status"]], []
    for row in _rows_of([sample]):
        flags = {
            row.status.value: row.status is not Status.CURRENT,
            "analysed anyway": row.result and row.result.anyway_reasons,
            "pores only": row.result and row.result.pores_only,
            "simulated": row.result and row.result.simulated,
        }
        status = ", ".join(flag for flag, holds in flags.items() if holds) or row.status.value
        rows.append([row.name, *_cells(row.estimate), status])
        # A pool's notes are its sample's.
        for remark in filter(None, (row.message, row.notes * (row is not sample.pool))):
            remarks.append(f"{row.name}: {remark}")
    return [Table(rows), *captions(*remarks)]


def _mean_table(sample: SampleRows, caption: str = "") -> list[Block]:
    results = _results(sample.images)
    keys = [key for key in result_sheets.keys_in(results) if key in KEY_OF_FLAT]
    means = {key: sample.mean(key) for key in keys}
    counts = [found[1] for found in means.values() if found]
    if max(counts, default=0) < 2:
        return []
    values = {key: found[0] if found else None for key, found in means.items()}
    pores_only = all(result.pores_only for result in results)
    return [
        Heading(f"Means over {_span(counts)} different images", 2),
        Table(tables.descriptor_rows(Descriptors.of_flat(values, pores_only))),
        *captions(caption),
    ]


def _plots(name: str, lines: list[Line], rows: Sequence[Row], remark: str = "") -> list[Block]:
    simulated = any(result.simulated for result in _results(rows))
    return [
        Picture(
            name,
            partial(estimates_figure, lines[first : first + MOST_LINES], simulated),
            f"With 90 % intervals.{remark}",
        )
        for first in range(0, len(lines), MOST_LINES)
    ]


def _gallery(sample: SampleRows) -> list[Block]:
    tiles = [
        result_report.image_tile(row.result, row.load_pictures, 0, row.name)
        for row in sample.images
        if row.result
    ]
    results = _results(sample.images)
    if not tiles and sample.pool and (result := sample.pool.result):
        load, results = cache(sample.pool.load_pictures), [result]
        tiles = [
            result_report.image_tile(result, load, index, facts.name)
            for index, facts in enumerate(result.images)
        ]
    return result_report.gallery_blocks(tiles, results) if tiles else []


def _methods(rows: Sequence[Row], detailed: Result | None) -> list[Block]:
    if not (results := _results(rows)):
        return []
    titled = [(f"{row.sample}/{row.name}", row.result) for row in rows if row.result]
    return [
        *methods_section(anode_paragraph(results)),
        *(result_report.detail_blocks(detailed) if detailed else []),
        *provenance.provenance_section(titled),
    ]
