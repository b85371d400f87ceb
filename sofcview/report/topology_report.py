"""The reports of one image's topology and of a study."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from sofcview.core.errors import InputError
from sofcview.core.version import __version__
from sofcview.files.checksums import file_checksums
from sofcview.projects.commands import printed_command
from sofcview.report import study_figures, study_text, topology_figures
from sofcview.report import topology_text as text
from sofcview.report.anode_methods import counted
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
    with_columns,
)
from sofcview.report.drawing import is_narrow, row_size
from sofcview.report.provenance_text import record_table
from sofcview.report.study_figures import CONDITION, Variable
from sofcview.report.topology_commands import study_command
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.features import KINDS
from sofcview.topology.settings import BUILT_IN, Scales, TopologySettings
from sofcview.topology.study import Study

_TABLE_HALVES = [[key for key, kind in KINDS.items() if kind.degree == degree] for degree in (0, 1)]
_MOST_GROUPS_SHOWN = 12
_TREND_METHOD = (
    "Trends are Spearman's rank correlations over the conditions' means. Their p values come from "
    "permuting the conditions, and allow for the number of features tried."
)
_ENGINES = {
    BUILT_IN: "a union-find algorithm",
    "cripser": "Cubical Ripser [@cripser]",
    "homcloud": "HomCloud [@homcloud]",
}


def topology_document(
    analyses: Sequence[TopologyAnalysis], arguments: Sequence[str] = ()
) -> Document:
    """Of one image's phases. `arguments` are those of the command that repeats it, if known."""
    first, pattern = analyses[0], analyses[0].pattern
    simulated = pattern.micrograph.simulated
    features = {each.phase: each.features for each in analyses}
    blocks = [
        *_notices(simulated, first.notices().values()),
        Heading("Features"),
        Table(text.feature_rows(features, first.scales.unit)),
        *captions(*(text.scales_statement(each.scales, each.phase) for each in analyses)),
        *captions(text.comparability(first.scales)),
        Heading("Binarisation"),
        Picture(
            "binarisation",
            partial(topology_figures.preparation_figure, pattern),
            text.preparation_statement(pattern),
        ),
    ]
    for each in analyses:
        blocks += _phase_blocks(each)
    record = {
        "Input SHA-256": _checksums(
            pattern.micrograph.checksum, file_checksums(pattern.micrograph)
        ),
        **_record(first.settings, arguments),
    }
    material = f"one {'simulated ' * simulated}image"
    scales = {each.phase: each.scales for each in analyses}
    blocks += _ending(_paragraph(material, first.settings, scales), first.settings, record)
    sheets: Sheets = {
        "Features": lambda: with_columns(text.feature_table(analyses), _given(arguments)),
        "Pairs": partial(text.pair_table, analyses),
    }
    return Document("Persistent homology of an image", first.name, blocks, sheets)


def _phase_blocks(analysis: TopologyAnalysis) -> list[Block]:
    phase = analysis.phase
    return [
        Heading(f"Diagrams of the {phase} phase"),
        Picture(f"{phase}_diagrams", partial(topology_figures.diagrams_figure, analysis)),
        Heading(f"Widths and rings of the {phase} phase"),
        Picture(
            f"{phase}_widths",
            lambda width: topology_figures.width_figure(analysis, row_size(width, 1.9)),
        ),
        Heading(f"Where the {phase} phase is disordered"),
        Picture(f"{phase}_disorder", partial(topology_figures.disorder_figure, analysis)),
    ]


