"""Two volumes or samples side by side, and how they differ."""

import math
from dataclasses import dataclass, replace
from typing import Any

from sofcview.core.estimate import Estimate, Notice
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import Descriptors, Key
from sofcview.descriptors.curves import Curves
from sofcview.projects.result import Analysis

_KEPT_SIDE = 256


@dataclass(frozen=True)
class Side:
    name: str
    # All of it, unless the comparison comes from a project, which keeps a corner.
    volume: Volume
    volume_size: str
    # Keyed as "mean_chord_um.pore". Those of a given volume are its own, so they have no interval.
    values: dict[str, Estimate | float | None]
    distributions: list[Curves] | None = None
    # Of a side that is predicted.
    analysis: Analysis | None = None
    # Of a given volume's labels, as they were measured.
    sha256: str | None = None

    @property
    def descriptors(self) -> Descriptors[Any]:
        return Descriptors.of_flat(
            self.values, bool(self.analysis and self.analysis.result.pores_only)
        )

    @property
    def images(self) -> int:
        """How many different fields its numbers rest on. A given volume rests on none."""
        return self.analysis.result.field_count if self.analysis else 0

    @property
    def origin(self) -> str:
        if self.analysis is None:
            return self.volume.kind.value
        kind = "simulated " * self.analysis.result.simulated
        return f"predicted from {self.images} {kind}image{'s' * (self.images > 1)}"


@dataclass(frozen=True)
class Difference:
    """The second side's value less the first's, with 90 % intervals."""

    absolute: Estimate
    # Over the first's, unless either is 0.
    relative: Estimate | None

    @property
    def has_interval(self) -> bool:
        return self.absolute.low < self.absolute.high

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        shown = self.relative or self.absolute
        return self.has_interval and not shown.low <= 0 <= shown.high


@dataclass(frozen=True)
class Comparison:
    first: Side
    second: Side
    axis: str

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    @property
    def voxel_nm(self) -> float:
        return self.first.volume.voxel_nm

    @property
    def differences(self) -> Descriptors[Difference]:
        found: dict[Key, Difference | None] = {}
        seconds = self.second.descriptors
        for key, first in self.first.descriptors.values.items():
            second = seconds[key]
            found[key] = None if first is None or second is None else _difference(first, second)
        return Descriptors(found)

    def with_corners(self) -> "Comparison":
        """Small enough to keep in a project."""
        first, second = (
            replace(side, volume=side.volume.corner([_KEPT_SIDE] * 3)) for side in self.sides
        )
        return Comparison(first, second, self.axis)

    def notices(self) -> list[Notice]:
        return [
            Notice(notice.name, f"{side.name}: {notice.message}")
            for side in self.sides
            for notice in (side.analysis.result.notices if side.analysis else ())
        ]


def _difference(first: Estimate | float, second: Estimate | float) -> Difference:
    ends = [
        (each.value, each.low, each.high) if isinstance(each, Estimate) else (each,) * 3
        for each in (first, second)
    ]
    absolute = _less(*ends)
    if min(low for _, low, _ in ends) <= 0:
        return Difference(Estimate(*absolute), None)
    log_ratio = _less(*(tuple(map(math.log, each)) for each in ends))
    return Difference(Estimate(*absolute), Estimate(*map(math.expm1, log_ratio)))


def _less(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, float, float]:
    """For (value, low, high) of independent errors, which need not be symmetric."""
    value = second[0] - first[0]
    return (
        value,
        value - math.hypot(second[0] - second[1], first[2] - first[0]),
        value + math.hypot(second[2] - second[0], first[0] - first[1]),
    )
