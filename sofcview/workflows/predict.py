"""From image files to a prediction and its phase maps."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, solid_named
from sofcview.core.progress import SILENT, Progress
from sofcview.core.version import __version__
from sofcview.files.access import StrPath
from sofcview.files.images import read_image
from sofcview.files.labels import LabelValues
from sofcview.files.model_folders import DEFAULT_MODEL
from sofcview.files.volumes import read_section, write_phase_map
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import Prediction, predict_sample
from sofcview.inference.section import look_at, missing_pixel_size, segmented_section
from sofcview.inference.suitability import require_analysable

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
    progress: Progress = SILENT,
) -> Prediction:
    """The model's parameters and the phase map, from one image or several of one sample.

    `pixel_nm` and `brighter` ("nickel" or "ceramic") are needed unless the files hold them. With
    `labels`, such as `{"pore": 0, "nickel": 255, "ceramic": 128}`, the files are sections that are
    already segmented. `anyway` gives numbers for an image that would be turned away.
    """
    sources = [images] if isinstance(images, str | PathLike | Micrograph) else list(images)
    if not sources:
        raise InputError("No image was given.")
    micrographs = [_open(source, pixel_nm, labels) for source in sources]
    loaded = load_model(model)
    if labels is not None:
        sections = [segmented_section(micrograph) for micrograph in micrographs]
        return predict_sample(sections, Phase.CERAMIC, loaded, anyway)

    solid = _stated_brighter(micrographs) if brighter is None else solid_named(brighter)
    sections = []
    for index, micrograph in enumerate(micrographs):
        part = progress.part(index / len(sources), (index + 1) / len(sources), "Finding the phases")
        sections.append(look_at(micrograph, loaded.mapper.networks, seed, part))
    return predict_sample(sections, solid, loaded, anyway)


def save_phase_map(
    prediction: Prediction, path: StrPath, overwrite: bool = False, image: int = 0
) -> None:
    pixel_nm = prediction.sections[image].pixel_nm
    write_phase_map(prediction.phase_map(image), pixel_nm, path, overwrite, provenance(prediction))


def provenance(prediction: Prediction) -> dict[str, Any]:
    return {
        "version": __version__,
        "model": prediction.model.name.encode("ascii", "replace").decode(),
        "brighter": prediction.stated_brighter,
        "simulated": prediction.simulated,
        "warnings": " ".join(sorted({notice.name for notice in prediction.warnings})) or None,
    }


def _open(source: ImageSource, pixel_nm: float | None, labels: LabelValues | None) -> Micrograph:
    if isinstance(source, Micrograph):
        if labels is not None:
            raise InputError("Segmented sections are given as files.")
        micrograph = source.with_pixel_size(pixel_nm)
    elif labels is None:
        micrograph = read_image(source, pixel_nm)
    else:
        micrograph = read_section(source, labels, pixel_nm)
    require_analysable(micrograph)
    if micrograph.pixel_nm is None:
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
