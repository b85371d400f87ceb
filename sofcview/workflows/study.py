"""From a folder of images, or of a subfolder for each condition, to a `Study`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_low
from typing import TypeVar

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import parallel_map
from sofcview.files import folders
from sofcview.files.access import StrPath
from sofcview.files.conditions import (
    SHEET_SUFFIXES,
    ConditionsSheet,
    UnrelatedSheetError,
    read_conditions,
)
from sofcview.topology import homcloud_engine
from sofcview.topology.settings import PHASES, TopologySettings, check_phase, shared_feature_size
from sofcview.topology.study import Study, assemble, check_conditions
from sofcview.topology.study_images import MeasuredImage, PieceSurveys, StudyImage, measure_image
from sofcview.workflows import frozen_scales
from sofcview.workflows.sample_study import sample_study as sample_study

Result = TypeVar("Result")
# An image's pixel size, and a fingerprint of it with that size.
Facts = tuple[float | None, str]
# Beyond this, resampling would blur the stripes away or invent most of the pixels.
_LARGEST_ZOOM = 4


def run_study(
    folder: StrPath,
    pixel_nm: float | None = None,
    phase: str = "dark",
    settings: TopologySettings | None = None,
    *,
    sheet: StrPath | ConditionsSheet | None = None,
    classify: Sequence[str] | None = None,
    refit: bool = False,
    frozen: frozen_scales.FrozenScales | None = None,
    seed: int = 0,
    setup: ImageSetup | None = None,
    images: Sequence[StudyImage] | None = None,
    progress: Progress = SILENT,
) -> Study:
    """`images` takes the place of those in the folder. `refit` thaws the frozen scales, and
    `frozen` stands in for them.

    `setup` picks the frame of each file in the folder, and calibrates it.
    A file that cannot be used is left out, and named in the study's `failures`.
    """
    folder, settings = Path(folder), settings or TopologySettings()
    check_phase(phase)
    if settings.engine == "homcloud":
        homcloud_engine.require_installed()
    if images is None:
        found = folders.require_conditions(folder).items()
        setup = (setup or ImageSetup()).with_pixel_size(pixel_nm)
        images = [StudyImage(path, name, setup) for name, paths in found for path in paths]
    conditions = list(dict.fromkeys(image.condition for image in images))
    check_conditions(classify, conditions)
    notices: dict[str, str] = {}
    sheet_path = None
    if sheet is None:
        sheet = find_sheet(folder, conditions, notices)
    elif not isinstance(sheet, ConditionsSheet):
        sheet_path = Path(sheet).absolute()
        sheet = read_conditions(sheet, conditions)

    failures: dict[str, str] = {}
    facts = _on_each(_facts, images, failures, progress.part(0, 0.04, "Reading the images"))
    facts = _without_copies(facts, notices)
    fingerprints = {image: fingerprint for image, (_, fingerprint) in facts.items()}
    record = frozen_scales.record_path(folder, settings.preparation)
    if frozen is None and not refit:
        recalled = frozen_scales.recall(record)
        frozen = recalled if recalled and recalled.still_fit(list(fingerprints.values())) else None
    sizes_nm = {image: size_nm for image, (size_nm, _) in facts.items()}
    known_nm = [size_nm for size_nm in sizes_nm.values() if size_nm]
    common_nm = frozen.pixel_nm if frozen else median_low(known_nm) if known_nm else None

    def measure(image: StudyImage) -> tuple[MeasuredImage, PieceSurveys]:
        _require_comparable(image, sizes_nm[image], common_nm)
        if isinstance(image.source, Path) and image.region.mask is None:
            image = replace(
                image, region=replace(image.region, mask=folders.mask_beside(image.source))
            )
        return measure_image(image, phase, settings, common_nm, progress.muted())

    measured = _on_each(
        measure, list(facts), failures, progress.part(0.04, 0.9, "Computing diagrams")
    )
    basis = [fingerprints[image] for image in measured]
    if frozen is None:
        sizes = {
            each: shared_feature_size([m.surveys[each].feature_size for m, _ in measured.values()])
            for each in PHASES
        }
        frozen = frozen_scales.FrozenScales(common_nm, sizes, basis)
        if not frozen_scales.remember(record, frozen):
            notices["not_frozen"] = f"{record} cannot be written, so the scales are not frozen."
    elif frozen.basis and set(basis) != set(frozen.basis):
        notices["frozen_scales"] = (
            f"The scales stay as they were frozen on this study's first {len(frozen.basis)} "
            "images. Refit them to follow the images that it has now."
        )

    progress.part(0.9, 0.92, "Comparing the conditions")
    results = list(measured.values())
    study = assemble(
        folder.resolve().name, results, phase, settings, common_nm, frozen.feature_sizes
    )
    notices |= _image_notices(study, [sizes_nm[image] for image in measured])
    study = replace(study, notices=notices, failures=failures, folder=folder.absolute())
    usable = classify and [name for name in classify if name in study.conditions]
    return with_sheet(study, sheet, sheet_path).classify(
        usable or None, seed, progress.part(0.92, 1)
    )


def with_sheet(study: Study, sheet: ConditionsSheet | None, path: Path | None = None) -> Study:
    """`path` is that of a sheet which the user chose."""
    if sheet is None:
        return study
    notices = {name: text for name, text in study.notices.items() if name != "sheet"}
    absent = [f"{sheet.name} has no row for {', '.join(sheet.absent)}."] if sheet.absent else []
    if faults := absent + sheet.stray_words():
        notices["sheet"] = " ".join(faults)
    return replace(study, sheet=sheet, sheet_path=path, notices=notices)


def find_sheet(
    folder: Path, conditions: list[str], notices: dict[str, str]
) -> ConditionsSheet | None:
    """The table in the folder that names the conditions. A faulty one stops nothing."""
    paths = [p for p in folders.visible_entries(folder) if p.suffix.lower() in SHEET_SUFFIXES]
    named = [path for path in paths if "condition" in path.stem.casefold()]
    sheets = []
    for path in named or [path for path in paths if path.suffix.lower() != ".txt"]:
        try:
            sheets.append(read_conditions(path, conditions))
        except InputError as error:
            if named or not isinstance(error, UnrelatedSheetError):
                notices["sheet"] = str(error)
    if any(sheet.columns != sheets[0].columns for sheet in sheets):
        names = " and ".join(sheet.name for sheet in sheets)
        notices["sheet"] = f"{names} both describe the conditions; choose one as the sheet."
        return None
    return sheets[0] if sheets else None


def _facts(image: StudyImage) -> Facts:
    micrograph = image.open()
    return micrograph.pixel_nm, f"{micrograph.checksum[:16]} {micrograph.pixel_nm or 0:.6g}"


def _without_copies(
    facts: dict[StudyImage, Facts], notices: dict[str, str]
) -> dict[StudyImage, Facts]:
    """A copy would flatter the similarity, and let the forest be tested on what it has seen."""
    originals: dict[object, StudyImage] = {}
    copies = []
    for image, own in facts.items():
        if (original := originals.setdefault((own, image.region.crop), image)) is not image:
            copies.append(f"{image.name} repeats {original.name}")
    if copies:
        notices["copies"] = f"Each field counts once: {'; '.join(copies)}."
    return {image: facts[image] for image in originals.values()}


def _on_each(
    work: Callable[[StudyImage], Result],
    images: Sequence[StudyImage],
    failures: dict[str, str],
    progress: Progress,
) -> dict[StudyImage, Result]:
    def attempt(image: StudyImage) -> Result | InputError:
        try:
            return work(image)
        except InputError as error:
            return error

    results = {}
    for image, result in zip(images, parallel_map(attempt, images, progress), strict=True):
        if isinstance(result, InputError):
            failures[image.file] = str(result)
        else:
            results[image] = result
    if not results:
        raise InputError(next(iter(failures.values()), "The study has no images."))
    return results


def _require_comparable(image: StudyImage, pixel_nm: float | None, common_nm: float | None) -> None:
    if pixel_nm is None and common_nm is not None:
        raise InputError(f"{image.file}: it has no pixel size, unlike the study's other images.")
    if pixel_nm is not None and common_nm is None:
        raise InputError(f"{image.file}: it has a pixel size, but the study was frozen without.")
    if pixel_nm and common_nm and not 1 / _LARGEST_ZOOM <= pixel_nm / common_nm <= _LARGEST_ZOOM:
        raise InputError(
            f"{image.file}: its pixels of {pixel_nm:g} nm are over {_LARGEST_ZOOM} times larger or "
            f"smaller than the study's {common_nm:g} nm."
        )


def _image_notices(study: Study, sizes_nm: list[float | None]) -> dict[str, str]:
    notices = {}
    for name in dict.fromkeys(name for image in study.images for name in image.notices):
        first, *others = (image.notices[name] for image in study.images if name in image.notices)
        notices[name] = f"{first} The same holds for {len(others)} more." if others else first
    if resampled := sum(size_nm != study.pixel_nm for size_nm in sizes_nm):
        notices["resampled"] = f"{resampled} of the images were resampled to {study.pixel_nm:g} nm."
    return notices
