"""The image beside what the microscope would see of the prediction, with the statistics of both."""

import numpy as np

from sofcview.core.binning import binned
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.descriptors.distributions import line_curves
from sofcview.descriptors.measure import CURVE_REACH_CHORDS
from sofcview.inference.pore_filling import pores_look_filled
from sofcview.inference.structures import FittedStructures
from sofcview.projects.result import FitCheck
from sofcview.sem.backscatter import counts_by_phase
from sofcview.sem.materials import CGO, RESIN, YSZ
from sofcview.sem.microscope import Microscope, Specimen

_SIDE_PIXELS = 160
_SIDE_HALF_LENGTHS = 24
_DEPTH_VOXELS = 64
_ELECTRONS = 500


def check_fit(
    fitted: FittedStructures, volume: Volume, seed: int, progress: Progress = SILENT
) -> FitCheck:
    """`volume` is a realisation that is large enough to measure."""
    prediction = fitted.prediction
    section = prediction.sections[0]
    reach_um = CURVE_REACH_CHORDS * max(fitted.mean_chords_um(volume.voxel_nm))
    curves = (
        line_curves([(each.labels, each.pixel_nm) for each in fitted.maps], reach_um),
        line_curves([(volume.labels, volume.voxel_nm)], reach_um),
    )
    image = section.micrograph.analysed
    wide_pixels = min(
        _SIDE_HALF_LENGTHS * fitted.seen.half_length_nm / section.pixel_nm, *image.shape
    )
    step = max(round(wide_pixels / _SIDE_PIXELS), 1)
    side = min(_SIDE_PIXELS, min(image.shape) // step)
    top, left = (np.array(image.shape) - side * step) // 2
    window = slice(top, top + side * step), slice(left, left + side * step)
    middle, pixel_nm = image[window], step * section.pixel_nm
    slab = fitted.realise((_DEPTH_VOXELS, side, side), pixel_nm, seed, progress.part(0, 0.1))
    if section.came_segmented:
        return FitCheck(middle[::step, ::step], slab.labels[0], pixel_nm, "", *curves)

    # The file names no materials. These are the usual ones with such a brighter solid.
    specimen = Specimen(
        ceramic=CGO if prediction.brighter is Phase.CERAMIC else YSZ,
        pore_filling=RESIN if pores_look_filled(section) else None,
    )
    microscope = Microscope(min(max(section.micrograph.kv or 5.0, 3.0), 10.0), _ELECTRONS)
    counts = counts_by_phase(slab, specimen, microscope, seed, progress.part(0.1, 1), draft=True)
    greys = binned(middle.astype(float), step)
    black, white = np.percentile(greys, (0.5, 99.5))
    greys = (greys - black) / max(white - black, 1e-12)
    phases = prediction.phase_map()[window][step // 2 :: step, step // 2 :: step]
    simulated = _with_greys_of(greys, phases, counts, slab.labels[0])
    conditions = (
        f"{specimen}, {microscope.kv:g} kV, {_ELECTRONS} electrons per pixel, greys matched"
    )
    return FitCheck(greys.clip(0, 1), simulated.clip(0, 1), pixel_nm, conditions, *curves)


def _with_greys_of(
    greys: np.ndarray, phases: np.ndarray, counts: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Each solid's electrons get a gain of their own, since the detector is not known."""
    layers = np.stack([counts[Phase.NICKEL], counts[Phase.CERAMIC], np.ones(labels.shape)])
    shared = [each for each in Phase if (phases == each).any() and (labels == each).any()]
    means = np.reshape([layers[:, labels == each].mean(axis=1) for each in shared], (-1, 3))
    gains = np.linalg.lstsq(means, np.array([greys[phases == each].mean() for each in shared]))[0]
    return np.tensordot(gains, layers, 1)
