"""Analysing a project's images. Each result is kept at once, so a stopped batch carries on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from sofcview.core.errors import Cancelled, InputError, describe_failure
from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import solid_named
from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath
from sofcview.files.folders import sections_in, visible_entries
from sofcview.files.labels import LabelValues, label_pairs
from sofcview.files.model_folders import find_model
from sofcview.projects.bench import Bench, images_in_memory
from sofcview.projects.library import Entry, Project
from sofcview.projects.overview import Overview
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.provenance import overview_of, recipe_of
from sofcview.projects.recipe import Recipe
from sofcview.projects.result import Analysis, Level, Result
from sofcview.projects.state import encode_state
from sofcview.workflows.analyse import analyse
from sofcview.workflows.workers import run_tasks

_DEEPEST_FOLDERS = 3


@dataclass(frozen=True)
class Levels:
    """How far to take each image, and each sample's images pooled. `None` is not at all."""

    images: Level | None = Level.SECTION
    pools: Level | None = None


def batch(
    project: StrPath,
    images: Iterable[StrPath] = (),
    *,
    level: str = "section",
    pool: bool = False,
    setup: ImageSetup | None = None,
    brighter: str | None = None,
    labels: LabelValues | None = None,
    model: str | None = None,
    anyway: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> Overview:
    """Add the images to the project file, which is made if need be, and analyse what is new.

    Each folder that holds images is a sample. `setup`, `brighter`, `labels` and `anyway` apply to
    the images given or, if none are, to all. `level` is "section", "quick" or "whole". `pool` also
    gives each sample one whole result from all its images.
    """
    if level.upper() not in Level.__members__:
        raise InputError(f"'{level}' is not a level; use section, quick or whole.")
    paths, path = (
        [found for each in images for found in _images_at(Path(each).absolute())],
        Path(project),
    )
    if not path.exists() and not paths:
        raise InputError(f"{path}: no such project; give the images for a new one.")
    if model is not None:
        find_model(model)
    file = ProjectFile(path) if path.exists() else ProjectFile.create(path, Project())
    loaded = file.load().project
    stored, _ = encode_state(loaded, file.path.parent)

    def save_if_changed() -> None:
        """A window that has the project open can then go on saving it."""
        if encode_state(loaded, file.path.parent)[0] != stored:
            file.save(loaded)

    loaded.model = model or loaded.model
    given = {
        key: value
        for key, value in vars(setup or ImageSetup()).items()
        if value != getattr(ImageSetup, key)
    }
    if "pixel_nm" in given or "scale_bar" in given:
        given = {"pixel_nm": None, "scale_bar": None} | given
    for entry in [loaded.add(each) for each in paths] or loaded.entries:
        entry.setup, entry.insisted = replace(entry.setup, **given), entry.insisted or anyway
        entry.labels = label_pairs(labels) or entry.labels
        if brighter is not None:
            entry.sample.brighter = solid_named(brighter)
    save_if_changed()
    levels = Levels(Level[level.upper()], Level.WHOLE if pool else None)
    run_batch(loaded, file, levels, progress, workers, scheduler, on_planned=save_if_changed)
    return overview_of(loaded, file)


def open_project(path: StrPath, progress: Progress = SILENT) -> Overview:
    """Its images and results, each checked against the files as they are now."""
    file = ProjectFile(Path(path))
    return overview_of(file.load().project, file, progress)


def _images_at(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    found = [*_images_under(path, _DEEPEST_FOLDERS)] if path.is_dir() else [path]
    if not found:
        raise InputError(f"{path}: there are no images in this folder.")
    return found


def _images_under(folder: Path, depth: int) -> Iterator[Path]:
    yield from sections_in(folder)
    for each in visible_entries(folder) if depth else ():
        if each.is_dir():
            yield from _images_under(each, depth - 1)


def run_batch(
    project: Project,
    file: ProjectFile,
    levels: Levels,
    progress: Progress = SILENT,
    workers: int | None = None,
    scheduler: str | None = None,
    on_planned: Callable[[], None] = lambda: None,
    on_kept: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """What failed before is tried again. `on_planned` is called once the checksums are known."""
    owners, tasks = [], []
    for done, (owner, pooled, level) in enumerate(wanted := list(_wanted(project, levels))):
        progress.part(0.02 * done / len(wanted), 1, "Checking the files")
        try:
            recipe = recipe_of(pooled, project.of_sample(pooled[0].sample), project.model)
        except InputError:
            # The overview meets the same error, and shows it.
            continue
        known = file.outcome(owner, recipe.key)
        if not (isinstance(known, Result) and known.level >= level and known.solids_named):
            owners.append(owner)
            tasks.append((recipe, level))
    on_planned()
    kept = count(1)

    def keep(index: int, found: Analysis | str) -> None:
        file.keep(owners[index], tasks[index][0].key, found)
        on_kept(next(kept), len(tasks))

    task = partial(_attempt, tasks, images_in_memory(project.entries))
    # A whole volume fills every core, and gigabytes, by itself.
    workers = workers or (1 if any(level > Level.SECTION for _, level in tasks) else None)
    run_tasks(
        task,
        range(len(tasks)),
        keep,
        progress.part(0.02, 1, "Analysing"),
        workers,
        scheduler,
    )


def _wanted(project: Project, levels: Levels) -> Iterator[tuple[str, list[Entry], Level]]:
    if levels.images is not None:
        yield from ((entry.id, [entry], levels.images) for entry in project.entries)
    if levels.pools is not None:
        for sample in project.samples:
            entries = project.of_sample(sample)
            yield sample.id if len(entries) > 1 else entries[0].id, entries, levels.pools


def _attempt(
    tasks: Sequence[tuple[Recipe, Level]],
    simulated: list[Micrograph],
    index: int,
    progress: Progress = SILENT,
) -> Analysis | str:
    try:
        return analyse(*tasks[index], Bench(simulated), progress)
    except Cancelled:
        raise
    # Whatever goes wrong with one file must not cost the others.
    except Exception as error:
        return describe_failure(error)
