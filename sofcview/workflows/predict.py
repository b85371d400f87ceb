"""From image files to a prediction: as a caller gives them, or as a `Recipe` records them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sofcview.core.errors import InputError, NoPixelSizeError
from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, class_of_phase, solid_named
from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath
from sofcview.files.checksums import fingerprint_of
from sofcview.files.images import read_image
from sofcview.files.labels import LabelValues, label_pairs
from sofcview.files.model_folders import DEFAULT_MODEL, model_checksum
from sofcview.files.phase_maps import read_section
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import Prediction, predict_sample
from sofcview.inference.section import Section, look_at, segmented_section
from sofcview.inference.shape_verdict import ShapeVerdict
from sofcview.inference.strokes import Stroke
from sofcview.inference.suitability import require_analysable
from sofcview.projects.bench import Bench
from sofcview.projects.recipe import ImageInput, Recipe

ImageSource = StrPath | Micrograph


def predict(
    images: ImageSource | Sequence[ImageSource],
    *,
    pixel_nm: float | None = None,
    brighter: str | Phase | None = None,
    labels: LabelValues | None = None,
    model: StrPath = DEFAULT_MODEL,
    seed: int = 0,
    anyway: bool = False,
    setup: ImageSetup | Sequence[ImageSetup] | None = None,
    painted: Sequence[Micrograph | tuple[StrPath, ImageSetup]] = (),
    share_strokes: bool = True,
    progress: Progress = SILENT,
) -> Prediction:
    """The model's parameters and the phase map, from one image or several of one sample.

    `pixel_nm` and `brighter` ("nickel" or "ceramic") are needed unless the files hold them. With
    `labels`, such as `{"pore": 0, "nickel": 255, "ceramic": 128}`, the files are sections that are
    already segmented. `anyway` gives numbers for an image that would be turned away.

    One `setup` holds for every image, except that its strokes lie on the first; or give one for
    each. Strokes carry over to all the images, unless not `share_strokes`, and so do those of the
    images in `painted`, which are not pooled.
    """
    sources = [images] if isinstance(images, str | PathLike | Micrograph) else list(images)
    if not sources:
        raise InputError("No image was given.")
    if setup is None or isinstance(setup, ImageSetup):
        setups = [setup, *[setup and replace(setup, strokes=())] * (len(sources) - 1)]
    elif len(setups := [*setup]) != len(sources):
        raise InputError(f"There are {len(sources)} images, but {len(setups)} setups.")
    given = [
        *zip(sources, setups, strict=True),
        *((p, None) if isinstance(p, Micrograph) else p for p in painted),
    ]
    micrographs = [_open(source, pixel_nm, labels, own) for source, own in given]
    if labels is not None and any(each.setup.strokes for each in micrographs):
        raise InputError("Sections that are already segmented cannot be painted.")
    inputs = tuple(
        _input(source, each) for (source, _), each in zip(given, micrographs, strict=True)
    )
    said = None if brighter is None or labels else solid_named(brighter).key
    recipe = Recipe(
        inputs[: len(sources)],
        str(model),
        model_checksum(model),
        brighter=said,
        overrules_files=said is not None,
        labels=label_pairs(labels),
        anyway=anyway,
        painted=inputs[len(sources) :],
        shares_strokes=share_strokes,
        cutout_seed=seed,
    )
    return ShapeVerdict.of(_predict(recipe, micrographs, Bench(), progress)).prediction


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
    images = (*recipe.images, *recipe.painted)
    micrographs = [bench.micrograph(image, recipe.labels) for image in images]
    return _predict(recipe, micrographs, bench, progress, on_section)


def brighter_in(recipe: Recipe, micrograph: Micrograph) -> Phase | None:
    if recipe.labels:
        return Phase.CERAMIC
    said = None if recipe.brighter is None else solid_named(recipe.brighter)
    return said if recipe.overrules_files else micrograph.brighter or said


def _predict(
    recipe: Recipe,
    micrographs: list[Micrograph],
    bench: Bench,
    progress: Progress,
    on_section: Callable[[Section], None] | None = None,
) -> Prediction:
    """`micrographs` are the recipe's images, and then those that only lend their strokes."""
    images, pooled = (*recipe.images, *recipe.painted), micrographs[: len(recipe.images)]
    if on_section is None:
        _require_facts(recipe, pooled, named=True)
    sections, step = [], 0.8 / len(images)
    for index, (image, micrograph) in enumerate(zip(images, micrographs, strict=True)):
        part = progress.part(index * step, (index + 1) * step, "Finding the phases")
        sections.append(_unpainted(image, micrograph, recipe, bench, part))
        if on_section and index == 0 and not any(each.setup.strokes for each in images):
            on_section(sections[0])
    brighter = brighter_in(recipe, pooled[0]) or Phase.CERAMIC
    part = progress.part(0.8, 1, "Learning from the strokes")
    sections = _with_strokes(sections, brighter, recipe.shares_strokes, part)[: len(pooled)]
    if on_section:
        on_section(sections[0])
        _require_facts(recipe, pooled, named=False)
    prediction = predict_sample(sections, brighter, load_model(recipe.model), recipe.anyway)
    return replace(prediction, recipe=recipe)


