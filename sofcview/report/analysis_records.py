"""From the live objects of an analysis to the plain record that is shown, printed and kept."""

import math
from dataclasses import asdict, astuple, replace
from datetime import datetime

import numpy as np

from sofcview.core.binning import binned
from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.phases import LEGEND, UNNAMED_LEGEND
from sofcview.core.version import __version__
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import KEY_OF_FLAT
from sofcview.descriptors.curves import Band
from sofcview.descriptors.sections import with_exclusions
from sofcview.inference.intervals import Intervals
from sofcview.inference.prediction import Prediction
from sofcview.inference.profile import profile_of
from sofcview.inference.reconstruction import Reconstruction, preview_volume, view_width_um
from sofcview.inference.section_estimates import SectionEstimator
from sofcview.inference.structures import FittedStructures
from sofcview.projects.result import (
    Analysis,
    Cutout,
    ImageFacts,
    ImagePictures,
    Level,
    Pictures,
    Result,
    Statements,
)
from sofcview.report import statements, tables

_LARGEST_GREYS = 800
_LARGEST_CORNER = 200


def section_analysis(
    fitted: FittedStructures, seed: int = 0, solids_named: bool = True
) -> Analysis:
    """All that needs no volume to be measured."""
    prediction, seen_nm = fitted.prediction, fitted.prediction.seen_nm
    estimator = SectionEstimator(fitted, fitted.used, seen_nm, seen_nm)
    intervals = estimator.intervals()
    caption = f"With 90 % intervals, at {seen_nm:.4g} nm. No volume has been measured yet."
    shared = _shared_variances(estimator, intervals, prediction)
    result = _result(
        fitted, Level.SECTION, intervals, fitted.notices(), caption, shared, solids_named
    )
    answers = [*map(asdict, prediction.cutout_answers())]
    squares = prediction.readings[0].squares
    pictures = Pictures(
        [_image_pictures(prediction, index) for index in range(len(prediction.sections))],
        [
            Cutout(**asdict(square), answer=answers[i] if i < len(answers) else None)
            for i, square in enumerate(squares)
        ],
        preview_volume(fitted, seed),
        profile=_profile(prediction),
    )
    return Analysis(result, pictures)


def analysis_of(found: Reconstruction, earlier: Analysis | None = None) -> Analysis:
    """`earlier`, of a former stage, saves making the pictures again."""
    fitted = found.structures
    earlier = earlier or section_analysis(fitted, found.seed)
    is_named = earlier.result.solids_named
    result = _result(
        fitted,
        Level.QUICK if found.distributions is None else Level.WHOLE,
        found.intervals,
        found.notices(LEGEND if is_named else UNNAMED_LEGEND),
        tables.descriptor_caption(found),
        earlier.result.shared_variances,
        is_named,
    )
    pictures = replace(
        earlier.pictures,
        corner=earlier.pictures.corner if earlier.pictures.volume_size else _corner(found),
        volume_size=found.volume.size_text,
        fit=found.fit,
        distributions=found.distributions or [],
    )
    return Analysis(replace(result, recipe=replace(result.recipe, choices=found.choices)), pictures)


def _result(
    fitted: FittedStructures,
    level: Level,
    intervals: Intervals,
    notices: list[Notice],
    caption: str,
    shared_variances: dict[str, float],
    solids_named: bool,
) -> Result:
    prediction = fitted.prediction
    assert prediction.recipe is not None
    return Result(
        prediction.recipe,
        level,
        __version__,
        datetime.now().astimezone().isoformat(timespec="seconds"),
        [
            ImageFacts(
                section.micrograph.name,
                section.pixel_nm,
                statements.image_statement(prediction, index),
            )
            for index, section in enumerate(prediction.sections)
        ],
        len(fitted.maps),
        prediction.simulated,
        prediction.stated_brighter if solids_named else None,
        solids_named or prediction.pores_only,
        prediction.pores_only,
        fitted.used.value,
        prediction.parameters,
        intervals.estimates.flat(),
        {key: source.value for key, source in intervals.sources.items()},
        notices,
        prediction.anyway_reasons,
        Statements(
            statements.solids_statement(prediction),
            statements.structure_statement(fitted),
            statements.anisotropy_statement(fitted),
            caption,
            tables.descriptor_advice(intervals.more_images),
            tables.parameter_advice(prediction.more_images),
            statements.method_paragraphs(fitted),
        ),
        shared_variances,
    )


def _shared_variances(
    estimator: SectionEstimator, intervals: Intervals, prediction: Prediction
) -> dict[str, float]:
    parts = zip(*prediction.posterior.variances(astuple), strict=True)
    variances = dict(zip(prediction.parameters, parts, strict=True))
    for key, estimate in intervals.estimates.flat().items():
        if estimate is not None:
            spread = estimator.spread(KEY_OF_FLAT[key])
            variances[key] = spread.shrinking, spread.fixed
    return {
        key: float(fixed / (shrinking + fixed))
        for key, (shrinking, fixed) in variances.items()
        if shrinking > 0
    }


def _image_pictures(prediction: Prediction, index: int) -> ImagePictures:
    section = prediction.sections[index]
    step = math.ceil(max(section.micrograph.analysed.shape) / _LARGEST_GREYS)
    greys = binned(section.micrograph.analysed, min(step, *section.micrograph.analysed.shape))
    black, white = np.percentile(greys[::3, ::3], (0.2, 99.8))
    greys = np.clip((greys - black) * (255 / max(white - black, 1e-12)), 0, 255).astype(np.uint8)
    phases = with_exclusions(prediction.phase_map(index), section.micrograph.excluded)
    return ImagePictures(greys, step * section.pixel_nm, phases)


def _corner(found: Reconstruction) -> Volume:
    volume = found.volume
    if not found.choices.continues_image:
        volume = volume.corner(
            [round(1000 * view_width_um(found.structures) / volume.voxel_nm)] * 3
        )
    step = math.ceil((volume.labels.size / _LARGEST_CORNER**3) ** (1 / 3))
    return replace(
        volume, labels=volume.labels[::step, ::step, ::step], voxel_nm=step * volume.voxel_nm
    )


def _profile(prediction: Prediction) -> list[Band]:
    line = prediction.sections[0].micrograph.setup.profile_line
    try:
        return [] if line is None else profile_of(prediction, line).bands
    except InputError:
        # The Profile tab and command give the reason; the rest of the result stands.
        return []
