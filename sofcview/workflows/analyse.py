"""Making a result from its recipe, for the window, for batches, and to reproduce one."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from sofcview.core.errors import InputError, NoPixelSizeError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, solid_named
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.files.model_folders import model_checksum
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import Prediction, predict_sample
from sofcview.inference.reconstruction import reconstruct_in_stages
from sofcview.inference.section import Section, look_at, segmented_section
from sofcview.inference.structures import FittedStructures
from sofcview.projects.bench import Bench
from sofcview.projects.recipe import ImageInput, Recipe
from sofcview.projects.result import Analysis, Level
from sofcview.report.results import analysis_of, section_analysis
from sofcview.workflows.predict import with_strokes


def brighter_in(recipe: Recipe, micrograph: Micrograph) -> Phase | None:
    if recipe.labels:
        return Phase.CERAMIC
    said = None if recipe.brighter is None else solid_named(recipe.brighter)
    return said if recipe.overrules_files else micrograph.brighter or said


def predict_from(
    recipe: Recipe,
    bench: Bench,
    progress: Progress = SILENT,
    on_section: Callable[[Section], None] | None = None,
) -> Prediction:
    """With `on_section`, which gets the first image's at once, it goes as far as it can unasked.

    Until the solids are named, the brighter one then takes the ceramic's part.
    """
    if model_checksum(recipe.model) != recipe.model_sha256:
        raise InputError(f"The model '{recipe.model}' has changed since this result was made.")
    first = bench.micrograph(recipe.images[0], recipe.labels)
    brighter, images = brighter_in(recipe, first), (*recipe.images, *recipe.painted)
    if on_section is None:
        _require_facts(first, brighter)
    sections = []
    for index, image in enumerate(images):
        part = progress.part(
            0.8 * index / len(images), 0.8 * (index + 1) / len(images), "Finding the phases"
        )
        sections.append(_unpainted(image, recipe, bench, part))
        if on_section and index == 0 and not any(each.setup.strokes for each in images):
            on_section(sections[0])
    solid, part = brighter or Phase.CERAMIC, progress.part(0.8, 1, "Learning from the strokes")
    sections = with_strokes(sections, solid, recipe.shares_strokes, part)[: len(recipe.images)]
    if on_section:
        on_section(sections[0])
    for section in sections:
        _require_pixel_size(section.micrograph)
        if brighter_in(recipe, section.micrograph) is not brighter:
            raise InputError(
                f"{section.micrograph.name} does not have the brighter solid of {first.name}, so "
                "the two cannot be pooled. Set it there, or make that image a sample of its own."
            )
    prediction = predict_sample(sections, solid, load_model(recipe.model), recipe.anyway)
    return replace(prediction, recipe=recipe)


def _unpainted(image: ImageInput, recipe: Recipe, bench: Bench, progress: Progress) -> Section:
    micrograph = bench.micrograph(image, recipe.labels)

    def look() -> tuple[Section, int]:
        if recipe.labels:
            return segmented_section(micrograph), micrograph.pixels.size
        networks = load_model(recipe.model).mapper.networks
        return look_at(micrograph, networks, recipe.cutout_seed, progress), micrograph.pixels.size

    what = recipe.labels, micrograph.layout, recipe.model_sha256, recipe.cutout_seed
    return replace(bench.remembered(image, what, look), micrograph=micrograph)


def _require_pixel_size(micrograph: Micrograph) -> None:
    if micrograph.pixel_nm is None:
        raise NoPixelSizeError(
            f"{micrograph.name}: the pixel size is not in the file. Type it in Reconstruct, or "
            "give --pixel-nm."
        )


def _require_facts(micrograph: Micrograph, brighter: Phase | None) -> None:
    _require_pixel_size(micrograph)
    if brighter is None:
        raise InputError(
            f"{micrograph.name}: say which solid is the brighter one, in Reconstruct or with "
            "--brighter. It is never guessed."
        )


def analyse_in_stages(
    prediction: Prediction,
    progress: Progress = SILENT,
    on_volume: Callable[[Volume], None] = lambda volume: None,
) -> Iterator[Analysis]:
    """At each `Level` in turn, and once more in between when the check of fit arrives."""
    recipe = prediction.recipe
    assert recipe is not None
    fitted = FittedStructures.of(prediction, recipe.choices.structure)
    is_named = brighter_in(recipe, prediction.sections[0].micrograph) is not None
    yield (analysis := section_analysis(fitted, recipe.choices.seed, is_named))
    parts = progress.later(0, 0.3), progress.later(0.3, 1)
    for found in reconstruct_in_stages(fitted, recipe.choices, *parts, on_volume=on_volume):
        yield (analysis := analysis_of(found, analysis))


def analyse(
    recipe: Recipe,
    level: Level = Level.WHOLE,
    bench: Bench | None = None,
    progress: Progress = SILENT,
) -> Analysis:
    """Make a result again from its `recipe`. The files and the model must be as they were."""
    prediction = predict_from(recipe, bench or Bench(), progress.part(0, 0.1))
    stages = analyse_in_stages(prediction, progress.part(0.1, 1))
    return next(each for each in stages if each.result.level >= level)
