"""Compiling the kernels ahead of their first use. After the first run they load from a cache.

As a program it compiles them all, in two processes, since the compiler holds the GIL.
"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import QUICK_KEYS
from sofcview.descriptors.measure import measure


def compile_descriptors(progress: Progress) -> None:
    volume = Volume(np.arange(64).reshape(4, 4, 4) % 3, 50.0)
    for done, key in enumerate(QUICK_KEYS):
        progress.part(done / len(QUICK_KEYS), 1, "Compiling (first run only)")
        measure(volume, only=[key])


def compile_simulator(progress: Progress = SILENT) -> None:
    from sofcview.sem.microscope import Microscope, Specimen
    from sofcview.workflows.simulate import previews

    part = progress.part(0.1, 1, "Compiling (first run only)")
    next(previews(Volume(np.ones((2, 2, 2), int), 50.0), Microscope(), Specimen(), part))


def _compile_the_rest() -> None:
    from sofcview.microstructure.grain_model import Grains, generate_grains
    from sofcview.workflows.topology import compile_topology

    # Large enough for the diffusion solver to need its coarser levels.
    measure(generate_grains(Grains((0.3, 0.3, 0.4), 260), 48, 50.0))
    compile_topology(SILENT)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        for job in [pool.submit(work) for work in (compile_simulator, _compile_the_rest)]:
            job.result()
