"""From a prediction to a volume and its descriptors."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from sofcview.core.estimate import Estimate, Notice
from sofcview.core.lengths import check_size_nm
from sofcview.core.phases import LEGEND, Legend
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume, check_volume_shape
from sofcview.descriptors.catalogue import DESCRIPTORS, PAPER_KEYS, QUICK_KEYS, Descriptors
from sofcview.descriptors.distributions import Curves
from sofcview.inference.descriptor_intervals import Estimator
from sofcview.inference.intervals import Intervals, Source
from sofcview.inference.phase_maps import phase_map_at
from sofcview.inference.prediction import Prediction
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import CONTINUED, VolumeChoices
from sofcview.microstructure.continuation import continued
from sofcview.projects.result import FitCheck

# Of the coarsest phase. The margin over 20 covers the chord's prediction and its scatter.
_CHORDS_ACROSS = 23
_VOXELS_PER_CHORD = 4
_SMALLEST_SIDE = 128
_LARGEST_DEFAULT_SIDE = 400
_LARGEST_MEASURED_SIDE = 640
_PREVIEW_SIDE = 80
_WIDEST_CONTINUED_VOXELS = 1024
VIEW_CHORDS_ACROSS = 8


@dataclass(frozen=True)
class Reconstruction:
    structures: FittedStructures
    choices: VolumeChoices
    volume: Volume
    intervals: Intervals
    # The cube that the model's descriptors come from: `volume`, unless that is unfit to measure.
    measured_side_voxels: int
    measured_voxel_nm: float
    # The pixel size at which stereology counted.
    section_nm: float
    # These come with the slow descriptors.
    distributions: list[Curves] | None = None
    fit: FitCheck | None = None

    @property
    def prediction(self) -> Prediction:
        return self.structures.prediction

    @property
    def seed(self) -> int:
        return self.choices.seed

    @property
    def descriptors(self) -> Descriptors[Estimate]:
        return self.intervals.estimates

    @property
    def more_images(self) -> Descriptors[int]:
        return self.intervals.more_images

    @property
    def sources(self) -> dict[str, Source]:
        return self.intervals.sources

    @property
    def measured_on(self) -> str:
        side_um = self.measured_side_voxels * self.measured_voxel_nm / 1000
        chords = filter(None, self.descriptors.row(DESCRIPTORS["mean_chord_um"]))
        return (
            f"{self.measured_side_voxels}³ voxels of {self.measured_voxel_nm:.4g} nm "
            f"({side_um:.3g} µm, or {side_um / max(c.value for c in chords):.0f} mean chords, wide)"
        )

    def notices(self, legend: Legend = LEGEND) -> list[Notice]:
        notices = self.structures.notices()
        for phase in self.intervals.marginal_phases:
            message = (
                f"{legend.names[phase]} is close to losing its connection across the volume, so "
                "the image cannot settle whether it percolates."
            )
            notices.append(Notice("near_percolation_threshold", message))
        if self.choices.continues_image:
            notices.append(Notice("continued_image", CONTINUED))
        return notices


def view_width_um(fitted: FittedStructures) -> float:
    """Wide enough to show the structure, and narrow enough to draw its surfaces quickly."""
    chords_um = fitted.mean_chords_um(fitted.prediction.seen_nm)
    return VIEW_CHORDS_ACROSS * sum(chords_um) / len(chords_um)


def preview_volume(fitted: FittedStructures, seed: int = 0) -> Volume:
    """Something to look at meanwhile. It is too small to measure."""
    return fitted.realise(_PREVIEW_SIDE, 1000 * view_width_um(fitted) / _PREVIEW_SIDE, seed)


def default_voxel_nm(fitted: FittedStructures) -> float:
    return _wide_enough(fitted, fitted.prediction.seen_nm, _LARGEST_DEFAULT_SIDE)[1]


@dataclass(frozen=True)
class _Sizes:
    voxel_nm: float
    # Of a cube that is wide and fine enough to measure.
    measured_side: int
    measured_nm: float
    section_nm: float

    @classmethod
    def of(cls, fitted: FittedStructures, choices: VolumeChoices) -> "_Sizes":
        # Rough surfaces have more area at finer voxels, so by default stay at the scale seen.
        seen_nm = fitted.prediction.seen_nm
        side, measured_nm = _wide_enough(fitted, seen_nm, _LARGEST_DEFAULT_SIDE)
        if choices.voxel_nm is None:
            return cls(measured_nm, side, measured_nm, seen_nm)
        voxel_nm = check_size_nm(choices.voxel_nm, "voxel size")
        shortest_chord_nm = 1000 * min(fitted.mean_chords_um(seen_nm))
        if voxel_nm > max(measured_nm, shortest_chord_nm / _VOXELS_PER_CHORD):
            return cls(voxel_nm, side, measured_nm, seen_nm)
        return cls(
            voxel_nm,
            *_wide_enough(fitted, voxel_nm, _LARGEST_MEASURED_SIDE),
            max(voxel_nm, seen_nm),
        )


def predicted_volume(
    fitted: FittedStructures, choices: VolumeChoices, progress: Progress = SILENT
) -> Volume:
    if choices.continues_image:
        return _continuing(fitted, choices, progress)
    sizes = _Sizes.of(fitted, choices)
    side = sizes.measured_side if choices.side_voxels is None else choices.side_voxels
    return fitted.realise(side, sizes.voxel_nm, choices.seed, progress)


def reconstruct_in_stages(
    fitted: FittedStructures,
    choices: VolumeChoices,
    early: Progress = SILENT,
    late: Progress = SILENT,
    *,
    on_volume: Callable[[Volume], None] = lambda volume: None,
    with_fit: bool = True,
) -> Iterator[Reconstruction]:
    """First with the quick descriptors, then with the check of fit, then whole.

    `early` follows the first stage and `late` the rest. `on_volume` gets the volume at once.
    """
    sizes = _Sizes.of(fitted, choices)
    side, measured_nm, section_nm = sizes.measured_side, sizes.measured_nm, sizes.section_nm
    volume = predicted_volume(fitted, choices, early.part(0, 0.3, "Building the volume"))
    on_volume(volume)
    measured = volume
    is_too_small = len(volume.labels) < side or volume.voxel_nm != measured_nm
    if choices.continues_image or is_too_small:
        measured = fitted.realise(side, measured_nm, choices.seed, early.part(0.3, 0.4))
    estimators = _estimators(fitted, measured, section_nm, choices.seed, early.part(0.4, 0.5))
    intervals = _intervals(estimators, QUICK_KEYS, early.part(0.5, 1))
    result = Reconstruction(
        fitted, choices, volume, intervals, len(measured.labels), measured.voxel_nm, section_nm
    )
    yield result
    if with_fit:
        # The electron transport takes a while to load, and nothing earlier needs it.
        from sofcview.inference.fit_check import check_fit

        part = late.part(0, 0.1, "Checking the fit")
        yield (result := replace(result, fit=check_fit(fitted, measured, choices.seed, part)))
    intervals = _intervals(estimators, DESCRIPTORS, late.part(0.1, 1))
    distributions = estimators[0].measurement.distributions(along_every_axis=True)
    yield replace(result, intervals=intervals, distributions=distributions)


def describe(
    prediction: Prediction,
    side_voxels: int,
    voxel_nm: float,
    seed: int,
    progress: Progress = SILENT,
) -> Descriptors[Estimate]:
    """The paper's five descriptors, measured on a cube of just this size."""
    fitted = FittedStructures.of(prediction)
    volume = fitted.realise(side_voxels, voxel_nm, seed, progress.part(0, 0.3))
    estimators = _estimators(fitted, volume, voxel_nm, seed, progress.part(0.3, 0.4))
    return _intervals(estimators, PAPER_KEYS, progress.part(0.4, 1)).estimates


