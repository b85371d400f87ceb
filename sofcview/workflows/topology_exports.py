"""Writing the tables, figures and reports of an image's topology and of a study."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath, require_not_source, require_writable, writing
from sofcview.files.folders import STUDY_RESULT_FILE
from sofcview.files.tables import write_csv
from sofcview.report import drawing, study_text, topology_text
from sofcview.report.document import Document
from sofcview.report.study_figures import CONDITION, Variable
from sofcview.report.topology_report import study_document, topology_document
from sofcview.topology import homcloud_engine
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.study import Study
from sofcview.workflows.reports import file_stems, save_figure, save_report

_PHASE_FIGURES = ("diagrams", "widths", "disorder")
_STUDY_FIGURES = (
    *("scatter", "trend", "importances", "clustering", "groups"),
    *("persistence_images_0", "persistence_images_1"),
    *("pca_0", "pca_1", "pca_0_painted", "pca_1_painted"),
)
STUDY_TABLES = {
    "features.csv": study_text.feature_table,
    "table1.csv": study_text.summary_table,
    "pairs.csv": study_text.pair_table,
}


def _save_pictures(document: Document, prefix: str, overwrite: bool, progress: Progress) -> None:
    """Each as PNG and SVG, as the report shows it."""
    for index, picture in enumerate(document.pictures):
        progress.update(index / len(document.pictures))
        with writing(Path(f"{prefix}{picture.name}.png"), overwrite) as partial:
            partial.write_bytes(drawing.encoded(picture.pixels))
        save_figure(
            picture.figure, Path(f"{prefix}{picture.name}.svg"), overwrite, drawing.REPORT_DPI
        )


def _reports(also: Sequence[str]) -> list[str]:
    return [f"report.{kind}" for kind in dict.fromkeys(("pdf", *also))]


def save_pdgm(
    analysis: TopologyAnalysis, path: Path, overwrite: bool, progress: Progress = SILENT
) -> None:
    """HomCloud's own file. A mask enters it as pixels that never join the phase."""
    filtration = analysis.landscape.distance_px * analysis.pattern.pixel
    if analysis.pattern.valid is not None:
        filtration = np.where(analysis.pattern.valid, filtration, np.inf)
    with writing(path, overwrite) as partial:
        homcloud_engine.write_pdgm(filtration, partial, progress)


def topology_files(
    folder: Path, names: Sequence[str], phases: Sequence[str], engine: str, also: Sequence[str] = ()
) -> list[Path]:
    """All that `save_topology` writes for images of these names."""
    figures = ["binarisation", *(f"{phase}_{name}" for phase in phases for name in _PHASE_FIGURES)]
    endings = [
        "pairs.csv",
        *_reports(also),
        *(f"{f}.{kind}" for f in figures for kind in ("png", "svg")),
    ]
    endings += [f"{phase}.pdgm" for phase in phases if engine == "homcloud"]
    files = (folder / f"{stem}_{ending}" for stem in image_stems(names) for ending in endings)
    return [folder / "features.csv", *files]


def image_stems(names: Sequence[str]) -> list[str]:
    """Images of one name, from different folders, are numbered."""
    return file_stems(Path(name).stem for name in names)


def save_topology(
    analyses: TopologyAnalysis | Sequence[TopologyAnalysis],
    folder: StrPath,
    overwrite: bool = False,
    progress: Progress = SILENT,
    *,
    also: Sequence[str] = (),
    commands: Sequence[Sequence[str]] = (),
) -> None:
    """`features.csv`, and each image's pairs, figures and report; with HomCloud, its `.pdgm`.

    `also` may name "html" and "xlsx", for reports beside the PDF. `commands` has the arguments
    that repeat each image, for the record.
    """
    analyses, folder = (
        [analyses] if isinstance(analyses, TopologyAnalysis) else analyses,
        Path(folder),
    )
    images = [list(group) for _, group in groupby(analyses, lambda analysis: analysis.pattern)]
    names, phases = [image[0].name for image in images], {each.phase for each in analyses}
    for path in topology_files(folder, names, list(phases), analyses[0].settings.engine, also):
        require_writable(path, overwrite)
    write_csv(folder / "features.csv", topology_text.feature_table(analyses), overwrite)
    for index, (image, stem) in enumerate(zip(images, image_stems(names), strict=True)):
        part = progress.part(index / len(images), (index + 1) / len(images), "Writing the results")
        write_csv(folder / f"{stem}_pairs.csv", topology_text.pair_table(image), overwrite)
        document = topology_document(image, commands[index] if commands else ())
        _save_pictures(document, str(folder / f"{stem}_"), overwrite, part)
        for name in _reports(also):
            save_report(document, folder / f"{stem}_{name}", overwrite, progress=part.muted())
        for analysis in (each for each in image if each.settings.engine == "homcloud"):
            save_pdgm(analysis, folder / f"{stem}_{analysis.phase}.pdgm", overwrite, part.muted())


def study_files(folder: Path, also: Sequence[str] = ()) -> list[Path]:
    """All that `save_study` may write."""
    figures = (f"figures/{name}.{kind}" for name in _STUDY_FIGURES for kind in ("png", "svg"))
    names = (STUDY_RESULT_FILE, *_reports(also), "persistence_images.npz", *STUDY_TABLES, *figures)
    return [folder / name for name in names]


def check_study_output(
    folder: Path, overwrite: bool, sources: Sequence[Path], also: Sequence[str] = ()
) -> None:
    for path in study_files(folder, also):
        require_not_source(path, sources)
        require_writable(path, overwrite)
    if any(source.parent.resolve() == folder.resolve() for source in sources):
        raise InputError(
            f"{folder}: it holds the study's inputs; give the results their own folder."
        )


def save_study(
    study: Study,
    folder: StrPath,
    overwrite: bool = False,
    progress: Progress = SILENT,
    *,
    axes: tuple[Variable, ...] | None = None,
    colour: Variable = CONDITION,
    also: Sequence[str] = (),
) -> None:
    """`report.pdf`, `study.json`, the tables, the persistence images, and `figures/`.

    `also` may name "html" and "xlsx", for reports beside the PDF.
    """
    folder = Path(folder)
    document = study_document(study, axes, colour)
    sources = [each.image.source for each in study.images if isinstance(each.image.source, Path)]
    check_study_output(folder, overwrite, sources, also)
    for path in study_files(folder, also):
        require_not_source(path, document.inputs)
    progress.part(0, 0.3, "Writing the results")
    with writing(folder / STUDY_RESULT_FILE, overwrite) as partial:
        partial.write_text(json.dumps(study_text.document(study), indent=1, allow_nan=False))
    for name, table in STUDY_TABLES.items():
        write_csv(folder / name, table(study), overwrite)
    with writing(folder / "persistence_images.npz", overwrite) as partial:
        np.savez(partial, **study_text.persistence_arrays(study))
    part = progress.part(0.3, 1, "Writing the results")
    _save_pictures(document, f"{folder / 'figures'}/", overwrite, part)
    for name in _reports(also):
        save_report(document, folder / name, overwrite, progress=part.muted())
    for stale in set(_STUDY_FIGURES) - {picture.name for picture in document.pictures}:
        for kind in ("png", "svg"):
            (folder / "figures" / f"{stale}.{kind}").unlink(missing_ok=True)
