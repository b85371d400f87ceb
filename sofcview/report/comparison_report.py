"""The report of a comparison."""

import hashlib
from collections.abc import Sequence
from functools import partial

import numpy as np

from sofcview.core.version import __version__
from sofcview.core.volume import Kind
from sofcview.projects.commands import printed_command
from sofcview.projects.comparison import Comparison, Side
from sofcview.report import comparison_text, figures, result_report, result_sheets
from sofcview.report import provenance_text as provenance
from sofcview.report.anode_methods import anode_paragraph, transport_sentence
from sofcview.report.citations import methods_section
from sofcview.report.comparison_text import LETTERS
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
    with_columns,
)
from sofcview.report.figures import Look, Pane
from sofcview.report.tables import definition_rows


def comparison_document(comparison: Comparison, arguments: Sequence[str] = ()) -> Document:
    """`arguments` are those of the command that repeats it, if they are known."""
    sides = dict(zip(LETTERS, comparison.sides, strict=True))
    analyses = {letter: side.analysis for letter, side in sides.items() if side.analysis}
    for analysis in analyses.values():
        provenance.require_named(analysis.result)
    warnings = provenance.gravest_first(
        f"{message} ({letter})"
        for letter, analysis in analyses.items()
        for message in provenance.warnings_of(analysis.result)
    )
    titles = {letter: comparison_text.side_title(letter, side) for letter, side in sides.items()}
    blocks = [
        *notices(warnings),
        *map(Text, titles.values()),
        Heading("Differences"),
        Table(comparison_text.difference_rows(comparison)),
        *captions(comparison_text.comparison_caption(comparison)),
        *_volume_blocks(sides),
    ]
    records = {letter: _record(side) for letter, side in sides.items()}
    common = {
        "Settings": f"voxels (nm): {comparison.voxel_nm:g}; axis: {comparison.axis}",
        "sofcview": __version__,
        "Command": printed_command(arguments) if arguments else "",
    }
    columns = {f"{letter}: {k}": v for letter, each in records.items() for k, v in each.items()}
    table = comparison_text.difference_table(comparison, " ".join(warnings))
    sheets: Sheets = {"Differences": partial(with_columns, table, columns | common)}
    curves = {k: (s.distributions, _look(s)) for k, s in sides.items() if s.distributions}
    if len(curves) == len(sides):
        draw = partial(figures.curves_figure, curves)
        blocks += [Heading("Distributions"), Picture("distributions", draw)]
        sets = [(letter, each, look.known_phases) for letter, (each, look) in curves.items()]
        sheets["Distributions"] = partial(result_sheets.curve_sheet, sets)
    for letter, analysis in analyses.items():
        blocks += [Heading(f"Images of {letter}"), *result_report.image_blocks(analysis)]
    blocks += [*methods_section(_paragraph(comparison)), Heading("In detail", 2)]
    for letter, analysis in analyses.items():
        said = analysis.result.statements
        blocks += captions(f"{letter}: {said.solids} {said.structure} {said.caption}")
    blocks += [Table(definition_rows(comparison.differences))]
    blocks += [Heading("Provenance"), provenance.record_table(common, "Of the comparison")]
    blocks += [provenance.record_table(records[letter], titles[letter]) for letter in sides]
    inputs = provenance.input_paths([analysis.result for analysis in analyses.values()])
    subject = f"{comparison.first.name} and {comparison.second.name}"
    return Document("Comparison of two anodes", subject, blocks, sheets, inputs)


def _look(side: Side) -> Look:
    if side.analysis:
        return result_report.look_of(side.analysis.result)
    return Look(side.volume.kind is Kind.SIMULATED)


def _volume_blocks(sides: dict[str, Side]) -> list[Block]:
    shared = np.min([side.volume.labels.shape for side in sides.values()], axis=0).tolist()
    corners = {
        f"{letter}: {side.origin}": (side.volume.corner(shared), _look(side))
        for letter, side in sides.items()
    }
    slices = [
        Pane(volume.labels[shared[0] // 2], volume.voxel_nm, look, title)
        for title, (volume, look) in corners.items()
    ]
    size = next(iter(corners.values()))[0].size_text
    return [
        Heading("Volumes and middle slices"),
        Picture(
            "volumes",
            partial(figures.volumes_figure, corners),
            f"The same part of each, at one scale: {size}.",
        ),
        Picture("slices", partial(figures.pair_figure, slices)),
    ]


def _record(side: Side) -> dict[str, str]:
    if side.analysis:
        return provenance.provenance_record(side.analysis.result) | {"Volume": side.volume_size}
    if side.sha256:
        return {"Input SHA-256": side.sha256, "Volume": side.volume_size}
    voxels = hashlib.sha256(np.ascontiguousarray(side.volume.labels).data).hexdigest()
    shown = f"{voxels} ({side.volume.size_text})"
    return {"Voxels' SHA-256": shown, "Volume": side.volume_size}


def _paragraph(comparison: Comparison) -> str:
    results = [side.analysis.result for side in comparison.sides if side.analysis]
    sentences = [
        f"Two microstructures were compared with sofcview {__version__}, on voxels of "
        f"{comparison.voxel_nm:g} nm.",
        *(
            f"{letter} is a {side.origin} volume, measured on {side.volume_size} with paths along "
            f"{comparison.axis}."
            for letter, side in zip(LETTERS, comparison.sides, strict=True)
            if not side.analysis
        ),
    ]
    if not results:
        keys = [descriptor.key for descriptor in comparison.differences]
        return " ".join([*sentences, transport_sentence(keys)]).strip()
    predicted = " and ".join(
        k for k, s in zip(LETTERS, comparison.sides, strict=True) if s.analysis
    )
    return (
        f"{' '.join(sentences)} {anode_paragraph(results, f'The microstructure of {predicted}')} "
        "The intervals of differences take the two sides' errors to be independent."
    )
