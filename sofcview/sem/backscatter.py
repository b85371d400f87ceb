"""The built-in engine: a backscatter image of a volume's top face, between mirror walls."""

import math
from dataclasses import replace

import numpy as np
from scipy import ndimage

from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.core.volume import Volume
from sofcview.sem import transport
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.sem.trajectories import Trajectories, energy_levels_ev, trajectories
from sofcview.sem.transport import MARGIN, Optics, Scene

_FWHM_PER_SIGMA = 2.3548
_MAX_CLEARANCE = 12
_ELECTRONS_PER_BLOCK = 400_000


def counts_by_phase(
    volume: Volume,
    specimen: Specimen,
    microscope: Microscope,
    seed: int = 0,
    progress: Progress = SILENT,
) -> np.ndarray:
    """Detected electrons, indexed (phase that they last left, y, x). Their sum is the image."""
    scene = build_scene(volume, specimen, microscope.kv, progress.part(0, 0.05))
    nearest, widest = map(math.radians, microscope.detector_degrees)
    optics = Optics(
        int(microscope.electrons),
        microscope.spot_fwhm_nm / _FWHM_PER_SIGMA / volume.voxel_nm,
        math.cos(widest),
        math.cos(nearest) + 1e-9,
        float(microscope.threshold_ev),
    )
    counts = np.zeros((len(Phase), *volume.labels.shape[1:]), np.int32)
    parallel_map(
        lambda pixels: transport.expose(scene, optics, seed, pixels.start, pixels.stop, counts),
        blocks(counts[0].size, microscope.electrons, _ELECTRONS_PER_BLOCK),
        progress.part(0.05, 1),
    )
    return counts


def flat_yields(specimen: Specimen, microscope: Microscope) -> np.ndarray:
    """Counts per electron on solid nickel and on solid ceramic, to 0.5 %."""
    microscope = replace(microscope, electrons=100_000)
    solids = (Volume(np.full((4, 1, 1), phase), 5000) for phase in (Phase.NICKEL, Phase.CERAMIC))
    counts = [counts_by_phase(solid, specimen, microscope).sum() for solid in solids]
    return np.array(counts) / microscope.electrons


def build_scene(volume: Volume, specimen: Specimen, kv: float, progress: Progress) -> Scene:
    grid = np.pad(volume.labels, MARGIN, constant_values=transport.MIRROR)
    if specimen.pore_filling is None:
        for plane in grid:
            plane += (plane == Phase.PORE).view(np.uint8) * np.uint8(transport.VACUUM)
    grid[:MARGIN], grid[-MARGIN:] = transport.DETECTOR, transport.TERMINATOR
    landing = _landing_depths(grid)

    # Open pores never use their place in the library.
    materials = (specimen.pore_filling or specimen.nickel, specimen.nickel, specimen.ceramic)
    stored = []
    for material in materials:
        stored.append(trajectories(material, kv * 1000.0))
        progress.update(len(stored) / len(materials))
    library = Trajectories(*map(np.stack, zip(*stored, strict=True)))
    per_nm = np.float32(1 / volume.voxel_nm)
    library = library._replace(points=library.points * per_nm, reach=library.reach * per_nm)
    levels_ev = energy_levels_ev(kv * 1000.0)
    return Scene(
        grid.ravel(),
        grid.strides[0],
        grid.strides[1],
        landing,
        _clearances(grid, landing),
        library,
        (levels_ev[1:] + levels_ev[:-1]) / 2,
    )


def _landing_depths(grid: np.ndarray) -> np.ndarray:
    landing = np.full(grid.shape[1:], MARGIN, np.int32)
    in_flight = np.ones(grid.shape[1:], bool)
    for plane in grid[MARGIN:]:
        in_flight &= plane == transport.VACUUM
        if not in_flight.any():
            break
        landing += in_flight
    return landing


def _clearances(grid: np.ndarray, landing: np.ndarray) -> np.ndarray:
    """The largest c for which the voxels within c of the landing point, and c deep, are alike."""
    clearance = np.zeros(landing.shape, np.float32)
    lowest, highest = grid[MARGIN].copy(), grid[MARGIN].copy()
    for c in range(1, min(_MAX_CLEARANCE, len(grid) - MARGIN)):
        np.minimum(lowest, grid[MARGIN + c], out=lowest)
        np.maximum(highest, grid[MARGIN + c], out=highest)
        side = 2 * c + 1
        alike = ndimage.minimum_filter(lowest, side) == ndimage.maximum_filter(highest, side)
        clearance += alike & (landing == MARGIN)
    return clearance
