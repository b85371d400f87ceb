"""From a volume to the image that a microscope would give."""

import numpy as np

from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.sem.backscatter import counts_by_phase, flat_yields
from sofcview.sem.microscope import Microscope, Specimen

# Yields closer than this are within the simulation's own error, so neither solid is the brighter.
_CLEAR_CONTRAST = 0.04


def simulate(
    volume: Volume,
    microscope: Microscope | None = None,
    specimen: Specimen | None = None,
    *,
    seed: int = 0,
    exposed: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Micrograph:
    """Backscatter counts for the face z = 0. The defaults are the paper's: Ni and CGO at 5 kV."""
    microscope, specimen = microscope or Microscope(), specimen or Specimen()
    part = progress.part(0, 1, "Following electrons")
    counts = counts_by_phase(volume, specimen, microscope, seed, part, exposed).sum(axis=0)
    nickel, ceramic = flat_yields(specimen, microscope)
    brighter = None
    if abs(ceramic - nickel) > _CLEAR_CONTRAST * nickel:
        brighter = Phase.CERAMIC if ceramic > nickel else Phase.NICKEL
    return Micrograph(
        counts, volume.voxel_nm, "simulated image", "the voxel size", brighter, simulated=True
    )
