"""Which inputs each image's result must have been made from, and whether it was."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import SILENT, Progress
from sofcview.files.checksums import fingerprint_of
from sofcview.files.model_folders import model_checksum
from sofcview.projects.library import Entry, Project, Sample
from sofcview.projects.overview import Overview, Row, SampleRows, Status
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.recipe import ImageInput, Recipe
from sofcview.projects.result import Result


def image_input(entry: Entry) -> ImageInput:
    """It looks at the file, and reads it if it was touched. A missing one counts as last seen."""
    if isinstance(entry.source, Micrograph):
        return ImageInput(entry.name, None, entry.source.checksum, None, entry.setup)
    if entry.seen.fingerprint is None or not entry.is_missing:
        entry.seen.fingerprint = fingerprint_of(entry.source, entry.seen.fingerprint)
    seen = entry.seen.fingerprint
    return ImageInput(entry.name, str(entry.source), seen.sha256, seen.beside_sha256, entry.setup)


def lenders(pooled: Sequence[Entry], siblings: Sequence[Entry]) -> list[Entry]:
    """The images of the sample, outside `pooled`, whose strokes carry over to it."""
    if not pooled[0].sample.shares_strokes or pooled[0].labels:
        return []
    own = {entry.id for entry in pooled}
    return [entry for entry in siblings if entry.setup.strokes and entry.id not in own]


def recipe_of(pooled: Sequence[Entry], siblings: Sequence[Entry], model: str) -> Recipe:
    """For one image or several of a sample. The first one's choices hold."""
    first, sample = pooled[0], pooled[0].sample
    if len({entry.labels for entry in pooled}) > 1:
        raise InputError(
            f"{sample.name}: segmented sections are pooled only with others of the same labels."
        )
    overruled = {entry.overruling_brighter for entry in pooled} - {None}
    if len(overruled) > 1:
        raise InputError(
            f"{sample.name}: its images do not have the same brighter solid, so they cannot be "
            "pooled. Set it alike, or make the odd one a sample of its own."
        )
    brighter = None if first.labels else next(iter(overruled), sample.brighter)
    return Recipe(
        tuple(map(image_input, pooled)),
        model,
        model_checksum(model),
        None if brighter is None else brighter.key,
        bool(overruled),
        first.labels,
        any(entry.insisted for entry in pooled),
        tuple(map(image_input, lenders(pooled, siblings))),
        sample.shares_strokes or len(pooled) == 1,
        choices=first.volume_choices,
    )


def overview_of(project: Project, file: ProjectFile, progress: Progress = SILENT) -> Overview:
    """It checks each result against the files and the settings as they are now."""
    samples = []
    for done, sample in enumerate(project.samples):
        progress.update(done / len(project.samples))
        entries = project.of_sample(sample)
        rows = [_row(entry, [entry], entries, project.model, file) for entry in entries]
        has_pool = len(entries) > 1 and file.last_result(sample.id) is not None
        pool = _row(sample, entries, entries, project.model, file) if has_pool else None
        samples.append(SampleRows(sample.name, sample.notes, rows, pool))
    return Overview(file.path.stem, project.notes, samples)


def _row(
    owner: Entry | Sample, pooled: list[Entry], siblings: list[Entry], model: str, file: ProjectFile
) -> Row:
    status, message, result, key = Status.WAITING, "", None, ""
    try:
        recipe = recipe_of(pooled, siblings, model)
        outcome, last = file.outcome(owner.id, key := recipe.key), file.last_result(owner.id)
    except InputError as error:
        outcome, last = str(error), None
    if isinstance(outcome, str):
        status, message = Status.FAILED, outcome
        # Reports print it, and the user's folders are nobody else's business.
        for entry in pooled:
            if isinstance(entry.source, Path):
                message = message.replace(str(entry.source), entry.name)
    elif isinstance(outcome, Result) and not outcome.solids_named:
        message = "Say which solid is the brighter one."
    elif outcome is not None:
        status, result = (
            Status.MISSING if any(e.is_missing for e in pooled) else Status.CURRENT,
            outcome,
        )
    elif last is not None and last.solids_named:
        status, message = (
            Status.STALE,
            f"Since it was analysed, {_change(last.recipe, recipe)} changed.",
        )
    name = owner.name if isinstance(owner, Entry) else f"{len(pooled)} images pooled"
    pictures = partial(file.pictures, owner.id, key)
    return Row(
        owner.id, pooled[0].sample.name, name, owner.notes, status, message, result, pictures
    )


def _change(then: Recipe, now: Recipe) -> str:
    def contents(recipe: Recipe) -> list[tuple]:
        return [(each.sha256, each.beside_sha256) for each in recipe.images]

    if contents(then) != contents(now):
        return "its file" if len(then.images) == len(now.images) == 1 else "its images"
    return "the model" if then.model_sha256 != now.model_sha256 else "its settings"
