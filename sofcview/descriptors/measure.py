"""All the descriptors of one volume."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
import psutil

from sofcview.core.errors import InputError
from sofcview.core.phases import Interface, Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import parallel_map, serial_blas
from sofcview.core.volume import Volume
from sofcview.descriptors import catalogue as c
from sofcview.descriptors.catalogue import DESCRIPTORS, Descriptor, Descriptors
from sofcview.descriptors.connection import connected_contact_shares, label_counts, mark_isolated
from sofcview.descriptors.diffusion import relative_conductivity
from sofcview.descriptors.distributions import Curves, line_curves, size_curves
from sofcview.descriptors.geodesic import geodesic_tortuosity
from sofcview.descriptors.sizes import Radii, ball_radii, median_radius
from sofcview.descriptors.surface_area import surface_areas_per_voxel
from sofcview.descriptors.triple_lines import tpb_per_voxel2

Found = TypeVar("Found")
Rows = dict[Descriptor, Sequence[float | None]]

AXES = ("z", "y", "x")
CURVE_REACH_CHORDS = 3.5
_DIFFUSION_BYTES_PER_NODE = 56
_SIZES_BYTES_PER_VOXEL = 11
_GEODESIC_BYTES_PER_VOXEL = 6
# Phases are measured side by side while all three together need less than this.
_SIDE_BY_SIDE_BYTES = 3.6e9


def measure(
    volume: Volume,
    axis: str = "z",
    only: Collection[str] | None = None,
    progress: Progress = SILENT,
) -> Descriptors[float]:
    """The descriptors with the keys in `only`, or all. Paths and connection are along `axis`."""
    return Measurement(volume, axis).descriptors(only, progress)


def check_axis(axis: str) -> None:
    if axis not in AXES:
        raise InputError(f"The axis is z, y or x, not '{axis}'.")


class Measurement:
    """Keeps what it has found, so that the quick descriptors can be shown before the slow ones."""

    def __init__(self, volume: Volume, axis: str = "z") -> None:
        check_axis(axis)
        if min(volume.labels.shape) < 2:
            raise InputError(
                "This is a single slice; descriptors need two voxels along every axis."
            )
        self.volume, self.axis = volume, axis
        self._counts = label_counts(volume.labels)
        self._fractions = [count / volume.labels.size for count in self._counts]
        self._rows: Rows = {c.VOLUME_FRACTION: self._fractions}
        # By phase, once a descriptor has needed them.
        self._radii: list[Radii] = []

    @serial_blas()
    def descriptors(
        self, only: Collection[str] | None = None, progress: Progress = SILENT
    ) -> Descriptors[float]:
        if unknown := set(only or ()) - set(DESCRIPTORS):
            raise InputError(f"'{min(unknown)}' is not a descriptor; use {', '.join(DESCRIPTORS)}.")
        wanted = [each for key, each in DESCRIPTORS.items() if not only or key in only]
        areas = (c.SURFACE_AREA, c.MEAN_CHORD, c.INTERFACE_AREA)
        sizes = (c.MEDIAN_RADIUS, c.BOTTLENECK_RADIUS, c.CONSTRICTIVITY)
        # Each step with its usual share of the time, and the descriptors that need it.
        steps: list[tuple[Callable[[Progress], Rows], float, str, tuple[Descriptor, ...]]] = [
            (self._areas, 2, "surfaces", (*areas, c.CONNECTED_INTERFACE_AREA)),
            (self._tpb, 2, "the TPB", () if c.ACTIVE_TPB in wanted else (c.TPB,)),
            (self._active_tpb, 2, "the TPB", (c.ACTIVE_TPB,)),
            (self._percolation, 1, "connection", (c.PERCOLATING_SHARE,)),
            (self._connected_areas, 1, "connection", (c.CONNECTED_INTERFACE_AREA,)),
            (self._geodesics, 6, "tortuosity", (c.GEODESIC_TORTUOSITY, c.M_FACTOR)),
            (self._diffusion, 30, "diffusion", (c.TORTUOSITY_FACTOR, c.EFFECTIVE_CONDUCTIVITY)),
            (self._sizes, 25, "sizes", (*sizes, c.M_FACTOR)),
            (self._m_factors, 0, "sizes", (c.M_FACTOR,)),
        ]
        missing = set(wanted) - set(self._rows)
        steps = [s for s in steps if missing & set(s[3]) and s[3][0] not in self._rows]
        ends = np.cumsum([0, *(cost + 0.01 for _, cost, _, _ in steps)])
        for (step, _, what, _), start, end in zip(steps, ends, ends[1:], strict=False):
            self._rows |= step(progress.part(start / ends[-1], end / ends[-1], f"Measuring {what}"))
        return Descriptors({
            (descriptor.key, part): value
            for descriptor in wanted
            for part, value in zip(descriptor.parts, self._rows[descriptor], strict=True)
        })  # fmt: skip

    def distributions(
        self, along_every_axis: bool = False, progress: Progress = SILENT
    ) -> list[Curves]:
        """Continuous sizes, intrusion, chord lengths and the two-point function."""
        found = self.descriptors([c.MEDIAN_RADIUS.key, c.MEAN_CHORD.key], progress)
        longest_um = max(filter(None, found.row(c.MEAN_CHORD)), default=np.inf)
        reach_um = min(
            CURVE_REACH_CHORDS * longest_um, max(self.volume.labels.shape) * self.volume.voxel_um
        )
        axis = None if along_every_axis else AXES.index(self.axis)
        lines = line_curves([(self.volume.labels, self.volume.voxel_nm)], reach_um, axis)
        return [*size_curves(self._radii, self.volume.voxel_um), *lines]

    @cached_property
    def _along_axis(self) -> np.ndarray:
        return np.ascontiguousarray(np.moveaxis(self.volume.labels, AXES.index(self.axis), 0))

    @cached_property
    def _marked(self) -> np.ndarray:
        return mark_isolated(self._along_axis)

    @cached_property
    def _spanning(self) -> list[int]:
        return label_counts(self._marked)

    def _each_phase(
        self, work: Callable[[int], Found], needs_bytes: Sequence[int], progress: Progress
    ) -> list[Found]:
        free_bytes = psutil.virtual_memory().available
        if max(needs_bytes) > free_bytes:
            raise InputError(
                f"{progress.activity} in {self.volume.size_text} needs "
                f"{max(needs_bytes) / 1e9:.1f} GB of memory, and {free_bytes / 1e9:.1f} GB is "
                "free. Use coarser voxels."
            )
        if sum(needs_bytes) > min(_SIDE_BY_SIDE_BYTES, free_bytes):
            found = []
            for phase in Phase:
                found.append(work(phase.value))
                progress.update(len(found) / len(Phase))
            return found
        # The largest phase goes first, so that the two others share the second core.
        order = sorted(range(len(Phase)), key=lambda phase: -self._counts[phase])
        found = parallel_map(work, order, progress)
        return [found[order.index(phase)] for phase in Phase]

    def _areas(self, progress: Progress) -> Rows:
        areas = surface_areas_per_voxel(self.volume.labels, progress) / self.volume.voxel_um
        between = [2 * areas[[*each.phases]].sum() - areas.sum() for each in Interface]
        return {
            c.SURFACE_AREA: areas.tolist(),
            c.MEAN_CHORD: [
                4 * fraction / area if area else None
                for fraction, area in zip(self._fractions, areas.tolist(), strict=True)
            ],
            c.INTERFACE_AREA: [
                float(twice / 2) if twice > 1e-9 * areas.sum() else 0.0 for twice in between
            ],
        }

    def _tpb(self, progress: Progress) -> Rows:
        every, _ = tpb_per_voxel2(self.volume.labels, None, progress)
        return {c.TPB: [every / self.volume.voxel_um**2]}

    def _active_tpb(self, progress: Progress) -> Rows:
        marked = np.moveaxis(self._marked, 0, AXES.index(self.axis))
        every, active = tpb_per_voxel2(self.volume.labels, marked, progress)
        voxel_um2 = self.volume.voxel_um**2
        return {c.TPB: [every / voxel_um2], c.ACTIVE_TPB: [active / voxel_um2]}

    def _percolation(self, _: Progress) -> Rows:
        pairs = zip(self._spanning, self._counts, strict=True)
        return {c.PERCOLATING_SHARE: [spans / count if count else None for spans, count in pairs]}

    def _connected_areas(self, _: Progress) -> Rows:
        pairs = zip(
            connected_contact_shares(self._marked), self._rows[c.INTERFACE_AREA], strict=True
        )
        return {c.CONNECTED_INTERFACE_AREA: [share * (area or 0) for share, area in pairs]}

    def _geodesics(self, progress: Progress) -> Rows:
        labels, spanning = self._along_axis, self._spanning

        def one(phase: int) -> float | None:
            # Corners may shorten a path, but a phase that hangs on them carries nothing.
            return geodesic_tortuosity(labels, phase, progress.muted()) if spanning[phase] else None

        needs_bytes = [_GEODESIC_BYTES_PER_VOXEL * labels.size] * len(Phase)
        return {c.GEODESIC_TORTUOSITY: self._each_phase(one, needs_bytes, progress)}

    def _diffusion(self, progress: Progress) -> Rows:
        marked, spanning = self._marked, self._spanning

        def one(phase: int) -> float:
            return (
                relative_conductivity(marked, phase, progress.muted()) if spanning[phase] else 0.0
            )

        found = self._each_phase(one, [_DIFFUSION_BYTES_PER_NODE * n for n in spanning], progress)
        return {
            c.EFFECTIVE_CONDUCTIVITY: found,
            c.TORTUOSITY_FACTOR: [
                fraction / conductivity if conductivity else None
                for fraction, conductivity in zip(self._fractions, found, strict=True)
            ],
        }

    def _sizes(self, progress: Progress) -> Rows:
        marked, spanning = self._marked, self._spanning
        self._radii = self._each_phase(
            lambda phase: ball_radii(marked, phase, spanning[phase] > 0, progress.muted()),
            [_SIZES_BYTES_PER_VOXEL * marked.size] * len(Phase),
            progress,
        )

        def in_um(radii: np.ndarray) -> float | None:
            median = median_radius(radii)
            return median * self.volume.voxel_um if median and np.isfinite(median) else None

        def constrictivity(radii: Radii) -> float | None:
            neck, bulge = median_radius(radii.intruded), median_radius(radii.covering[radii.spans])
            if neck is None or bulge is None:
                return None
            return 1.0 if neck >= bulge else (neck / bulge) ** 2

        return {
            c.MEDIAN_RADIUS: [in_um(each.covering) for each in self._radii],
            c.BOTTLENECK_RADIUS: [in_um(each.intruded) for each in self._radii],
            c.CONSTRICTIVITY: list(map(constrictivity, self._radii)),
        }

    def _m_factors(self, _: Progress) -> Rows:
        rows = self._spanning, self._rows[c.CONSTRICTIVITY], self._rows[c.GEODESIC_TORTUOSITY]
        return {
            c.M_FACTOR: [
                (spans / self.volume.labels.size) ** 1.15 * beta**0.37 / tau**4.39
                if beta and tau
                else 0.0
                for spans, beta, tau in zip(*rows, strict=True)
            ]
        }


def phase_fractions(labels: np.ndarray) -> list[float]:
    return [count / labels.size for count in label_counts(labels)]
