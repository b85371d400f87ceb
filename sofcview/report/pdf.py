"""The PDF report of one reconstruction."""

import numpy as np
from reportlab.platypus import Flowable

from sofcview.core.progress import SILENT, Progress
from sofcview.descriptors.catalogue import PAPER_KEYS
from sofcview.files.access import StrPath
from sofcview.inference.prediction import Prediction
from sofcview.inference.profile import profile_of
from sofcview.inference.reconstruction import Reconstruction
from sofcview.report import figures, methods, pages, profile_text, tables
from sofcview.report.profile_figure import profile_figure


def write_report(
    reconstruction: Reconstruction,
    path: StrPath,
    overwrite: bool = False,
    view: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> None:
    """`view` is an RGB picture of the window's 3D view, to show beside the cut-away cube."""
    prediction, volume = reconstruction.prediction, reconstruction.volume
    names = ", ".join(section.micrograph.name for section in prediction.sections)
    title = "3D anode from a simulated image" if prediction.simulated else "3D anode reconstruction"
    story = [
        *pages.masthead(title, names),
        pages.text(methods.solids_statement(prediction)),
        *(pages.text(notice.message, pages.NOTICE) for notice in reconstruction.notices()),
        pages.section(
            "Descriptors",
            pages.table(
                tables.descriptor_rows(reconstruction.descriptors, sources=reconstruction.sources),
                6.8,
            ),
            pages.picture(figures.descriptor_figure(reconstruction.descriptors.only(PAPER_KEYS))),
            pages.text(tables.descriptor_caption(reconstruction), pages.CAPTION),
            pages.text(tables.descriptor_advice(reconstruction.more_images), pages.CAPTION),
        ),
    ]
    progress.update(0.25)
    caption = (
        f"One realisation: {volume.size_text}, with a corner cut away."
        f"{'' if view is None else ' On the right, the view from the window.'}"
    )
    story.append(
        pages.section(
            "Volume",
            pages.picture(figures.volume_figure(volume, view)),
            pages.text(caption, pages.CAPTION),
        )
    )
    story.append(_fit_section(reconstruction))
    if not prediction.pores_only:
        rows = tables.parameter_rows(prediction.parameters)
        story.append(pages.section("Parameters of the random fields", pages.table(rows)))
    story += image_sections(prediction, progress.part(0.5, 0.9))
    paragraphs = map(pages.text, methods.method_paragraphs(reconstruction))
    story.append(pages.section("How these numbers were obtained", *paragraphs))
    progress.update(0.9)
    pages.write_pdf(path, title, story, overwrite)


def _fit_section(reconstruction: Reconstruction) -> Flowable:
    fitted, fit = reconstruction.structures, reconstruction.fit
    content = [
        pages.text(f"{methods.structure_statement(fitted)} {methods.anisotropy_statement(fitted)}")
    ]
    if fit is not None:
        curves = figures.curves_figure(
            fit.measured_curves, fit.predicted_curves, ("Image", "Prediction")
        )
        content += [
            pages.picture(figures.pair_figure([fit.measured, fit.simulated], fit.pixel_nm)),
            pages.text(methods.fit_caption(fit), pages.CAPTION),
            pages.picture(curves),
        ]
    return pages.section("Check of fit", *content)


def image_sections(prediction: Prediction, progress: Progress) -> list[Flowable]:
    """Each image with its phase map, and its profile if it has a line."""
    story = []
    for index, section in enumerate(prediction.sections):
        progress.update(index / len(prediction.sections))
        image = section.micrograph
        figure = figures.image_figure(
            image.analysed, prediction.phase_map(index), section.pixel_nm, image.excluded
        )
        caption = pages.text(methods.image_statement(prediction, index), pages.CAPTION)
        story.append(pages.section("Image and phase map", pages.picture(figure), caption))
        if index == 0 and image.setup.profile_line is not None:
            figure = profile_figure(
                profile_of(prediction, image.setup.profile_line), with_warnings=False
            )
            caption = pages.text(profile_text.METHOD, pages.CAPTION)
            story.append(pages.section("Profile", pages.picture(figure), caption))
    return story
