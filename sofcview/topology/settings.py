"""What the user can set, and the scales that follow from it.

Lengths in this package are in a pattern's `unit`: "nm", or "px" where the pixel size is unknown.
"""

import math
from dataclasses import dataclass

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.image_setup import Box

PHASES = ("dark", "bright")
BUILT_IN = "builtin"
# They give the same pairs.
ENGINES = {BUILT_IN: "Built in", "cripser": "cripser", "homcloud": "HomCloud"}
# The paper's σ, weight and ranges are our defaults for stripes of this width.
PAPER_FEATURE_SIZE_NM = 6.0
_PAPER_CHARACTERISTIC_NM = 4.0


def check_phase(phase: str) -> str:
    if phase not in PHASES:
        raise InputError(f"The phase is dark or bright, not '{phase}'.")
    return phase


def other_phase(phase: str) -> str:
    return PHASES[1 - PHASES.index(phase)]


def _require_between(what: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise InputError(f"The {what} must be between {low:g} and {high:g}, not {value:g}.")


@dataclass(frozen=True)
class Preparation:
    """From grey levels to two phases. `binary` takes a two-level image as it is."""

    binary: bool = False
    # Times the blur that suits the image.
    denoise: float = 1.0
    # The σ of the background. `None` follows the image, and 0 removes none.
    background_px: float | None = None
    # -1 and 1 are the mean greys of the two phases.
    threshold: float = 0.0

    def __post_init__(self) -> None:
        _require_between("denoising factor", self.denoise, 0, 10)
        _require_between("threshold", self.threshold, -1, 1)
        if self.background_px != 0:
            _require_between("background's σ in pixels", self.background_px, 1, 10_000)


@dataclass(frozen=True, eq=False)
class Region:
    """The part of one image to analyse."""

    # Left, top, width and height in pixels.
    crop: Box | None = None
    # True over debris, on the grid of the whole image.
    mask: np.ndarray | None = None


@dataclass(frozen=True)
class Scales:
    """All that decides which pairs count, and how they become a vector."""

    unit: str
    feature_size: float
    characteristic: float
    lifetime_floor: float
    sigma: float
    # C and p of the weight arctan(C lifetime^p).
    weight: tuple[float, ...]
    # Of birth and death alike, for the zeroth and the first diagram.
    ranges: tuple[tuple[float, ...], tuple[float, ...]]
    paper_preset: bool
    comparable_with_paper: bool


@dataclass(frozen=True)
class TopologySettings:
    """A scale left at `None` follows the feature size, about the stripes' width."""

    preparation: Preparation = Preparation()
    preset: str = "default"
    engine: str = BUILT_IN
    feature_size: float | None = None
    characteristic: float | None = None
    lifetime_floor: float | None = None
    sigma: float | None = None
    weight: tuple[float, ...] | None = None
    zeroth_range: tuple[float, ...] | None = None
    first_range: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if self.preset not in ("default", "paper"):
            raise InputError(f"The preset is default or paper, not '{self.preset}'.")
        if self.engine not in ENGINES:
            raise InputError(f"The engines are {', '.join(ENGINES)}, not '{self.engine}'.")
        _require_between("feature size", self.feature_size, 1e-3, 1e9)
        _require_between("characteristic scale", self.characteristic, 1e-3, 1e9)
        _require_between("lifetime floor", self.lifetime_floor, 0, 1e9)
        _require_between("persistence image's σ", self.sigma, 1e-4, 1e9)
        if self.weight is not None:
            _require_between("weight's C", self.weight[0], 1e-9, 1e9)
            _require_between("weight's p", self.weight[1], 0, 10)
        for ends in (self.zeroth_range, self.first_range):
            if ends is not None and not -math.inf < ends[0] < ends[1] < math.inf:
                raise InputError(f"A range runs from low to high, not {ends[0]:g} to {ends[1]:g}.")

    @property
    def literal(self) -> bool:
        """Distances between pixel centres, and widths that are twice the births."""
        return self.preset == "paper"

    def scales(self, measured_size: float, pixel: float, unit: str) -> Scales:
        size = self.feature_size or (PAPER_FEATURE_SIZE_NM if self.literal else measured_size)
        # The grid alone makes arcs that live for up to a pixel.
        floor = 0.0 if self.literal else max(size / 4, pixel)
        floor = floor if self.lifetime_floor is None else self.lifetime_floor
        # The paper's 4 nm is three quarters of its stripes' width, less the pixel that it adds.
        usual = _PAPER_CHARACTERISTIC_NM if self.literal else size * 3 / 4
        characteristic = self.characteristic or usual
        return Scales(
            unit,
            size,
            characteristic,
            floor,
            self.sigma or size / 6,
            tuple(self.weight or (2 * math.sqrt(PAPER_FEATURE_SIZE_NM / size), 0.5)),
            (
                tuple(self.zeroth_range or (-2 * size, size)),
                tuple(self.first_range or (-size, 2 * size)),
            ),
            self.literal,
            self.literal and floor == 0 and characteristic == usual,
        )


def shared_feature_size(sizes: list[float]) -> float:
    """Rounded, so that typing the printed value gives the same counts."""
    return float(f"{np.median(sizes):.4g}")
