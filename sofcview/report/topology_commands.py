"""The arguments of the command that repeats a topology analysis or a study."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.files import folders
from sofcview.projects.commands import numbers, option, setup_arguments
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.settings import (
    BUILT_IN,
    Region,
    Scales,
    TopologySettings,
    shared_feature_size,
)
from sofcview.topology.study import Study
from sofcview.topology.study_images import StudyImage


def topology_command(
    analyses: Sequence[TopologyAnalysis],
    source: object,
    region: Region,
    mask_file: Path | None = None,
) -> list[str]:
    """For one image's phases. Where they share other images' scales, it repeats the first alone."""
    first = analyses[0]
    settings, phase = first.settings, "both" if len(analyses) > 1 else first.phase
    if any(each.scales != _own_scales(each) for each in analyses):
        size, floor = first.scales.feature_size, first.scales.lifetime_floor
        settings, phase = replace(settings, feature_size=size, lifetime_floor=floor), first.phase
    path = _require_file(source, first.name)
    if mask_file is None:
        _require_saved_mask(path, region)
    return [
        *("topology", str(path.absolute()), "--phase", phase),
        *setup_arguments(first.pattern.micrograph.setup.for_patterns()),
        *option("crop", region.crop and numbers(region.crop)),
        *option("mask", mask_file and mask_file.absolute()),
        *_settings_arguments(settings),
        *("-o", "result"),
    ]


def study_command(study: Study) -> list[str]:
    """It names the frozen scales, of which another computer has no record."""
    if study.folder is None:
        raise InputError(f"{study.name} is no folder, so no command can repeat it.")
    images = {_require_file(m.image.source, m.name).absolute(): m.image for m in study.images}
    for path, image in images.items():
        _require_saved_mask(path, image.region)
    in_folder = [p for paths in folders.require_conditions(study.folder).values() for p in paths]
    if outside := images.keys() - set(in_folder):
        raise InputError(f"{min(outside)} is not in {study.folder}, so no command can use it.")
    own = {path: _setup_json(image) for path, image in images.items()}
    first = next(iter(images.values()))
    if all(i.setup == first.setup and i.region.crop is None for i in images.values()):
        reading = setup_arguments(first.setup.for_patterns())
    else:
        reading = [w for path, text in own.items() if text for w in ("--image", str(path), text)]
    frozen = {**study.feature_sizes, "pixel": study.pixel_nm}
    return [
        *("study", str(study.folder), "--phase", study.phase),
        *option("frozen", ",".join(f"{key}={size!r}" for key, size in frozen.items() if size)),
        *reading,
        *(word for path in in_folder if path not in images for word in option("leave-out", path)),
        *option("conditions", study.sheet_path),
        *(word for name in study.classified or () for word in option("classify-only", name)),
        *option("seed", study.seed or None),
        *_settings_arguments(study.settings),
        *("-o", "result"),
    ]


def _setup_json(image: StudyImage) -> str:
    """Its setup and crop as JSON. Empty if it has neither."""
    setup = vars(replace(image.setup.for_patterns(), crop=image.region.crop))
    given = {key: value for key, value in setup.items() if value != getattr(ImageSetup, key)}
    return json.dumps(given, separators=(",", ":")) if given else ""


def _own_scales(analysis: TopologyAnalysis) -> Scales:
    size, pattern = shared_feature_size([analysis.survey.feature_size]), analysis.pattern
    return analysis.settings.scales(size, pattern.pixel, pattern.unit)


def _require_file(source: object, name: str) -> Path:
    if not isinstance(source, Path):
        raise InputError(f"{name} is no file, so no command can read it.")
    return source


def _require_saved_mask(image: Path, region: Region) -> None:
    if region.mask is None:
        return
    saved = folders.mask_beside(image)
    if not (region.mask.any() or saved is not None):
        return
    if saved is None or not np.array_equal(saved, region.mask):
        raise InputError(
            f"A command reads the mask of {image.name} from {folders.mask_path(image)}. Export the "
            "mask there from Topology first."
        )


def _settings_arguments(settings: TopologySettings) -> list[str]:
    preparation = settings.preparation
    pairs = {
        "weight": settings.weight,
        "range0": settings.zeroth_range,
        "range1": settings.first_range,
    }
    return [
        *["--binary"] * preparation.binary,
        *option("preset", None if settings.preset == "default" else settings.preset),
        *option("engine", None if settings.engine == BUILT_IN else settings.engine),
        *option("denoise", None if preparation.denoise == 1 else preparation.denoise),
        *option("background", preparation.background_px),
        *option("threshold", preparation.threshold or None),
        *option("feature-size", settings.feature_size),
        *option("scale", settings.characteristic),
        *option("floor", settings.lifetime_floor),
        *option("sigma", settings.sigma),
        *(word for name, pair in pairs.items() for word in option(name, pair and numbers(pair))),
    ]
