"""Materials as data: a composition and a density."""

from dataclasses import dataclass

import numpy as np

_ATOMS_PER_NM3_PER_MOL_CM3 = 602.214


@dataclass(frozen=True)
class Element:
    atomic_number: int
    molar_mass_g: float


H, C, OXYGEN = Element(1, 1.008), Element(6, 12.011), Element(8, 15.999)
NI, Y, ZR = Element(28, 58.693), Element(39, 88.906), Element(40, 91.224)
CE, GD = Element(58, 140.116), Element(64, 157.25)


@dataclass(frozen=True)
class Material:
    name: str
    density_g_cm3: float
    formula: tuple[tuple[Element, float], ...]

    @property
    def atomic_numbers(self) -> np.ndarray:
        return np.array([element.atomic_number for element, _ in self.formula])

    @property
    def atoms_per_nm3(self) -> np.ndarray:
        """For each element of the formula."""
        formula_mass_g = sum(element.molar_mass_g * count for element, count in self.formula)
        units_per_nm3 = _ATOMS_PER_NM3_PER_MOL_CM3 * self.density_g_cm3 / formula_mass_g
        return units_per_nm3 * np.array([count for _, count in self.formula])

    @property
    def electrons_per_nm3(self) -> float:
        return float(self.atoms_per_nm3 @ self.atomic_numbers)


NICKEL = Material("Ni", 8.9, ((NI, 1),))
CGO = Material("CGO", 7.2, ((CE, 0.8), (GD, 0.2), (OXYGEN, 2)))
# 8 mol % yttria.
YSZ = Material("YSZ", 5.9, ((ZR, 0.852), (Y, 0.148), (OXYGEN, 1.926)))
# Bisphenol A epoxy.
RESIN = Material("resin", 1.16, ((C, 21), (H, 24), (OXYGEN, 4)))
CERAMICS = {"cgo": CGO, "ysz": YSZ}
