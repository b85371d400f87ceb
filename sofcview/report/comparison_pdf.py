"""The PDF report of a comparison."""

import numpy as np
from reportlab.platypus import Flowable

from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath
from sofcview.inference.comparison import Comparison
from sofcview.report import comparison_text, figures, methods, pages, pdf, tables
from sofcview.report.comparison_text import LETTERS


def write_comparison(
    comparison: Comparison, path: StrPath, overwrite: bool = False, progress: Progress = SILENT
) -> None:
    first, second = comparison.sides
    titles = [
        comparison_text.side_title(*pair) for pair in zip(LETTERS, comparison.sides, strict=True)
    ]
    shared = np.minimum(first.volume.labels.shape, second.volume.labels.shape).tolist()
    corners = [side.volume.corner(shared) for side in comparison.sides]
    story: list[Flowable] = [
        *pages.masthead("Comparison of two anodes", f"{first.name} and {second.name}"),
        *map(pages.text, titles),
        *(pages.text(notice.message, pages.NOTICE) for notice in comparison.notices()),
        pages.text("Differences", pages.HEADING),
        pages.table(comparison_text.difference_rows(comparison), 6.5),
        pages.text(comparison_text.comparison_caption(comparison), pages.CAPTION),
    ]
    progress.update(0.1)
    slices = [each.labels[len(each.labels) // 2] for each in corners]
    story.append(
        pages.section(
            "Volumes and middle slices",
            pages.picture(figures.volumes_figure(corners, LETTERS)),
            pages.picture(figures.pair_figure(slices, comparison.voxel_nm, LETTERS)),
            pages.text(
                f"The same part of each, at one scale: {corners[0].size_text}.", pages.CAPTION
            ),
        )
    )
    progress.update(0.5)
    if first.distributions and second.distributions:
        curves = figures.curves_figure(first.distributions, second.distributions, LETTERS)
        story.append(pages.section("Distributions", pages.picture(curves)))
    paragraphs = []
    for title, side in zip(titles, comparison.sides, strict=True):
        if (found := side.reconstruction) is None:
            paragraphs.append(f"{title}. Measured on {side.volume.size_text}.")
            continue
        story += pdf.image_sections(found.prediction, progress.part(0.7, 0.9))
        by_stereology = [
            d.plural for d in found.descriptors if found.sources[d.key].name == "STEREOLOGY"
        ]
        paragraphs.append(
            f"{title}. {methods.prediction_paragraph(found)} {tables.descriptor_caption(found)} "
            f"From stereology: {', '.join(by_stereology) or 'nothing'}; the rest is from the model."
        )
    paragraphs.append(methods.definitions(comparison.differences))
    story.append(pages.section("How these numbers were obtained", *map(pages.text, paragraphs)))
    pages.write_pdf(path, "Comparison of two anodes", story, overwrite)