def study_document(
    study: Study,
    axes: tuple[Variable, ...] | None = None,
    colour: Variable = CONDITION,
) -> Document:
    """`axes` and `colour` are the scatter plot's."""
    scales, arguments = study.scales[study.phase], []
    with suppress(InputError):
        arguments = study_command(study)
    blocks = [
        *_notices(study.simulated, study_text.warnings_of(study)),
        Text(f"{study_text.overview(study)} {study_text.forest_statement(study)}"),
        Picture(
            "scatter",
            lambda width: study_figures.scatter_plot(study, axes, colour, (width, 4.0)).figure,
            f"{text.scales_statement(scales, study.phase)} {text.comparability(scales)}",
        ),
        *(_trend_blocks(study, colour, axes) if study.trends else []),
        *(_forest_blocks(study) if study.ranking else []),
        *_similarity_blocks(study),
        *_pca_blocks(study, 0),
        *_pca_blocks(study, 1),
    ]
    for phase in study_text.phases_of(study):
        for per_area, what in ((False, "raw counts"), (True, "densities corrected for the edge")):
            statement = text.scales_statement(study.scales[phase], phase)
            blocks += [
                Heading(f"The {phase} phase: {what}"),
                *(Table(study_text.table_rows(study, phase, per_area, k)) for k in _TABLE_HALVES),
                *captions(f"Mean ± standard deviation. {statement}"),
            ]
    record = {"Seed": str(study.seed), **_record(study.settings, arguments)}
    blocks += _ending(_study_paragraph(study), study.settings, record)
    inputs_rows = ([i.name, _checksums(i.checksum, i.file_checksums)] for i in study.images)
    blocks.append(Table([["Image", "Input SHA-256"], *inputs_rows]))
    sheets: Sheets = {
        "Features": lambda: with_columns(study_text.feature_table(study), _given(arguments)),
        "Table 1": partial(study_text.summary_table, study),
    }
    inputs = [each.image.source for each in study.images if isinstance(each.image.source, Path)]
    inputs += (
        [study.sheet_path or study.folder / study.sheet.name]
        if study.folder and study.sheet
        else []
    )
    return Document("Persistent homology of a study", study.name, blocks, sheets, inputs)


def _trend_blocks(
    study: Study, colour: Variable, shown: tuple[Variable, ...] | None
) -> list[Block]:
    """`shown` are the axes of the scatter plot, which may be the trend's already."""
    axes = study_figures.trend_axes(study)
    is_shown = axes == (shown or study_figures.default_axes(study))
    plot = Picture(
        "trend", lambda w: study_figures.scatter_plot(study, axes, colour, (w, 3)).figure
    )
    return [
        Heading("Which feature follows the sheet"),
        Text(study_text.trend_statement(study)),
        *([] if is_shown else [plot]),
        Table(study_text.trend_rows(study)),
        *captions(_TREND_METHOD),
    ]


def _forest_blocks(study: Study) -> list[Block]:
    return [
        Heading("Which features matter"),
        Picture(
            "importances",
            lambda width: study_figures.importance_figure(study, row_size(width, 1.9)),
            study_text.forest_method(study),
        ),
        Heading("Other binarisations"),
        Text(study_text.sensitivity_statement(study)),
        *[Table(study_text.sensitivity_rows(study))] * bool(study.sensitivity),
    ]


def _similarity_blocks(study: Study) -> list[Block]:
    height = min(max(0.6 + 0.19 * len(study.conditions), 1.6), 8)
    tree = Picture("clustering", lambda w: study_figures.clustering_figure(study, (w, height)))
    return [
        Heading("Which conditions are alike"),
        Text(study_text.clustering_statement(study)),
        *[tree] * bool(study.clusters),
        *_group_blocks(study),
        *[Table(study_text.similarity_rows(study))] * any(study.similarity.values()),
        *(
            Picture(f"persistence_images_{degree}", partial(_persistence_images, study, degree))
            for degree in (0, 1)
        ),
    ]


def _group_blocks(study: Study) -> list[Block]:
    blocks: list[Block] = [Table(rows)] if (rows := study_text.group_rows(study)) else []
    if not 1 < len(typical := study.typical_images()) <= _MOST_GROUPS_SHOWN:
        return blocks
    try:
        patterns = {group: study.analysis(index).pattern for group, index in typical.items()}
    except InputError as error:
        return [*captions(f"The groups' images are not shown. {error}"), *blocks]
    draw = partial(study_figures.groups_figure, patterns)
    return [Picture("groups", draw, "Each group's most typical image, binarised."), *blocks]


