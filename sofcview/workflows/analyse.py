"""Making a result from its recipe, for the window, for batches, and to reproduce one."""

from collections.abc import Callable, Iterator

from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.inference.prediction import Prediction
from sofcview.inference.reconstruction import reconstruct_in_stages
from sofcview.inference.structures import FittedStructures
from sofcview.projects.bench import Bench
from sofcview.projects.recipe import Recipe
from sofcview.projects.result import Analysis, Level
from sofcview.report.analysis_records import analysis_of, section_analysis
from sofcview.workflows.predict import brighter_in, predict_from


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
