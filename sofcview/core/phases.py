"""The three phases: their labels in memory and in files, their names and their colours."""

from dataclasses import dataclass
from enum import IntEnum

from sofcview.core.errors import InputError


class Phase(IntEnum):
    """The value is the phase's label in a `Volume` or a phase map."""

    PORE = 0
    NICKEL = 1
    CERAMIC = 2

    @property
    def key(self) -> str:
        return self.name.lower()


class Interface(IntEnum):
    """The boundary between two phases. The value is the sum of their labels, less 1."""

    PORE_NICKEL = 0
    PORE_CERAMIC = 1
    NICKEL_CERAMIC = 2

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def phases(self) -> tuple[Phase, Phase]:
        first, second = self.name.split("_")
        return Phase[first], Phase[second]


FILE_VALUES = {Phase.PORE: 0, Phase.NICKEL: 127, Phase.CERAMIC: 255}


def phase_named(name: "str | Phase") -> Phase:
    if isinstance(name, Phase):
        return name
    try:
        return Phase[name.strip().upper()]
    except KeyError:
        raise InputError(f"'{name}' is not a phase; use pore, nickel or ceramic.") from None


def solid_named(name: "str | Phase") -> Phase:
    phase = phase_named(name)
    if phase is Phase.PORE:
        raise InputError("The brighter solid is nickel or ceramic, not pore.")
    return phase


def class_of_phase(brighter: Phase) -> list[int]:
    """Each phase's class: 0 pore, 1 darker solid, 2 brighter solid. Also each class's phase."""
    return [0, 1, 2] if brighter is Phase.CERAMIC else [0, 2, 1]


@dataclass(frozen=True)
class Legend:
    """What the phases are called and how they are drawn, in label order."""

    names: tuple[str, str, str]
    colours: tuple[str, str, str]


# Okabe and Ito's colour-blind-safe blue and orange, with a dark pore.
LEGEND = Legend(("Pore", "Nickel", "Ceramic"), ("#2b2f3a", "#3d9bdc", "#e69f00"))
TPB_COLOUR = "#d1275f"
# Until the user says which solid is nickel, neither borrows a phase's name or colour.
UNNAMED_LEGEND = Legend(
    ("Pore", "Darker solid", "Brighter solid"), ("#2b2f3a", "#9a6f9e", "#d9e6c3")
)
# Where the solids cannot be told apart, all solid has the ceramic's label.
ONE_SOLID_LEGEND = Legend(("Pore", "Nickel", "Solid"), ("#2b2f3a", "#3d9bdc", "#b9bfc9"))