def _require_facts(recipe: Recipe, pooled: list[Micrograph], named: bool) -> None:
    """`named` also asks that someone has said which solid is the brighter."""
    for micrograph in pooled:
        if micrograph.pixel_nm is None:
            doubts = (n.message for n in micrograph.notices if n.name == "unusable_calibration")
            cause = next(doubts, f"{micrograph.name}: the pixel size is not in the file.")
            raise NoPixelSizeError(cause)
        if named and brighter_in(recipe, micrograph) is None:
            raise InputError(
                f"{micrograph.name}: say which solid is the brighter one, in Reconstruct or with "
                "--brighter nickel or --brighter ceramic. It is never guessed."
            )
        if brighter_in(recipe, micrograph) is not brighter_in(recipe, pooled[0]):
            raise InputError(
                f"{micrograph.name} does not have the brighter solid of {pooled[0].name}, so the "
                "two cannot be pooled. Set it alike (--brighter), or keep the two apart."
            )


def _unpainted(
    image: ImageInput, micrograph: Micrograph, recipe: Recipe, bench: Bench, progress: Progress
) -> Section:
    def look() -> tuple[Section, int]:
        if recipe.labels:
            return segmented_section(micrograph), micrograph.pixels.size
        networks = load_model(recipe.model).mapper.networks
        return look_at(micrograph, networks, recipe.cutout_seed, progress), micrograph.pixels.size

    what = recipe.labels, micrograph.layout, recipe.model_sha256, recipe.cutout_seed
    return replace(bench.remembered(image, what, look), micrograph=micrograph)


def _input(source: ImageSource, micrograph: Micrograph) -> ImageInput:
    if isinstance(source, Micrograph):
        return ImageInput(source.name, None, source.checksum, None, micrograph.setup)
    seen = fingerprint_of(path := Path(source).absolute())
    return ImageInput(path.name, str(path), seen.sha256, seen.beside_sha256, micrograph.setup)


def _with_strokes(
    sections: list[Section], brighter: Phase, shared: bool, progress: Progress
) -> list[Section]:
    """The sections of one sample, corrected by the strokes in their micrographs' setups."""
    if not shared:
        return [_with_strokes([each], brighter, True, progress)[0] for each in sections]
    classes = {"darker": 1, "brighter": 2} | {p.key: class_of_phase(brighter)[p] for p in Phase}
    strokes = [
        [
            Stroke(classes[phase], tuple(map(section.micrograph.to_analysed, points)), radius)
            for phase, points, radius in section.micrograph.setup.strokes
        ]
        for section in sections
    ]
    if not any(strokes):
        return sections
    # Few runs paint, so the others need not wait for this import.
    from sofcview.inference.painting import paint

    return paint(sections, strokes, progress)


def _open(
    source: ImageSource,
    pixel_nm: float | None,
    labels: LabelValues | None,
    setup: ImageSetup | None,
) -> Micrograph:
    if isinstance(source, Micrograph):
        if labels is not None:
            raise InputError("Segmented sections are given as files.")
        micrograph = source.with_setup(setup or source.setup).with_pixel_size(pixel_nm)
    elif labels is None:
        micrograph = read_image(source, pixel_nm, setup)
    else:
        micrograph = read_section(source, labels, pixel_nm, setup)
    require_analysable(micrograph)
    return micrograph
