"""From a prediction to a volume and its descriptors."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from sofcview.core.estimate import Estimate, Notice
from sofcview.core.lengths import check_size_nm
from sofcview.core.phases import LEGEND, Legend, Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume, check_volume_shape
from sofcview.descriptors.catalogue import Descriptors
from sofcview.descriptors.measure import measure
from sofcview.inference.descriptor_intervals import with_intervals
from sofcview.inference.prediction import Prediction
from sofcview.microstructure.excursion_model import generate

# Of the coarsest phase. The margin over 20 covers the chord's prediction and its scatter.
_CHORDS_ACROSS = 23
_VOXELS_PER_CHORD = 4
_SMALLEST_SIDE = 128
_LARGEST_DEFAULT_SIDE = 400
_LARGEST_MEASURED_SIDE = 640
_PREVIEW_SIDE = 80
VIEW_CHORDS_ACROSS = 8


@dataclass(frozen=True)
class Reconstruction:
    prediction: Prediction
    volume: Volume
    seed: int
    descriptors: Descriptors[Estimate]
    # The cube that the descriptors come from: `volume`, unless that is too small or coarse.
    measured_side_voxels: int
    measured_voxel_nm: float
    marginal_phases: tuple[Phase, ...]
    # How many more images would halve each interval. `None` if no number would.
    more_images: Descriptors[int]

    @property
    def measured_on(self) -> str:
        side_um = self.measured_side_voxels * self.measured_voxel_nm / 1000
        chords = [self.descriptors["mean_chord_um", phase] for phase in Phase]
        longest_um = max(chord.value for chord in chords if chord is not None)
        return (
            f"{self.measured_side_voxels}³ voxels of {self.measured_voxel_nm:.4g} nm "
            f"({side_um:.3g} µm, or {side_um / longest_um:.0f} mean chords, wide)"
        )

    def notices(self, legend: Legend = LEGEND) -> list[Notice]:
        marginal = [
            Notice(
                "near_percolation_threshold",
                f"{legend.names[phase]} is close to losing its connection across the volume, so "
                "the image cannot settle whether it percolates.",
            )
            for phase in self.marginal_phases
        ]
        return [*self.prediction.warnings, *marginal]


def view_width_um(prediction: Prediction) -> float:
    """Wide enough to show the structure, and narrow enough to draw its surfaces quickly."""
    chords_um = prediction.posterior.parameters.mean_chords_um(prediction.seen_nm)
    return VIEW_CHORDS_ACROSS * sum(chords_um) / len(chords_um)


def preview_volume(prediction: Prediction, seed: int = 0) -> Volume:
    """Something to look at meanwhile. It is too small to measure."""
    voxel_nm = 1000 * view_width_um(prediction) / _PREVIEW_SIDE
    parameters = prediction.posterior.parameters
    return generate(parameters, _PREVIEW_SIDE, voxel_nm, seed, exact_fractions=True)


def reconstruct_sample(
    prediction: Prediction,
    size: int | None = None,
    voxel_nm: float | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
    on_volume: Callable[[Volume], None] | None = None,
) -> Reconstruction:
    """`on_volume` gets the volume as soon as it exists, before it is measured."""
    parameters = prediction.posterior.parameters
    if size is not None:
        check_volume_shape((size,) * 3)
    # Rough surfaces have more area at finer voxels, so by default stay at the scale that was seen.
    seen_nm = prediction.seen_nm
    side, measured_voxel_nm = _wide_enough(prediction, seen_nm, _LARGEST_DEFAULT_SIDE)
    voxel_nm = measured_voxel_nm if voxel_nm is None else check_size_nm(voxel_nm, "voxel size")
    shortest_chord_nm = 1000 * min(parameters.mean_chords_um(seen_nm))
    resolves = voxel_nm <= max(measured_voxel_nm, shortest_chord_nm / _VOXELS_PER_CHORD)
    if resolves and voxel_nm != measured_voxel_nm:
        side, measured_voxel_nm = _wide_enough(prediction, voxel_nm, _LARGEST_MEASURED_SIDE)

    def realise(side: int, voxel_nm: float, part: Progress) -> Volume:
        return generate(parameters, side, voxel_nm, seed, exact_fractions=True, progress=part)

    volume = realise(size or side, voxel_nm, progress.part(0, 0.3, "Building the volume"))
    if on_volume is not None:
        on_volume(volume)
    measured = volume
    if not resolves or len(volume.labels) * voxel_nm < side * measured_voxel_nm:
        measured = realise(side, measured_voxel_nm, progress.part(0.3, 0.4))
    return replace(describe(prediction, measured, seed, progress.part(0.4, 1)), volume=volume)


def describe(
    prediction: Prediction, volume: Volume, seed: int, progress: Progress = SILENT
) -> Reconstruction:
    """Measure a realisation of the prediction, and put intervals on what is found."""
    found = with_intervals(
        measure(volume, progress=progress.part(0, 0.75)),
        prediction.posterior,
        volume,
        progress.part(0.75, 1, "Finding the intervals"),
    )
    return Reconstruction(
        prediction,
        volume,
        seed,
        found.estimates,
        len(volume.labels),
        volume.voxel_nm,
        found.marginal_phases,
        found.more_images,
    )


def _wide_enough(prediction: Prediction, voxel_nm: float, largest_side: int) -> tuple[int, float]:
    """The side and voxel size of a cube to measure, with voxels coarsened only if need be."""
    while True:
        chord_nm = 1000 * max(prediction.posterior.parameters.mean_chords_um(voxel_nm))
        side = math.ceil(_CHORDS_ACROSS * chord_nm / voxel_nm)
        if side <= largest_side:
            return max(side, _SMALLEST_SIDE), voxel_nm
        voxel_nm = float(f"{1.01 * voxel_nm * side / largest_side:.3g}")
