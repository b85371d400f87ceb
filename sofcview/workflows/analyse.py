"""Making a result from its recipe, for the window, for batches, and to reproduce one."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, solid_named
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.files.checksums import fingerprint_of
from sofcview.files.images import read_image
from sofcview.files.model_folders import model_checksum
from sofcview.files.phase_maps import read_section
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import Prediction, predict_sample
from sofcview.inference.reconstruction import reconstruct_in_stages
from sofcview.inference.section import Section, look_at, missing_pixel_size, segmented_section
from sofcview.inference.structures import FittedStructures
from sofcview.projects.recipe import ImageInput, Recipe
from sofcview.projects.result import Analysis, Level
from sofcview.report.results import analysis_of, section_analysis
from sofcview.workflows.predict import with_strokes

Kept = TypeVar("Kept")


@dataclass
class Bench:
    """Where a recipe's images come from. It can remember the last ones, and what was seen in them."""

    # By checksum, those that are no files.
    in_memory: Mapping[str, Micrograph] = field(default_factory=dict)
    remembered_pixels: int = 0
    _kept: OrderedDict[tuple, tuple[Any, int]] = field(default_factory=OrderedDict)

    def __post_init__(self) -> None:
        self._lock = Lock()

    def micrograph(self, image: ImageInput, recipe: Recipe) -> Micrograph:
        if image.path is None:
            if image.sha256 not in self.in_memory:
                raise InputError(f"{image.name} was never a file, so it cannot be read again.")
            return self.in_memory[image.sha256].with_setup(image.setup)
        path, frame = Path(image.path), ImageSetup(image.setup.frame)

        def read() -> tuple[Micrograph, int]:
            found = (
                read_section(path, dict(recipe.labels), setup=frame)
                if recipe.labels
                else read_image(path, setup=frame)
            )
            now = fingerprint_of(path)
            if (now.sha256, now.beside_sha256) != (image.sha256, image.beside_sha256):
                raise InputError(f"{path}: the file has changed.")
            return found, found.pixels.size

        return self._remembered(_identity(image, recipe), read).with_setup(image.setup)

    def section(self, image: ImageInput, recipe: Recipe, progress: Progress) -> Section:
        """Before any painting."""
        micrograph = self.micrograph(image, recipe)

        def look() -> tuple[Section, int]:
            if recipe.labels:
                return segmented_section(micrograph), micrograph.pixels.size
            networks = load_model(recipe.model).mapper.networks
            return look_at(
                micrograph, networks, recipe.cutout_seed, progress
            ), micrograph.pixels.size

        key = (
            *_identity(image, recipe),
            micrograph.layout,
            recipe.model_sha256,
            recipe.cutout_seed,
        )
        return replace(self._remembered(key, look), micrograph=micrograph)

    def _remembered(self, key: tuple, make: Callable[[], tuple[Kept, int]]) -> Kept:
        with self._lock:
            known = self._kept.get(key)
        made, pixels = known or make()
        if self.remembered_pixels:
            with self._lock:
                self._kept[key] = made, pixels
                self._kept.move_to_end(key)
                # The latest picture and its section stay, however large.
                while (
                    len(self._kept) > 2
                    and sum(n for _, n in self._kept.values()) > self.remembered_pixels
                ):
                    self._kept.popitem(last=False)
        return made


def _identity(image: ImageInput, recipe: Recipe) -> tuple:
    return image.name, image.sha256, image.beside_sha256, image.setup.frame, recipe.labels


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
    first = bench.micrograph(recipe.images[0], recipe)
    brighter, images = brighter_in(recipe, first), (*recipe.images, *recipe.painted)
    if on_section is None:
        _require_facts(first, brighter)
    sections = []
    for index, image in enumerate(images):
        part = progress.part(
            0.8 * index / len(images), 0.8 * (index + 1) / len(images), "Finding the phases"
        )
        sections.append(bench.section(image, recipe, part))
        if on_section and index == 0 and not any(each.setup.strokes for each in images):
            on_section(sections[0])
    solid, part = brighter or Phase.CERAMIC, progress.part(0.8, 1, "Learning from the strokes")
    sections = with_strokes(sections, solid, recipe.shares_strokes, part)[: len(recipe.images)]
    if on_section:
        on_section(sections[0])
    for section in sections:
        if section.micrograph.pixel_nm is None:
            raise missing_pixel_size(section.micrograph)
        if brighter_in(recipe, section.micrograph) is not brighter:
            raise InputError(
                f"{section.micrograph.name} does not have the brighter solid of {first.name}, so "
                "the two cannot be pooled. Set it there, or make that image a sample of its own."
            )
    prediction = predict_sample(sections, solid, load_model(recipe.model), recipe.anyway)
    return replace(prediction, recipe=recipe)


def _require_facts(micrograph: Micrograph, brighter: Phase | None) -> None:
    if micrograph.pixel_nm is None:
        raise missing_pixel_size(micrograph)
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
