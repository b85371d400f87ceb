"""What is imaged, and with which settings."""

import math
from dataclasses import dataclass

from sofcview.core.errors import InputError
from sofcview.sem.materials import CGO, NICKEL, Material, parse_filling, parse_material

MAX_ELECTRONS = 10_000_000
ENGINES = ("auto", "cpu", "cuda", "nebula")


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise InputError(f"'{engine}' is not an engine; use {', '.join(ENGINES)}.")


@dataclass(frozen=True)
class Specimen:
    """The material of each phase. Pores without a filling are vacuum."""

    nickel: Material = NICKEL
    ceramic: Material = CGO
    pore_filling: Material | None = None

    @classmethod
    def named(cls, nickel: str = "Ni", ceramic: str = "CGO", pores: str = "open") -> "Specimen":
        """Each is a material's name, or FORMULA:DENSITY in g/cm³."""
        return cls(parse_material(nickel), parse_material(ceramic), parse_filling(pores))

    @property
    def materials(self) -> tuple[Material | None, Material, Material]:
        """In `Phase` order."""
        return self.pore_filling, self.nickel, self.ceramic

    def __str__(self) -> str:
        pores = (
            "open pores" if self.pore_filling is None else f"{self.pore_filling.name} in the pores"
        )
        return f"{self.nickel.name} and {self.ceramic.name}, {pores}"


@dataclass(frozen=True)
class Microscope:
    """A beam at normal incidence, and a detector that counts electrons leaving the sample.

    The defaults are the paper's: a point beam, and all of the upper hemisphere above 50 eV.
    """

    kv: float = 5.0
    electrons: int = 1400
    spot_fwhm_nm: float = 0.0
    # From the beam's axis.
    detector_degrees: tuple[float, float] = (0.0, 90.0)
    threshold_ev: float = 50.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "detector_degrees", tuple(self.detector_degrees))
        if not 1 <= self.kv <= 30:
            raise InputError(f"The voltage must be between 1 and 30 kV, not {self.kv:g}.")
        if not 1 <= self.electrons <= MAX_ELECTRONS:
            raise InputError(f"Electrons per pixel must be between 1 and {MAX_ELECTRONS:,}.")
        if not 0 <= self.spot_fwhm_nm <= 1000:
            raise InputError("The spot size must be between 0 and 1,000 nm.")
        if not 0 <= self.detector_degrees[0] < self.detector_degrees[1] <= 90:
            raise InputError("The detector's angles must rise, between 0 and 90 degrees.")
        if not 50 <= self.threshold_ev < self.kv * 1000:
            raise InputError(
                "The detector's threshold must be between 50 eV and the beam's energy."
            )

    @property
    def spot_sigma_nm(self) -> float:
        return self.spot_fwhm_nm / 2.3548

    @property
    def detector_cosines(self) -> tuple[float, float]:
        """The lowest and the highest, to the upward normal."""
        nearest, widest = map(math.radians, self.detector_degrees)
        return math.cos(widest), math.cos(nearest) + 1e-6

    def __str__(self) -> str:
        nearest, widest = self.detector_degrees
        return (
            f"{self.kv:g} kV, {self.electrons} electrons per pixel, spot {self.spot_fwhm_nm:g} nm, "
            f"detector {nearest:g} to {widest:g} degrees above {self.threshold_ev:g} eV"
        )
