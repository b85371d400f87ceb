"""Comparing any two of a real volume, a simulated one, and a sample known from its images."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sofcview.core.errors import InputError
from sofcview.core.lengths import check_size_nm
from sofcview.core.progress import SILENT, Progress
from sofcview.core.resampling import resampled
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import MEAN_CHORD, QUICK_KEYS
from sofcview.descriptors.measure import Measurement, check_axis, measure
from sofcview.files.access import StrPath
from sofcview.files.model_folders import DEFAULT_MODEL
from sofcview.inference.prediction import Prediction
from sofcview.inference.reconstruction import (
    Reconstruction,
    default_voxel_nm,
    reconstruct_in_stages,
)
from sofcview.inference.scale import SMALLEST_SIDE
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import VolumeChoices
from sofcview.projects.comparison import Comparison, Side
from sofcview.report.analysis_records import analysis_of
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.workflows.predict import predict
from sofcview.workflows.simulate import require_brighter, simulate

Subject = Volume | Prediction | Reconstruction | FittedStructures

# More would take minutes, and more memory than a laptop has.
_MOST_VOXELS = 512**3
# Picking every nth voxel is exact and quick, so it is worth voxels up to this much coarser.
_WORTH_PICKING = 1.25
# The paper's image, and about its resolution.
_IMAGED_VOXELS = (200, 400, 400)
_IMAGED_VOXELS_PER_CHORD = 12


def compare(
    first: Subject,
    second: Subject,
    *,
    names: Sequence[str] = ("First", "Second"),
    voxel_nm: float | None = None,
    axis: str = "z",
    seed: int = 0,
    quick: bool = False,
    progress: Progress = SILENT,
    on_volume: Callable[[int, Volume], None] = lambda side, volume: None,
    on_quick: Callable[[Comparison], None] = lambda comparison: None,
) -> Comparison:
    """Each is a `Volume`, or what `predict` or `reconstruct` gave for a sample.

    Both are measured at one voxel size: `voxel_nm`, or the finest that both allow. `axis` is that
    of paths through a given volume. `quick` leaves out the slow descriptors and the distributions.
    """
    check_axis(axis)
    progress.part(0, 0.05, "Fitting the 3D models")
    subjects = [_fitted(subject) for subject in (first, second)]
    voxel_nm = _common_voxel_nm(subjects, names, voxel_nm)
    stages = []
    for index, subject in enumerate(subjects):

        def show(volume: Volume, index: int = index) -> None:
            on_volume(index, volume)

        early = progress.later(0.15 * index, 0.15 * (index + 1))
        late = progress.later(0.3 + 0.35 * index, 0.65 + 0.35 * index)
        if isinstance(subject, Volume):
            show(volume := at_voxel_size(subject, voxel_nm, progress.muted()))
            stages.append(_measured(names[index], Measurement(volume, axis), early, late))
        else:
            choices = VolumeChoices(seed, subject.chosen, voxel_nm=voxel_nm)
            found = reconstruct_in_stages(
                subject, choices, early, late, on_volume=show, with_fit=False
            )
            stages.append(_predicted(names[index], found))
    comparison = Comparison(next(stages[0]), next(stages[1]), axis)
    on_quick(comparison)
    return comparison if quick else Comparison(next(stages[0]), next(stages[1]), axis)


def round_trip(
    volume: Volume,
    microscope: Microscope | None = None,
    specimen: Specimen | None = None,
    *,
    model: StrPath = DEFAULT_MODEL,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Prediction:
    """The paper's section 5.3: simulate an image of the volume's top face, and predict from that.

    Give the volume and this prediction to `compare`.
    """
    microscope, specimen = microscope or Microscope(), specimen or Specimen()
    brighter = require_brighter(specimen, microscope)
    if min(volume.labels.shape[1:]) < SMALLEST_SIDE:
        raise InputError(
            f"The volume's top face must be at least {SMALLEST_SIDE} voxels a side to be imaged."
        )
    chords_um = measure(volume, only=[MEAN_CHORD.key], progress=progress.part(0, 0.05)).row(
        MEAN_CHORD
    )
    step = min(filter(None, chords_um), default=0) / volume.voxel_um // _IMAGED_VOXELS_PER_CHORD
    step = int(max(min(step, min(volume.labels.shape[1:]) // SMALLEST_SIDE), 1))
    coarse = at_voxel_size(volume, step * volume.voxel_nm)
    slab = coarse.corner(_IMAGED_VOXELS)
    image = simulate(
        slab,
        microscope,
        specimen,
        seed=seed,
        progress=progress.part(0.05, 0.95),
        on_notice=lambda _: None,
    )
    return predict(
        image, brighter=brighter, model=model, anyway=True, progress=progress.part(0.95, 1)
    )


def at_voxel_size(volume: Volume, voxel_nm: float, progress: Progress = SILENT) -> Volume:
    labels = resampled(volume.labels, (volume.voxel_nm,) * 3, voxel_nm, progress)
    return replace(volume, labels=labels, voxel_nm=voxel_nm)


def _fitted(subject: Subject) -> Volume | FittedStructures:
    if isinstance(subject, Reconstruction):
        return subject.structures
    return FittedStructures.of(subject) if isinstance(subject, Prediction) else subject


def _common_voxel_nm(
    subjects: Sequence[Volume | FittedStructures], names: Sequence[str], wanted_nm: float | None
) -> float:
    finest_nm = [
        s.voxel_nm if isinstance(s, Volume) else s.prediction.sections[0].pixel_nm for s in subjects
    ]
    if wanted_nm is not None:
        for name, own_nm in zip(names, finest_nm, strict=True):
            if check_size_nm(wanted_nm, "voxel size") < 0.99 * own_nm:
                raise InputError(
                    f"{name} is known at {own_nm:g} nm, which is coarser than {wanted_nm:g}."
                )
        return wanted_nm
    needed_nm = max(
        max(s.voxel_nm, s.voxel_nm * (s.labels.size / _MOST_VOXELS) ** (1 / 3))
        if isinstance(s, Volume)
        else default_voxel_nm(s)
        for s in subjects
    )
    picked_nm = [
        s.voxel_nm * math.ceil(needed_nm / s.voxel_nm - 1e-3)
        for s in subjects
        if isinstance(s, Volume)
    ]
    best_nm = min(picked_nm, default=math.inf)
    return float(f"{best_nm if best_nm <= _WORTH_PICKING * needed_nm else needed_nm:.6g}")


def _measured(
    name: str, measurement: Measurement, early: Progress, late: Progress
) -> Iterator[Side]:
    volume, values = measurement.volume, measurement.descriptors(QUICK_KEYS, early).flat()
    checksum = hashlib.sha256(volume.labels.data).hexdigest()
    yield (side := Side(name, volume, volume.size_text, {**values}, sha256=checksum))
    values = measurement.descriptors(progress=late).flat()
    yield replace(
        side, values={**values}, distributions=measurement.distributions(along_every_axis=True)
    )


def _predicted(name: str, stages: Iterator[Reconstruction]) -> Iterator[Side]:
    analysis = None
    for found in stages:
        analysis = analysis_of(found, analysis)
        yield Side(
            name,
            found.volume,
            found.volume.size_text,
            {**analysis.result.values},
            found.distributions,
            analysis,
        )
