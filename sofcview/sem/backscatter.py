"""The built-in engine: a backscatter image of a volume's top face, between mirror walls."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.gpu import gpu_problem
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.core.volume import Volume
from sofcview.sem.exposure import expose
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.sem.scene import build_detector, build_scene

_ELECTRONS_PER_BLOCK = 100_000


def counts_by_phase(
    volume: Volume,
    specimen: Specimen,
    microscope: Microscope,
    seed: int = 0,
    progress: Progress = SILENT,
    *,
    exposed: np.ndarray | None = None,
    draft: bool = False,
    on_gpu: bool = False,
) -> np.ndarray:
    """Detected electrons, indexed (phase that they last left, y, x). Their sum is the image.

    `exposed` masks the pixels to simulate. A `draft` prepares a new voltage or material from
    far fewer electrons, with yields good to 3 % in place of 0.5 %.
    """
    pixels = exposed_pixels(volume, exposed)
    scene = build_scene(volume, specimen, microscope, draft, progress.part(0, 0.05))
    job = (scene, build_detector(microscope), int(microscope.electrons), int(seed))
    counts = np.zeros((len(Phase), scene.landing.size), np.int32)
    progress = progress.part(0.05, 1)
    if on_gpu:
        from sofcview.sem.cuda_exposure import expose_on_gpu

        expose_on_gpu(*job, pixels, counts, progress)
    else:
        parts = blocks(len(pixels), microscope.electrons, _ELECTRONS_PER_BLOCK)
        parallel_map(lambda block: expose(*job, pixels[block], counts), parts, progress)
    return counts.reshape(-1, *scene.landing.shape)


def exposed_pixels(volume: Volume, exposed: np.ndarray | None) -> np.ndarray:
    if exposed is None:
        return np.arange(volume.labels[0].size)
    if exposed.shape != volume.labels.shape[1:]:
        raise InputError("The mask of exposed pixels must have the shape of the top face.")
    return np.flatnonzero(exposed)


def flat_counts(
    phase: Phase, specimen: Specimen, microscope: Microscope, pixels: int
) -> np.ndarray:
    """Counts on pixels of one endless, level phase."""
    solid = Volume(np.full((2, 1, pixels), phase), 1e6)
    return counts_by_phase(solid, specimen, replace(microscope, spot_fwhm_nm=0)).sum(axis=0)[0]


def flat_yields(specimen: Specimen, microscope: Microscope) -> np.ndarray:
    """Counts per electron on each phase, to 0.5 %."""
    return _flat_yields(specimen, replace(microscope, electrons=200_000)).copy()


@lru_cache(maxsize=32)
def _flat_yields(specimen: Specimen, microscope: Microscope) -> np.ndarray:
    counts = [flat_counts(phase, specimen, microscope, 1)[0] for phase in Phase]
    return np.array(counts) / microscope.electrons


def transport_gpu_problem() -> str | None:
    return gpu_problem(_gpu_agrees)


def _gpu_agrees() -> bool:
    volume = Volume(np.random.default_rng(0).integers(0, 3, (12, 16, 16)), 100.0)
    on_cpu, on_gpu = (
        counts_by_phase(volume, Specimen(), Microscope(), on_gpu=choice).sum(axis=0)
        for choice in (False, True)
    )
    # Rounding may send single electrons different ways, so the two need only agree within noise.
    return bool(np.mean((on_gpu - on_cpu) ** 2) < 3 * on_cpu.mean())
