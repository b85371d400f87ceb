"""From image files to a prediction and its phase maps."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, class_of_phase, solid_named
from sofcview.core.progress import SILENT, Progress
from sofcview.core.version import __version__
from sofcview.files.access import StrPath
from sofcview.files.checksums import fingerprint_of
from sofcview.files.images import read_image
from sofcview.files.labels import LabelValues, label_pairs
from sofcview.files.model_folders import DEFAULT_MODEL, model_checksum
from sofcview.files.phase_maps import read_section, write_phase_map
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import Prediction, predict_sample
from sofcview.inference.section import Section, look_at, missing_pixel_size, segmented_section
from sofcview.inference.shape_verdict import ShapeVerdict
from sofcview.inference.strokes import Stroke
from sofcview.inference.suitability import require_analysable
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
    loaded, count = load_model(model), len(sources)
    if labels is not None:
        if any(each.setup.strokes for each in micrographs):
            raise InputError("Sections that are already segmented cannot be painted.")
        sections, solid = [segmented_section(each) for each in micrographs], Phase.CERAMIC
    else:
        solid = _stated_brighter(micrographs[:count]) if brighter is None else solid_named(brighter)
        sections = []
        for index, micrograph in enumerate(micrographs):
            part = progress.part(index / len(given), (index + 1) / len(given), "Finding the phases")
            sections.append(look_at(micrograph, loaded.mapper.networks, seed, part))
        sections = with_strokes(sections, solid, share_strokes, progress.muted())
    inputs = tuple(
        _input(source, each) for (source, _), each in zip(given, micrographs, strict=True)
    )
    said = None if brighter is None or labels else solid.key
    recipe = Recipe(
        inputs[:count],
        str(model),
        model_checksum(model),
        said,
        said is not None,
        label_pairs(labels),
        anyway,
        inputs[count:],
        share_strokes,
        seed,
    )
    prediction = replace(predict_sample(sections[:count], solid, loaded, anyway), recipe=recipe)
    return ShapeVerdict.of(prediction).prediction


def _input(source: ImageSource, micrograph: Micrograph) -> ImageInput:
    if isinstance(source, Micrograph):
        return ImageInput(source.name, None, source.checksum, None, micrograph.setup)
    seen = fingerprint_of(path := Path(source).absolute())
    return ImageInput(path.name, str(path), seen.sha256, seen.beside_sha256, micrograph.setup)


def with_strokes(
    sections: list[Section], brighter: Phase, shared: bool = True, progress: Progress = SILENT
) -> list[Section]:
    """The sections of one sample, corrected by the strokes in their micrographs' setups."""
    if not shared:
        return [with_strokes([each], brighter, True, progress)[0] for each in sections]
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


def save_phase_map(
    prediction: Prediction, path: StrPath, overwrite: bool = False, image: int = 0
) -> None:
    """A label TIFF on the analysed pixels. Those that were masked have the value 64."""
    section, phases = prediction.sections[image], prediction.phase_map(image)
    facts, excluded = provenance(prediction), section.micrograph.excluded
    write_phase_map(phases, section.pixel_nm, path, overwrite, facts, excluded)


def provenance(prediction: Prediction) -> dict[str, Any]:
    return {
        "version": __version__,
        "inputs_sha256": prediction.recipe and " ".join(i.sha256 for i in prediction.recipe.images),
        "model": _header_text(prediction.model.name),
        "brighter": prediction.stated_brighter,
        "simulated": prediction.simulated,
        "warnings": " ".join(sorted({notice.name for notice in prediction.warnings})) or None,
        "analysed_anyway": _header_text(" ".join(prediction.anyway_reasons)) or None,
        "notes": _header_text(" ".join(notice.message for notice in prediction.warnings)) or None,
    }


def _header_text(text: str) -> str:
    return " ".join(text.split()).encode("ascii", "replace").decode()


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
    if micrograph.pixel_nm is None:
        for notice in micrograph.notices:
            if notice.name == "unusable_calibration":
                raise InputError(f"{notice.message} Give it with --pixel-nm.")
        raise missing_pixel_size(micrograph)
    return micrograph


def _stated_brighter(micrographs: list[Micrograph]) -> Phase:
    first = micrographs[0].brighter
    for micrograph in micrographs:
        if micrograph.brighter is None or micrograph.brighter is not first:
            raise InputError(
                f"{micrograph.name}: say which solid is the brighter one, with --brighter nickel "
                "or --brighter ceramic. It is never guessed."
            )
    assert first is not None
    return first