def _estimators(
    fitted: FittedStructures, measured: Volume, section_nm: float, seed: int, progress: Progress
) -> list[Estimator]:
    estimators = [Estimator(fitted, fitted.used, measured, section_nm)]
    if fitted.rival is not None:
        other = fitted.realise(
            len(measured.labels), measured.voxel_nm, seed, progress, fitted.rival
        )
        estimators.append(Estimator(fitted, fitted.rival, other, section_nm))
    return estimators


def _intervals(estimators: list[Estimator], keys: Collection[str], progress: Progress) -> Intervals:
    own, *others = (
        each.intervals(keys, progress.part(index / len(estimators), (index + 1) / len(estimators)))
        for index, each in enumerate(estimators)
    )
    return own.spanning(others[0]) if others else own


def _continuing(fitted: FittedStructures, choices: VolumeChoices, progress: Progress) -> Volume:
    """As wide as the first image, and by default as deep as the 3D view is wide."""
    section = fitted.prediction.sections[0]
    pixels = section.segmentation.classes.shape
    voxel_nm = choices.voxel_nm or section.pixel_nm * math.ceil(
        max(pixels) / _WIDEST_CONTINUED_VOXELS
    )
    depth = choices.side_voxels or min(round(1000 * view_width_um(fitted) / voxel_nm), 256)
    check_volume_shape([depth, *(math.ceil(side * section.pixel_nm / voxel_nm) for side in pixels)])
    face = phase_map_at(fitted.prediction, 0, voxel_nm).labels
    volume = fitted.realise(
        (depth, len(face), face.shape[1]), voxel_nm, choices.seed, progress.part(0, 0.6)
    )
    half_length_voxels = fitted.seen.half_length_nm / voxel_nm
    return replace(
        volume, labels=continued(volume.labels, face, half_length_voxels, progress.part(0.6, 1))
    )


def _wide_enough(fitted: FittedStructures, voxel_nm: float, largest_side: int) -> tuple[int, float]:
    """The side and voxel size of a cube to measure, with voxels coarsened only if need be."""
    while True:
        chord_nm = 1000 * max(fitted.mean_chords_um(voxel_nm))
        side = math.ceil(_CHORDS_ACROSS * chord_nm / voxel_nm)
        if side <= largest_side:
            return max(side, _SMALLEST_SIDE), voxel_nm
        voxel_nm = float(f"{1.01 * voxel_nm * side / largest_side:.3g}")
