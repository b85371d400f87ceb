"""What is imaged, and with which settings."""

from dataclasses import dataclass

from sofcview.core.errors import InputError
from sofcview.sem.materials import CGO, NICKEL, Material

MAX_ELECTRONS = 10_000_000


@dataclass(frozen=True)
class Specimen:
    """The material of each phase. Pores without a filling are vacuum."""

    nickel: Material = NICKEL
    ceramic: Material = CGO
    pore_filling: Material | None = None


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
