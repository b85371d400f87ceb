"""The PDF reports of one image's topology and of a study, from their figures by name."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

from reportlab.platypus import Flowable

from sofcview.report import pages, study_text
from sofcview.report import topology_text as text
from sofcview.topology.analysis import Analysis
from sofcview.topology.features import KINDS
from sofcview.topology.study import Study

_TABLE_HALVES = [[key for key, kind in KINDS.items() if kind.degree == degree] for degree in (0, 1)]


def _caption(words: str) -> Flowable:
    return pages.text(words, pages.CAPTION)


def _notices(simulated: bool, messages: Iterable[str]) -> list[Flowable]:
    shown = [*([text.SIMULATED] if simulated else []), *messages]
    return [pages.text(message, pages.NOTICE) for message in shown]


def _method(engine: str) -> Flowable:
    return pages.section(
        "How these numbers were obtained", *map(pages.text, text.method_paragraphs(engine))
    )


def write_image_report(
    analyses: list[Analysis], pictures: dict[str, Flowable], path: Path, overwrite: bool
) -> None:
    first, title = analyses[0], "Persistent homology of an image"
    story = [
        *pages.masthead(title, first.name),
        *_notices(first.pattern.micrograph.simulated, first.notices().values()),
        pages.section(
            "Features",
            pages.table(
                text.feature_rows(
                    {each.phase: each.features for each in analyses}, first.scales.unit
                )
            ),
            *(_caption(text.scales_statement(each.scales, each.phase)) for each in analyses),
            _caption(text.comparability(first.scales)),
        ),
        pages.section(
            "Binarisation",
            pictures["binarisation"],
            _caption(text.preparation_statement(first.pattern)),
        ),
    ]
    for phase in (analysis.phase for analysis in analyses):
        story += [
            pages.section(f"Diagrams of the {phase} phase", pictures[f"{phase}_diagrams"]),
            pages.section(f"Widths and rings of the {phase} phase", pictures[f"{phase}_widths"]),
            pages.section(f"Where the {phase} phase is disordered", pictures[f"{phase}_disorder"]),
        ]
    pages.write_pdf(path, title, [*story, _method(first.settings.engine)], overwrite)


def write_study_report(
    study: Study, pictures: dict[str, Flowable], path: Path, overwrite: bool
) -> None:
    def present(*names: str) -> list[Flowable]:
        return [pictures[name] for name in names if name in pictures]

    title, scales = "Persistent homology of a study", study.scales[study.phase]
    left_out = (f"Left out: {message}" for message in study.failures.values())
    story = [
        *pages.masthead(title, study.name),
        *_notices(study.simulated, [*study.notices.values(), *left_out]),
        pages.text(f"{study_text.overview(study)} {study_text.forest_statement(study)}"),
        pictures["scatter"],
        _caption(f"{text.scales_statement(scales, study.phase)} {text.comparability(scales)}"),
    ]
    if study.ranking:
        trials = [pages.table(study_text.sensitivity_rows(study))] if study.sensitivity else []
        story += [
            pages.section(
                "Which features matter",
                pictures["importances"],
                _caption(study_text.forest_method(study)),
            ),
            pages.section(
                "Other binarisations", pages.text(study_text.sensitivity_statement(study)), *trials
            ),
        ]
    story += [
        pages.section(
            "Which conditions are alike",
            pages.text(study_text.clustering_statement(study)),
            *present("clustering"),
        ),
        pages.table(_wrapped(study_text.similarity_rows(study))),
        *present("persistence_images_0", "persistence_images_1"),
    ]
    for degree, name in enumerate(("zeroth", "first")):
        shown = present(f"pca_{degree}", f"pca_{degree}_painted")
        story.append(
            pages.section(
                f"PCA of the {name} diagrams",
                *(shown or [pages.text(study.missing[f"pca{degree}"])]),
            )
        )
    for phase in study_text.phases_of(study):
        for per_area, what in ((False, "raw counts"), (True, "densities corrected for the edge")):
            halves = (study_text.table_rows(study, phase, per_area, keys) for keys in _TABLE_HALVES)
            story.append(
                pages.section(
                    f"The {phase} phase: {what}",
                    *(pages.table(_wrapped(rows), 6.5) for rows in halves),
                    _caption(
                        "Mean ± standard deviation. "
                        + text.scales_statement(study.scales[phase], phase)
                    ),
                )
            )
    pages.write_pdf(path, title, [*story, _method(study.settings.engine)], overwrite)


def _wrapped(rows: list[list[str]]) -> list[list[str]]:
    """Long headings and names would push a table off the page."""
    headings = [textwrap.fill(heading, 17) for heading in rows[0]]
    return [headings, *([textwrap.fill(row[0], 24), *row[1:]] for row in rows[1:])]
