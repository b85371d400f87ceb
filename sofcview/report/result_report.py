"""The report of one result, from one image or from several pooled."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from sofcview.projects.overview import Row, Status
from sofcview.projects.result import Analysis, FitCheck, Pictures, Result
from sofcview.report import figures, profile_text, result_sheets, tables
from sofcview.report import provenance_text as provenance
from sofcview.report.anode_methods import anode_paragraph
from sofcview.report.citations import methods_section
from sofcview.report.document import (
    Block,
    Document,
    Gallery,
    Heading,
    Picture,
    Sheets,
    Table,
    Text,
    Tile,
    captions,
    notices,
)
from sofcview.report.drawing import row_size
from sofcview.report.figures import Look, Pane
from sofcview.report.profile_figure import bands_figure

# More images than this are shown small.
_MOST_AT_FULL_WIDTH = 2


def look_of(result: Result) -> Look:
    return Look(result.simulated, result.pores_only)


def result_document(
    analysis: Analysis, view: np.ndarray | None = None, row: Row | None = None
) -> Document:
    """`view` is an RGB picture of the window's 3D view. `row` gives its sample and notes."""
    result, pictures = analysis.result, analysis.pictures
    provenance.require_named(result)
    names = ", ".join(image.name for image in result.images)
    row = row or Row("", "", names, "", Status.CURRENT, "", result, lambda: pictures)
    blocks = [
        *notices(provenance.warnings_of(result)),
        *[Text(row.notes)] * bool(row.notes),
        *result_blocks(analysis, view),
        Heading("Images and phase maps"),
        *image_blocks(analysis),
        *methods_section(anode_paragraph([result])),
        *detail_blocks(result),
        *provenance.provenance_section([(row.name, result)]),
    ]
    sheets: Sheets = {
        "Results": partial(result_sheets.result_sheet, [row]),
        **detail_sheets(analysis),
    }
    title = "3D anode from a simulated image" if result.simulated else "3D anode reconstruction"
    return Document(title, names, blocks, sheets, provenance.input_paths([result]))


def result_blocks(analysis: Analysis, view: np.ndarray | None) -> list[Block]:
    """Its numbers, its volume and the check of fit."""
    result, pictures, said = analysis.result, analysis.pictures, analysis.result.statements
    look = look_of(result)
    volume = (
        f"{pictures.corner.size_text} from one realisation of {pictures.volume_size}"
        if pictures.volume_size
        else f"A preview of {pictures.corner.size_text}, on which nothing was measured"
    )
    blocks: list[Block] = [
        Heading("Descriptors"),
        *[Text(said.solids)] * (not result.pores_only),
        Table(tables.descriptor_rows(result.descriptors, sources=result.sources)),
        *captions(said.caption, said.advice),
        Heading("Volume"),
        Picture(
            "volume",
            partial(figures.volumes_figure, {"": (pictures.corner, look)}, view=view),
            f"{volume}, with a corner cut away."
            + " Beside it, the view from the window." * (view is not None),
        ),
    ]
    if pictures.distributions:
        draw = partial(figures.curves_figure, {"": (pictures.distributions, look)})
        blocks += [Heading("Distributions"), Picture("distributions", draw)]
    blocks += [Heading("Check of fit"), Text(f"{said.structure} {said.anisotropy}")]
    blocks += _fit_pictures(pictures.fit, look) if pictures.fit else []
    if not result.pores_only:
        rows = tables.parameter_rows(result.parameters)
        blocks += [Heading("Parameters of the random fields"), Table(rows)]
    if bands := pictures.profile:
        profile = Picture(
            "profile",
            lambda width: bands_figure(bands, row_size(width, 2.4, 3), look.simulated),
            profile_text.METHOD,
        )
        blocks += [Heading("Profile"), profile]
    return blocks


def _fit_pictures(fit: FitCheck, look: Look) -> list[Block]:
    panes = [
        Pane(fit.measured, fit.pixel_nm, look, "Image"),
        Pane(fit.simulated, fit.pixel_nm, look, "Prediction (simulated)"),
    ]
    curves = {"Image": (fit.measured_curves, look), "Prediction": (fit.predicted_curves, look)}
    return [
        Picture("fit", partial(figures.pair_figure, panes), tables.fit_caption(fit)),
        Picture(
            "fit_curves",
            partial(figures.curves_figure, curves),
            "Check of fit: the chords and pair statistics of the phase map and of the prediction.",
        ),
    ]


def image_tile(result: Result, load: Callable[[], Pictures], index: int, caption: str) -> Tile:
    """It loads the pictures only to draw them, since a project's would not fit in memory."""
    facts, look = result.images[index], look_of(result)
    return (
        Picture(
            f"image_{Path(facts.name).stem}",
            lambda width: figures.image_figure(load().images[index], facts.pixel_nm, look, width),
            caption,
        ),
        lambda: figures.thumbnail(load().images[index], look),
    )


def image_blocks(analysis: Analysis) -> list[Block]:
    result = analysis.result
    is_few = len(result.images) <= _MOST_AT_FULL_WIDTH
    tiles = [
        image_tile(result, lambda: analysis.pictures, index, f.statement if is_few else f.name)
        for index, f in enumerate(result.images)
    ]
    if is_few:
        return [picture for picture, _ in tiles]
    return [*gallery_blocks(tiles, [result]), *captions(*(f.statement for f in result.images))]


def gallery_blocks(tiles: list[Tile], results: Sequence[Result]) -> list[Block]:
    words = {"Pore": "black", "Nickel": "blue", "Ceramic": "orange", "Solid": "grey"}
    names = dict.fromkeys(name for result in results for name in look_of(result).key)
    key = ", ".join(f"{name.lower()} is {words[name]}" for name in names)
    return [Gallery(tiles), *captions(f"In the phase maps, {key}, and white is left out.")]


def detail_blocks(result: Result) -> list[Block]:
    return [
        Heading("In detail", 2),
        *captions(*result.statements.methods[1:]),
        Table(tables.definition_rows(result.descriptors)),
    ]


def detail_sheets(analysis: Analysis) -> Sheets:
    result, pictures = analysis.result, analysis.pictures
    sheets: Sheets = {"Descriptors": partial(result_sheets.descriptor_sheet, result)}
    if pictures.distributions:
        curves = [("Volume", pictures.distributions, look_of(result).known_phases)]
        sheets["Distributions"] = partial(result_sheets.curve_sheet, curves)
    if pictures.profile:
        sheets["Profile"] = partial(profile_text.band_table, pictures.profile)
    return sheets
