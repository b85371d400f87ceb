"""The descriptors' keys, names and units, as every table, plot and export shows them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sofcview.core.phases import Phase

Value = TypeVar("Value")
Other = TypeVar("Other")


@dataclass(frozen=True)
class Descriptor:
    key: str
    title: str
    short_title: str
    unit: str
    meaning: str
    # Why a value can be missing.
    absent: str = "none"
    by_phase: bool = True

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def plural(self) -> str:
        """As it reads within a sentence."""
        return (
            re.sub("y$", "ie", self.short_title.lower()) + "s"
            if self.by_phase
            else self.short_title
        )

    @property
    def short_label(self) -> str:
        return f"{self.short_title} ({self.unit})" if self.unit else self.short_title


VOLUME_FRACTION = Descriptor(
    "volume_fraction", "Volume fraction", "Fraction", "", "The phase's share of the volume."
)
SURFACE_AREA = Descriptor(
    "surface_area_per_um",
    "Specific surface area",
    "Area",
    "µm⁻¹",
    "The phase's boundary area over the whole volume, by Crofton's formula in 13 directions.",
)
MEAN_CHORD = Descriptor(
    "mean_chord_um",
    "Mean chord length",
    "Chord",
    "µm",
    "The mean length that a line in any direction runs within the phase: 4 × volume / area.",
    absent="no boundary",
)
GEODESIC_TORTUOSITY = Descriptor(
    "geodesic_tortuosity",
    "Geodesic tortuosity",
    "Tortuosity",
    "",
    "The mean shortest path through the phase from one face to the opposite one, with 26 "
    "neighbours, over the straight distance. It is not the diffusion tortuosity factor.",
    absent="does not percolate",
)
TPB = Descriptor(
    "tpb_per_um2",
    "TPB density",
    "TPB",
    "µm⁻²",
    "The length of the lines where all three phases meet, connected or not, over the volume, "
    "with the voxel staircase smoothed out.",
    by_phase=False,
)
DESCRIPTORS = {
    descriptor.key: descriptor
    for descriptor in (VOLUME_FRACTION, SURFACE_AREA, MEAN_CHORD, GEODESIC_TORTUOSITY, TPB)
}


@dataclass(frozen=True)
class Descriptors(Generic[Value]):
    """Numbers or estimates, read as `descriptors["mean_chord_um", "pore"]`.

    The TPB belongs to no phase: `descriptors["tpb_per_um2"]`. `None` is a value that does not
    exist, such as the tortuosity of a phase that does not percolate.
    """

    values: dict[tuple[str, Phase | None], Value | None]

    def __getitem__(self, key: str | tuple[str, Phase | str | None]) -> Value | None:
        name, phase = (key, None) if isinstance(key, str) else key
        return self.values[name, Phase[phase.upper()] if isinstance(phase, str) else phase]

    def __iter__(self) -> Iterator[Descriptor]:
        return (DESCRIPTORS[key] for key in dict.fromkeys(key for key, _ in self.values))

    def row(self, descriptor: Descriptor) -> list[Value | None]:
        """In `Phase` order, or the one value of a descriptor without phases."""
        return [value for (key, _), value in self.values.items() if key == descriptor.key]

    def flat(self) -> dict[str, Value | None]:
        """Keyed as "mean_chord_um.pore" and "tpb_per_um2"."""
        return {
            key if phase is None else f"{key}.{phase.key}": value
            for (key, phase), value in self.values.items()
        }

    @classmethod
    def of_nested(cls, nested: dict[str, Any]) -> "Descriptors[Value]":
        return cls({
            (key, phase): row if phase is None else row[phase.key]
            for key, row in nested.items()
            for phase in (Phase if DESCRIPTORS[key].by_phase else [None])
        })  # fmt: skip

    def nested(self, convert: Callable[[Value], Other]) -> dict[str, object]:
        """The layout of the command line's JSON."""
        nested: dict[str, object] = {}
        for descriptor in self:
            row = [None if value is None else convert(value) for value in self.row(descriptor)]
            by_phase = {phase.key: value for phase, value in zip(Phase, row, strict=False)}
            nested[descriptor.key] = by_phase if descriptor.by_phase else row[0]
        return nested
