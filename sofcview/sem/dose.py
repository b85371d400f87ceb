"""How many electrons per pixel give a measured image's noise (Eq. 3 to 5 of the paper)."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from sofcview.core.errors import InputError
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.sem.backscatter import counts_by_phase, flat_counts, flat_yields
from sofcview.sem.microscope import MAX_ELECTRONS, Microscope, Specimen

_FEWEST_PATCH_PIXELS = 64
# Beyond this share of pixels at the lowest or highest grey, the signal was cut off there.
_CLIPPED_SHARE = 0.02
_SEARCH_RANGE = (5, 50_000)
_SEARCH_PIXELS = 3000


@dataclass(frozen=True)
class Dose:
    electrons: int
    # The image's standard deviation over its mean, once the black level is taken off.
    variation: float
    black_level: float

    def __str__(self) -> str:
        return (
            f"{self.electrons:,} electrons per pixel give this noise: {self.variation:.1%} of the "
            f"signal above a black level of {self.black_level:.5g}."
        )


def dose_from_patch(
    image: np.ndarray,
    patch: tuple[slice, slice],
    phase: Phase,
    specimen: Specimen,
    microscope: Microscope,
    black_level: float | None = None,
) -> Dose:
    """`patch` is (rows, columns) inside one grain of `phase`."""
    greys = image[patch].astype(float)
    if greys.size < _FEWEST_PATCH_PIXELS or min(greys.shape) < 4:
        raise InputError("The patch is too small; it needs about 8 × 8 pixels inside the image.")
    if greys.std() == 0 or np.mean(greys == image.max()) > _CLIPPED_SHARE:
        raise InputError(
            "The patch is saturated or free of noise, so it tells nothing of the dose."
        )
    # Noise alone makes pixels two apart differ as much as distant ones.
    nearby = min(np.var(greys[2:] - greys[:-2]), np.var(greys[:, 2:] - greys[:, :-2])) / 2
    if greys.var() > 1.6 * nearby:
        raise InputError("The patch is not uniform; keep it inside one grain, away from its edges.")
    black, variation = _variation(image, greys, phase, specimen, microscope, black_level)
    # Shot noise falls as the root of the dose, so one simulated dose gives them all.
    trial = replace(microscope, electrons=100)
    counts = flat_counts(phase, specimen, trial, 20_000)
    electrons = trial.electrons * (counts.std(ddof=1) / counts.mean() / variation) ** 2
    return Dose(min(max(round(electrons), 1), MAX_ELECTRONS), variation, black)


def dose_from_volume(
    image: np.ndarray,
    volume: Volume,
    specimen: Specimen,
    microscope: Microscope,
    black_level: float | None = None,
    progress: Progress = SILENT,
) -> Dose:
    """The paper's search. `image` shows the top face of the segmented `volume`, pixel for voxel."""
    if image.shape != volume.labels.shape[1:]:
        raise InputError(
            "The image must show the volume's top face, pixel for voxel, but it has "
            f"{image.shape[1]} × {image.shape[0]} pixels and the face "
            f"{volume.labels.shape[2]} × {volume.labels.shape[1]}."
        )
    ceramic = np.flatnonzero(volume.labels[0] == Phase.CERAMIC)
    if len(ceramic) < _FEWEST_PATCH_PIXELS:
        raise InputError("The volume's top face has too little ceramic to compare the noise on.")
    exposed = np.zeros(image.shape, bool)
    exposed.flat[np.random.default_rng(0).permutation(ceramic)[:_SEARCH_PIXELS]] = True
    greys = image[exposed].astype(float)
    black, variation = _variation(image, greys, Phase.CERAMIC, specimen, microscope, black_level)

    low, high = _SEARCH_RANGE
    steps = 9
    for step in range(steps):
        middle = round(math.sqrt(low * high))
        trial, part = (
            replace(microscope, electrons=middle),
            progress.part(step / steps, (step + 1) / steps),
        )
        counts = counts_by_phase(volume, specimen, trial, 0, part, exposed=exposed).sum(axis=0)[
            exposed
        ]
        low, high = (
            (middle, high) if counts.std(ddof=1) > variation * counts.mean() else (low, middle)
        )
    if high == _SEARCH_RANGE[1]:
        raise InputError(
            "No dose matches: even without noise, the simulated ceramic varies more than the "
            "image's. Check the voltage, the spot size and the pore filling, or use a patch."
        )
    return Dose(round(math.sqrt(low * high)), variation, black)


def _variation(
    image: np.ndarray,
    greys: np.ndarray,
    phase: Phase,
    specimen: Specimen,
    microscope: Microscope,
    black_level: float | None,
) -> tuple[float, float]:
    if black_level is None:
        yields = flat_yields(specimen, microscope)
        black_level = _black_level(image, greys.mean(), yields[Phase.PORE] / yields[phase])
    if not greys.mean() - black_level > greys.std():
        raise InputError("The marked pixels are hardly brighter than black; mark a solid grain.")
    return black_level, float(greys.std(ddof=1) / (greys.mean() - black_level))


def _black_level(image: np.ndarray, solid_grey: float, pore_over_solid: float) -> float:
    """The grey of no signal. Deep open pores show it; filled ones lie a known way above it."""
    if np.mean(image == image.min()) > _CLIPPED_SHARE:
        raise InputError(
            "The image's dark end is clipped, so its black level cannot be read from the pores. "
            "Give the black level: the grey with the beam blanked, which may be negative."
        )
    side, share = (5, 0.02) if pore_over_solid else (2, 0.001)
    darkest = float(np.quantile(ndimage.uniform_filter(image.astype(np.float32), side), share))
    return (darkest - pore_over_solid * solid_grey) / (1 - pore_over_solid)
