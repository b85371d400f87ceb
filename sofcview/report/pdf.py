"""The PDF report of one reconstruction."""

import numpy as np

from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath
from sofcview.inference.reconstruction import Reconstruction
from sofcview.report import figures, methods, pages, tables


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
            pages.table(tables.descriptor_rows(reconstruction.descriptors)),
            pages.picture(figures.descriptor_figure(reconstruction.descriptors)),
            pages.text(tables.descriptor_caption(reconstruction), pages.CAPTION),
            pages.text(tables.descriptor_advice(reconstruction.more_images), pages.CAPTION),
        ),
    ]
    progress.update(0.25)
    side = len(volume.labels)
    caption = (
        f"One realisation: {side}³ voxels of {volume.voxel_nm:.4g} nm, with a corner cut away."
        f"{'' if view is None else ' On the right, the view from the window.'}"
    )
    story.append(
        pages.section(
            "Volume",
            pages.picture(figures.volume_figure(volume, view)),
            pages.text(caption, pages.CAPTION),
        )
    )
    story.append(
        pages.section("Model parameters", pages.table(tables.parameter_rows(prediction.parameters)))
    )
    for index, section in enumerate(prediction.sections):
        progress.update(0.5 + 0.4 * index / len(prediction.sections))
        pixels, phases = section.micrograph.analysed, prediction.phase_map(index)
        picture = pages.picture(figures.image_figure(pixels, phases, section.pixel_nm))
        story.append(
            pages.section(
                "Image and phase map",
                picture,
                pages.text(methods.image_statement(prediction, index), pages.CAPTION),
            )
        )
    paragraphs = map(pages.text, methods.method_paragraphs(reconstruction))
    story.append(pages.section("How these numbers were obtained", *paragraphs))
    progress.update(0.9)
    pages.write_pdf(path, title, story, overwrite)
