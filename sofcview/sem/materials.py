"""Materials as data: a chemical formula and a density."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import periodictable

from sofcview.core.errors import InputError

_ATOMS_PER_NM3_PER_MOL_CM3 = 602.214
_DENSITY_RANGE_G_CM3 = (0.1, 25.0)


class Constituent(NamedTuple):
    symbol: str
    atomic_number: int
    molar_mass_g: float
    atoms: float


@dataclass(frozen=True)
class Material:
    name: str
    formula: str
    density_g_cm3: float

    def __post_init__(self) -> None:
        low, high = _DENSITY_RANGE_G_CM3
        if not low <= self.density_g_cm3 <= high:
            raise InputError(
                f"{self.name}: the density must be between {low:g} and {high:g} g/cm³."
            )
        if not self.constituents:
            raise InputError(f"'{self.formula}' is not a chemical formula such as La0.8Sr0.2MnO3.")

    @cached_property
    def constituents(self) -> tuple[Constituent, ...]:
        try:
            atoms = periodictable.formula(self.formula).atoms
        # The parser has its own exceptions for bad syntax, and ValueError for unknown symbols.
        except Exception:
            return ()
        return tuple(
            Constituent(element.symbol, element.number, element.mass, count)
            for element, count in atoms.items()
            if element.number > 0 and count > 0
        )

    @property
    def atomic_numbers(self) -> np.ndarray:
        return np.array([each.atomic_number for each in self.constituents])

    @property
    def atoms_per_nm3(self) -> np.ndarray:
        """For each constituent."""
        formula_mass_g = sum(each.molar_mass_g * each.atoms for each in self.constituents)
        units_per_nm3 = _ATOMS_PER_NM3_PER_MOL_CM3 * self.density_g_cm3 / formula_mass_g
        return units_per_nm3 * np.array([each.atoms for each in self.constituents])

    @property
    def electrons_per_nm3(self) -> float:
        return float(self.atoms_per_nm3 @ self.atomic_numbers)


NICKEL = Material("Ni", "Ni", 8.9)
NICKEL_OXIDE = Material("NiO", "NiO", 6.67)
CGO = Material("CGO", "Ce0.8Gd0.2O2", 7.2)
# 8 mol % yttria.
YSZ = Material("YSZ", "Zr0.852Y0.148O1.926", 5.9)
# Bisphenol A epoxy.
RESIN = Material("resin", "C21H24O4", 1.16)
MATERIALS = {each.name.casefold(): each for each in (NICKEL, NICKEL_OXIDE, CGO, YSZ, RESIN)}
OPEN_PORES = "open"


def parse_material(text: str) -> Material:
    """A name in `MATERIALS`, or a formula and its density in g/cm³, as in 'La0.8Sr0.2MnO3:6.5'."""
    if known := MATERIALS.get(text.strip().casefold()):
        return known
    formula, _, density = "".join(text.split()).replace(",", ".").partition(":")
    try:
        density_g_cm3 = float(density)
    except ValueError:
        names = ", ".join(each.name for each in MATERIALS.values())
        raise InputError(
            f"'{text}' is not a material; use {names}, or FORMULA:DENSITY such as Al2O3:3.95."
        ) from None
    return Material(formula, formula, density_g_cm3)


def parse_filling(text: str) -> Material | None:
    return None if text.strip().casefold() == OPEN_PORES else parse_material(text)