def _persistence_images(study: Study, degree: int, width: float) -> Figure:
    across, side = (3, 1.0) if is_narrow(width) else (6, 1.3)
    height = min(0.4 + side * math.ceil(len(study.conditions) / across), 8.5)
    return study_figures.persistence_images_figure(study, degree, (width, height))


def _pca_blocks(study: Study, degree: int) -> list[Block]:
    heading = Heading(f"PCA of the {('zeroth', 'first')[degree]} diagrams")
    if (components := study.pca[degree]) is None:
        return [heading, Text(study.missing[f"pca{degree}"])]
    scores = Picture(
        f"pca_{degree}",
        lambda width: (
            study_figures.component_plot(study, components, 0, row_size(width, 2.9)).figure
        ),
    )
    try:
        ends = study_figures.extreme_images(study, components, 0)
    except InputError as error:
        return [heading, scores, *captions(f"The component is not painted on images. {error}")]
    draw = partial(study_figures.painted_figure, ends, components, 0)
    return [heading, scores, Picture(f"pca_{degree}_painted", draw)]


def _notices(simulated: bool, messages: Iterable[str]) -> list[Block]:
    return notices([*[text.SIMULATED] * simulated, *messages])


def _checksums(of_pixels: str, of_files: dict[str, str]) -> str:
    if not of_files:
        return f"{of_pixels} the analysed pixels"
    return "\n".join(of_files.values()) + " the files beside it" * (len(of_files) > 1)


def _given(arguments: Sequence[str]) -> dict[str, str]:
    return {"command": printed_command(arguments)} if arguments else {}


def _record(settings: TopologySettings, arguments: Sequence[str]) -> dict[str, str]:
    return {
        "Settings": text.settings_statement(settings),
        "sofcview": __version__,
        "Command": printed_command(arguments) if arguments else "",
    }


def _ending(paragraph: str, settings: TopologySettings, record: dict[str, str]) -> list[Block]:
    return [
        *methods_section(paragraph),
        Heading("In detail", 2),
        *captions(*text.method_paragraphs()),
        Heading("Provenance"),
        record_table(record),
    ]


def _paragraph(material: str, settings: TopologySettings, scales: dict[str, Scales]) -> str:
    counts = " ".join(
        f"In the {phase} phase, arcs were counted if they lived longer than "
        f"{each.lifetime_floor:.3g} {each.unit}, and called small below a characteristic scale of "
        f"{each.characteristic:.3g} {each.unit}."
        for phase, each in scales.items()
    )
    return (
        f"Persistent homology was computed for {material} with sofcview {__version__}, following "
        "ref. [@homology]. The zeroth and first persistence diagrams are those of the signed "
        "Euclidean distance from the boundary between the two phases of the binarised image, and "
        f"were computed with {_ENGINES[settings.engine]}. Stripe width and length, domains, rings "
        f"and arcs were read from them. {counts} Densities are corrected for the image's edge."
    )


def _study_paragraph(study: Study) -> str:
    images = counted(len(study.images), "simulated " * study.simulated + "image")
    material, scales = f"{images} of {counted(len(study.conditions), 'condition')}", study.scales
    own = scales[study.phase]
    steps = {
        f"Each diagram became a persistence image with σ = {own.sigma:.3g} {own.unit}.": True,
        "Conditions were clustered by weighted linkage, on the cosine dissimilarity of their mean "
        "zeroth persistence images.": study.clusters,
        "The persistence images were reduced by principal component analysis.": any(study.pca),
        _TREND_METHOD: study.trends,
        f"Features were ranked by a random forest (seed {study.seed}). "
        f"{study_text.forest_method(study)}": study.ranking,
    }
    done = (sentence for sentence, was_done in steps.items() if was_done)
    return " ".join([_paragraph(material, study.settings, {study.phase: own}), *done])
