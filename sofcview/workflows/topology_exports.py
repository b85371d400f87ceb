"""Writing the tables, figures and reports of an image's topology and of a study."""

import json
from collections.abc import Sequence
from itertools import count, groupby
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from reportlab.platypus import Flowable

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath, require_not_source, require_writable, writing
from sofcview.files.folders import STUDY_RESULT_FILE
from sofcview.files.tables import write_csv
from sofcview.report import pages, study_text, topology_pdf, topology_text
from sofcview.report.study_figures import CONDITION, Variable, study_figures
from sofcview.report.topology_figures import image_figures
from sofcview.topology import homcloud_engine
from sofcview.topology.analysis import Analysis
from sofcview.topology.study import Study

_PHASE_FIGURES = ("diagrams", "widths", "disorder")
_STUDY_FIGURES = (
    *("scatter", "importances", "clustering", "persistence_images_0", "persistence_images_1"),
    *("pca_0", "pca_1", "pca_0_painted", "pca_1_painted"),
)
STUDY_TABLES = {
    "features.csv": study_text.feature_table,
    "table1.csv": study_text.summary_table,
    "pairs.csv": study_text.pair_table,
}


def save_figure(figure: Figure, path: Path, overwrite: bool) -> bytes | None:
    """Gives back a PNG file's bytes."""
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"{path}: figures are written as .png or .svg.")
    with writing(path, overwrite) as partial:
        if path.suffix.lower() == ".svg":
            figure.savefig(partial, dpi=200)
            return None
        partial.write_bytes(png := pages.png_of(figure))
        return png


def pictures_of(
    figures: dict[str, Figure],
    progress: Progress,
    prefix: str | None = None,
    overwrite: bool = False,
) -> dict[str, Flowable]:
    """For a report. With `prefix`, each is also saved as PNG and SVG."""
    pictures = {}
    for index, (name, figure) in enumerate(figures.items()):
        progress.update(index / len(figures))
        png = None
        if prefix is not None:
            png = save_figure(figure, Path(f"{prefix}{name}.png"), overwrite)
            figure.set_layout_engine("none")
            save_figure(figure, Path(f"{prefix}{name}.svg"), overwrite)
        pictures[name] = pages.picture(figure, png)
    return pictures


def save_pdgm(analysis: Analysis, path: Path, overwrite: bool, progress: Progress = SILENT) -> None:
    """HomCloud's own file. A mask enters it as pixels that never join the phase."""
    filtration = analysis.landscape.distance_px * analysis.pattern.pixel
    if analysis.pattern.valid is not None:
        filtration = np.where(analysis.pattern.valid, filtration, np.inf)
    with writing(path, overwrite) as partial:
        homcloud_engine.write_pdgm(filtration, partial, progress)


def topology_files(
    folder: Path, names: Sequence[str], phases: Sequence[str], engine: str
) -> list[Path]:
    """All that `save_topology` writes for images of these names."""
    figures = ["binarisation", *(f"{phase}_{name}" for phase in phases for name in _PHASE_FIGURES)]
    endings = [
        "pairs.csv",
        "report.pdf",
        *(f"{f}.{kind}" for f in figures for kind in ("png", "svg")),
    ]
    endings += [f"{phase}.pdgm" for phase in phases if engine == "homcloud"]
    files = (folder / f"{stem}_{ending}" for stem in _stems(names) for ending in endings)
    return [folder / "features.csv", *files]


def _stems(names: Sequence[str]) -> list[str]:
    """Images of one name, from different folders, are numbered."""
    stems: dict[str, str] = {}
    for stem in (Path(name).stem for name in names):
        choices = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        free = next(choice for choice in choices if choice.casefold() not in stems)
        stems[free.casefold()] = free
    return list(stems.values())


def save_topology(
    analyses: Analysis | Sequence[Analysis],
    folder: StrPath,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> None:
    """`features.csv`, and each image's pairs, figures and report; with HomCloud, its `.pdgm`."""
    analyses, folder = [analyses] if isinstance(analyses, Analysis) else analyses, Path(folder)
    images = [list(group) for _, group in groupby(analyses, lambda analysis: analysis.pattern)]
    names, phases = [image[0].name for image in images], {each.phase for each in analyses}
    for path in topology_files(folder, names, list(phases), analyses[0].settings.engine):
        require_writable(path, overwrite)
    write_csv(folder / "features.csv", topology_text.feature_table(analyses), overwrite)
    for index, (image, stem) in enumerate(zip(images, _stems(names), strict=True)):
        part = progress.part(index / len(images), (index + 1) / len(images), "Writing the results")
        write_csv(folder / f"{stem}_pairs.csv", topology_text.pair_table(image), overwrite)
        pictures = pictures_of(image_figures(image), part, str(folder / f"{stem}_"), overwrite)
        topology_pdf.write_image_report(image, pictures, folder / f"{stem}_report.pdf", overwrite)
        for analysis in (each for each in image if each.settings.engine == "homcloud"):
            save_pdgm(analysis, folder / f"{stem}_{analysis.phase}.pdgm", overwrite, part.muted())


def study_files(folder: Path) -> list[Path]:
    """All that `save_study` may write."""
    figures = (f"figures/{name}.{kind}" for name in _STUDY_FIGURES for kind in ("png", "svg"))
    names = (STUDY_RESULT_FILE, "report.pdf", "persistence_images.npz", *STUDY_TABLES, *figures)
    return [folder / name for name in names]


def check_study_output(folder: Path, overwrite: bool, sources: Sequence[Path]) -> None:
    for path in study_files(folder):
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
) -> None:
    """`report.pdf`, `study.json`, the tables, the persistence images, and `figures/`."""
    folder = Path(folder)
    sources = [each.image.source for each in study.images if isinstance(each.image.source, Path)]
    check_study_output(folder, overwrite, sources)
    progress.part(0, 0.3, "Writing the results")
    figures = study_figures(study, axes, colour)
    with writing(folder / STUDY_RESULT_FILE, overwrite) as partial:
        partial.write_text(json.dumps(study_text.document(study), indent=1, allow_nan=False))
    for name, table in STUDY_TABLES.items():
        write_csv(folder / name, table(study), overwrite)
    with writing(folder / "persistence_images.npz", overwrite) as partial:
        zeroth, first = study.persistence_images
        np.savez(partial, images=[image.name for image in study.images], zeroth=zeroth, first=first)
    part = progress.part(0.3, 1, "Writing the results")
    pictures = pictures_of(figures, part, f"{folder / 'figures'}/", overwrite)
    topology_pdf.write_study_report(study, pictures, folder / "report.pdf", overwrite)
    for stale in (
        f"{n}.{kind}" for n in _STUDY_FIGURES if n not in figures for kind in ("png", "svg")
    ):
        (folder / "figures" / stale).unlink(missing_ok=True)
