"""All the descriptors of one volume."""

from collections.abc import Collection, Sequence

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import parallel_map, serial_blas
from sofcview.core.volume import Volume
from sofcview.descriptors import catalogue
from sofcview.descriptors.catalogue import DESCRIPTORS, Descriptors
from sofcview.descriptors.geodesic import geodesic_tortuosity
from sofcview.descriptors.surface_area import surface_areas_per_voxel
from sofcview.descriptors.triple_lines import tpb_per_voxel2

AXES = ("z", "y", "x")


@serial_blas()
def measure(
    volume: Volume,
    axis: str = "z",
    only: Collection[str] | None = None,
    progress: Progress = SILENT,
) -> Descriptors[float]:
    """The descriptors with the keys in `only`, or all. Tortuosity is along `axis`."""
    wanted = set(only or DESCRIPTORS)
    if unknown := wanted - set(DESCRIPTORS):
        raise InputError(f"'{min(unknown)}' is not a descriptor; use {', '.join(DESCRIPTORS)}.")
    if axis not in AXES:
        raise InputError(f"The axis is z, y or x, not '{axis}'.")
    labels = volume.labels
    if min(labels.shape) < 2:
        raise InputError("This is a single slice; descriptors need two voxels along every axis.")

    fractions = phase_fractions(labels)
    rows: dict[str, Sequence[float | None]] = {catalogue.VOLUME_FRACTION.key: fractions}
    if wanted & {catalogue.SURFACE_AREA.key, catalogue.MEAN_CHORD.key}:
        areas = surface_areas_per_voxel(labels, progress.part(0, 0.1, "Measuring surfaces"))
        areas_per_um = (areas / volume.voxel_um).tolist()
        rows[catalogue.SURFACE_AREA.key] = areas_per_um
        rows[catalogue.MEAN_CHORD.key] = [
            4 * fraction / area if area else None
            for fraction, area in zip(fractions, areas_per_um, strict=True)
        ]
    if catalogue.TPB.key in wanted:
        tpb = tpb_per_voxel2(labels, progress.part(0.1, 0.2, "Measuring the TPB"))
        rows[catalogue.TPB.key] = [tpb / volume.voxel_um**2]
    if catalogue.GEODESIC_TORTUOSITY.key in wanted:
        along_axis = np.moveaxis(labels, AXES.index(axis), 0)
        paths = progress.part(0.2, 1, "Measuring tortuosity")
        # The largest phase goes first, so that the two others share the second core.
        order = sorted(Phase, key=lambda phase: -fractions[phase])
        found = parallel_map(
            lambda phase: geodesic_tortuosity(along_axis, phase.value, paths.muted()), order, paths
        )
        rows[catalogue.GEODESIC_TORTUOSITY.key] = [found[order.index(phase)] for phase in Phase]

    return Descriptors({
        (key, phase if descriptor.by_phase else None): value
        for key, descriptor in DESCRIPTORS.items()
        if key in wanted
        for phase, value in zip(Phase, rows[key], strict=False)
    })  # fmt: skip


def phase_fractions(labels: np.ndarray) -> list[float]:
    return [int(np.count_nonzero(labels == phase.value)) / labels.size for phase in Phase]
