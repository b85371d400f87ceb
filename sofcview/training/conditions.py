"""Which anodes are drawn, and the microscope that images them. The defaults are the paper's."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.lengths import check_size_nm
from sofcview.core.phases import Phase
from sofcview.files.access import StrPath, reading
from sofcview.microstructure.excursion_model import EXPONENT_RANGE, Parameters
from sofcview.sem.microscope import Microscope, Specimen

Range = tuple[float, float]
_LIMITS = {
    "pore_fraction": (0.01, 0.98),
    "nickel_fraction": (0.01, 0.98),
    "ceramic_fraction": (0.01, 0.98),
    "p1_per_um": (1e-5, 1e6),
    "p2": EXPONENT_RANGE,
    "p3_per_um": (1e-5, 1e6),
    "p4": EXPONENT_RANGE,
}
_MOST_TRIES = 20_000
_VISIBLE_P_PER_PIXEL = (0.025, 0.3)
_BINNED_P_PER_PIXEL = 0.065
_AMPLE_ELECTRONS = 1400


@dataclass(frozen=True)
class Conditions:
    """Each range is (lowest, highest), and is drawn from uniformly."""

    pore_fraction: Range = (0.1, 0.8)
    nickel_fraction: Range = (0.1, 0.8)
    ceramic_fraction: Range = (0.1, 0.8)
    p1_per_um: Range = (1.0, 3.0)
    p2: Range = (1.6, 2.0)
    p3_per_um: Range = (1.0, 3.0)
    p4: Range = (1.6, 2.0)
    pixel_nm: float = 50.0
    kv: float = 5.0
    electrons: int = 1400
    spot_nm: float = 0.0
    detector_degrees: Range = (0.0, 90.0)
    threshold_ev: float = 50.0
    nickel: str = "Ni"
    ceramic: str = "CGO"
    pores: str = "open"

    def __post_init__(self) -> None:
        for field in fields(self):
            value = _like(field.default, getattr(self, field.name), field.name)
            object.__setattr__(self, field.name, value)
        for name, (lowest, highest) in _LIMITS.items():
            low, high = getattr(self, name)
            if not lowest <= low <= high <= highest:
                raise InputError(f"{name} must rise, between {lowest:g} and {highest:g}.")
        check_size_nm(self.pixel_nm, "pixel size")
        # Each of these raises if it cannot be made.
        _ = self.microscope, self.specimen, self.draw_parameters(np.random.default_rng(0))

    @classmethod
    def read(cls, path: StrPath) -> "Conditions":
        """From a TOML file with any of the fields as keys."""
        with reading(Path(path)):
            try:
                return cls.of(tomllib.loads(Path(path).read_text("utf-8-sig")))
            except tomllib.TOMLDecodeError as error:
                raise InputError(f"this is not valid TOML: {error}.") from None
            except UnicodeDecodeError:
                raise InputError("a TOML file must be saved as UTF-8.") from None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Conditions":
        known = [field.name for field in fields(cls)]
        if unknown := set(values) - set(known):
            raise InputError(f"'{min(unknown)}' is not a condition; use {', '.join(known)}.")
        return cls(**values)

    @property
    def microscope(self) -> Microscope:
        return Microscope(
            self.kv, self.electrons, self.spot_nm, self.detector_degrees, self.threshold_ev
        )

    @property
    def specimen(self) -> Specimen:
        return Specimen.named(self.nickel, self.ceramic, self.pores)

    def draw_parameters(self, rng: np.random.Generator) -> Parameters:
        """Section 2.3 of the paper: fractions are scaled to sum to 1, and redrawn if outside."""
        low, high = np.transpose([self.pore_fraction, self.nickel_fraction, self.ceramic_fraction])
        for _ in range(_MOST_TRIES):
            fractions = rng.uniform(low, high, len(Phase))
            fractions /= fractions.sum()
            if np.all((low - 1e-9 <= fractions) & (fractions <= high + 1e-9)):
                ranges = np.transpose([self.p1_per_um, self.p2, self.p3_per_um, self.p4])
                pore, nickel, _ = fractions.tolist()
                return Parameters.from_fractions(pore, nickel, *rng.uniform(*ranges).tolist())
        raise InputError("Fractions within those three ranges hardly ever sum to 1; widen one.")

    def widened(self) -> "Conditions":
        """All that these pixels can show, lest the networks come to assume the narrower ranges."""
        per_um = tuple(1000 * p / self.pixel_nm for p in _VISIBLE_P_PER_PIXEL)
        ranges: dict[str, Any] = dict.fromkeys(("p1_per_um", "p3_per_um"), per_um)
        ranges |= dict.fromkeys(("p2", "p4"), (1, 2))
        ranges |= {f"{phase.key}_fraction": (0.05, 0.9) for phase in Phase}
        return replace(self, **ranges)

    def as_seen(self) -> "Conditions":
        """As the networks get such images, which is binned if the grains span many pixels."""
        ends = np.array([self.p1_per_um, self.p3_per_um]) * self.pixel_nm / 1000
        if ends.max() > 1.001 * _VISIBLE_P_PER_PIXEL[1]:
            finest_per_um = 1000 * _VISIBLE_P_PER_PIXEL[1] / self.pixel_nm
            raise InputError(
                f"Pixels of {self.pixel_nm:g} nm cannot show the finest of these anodes. Use finer "
                f"ones, or keep p1 and p3 below {finest_per_um:.3g} per µm."
            )
        binning = round(_BINNED_P_PER_PIXEL / ends.mean())
        if binning <= 1:
            return self
        # A block of pixels gathers their electrons, and blurs like a spot of this width.
        return replace(
            self,
            pixel_nm=binning * self.pixel_nm,
            electrons=min(binning**2 * self.electrons, max(self.electrons, _AMPLE_ELECTRONS)),
            spot_nm=round(math.hypot(self.spot_nm, 0.68 * binning * self.pixel_nm), 1),
        )

    def as_dict(self) -> dict[str, Any]:
        """With lists for ranges, so that it equals itself read back from JSON."""
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    def __str__(self) -> str:
        return f"{self.specimen}; {self.kv:g} kV; {self.pixel_nm:g} nm pixels"


def _like(default: Any, value: Any, name: str) -> Any:
    """`value` in the type of `default`. One number stands for a range without width."""

    def is_number(item: Any) -> bool:
        return isinstance(item, int | float) and not isinstance(item, bool) and math.isfinite(item)

    if isinstance(default, str):
        if isinstance(value, str):
            return value
        raise InputError(f'{name} is a material in quotes, such as "{default}".')
    if isinstance(default, tuple):
        pair = value if isinstance(value, list | tuple) else (value, value)
        if len(pair) == 2 and all(map(is_number, pair)):
            return tuple(map(float, pair))
        raise InputError(f"{name} is a range such as {list(default)}, with decimal points.")
    if is_number(value) and type(default)(value) == value:
        return type(default)(value)
    raise InputError(f"{name} is one number, such as {default:g}.")
