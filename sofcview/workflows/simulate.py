"""From a volume to the image that a microscope would give, by any engine."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.gpu import NOT_INSTALLED
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.settings import Settings
from sofcview.core.volume import Volume
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.sem.backscatter import (
    counts_by_phase,
    exposed_pixels,
    flat_yields,
    transport_gpu_problem,
)
from sofcview.sem.microscope import Microscope, Specimen, check_engine
from sofcview.sem.nebula.engine import NebulaJob

# Yields closer than this are within the simulation's own error, so neither solid is the brighter.
_CLEAR_CONTRAST = 0.04
PREVIEW_PIXELS = 96
_FIRST_PREVIEW_ELECTRONS = 100
_MOST_PREVIEW_ELECTRONS = 10_000


def simulate(
    volume: Volume,
    microscope: Microscope | None = None,
    specimen: Specimen | None = None,
    *,
    engine: str = "auto",
    seed: int = 0,
    exposed: np.ndarray | None = None,
    settings: Settings | None = None,
    progress: Progress = SILENT,
    on_counts: Callable[[np.ndarray], None] = lambda counts: None,
    on_notice: Callable[[str], None] = warnings.warn,
) -> Micrograph:
    """Backscatter counts for the face z = 0. The defaults are the paper's: Ni and CGO at 5 kV.

    `engine` is "cpu", "cuda", "nebula", or "auto" for CUDA where it works. `exposed` masks the
    pixels to simulate. `settings` says where Nebula and its materials are, in place of the saved
    ones, and `on_counts` gets Nebula's image as it fills.
    """
    microscope, specimen = microscope or Microscope(), specimen or Specimen()
    check_engine(engine)
    if engine == "nebula":
        mask = np.zeros(volume.labels.shape[1:], bool)
        mask.flat[exposed_pixels(volume, exposed)] = True
        job = NebulaJob(volume, specimen, microscope, seed, settings or Settings.load())
        counts = job.run(mask, on_counts, progress)
        for notice in job.notices:
            on_notice(notice)
        made_by = f"Nebula {job.program.version} ({job.program.path.stem})"
    else:
        on_gpu = engine != "cpu" and _gpu_works(engine, on_notice)
        part = progress.part(0, 1, "Following electrons")
        by_phase = counts_by_phase(
            volume, specimen, microscope, seed, part, exposed=exposed, on_gpu=on_gpu
        )
        counts, made_by = (
            by_phase.sum(axis=0),
            f"the built-in engine ({'cuda' if on_gpu else 'cpu'})",
        )
    return Micrograph(
        counts,
        volume.voxel_nm,
        "simulated image",
        "the voxel size",
        _brighter(specimen, microscope),
        simulated=True,
        origin=f"Simulated by {made_by}: {specimen}; {microscope}; seed {seed}",
    )


def slab_to_image(
    parameters: Parameters, side: int, voxel_nm: float, seed: int, progress: Progress = SILENT
) -> Volume:
    """A realisation that is deep enough for its pores to have floors, and no deeper."""
    pore_chord_nm = 1000 * parameters.mean_chords_um(voxel_nm)[Phase.PORE]
    depth = min(max(math.ceil(8 * pore_chord_nm / voxel_nm), 100), max(side, 128))
    return generate(parameters, (depth, side, side), voxel_nm, seed, progress=progress)


def previews(
    volume: Volume, microscope: Microscope, specimen: Specimen, progress: Progress = SILENT
) -> Iterator[tuple[int, np.ndarray]]:
    """Doses and counts for a corner of the face: a noisy one at once, then the dose asked for."""
    corner = Volume(volume.labels[:, :PREVIEW_PIXELS, :PREVIEW_PIXELS], volume.voxel_nm)
    # Fast electrons cross more voxels each.
    first = round(_FIRST_PREVIEW_ELECTRONS * min(5 / microscope.kv, 1) ** 1.2)
    for most, draft in ((first, True), (_MOST_PREVIEW_ELECTRONS, False)):
        dosed = replace(microscope, electrons=min(microscope.electrons, most))
        counts = counts_by_phase(corner, specimen, dosed, 0, progress, draft=draft)
        yield dosed.electrons, counts.sum(axis=0)


def _gpu_works(engine: str, on_notice: Callable[[str], None]) -> bool:
    problem = transport_gpu_problem()
    if problem is not None and (engine == "cuda" or problem != NOT_INSTALLED):
        on_notice(f"The CPU ran this simulation, because {problem}.")
    return problem is None


def require_brighter(specimen: Specimen, microscope: Microscope) -> Phase:
    brighter = _brighter(specimen, microscope)
    if brighter is None:
        raise InputError(
            f"At {microscope.kv:g} kV, {specimen.nickel.name} and {specimen.ceramic.name} give the "
            "same grey within 4 %, so no model can tell them apart. Try another voltage."
        )
    return brighter


def _brighter(specimen: Specimen, microscope: Microscope) -> Phase | None:
    _, nickel, ceramic = flat_yields(specimen, microscope)
    if abs(ceramic - nickel) <= _CLEAR_CONTRAST * nickel:
        return None
    return Phase.CERAMIC if ceramic > nickel else Phase.NICKEL
