"""How often and how far electrons scatter in a material, and how fast they slow down."""

from functools import cache

import numpy as np

from sofcview.sem.materials import Material

ENERGIES_EV = np.geomspace(50.0, 32_000.0, 48)
# Dense at small angles, where the cross-section peaks.
_ANGLE_EDGES = np.pi * np.linspace(0, 1, 385) ** 2
_ANGLES = (_ANGLE_EDGES[1:] + _ANGLE_EDGES[:-1]) / 2
_BOHR_NM = 0.0529177
_HARTREE_EV = 27.2114
_REST_ENERGY_EV = 510_999.0
# In a solid an atom's field ends where its neighbour's begins.
_ATOM_RADIUS_BOHR = 2.6
# π e⁴, the constant of collisions between two electrons.
COLLISION_CONSTANT_EV2_NM2 = 6.5141


def _potential_hartree(atomic_number: int, radius_bohr: np.ndarray | float) -> np.ndarray:
    """The Thomas-Fermi atom in Molière's fit."""
    x = np.asarray(radius_bohr) * atomic_number ** (1 / 3) / 0.8853
    screening = 0.35 * np.exp(-0.3 * x) + 0.55 * np.exp(-1.2 * x) + 0.1 * np.exp(-6 * x)
    return -atomic_number * screening / radius_bohr


def _phase_shifts(atomic_number: int, energy_ev: float) -> tuple[float, np.ndarray]:
    """The wave number per bohr, and each partial wave's phase shift by the WKB method."""
    mass = 1 + energy_ev / _REST_ENERGY_EV
    wave_number = np.sqrt(energy_ev * (1 + mass) / _HARTREE_EV)
    edge = _ATOM_RADIUS_BOHR
    momenta = np.arange(0.5, wave_number * edge)[:, None]

    def radial_squared(radius: np.ndarray) -> np.ndarray:
        well = _potential_hartree(atomic_number, radius) - _potential_hartree(atomic_number, edge)
        return wave_number**2 - 2 * mass * well - (momenta / radius) ** 2

    inside, turning = np.zeros_like(momenta), np.full_like(momenta, edge)
    for _ in range(30):
        middle = (inside + turning) / 2
        allowed = radial_squared(middle) > 0
        inside, turning = np.where(allowed, inside, middle), np.where(allowed, middle, turning)
    # Squared nodes in log radius smooth the turning point's square root and the nucleus's 1/r.
    nodes, weights = _quadrature()
    span = np.log(edge / turning)
    radius = turning * np.exp(span * nodes**2)
    integrand = np.sqrt(np.maximum(radial_squared(radius), 0)) * radius * span * 2 * nodes
    free_edge = wave_number * edge
    free = np.sqrt(free_edge**2 - momenta**2) - momenta * np.arccos(momenta / free_edge)
    return wave_number, integrand @ weights - free[:, 0]


def _spin_factor(atomic_number: int, energy_ev: float) -> np.ndarray:
    """McKinley and Feshbach's ratio of Mott's cross-section to the spinless one."""
    beta = np.sqrt(1 - (1 + energy_ev / _REST_ENERGY_EV) ** -2)
    sine = np.sin(_ANGLES / 2)
    return 1 - (beta * sine) ** 2 + np.pi * atomic_number / 137.036 * beta * sine * (1 - sine)


@cache
def _quadrature() -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.legendre.leggauss(32)
    return (nodes + 1) / 2, weights / 2


@cache
def _atom_cross_sections_nm2(atomic_number: int) -> np.ndarray:
    """The elastic cross-section, indexed (energy, ring of angles)."""
    waves = [_phase_shifts(atomic_number, energy_ev) for energy_ev in ENERGIES_EV]
    legendre = np.polynomial.legendre.legvander(np.cos(_ANGLES), len(waves[-1][1]))
    solid_angles = -2 * np.pi * np.diff(np.cos(_ANGLE_EDGES))
    rows = []
    for energy_ev, (wave_number, shifts) in zip(ENERGIES_EV, waves, strict=True):
        terms = (2 * np.arange(len(shifts)) + 1) * np.exp(1j * shifts) * np.sin(shifts)
        amplitude_nm = (legendre[:, : len(shifts)] * terms).sum(axis=1) * _BOHR_NM / wave_number
        rows.append(
            np.abs(amplitude_nm) ** 2 * solid_angles * _spin_factor(atomic_number, energy_ev)
        )
    return np.array(rows)


def _collisions_per_nm(material: Material) -> np.ndarray:
    pairs = zip(material.atomic_numbers, material.atoms_per_nm3, strict=True)
    return np.sum([atoms * _atom_cross_sections_nm2(int(z)) for z, atoms in pairs], axis=0)


def elastic_tables(material: Material, quantiles: int = 1024) -> tuple[np.ndarray, np.ndarray]:
    """At each of `ENERGIES_EV`: the mean free path in nm, and equally likely deflection cosines."""
    cumulative = np.pad(np.cumsum(_collisions_per_nm(material), axis=1), ((0, 0), (1, 0)))
    shares = (np.arange(quantiles) + 0.5) / quantiles
    cosines = [np.interp(shares, row / row[-1], np.cos(_ANGLE_EDGES)) for row in cumulative]
    return 1 / cumulative[:, -1], np.array(cosines)


def stopping_power_ev_per_nm(material: Material, energy_ev: np.ndarray) -> np.ndarray:
    """Bethe's law with Joy and Luo's correction for low energies, summed over the elements."""
    z = material.atomic_numbers
    excitation_ev = np.where(z <= 13, 11.2 + 11.7 * z, 52.8 + 8.71 * z)
    logarithms = np.log(1.166 * (energy_ev[:, None] / excitation_ev + 0.85))
    return 2 * COLLISION_CONSTANT_EV2_NM2 * logarithms @ (z * material.atoms_per_nm3) / energy_ev
