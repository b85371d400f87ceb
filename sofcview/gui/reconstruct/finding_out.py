"""Reconstruct's background work. It imports the science late, since the window opens without it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sofcview.core.errors import Cancelled, InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import solid_named
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.projects.bench import Bench
from sofcview.projects.library import Entry
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.provenance import image_input, recipe_of
from sofcview.projects.recipe import Recipe
from sofcview.projects.result import Analysis, Level, Result

if TYPE_CHECKING:
    from sofcview.inference.prediction import Prediction
    from sofcview.inference.section import Section

# Someone who steps on sooner wanted only the stored result, and no more is worked out.
_GLANCE_S = 0.3


@dataclass(frozen=True)
class Findings:
    """Filled in from the top down, as each step finishes or comes from the project."""

    micrograph: Micrograph | None = None
    # The file is gone, and `micrograph` is the small picture that its result holds.
    is_missing: bool = False
    # The phase map, ahead of any number.
    section: "Section | None" = None
    analysis: Analysis | None = None
    # Which of the analysis's images is the one on show.
    place: int = 0
    # All of it, of which the analysis holds a corner.
    volume: Volume | None = None
    finished: bool = False
    failure: BaseException | None = None

    @property
    def result(self) -> Result | None:
        return self.analysis.result if self.analysis else None

    @property
    def has_outcome(self) -> bool:
        is_cancelled = isinstance(self.failure, Cancelled)
        return bool(self.analysis or self.finished or (self.failure and not is_cancelled))


class Request:
    """It holds copies, since the user may change the entries while a job runs."""

    def __init__(
        self,
        shown: Entry,
        pooled: list[Entry],
        siblings: list[Entry],
        model: str,
        file: ProjectFile,
        bench: Bench,
        on_kept: Callable[[], None],
    ) -> None:
        self.place, self.owner = (
            pooled.index(shown),
            shown.sample.id if len(pooled) > 1 else shown.id,
        )
        self.pooled = [entry.copy() for entry in pooled]
        self._painted = [entry.copy() for entry in siblings if entry.setup.strokes]
        self._model, self.file, self.bench, self._on_kept = model, file, bench, on_kept

    def recipe(self) -> Recipe:
        return recipe_of(self.pooled, self._painted, self._model)

    def micrograph(self) -> Micrograph:
        shown = self.pooled[self.place]
        return self.bench.micrograph(image_input(shown), shown.labels)

    def stored(self, recipe: Recipe) -> Analysis | None:
        result = self.file.outcome(self.owner, recipe.key)
        if not isinstance(result, Result):
            return None

        def load() -> tuple[Analysis, int]:
            pictures = self.file.pictures(self.owner, recipe.key)
            pixels = pictures.corner.labels.size + sum(each.phases.size for each in pictures.images)
            return Analysis(result, pictures), pixels

        # What is remembered holds the result, so no other can take its id.
        return self.bench.remembered(recipe.images[0], ("stored", id(result)), load)

    def keep(self, recipe: Recipe, found: Analysis | str) -> None:
        # The autosave tells the user of a full disk; the result can still be looked at.
        with suppress(InputError):
            self.file.keep(self.owner, recipe.key, found)
            self._on_kept()

    def predict(self, progress: Progress) -> "Prediction":
        from sofcview.workflows.predict import predict_from

        return predict_from(self.recipe(), self.bench, progress, lambda _: None)


def find_out(request: Request, progress: Progress, tell: Callable[..., None]) -> None:
    """`tell` gets the fields of `Findings` as they are found."""
    from sofcview.workflows.analyse import analyse_in_stages
    from sofcview.workflows.predict import predict_from

    is_gone, stored = request.pooled[request.place].is_missing, None
    picture = {} if is_gone else {"micrograph": request.micrograph()}
    try:
        stored = request.stored(recipe := request.recipe())
    finally:
        # With a stored result the picture waits for it, so that the window is painted once.
        if stored is None:
            tell(**picture)
    if stored is not None:
        is_final = stored.result.level is Level.WHOLE or any(e.is_missing for e in request.pooled)
        picture = picture or {"micrograph": _stand_in(stored, request.place)}
        tell(**picture, is_missing=is_gone, analysis=stored, place=request.place, finished=is_final)
        if is_final or progress.cancelled.wait(_GLANCE_S):
            return

    def show_map(section: "Section") -> None:
        if request.place == 0:
            tell(section=section)

    try:
        prediction = predict_from(recipe, request.bench, progress.part(0, 0.1), show_map)
    except InputError as error:
        request.keep(recipe, str(error))
        raise
    for analysis in analyse_in_stages(
        prediction, progress.part(0.1, 1), lambda volume: tell(volume=volume)
    ):
        if stored is None or analysis.result.level > stored.result.level:
            tell(analysis=analysis, place=request.place)
            request.keep(recipe, analysis)
    tell(finished=True)


def prepare(requests: list[Request], progress: Progress) -> None:
    """Read these images and their results, and take those that are new as far as a section goes."""
    from sofcview.workflows.analyse import analyse_in_stages

    for done, request in enumerate(requests):
        part = progress.part(done / len(requests), (done + 1) / len(requests))
        # Whatever is wrong with one is said when the user gets to it.
        with suppress(InputError):
            request.micrograph()
            request.stored(recipe := request.recipe())
            if len(request.pooled) == 1 and request.file.outcome(request.owner, recipe.key) is None:
                prediction = request.predict(Progress(cancelled=part.cancelled))
                request.keep(recipe, next(analyse_in_stages(prediction)))


def whole_volume(prediction: "Prediction", progress: Progress) -> Volume:
    from sofcview.inference.reconstruction import predicted_volume
    from sofcview.inference.structures import FittedStructures

    assert prediction.recipe is not None
    choices = prediction.recipe.choices
    return predicted_volume(FittedStructures.of(prediction, choices.structure), choices, progress)


def _stand_in(stored: Analysis, place: int) -> Micrograph:
    pictures, result = stored.pictures.images[place], stored.result
    brighter = None if result.brighter is None else solid_named(result.brighter)
    name, source = result.images[place].name, "of the picture in the project"
    return Micrograph(
        pictures.greys, pictures.grey_pixel_nm, name, source, brighter, result.simulated
    )
