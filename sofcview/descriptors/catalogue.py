"""The descriptors' keys, names and units, as every table, plot and export shows them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sofcview.core.phases import Interface, Phase

Value = TypeVar("Value")
Other = TypeVar("Other")
# What one of a descriptor's values belongs to. `None` is the whole volume.
Part = Phase | Interface | None
Key = tuple[str, Part]


@dataclass(frozen=True)
class Descriptor:
    key: str
    title: str
    short_title: str
    unit: str
    meaning: str
    # Why a value can be missing.
    absent: str = "none"
    parts: tuple[Part, ...] = (*Phase,)
    # The values that it can take.
    bounds: tuple[float, float] = (0.0, math.inf)

    @property
    def by_phase(self) -> bool:
        return isinstance(self.parts[0], Phase)

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def plural(self) -> str:
        """As it reads within a sentence."""
        if self.short_title.isupper():
            return self.short_title
        return re.sub("y$", "ie", self.short_title.lower()) + "s"

    @property
    def short_label(self) -> str:
        return f"{self.short_title} ({self.unit})" if self.unit else self.short_title


_NO_PATH = "does not percolate"
VOLUME_FRACTION = Descriptor(
    "volume_fraction",
    "Volume fraction",
    "Fraction",
    "",
    "The phase's share of the volume.",
    bounds=(0, 1),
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
    "Geodesic tortuosity",
    "",
    "The mean shortest path through the phase from one face to the opposite one, with 26 "
    "neighbours, over the straight distance. It is not the diffusion tortuosity factor.",
    absent=_NO_PATH,
    bounds=(1, math.inf),
)
TPB = Descriptor(
    "tpb_per_um2",
    "TPB density",
    "TPB",
    "µm⁻²",
    "The length of the lines where all three phases meet, connected or not, over the volume, "
    "with the voxel staircase smoothed out.",
    parts=(None,),
)
PERCOLATING_SHARE = Descriptor(
    "percolating_share",
    "Percolating share",
    "Percolating",
    "",
    "The share of the phase that is connected, through voxel faces, to both ends of the axis.",
    absent="no such phase",
    bounds=(0, 1),
)
TORTUOSITY_FACTOR = Descriptor(
    "tortuosity_factor",
    "Tortuosity factor",
    "Tortuosity factor",
    "",
    "The volume fraction over the effective conductivity: how much the phase's shape hinders "
    "diffusion or conduction along the axis. Fixed values lie on the two faces, as in TauFactor.",
    absent=_NO_PATH,
    bounds=(1, math.inf),
)
EFFECTIVE_CONDUCTIVITY = Descriptor(
    "effective_conductivity",
    "Effective conductivity",
    "Conductivity",
    "",
    "The conductivity or diffusivity along the axis, as a share of the pure phase's.",
    bounds=(0, 1),
)
MEDIAN_RADIUS = Descriptor(
    "median_radius_um",
    "Median radius",
    "Radius",
    "µm",
    "Balls of this radius that fit within the phase cover half of it: the median of the "
    "continuous size distribution.",
    absent="no boundary",
)
BOTTLENECK_RADIUS = Descriptor(
    "bottleneck_radius_um",
    "Bottleneck radius",
    "Bottleneck",
    "µm",
    "Balls of this radius, pushed in from the first face, reach half of the percolating phase.",
    absent="none",
)
CONSTRICTIVITY = Descriptor(
    "constrictivity",
    "Constrictivity",
    "Constrictivity",
    "",
    "The square of the bottleneck radius over the percolating part's median radius.",
    absent=_NO_PATH,
    bounds=(0, 1),
)
M_FACTOR = Descriptor(
    "m_factor",
    "M-factor",
    "M-factor",
    "",
    "The effective conductivity that Stenzel et al. (2016) expect from shape alone: percolating "
    "fraction^1.15 × constrictivity^0.37 / geodesic tortuosity^4.39.",
    bounds=(0, 1),
)
INTERFACE_AREA = Descriptor(
    "interface_area_per_um",
    "Interface area",
    "Interface",
    "µm⁻¹",
    "The area between two phases over the whole volume.",
    parts=(*Interface,),
)
CONNECTED_INTERFACE_AREA = Descriptor(
    "connected_interface_area_per_um",
    "Connected interface area",
    "Connected interface",
    "µm⁻¹",
    "The part of the interface area on which both phases percolate.",
    parts=(*Interface,),
)
ACTIVE_TPB = Descriptor(
    "active_tpb_per_um2",
    "Active TPB density",
    "Active TPB",
    "µm⁻²",
    "The part of the TPB on which all three phases percolate.",
    parts=(None,),
)
DESCRIPTORS = {
    descriptor.key: descriptor
    for descriptor in (
        VOLUME_FRACTION,
        SURFACE_AREA,
        MEAN_CHORD,
        GEODESIC_TORTUOSITY,
        TPB,
        ACTIVE_TPB,
        PERCOLATING_SHARE,
        TORTUOSITY_FACTOR,
        EFFECTIVE_CONDUCTIVITY,
        MEDIAN_RADIUS,
        BOTTLENECK_RADIUS,
        CONSTRICTIVITY,
        M_FACTOR,
        INTERFACE_AREA,
        CONNECTED_INTERFACE_AREA,
    )
}
KEY_OF_FLAT: dict[str, Key] = {
    key if part is None else f"{key}.{part.key}": (key, part)
    for key, descriptor in DESCRIPTORS.items()
    for part in descriptor.parts
}
# What a section shows with no 3D model.
SECTION_KEYS = (VOLUME_FRACTION.key, SURFACE_AREA.key, MEAN_CHORD.key, TPB.key, INTERFACE_AREA.key)
# Those of the paper's Table 3.
PAPER_KEYS = (*DESCRIPTORS,)[:5]
# The rest take ten times as long.
QUICK_KEYS = (
    *PAPER_KEYS,
    ACTIVE_TPB.key,
    PERCOLATING_SHARE.key,
    INTERFACE_AREA.key,
    CONNECTED_INTERFACE_AREA.key,
)


@dataclass(frozen=True)
class Descriptors(Generic[Value]):
    """Numbers or estimates, read as `descriptors["mean_chord_um", "pore"]`.

    The TPB belongs to no phase, `descriptors["tpb_per_um2"]`, and an interface to two, as in
    "pore_nickel". `None` is a value that does not
    exist, such as the tortuosity of a phase that does not percolate.
    """

    values: dict[Key, Value | None]
    # The solids could not be told apart, so their values are `None` for not being known.
    pores_only: bool = False

    def __getitem__(self, key: str | tuple[str, Part | str]) -> Value | None:
        name, part = (key, None) if isinstance(key, str) else key
        if isinstance(part, str):
            part = {each.key: each for each in DESCRIPTORS[name].parts if each is not None}[
                part.lower()
            ]
        return self.values[name, part]

    def __iter__(self) -> Iterator[Descriptor]:
        return (DESCRIPTORS[key] for key in dict.fromkeys(key for key, _ in self.values))

    def only(self, keys: Sequence[str]) -> "Descriptors[Value]":
        """Those of the keys that it has, in their order."""
        kept = {
            pair: value for key in keys for pair, value in self.values.items() if pair[0] == key
        }
        return Descriptors(kept, self.pores_only)

    def row(self, descriptor: Descriptor) -> list[Value | None]:
        """In the order of its parts."""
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
            for phase in DESCRIPTORS[key].parts
        })  # fmt: skip

    @classmethod
    def of_flat(
        cls, flat: dict[str, Value | None], pores_only: bool = False
    ) -> "Descriptors[Value]":
        return cls({KEY_OF_FLAT[key]: value for key, value in flat.items()}, pores_only)

    def nested(self, convert: Callable[[Value], Other]) -> dict[str, object]:
        """The layout of the command line's JSON."""
        nested: dict[str, object] = {}
        for descriptor in self:
            row = [None if value is None else convert(value) for value in self.row(descriptor)]
            by_part = {part.key: row[part] for part in descriptor.parts if part is not None}
            nested[descriptor.key] = by_part or row[0]
        return nested
