"""Compiling the kernels ahead of their first use. After the first run they load from a cache."""

import numpy as np

from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import QUICK_KEYS
from sofcview.descriptors.measure import measure


def compile_descriptors(progress: Progress) -> None:
    volume = Volume(np.arange(64).reshape(4, 4, 4) % 3, 50.0)
    for done, key in enumerate(QUICK_KEYS):
        progress.part(done / len(QUICK_KEYS), 1, "Compiling (first run only)")
        measure(volume, only=[key])


def compile_simulator(progress: Progress) -> None:
    from sofcview.sem.microscope import Microscope, Specimen
    from sofcview.workflows.simulate import previews

    part = progress.part(0.1, 1, "Compiling (first run only)")
    next(previews(Volume(np.ones((2, 2, 2), int), 50.0), Microscope(), Specimen(), part))
