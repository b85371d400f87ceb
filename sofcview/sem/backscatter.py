"""The built-in engine: a backscatter image of a volume's top face, between mirror walls."""

from dataclasses import replace

import numpy as np

from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.core.volume import Volume
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.sem.scene import build_detector, build_scene
from sofcview.sem.exposure import expose

_ELECTRONS_PER_BLOCK = 400_000


def counts_by_phase(
    volume: Volume,
    specimen: Specimen,
    microscope: Microscope,
    seed: int = 0,
    progress: Progress = SILENT,
    exposed: np.ndarray | None = None,
) -> np.ndarray:
    """Detected electrons, indexed (phase that they last left, y, x). Their sum is the image."""
    scene = build_scene(volume, specimen, microscope, progress.part(0, 0.05))
    detector, electrons = build_detector(microscope), int(microscope.electrons)
    counts = np.zeros((len(Phase), scene.landing.size), np.int32)
    pixels = np.arange(scene.landing.size) if exposed is None else np.flatnonzero(exposed)
    parallel_map(
        lambda block: expose(scene, detector, electrons, seed, pixels[block], counts),
        blocks(len(pixels), electrons, _ELECTRONS_PER_BLOCK),
        progress.part(0.05, 1),
    )
    return counts.reshape(-1, *scene.landing.shape)


def flat_yields(specimen: Specimen, microscope: Microscope) -> np.ndarray:
    """Counts per electron on solid nickel and on solid ceramic, to 0.5 %."""
    microscope = replace(microscope, electrons=100_000)
    solids = (Volume(np.full((4, 1, 1), phase), 5000) for phase in (Phase.NICKEL, Phase.CERAMIC))
    counts = [counts_by_phase(solid, specimen, microscope).sum() for solid in solids]
    return np.array(counts) / microscope.electrons
