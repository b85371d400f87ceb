"""The excursion-set model of arXiv:2510.20502, Eq. 1 and 2.

Nickel is where Z = X₁² + X₂² reaches λZ. Of the rest, pore is where Y reaches λY. X₁ and X₂ have
covariance exp(-(p1 h)^p2), and Y has exp(-(p3 h)^p4).
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy import special

from sofcview.core.errors import InputError
from sofcview.core.lengths import check_size_nm
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.core.volume import Kind, Volume, check_volume_shape
from sofcview.microstructure.gaussian_field import Shape, gaussian_field

EXPONENT_RANGE = (0.5, 2.0)
_P_PER_VOXEL_RANGE = (1e-5, 10.0)
_THRESHOLD_SAMPLE_VOXELS = 500_000


def thresholds(pore: float, nickel: float) -> tuple[float, float]:
    """Eq. 2: λY and λZ for these volume fractions."""
    return -NormalDist().inv_cdf(pore / (1 - nickel)), -2 * math.log(nickel)


def fractions_at(lambda_y: float | np.ndarray, lambda_z: float | np.ndarray) -> np.ndarray:
    """The inverse of `thresholds`, with the phase as the first axis."""
    nickel = np.exp(-lambda_z / 2)
    pore = (1 - nickel) * special.ndtr(-lambda_y)
    return np.array([pore, nickel, 1 - nickel - pore])


@dataclass(frozen=True)
class Parameters:
    """The model's six parameters. `p1` and `p3` are per µm."""

    lambda_y: float
    lambda_z: float
    p1: float
    p2: float
    p3: float
    p4: float

    def __post_init__(self) -> None:
        is_finite = all(map(math.isfinite, vars(self).values()))
        if not is_finite or min(self.lambda_z, self.p1, self.p3) <= 0:
            raise InputError("The parameters must be finite, and λZ, p1 and p3 above 0.")
        low, high = EXPONENT_RANGE
        if not (low <= self.p2 <= high and low <= self.p4 <= high):
            raise InputError(f"The exponents p2 and p4 must be between {low:g} and {high:g}.")

    @classmethod
    def from_fractions(
        cls, pore: float, nickel: float, p1: float, p2: float, p3: float, p4: float
    ) -> "Parameters":
        """The parameters that give these volume fractions on average."""
        if not (pore > 0 and nickel > 0 and pore + nickel < 1 - 1e-9):
            raise InputError(
                f"Pore {pore:g} and nickel {nickel:g} are not volume fractions: "
                "each must be above 0, and together they must stay below 1."
            )
        return cls(*thresholds(pore, nickel), p1, p2, p3, p4)

    @property
    def fractions(self) -> tuple[float, float, float]:
        """Expected volume fractions, in `Phase` order."""
        return tuple(fractions_at(self.lambda_y, self.lambda_z).tolist())

    def areas_per_um(self, voxel_nm: float) -> tuple[float, float, float]:
        """Expected surface areas in `Phase` order: exact for exponents of 2, otherwise close."""
        area_y, area_z = self._level_set_areas_per_um(voxel_nm)
        pore, nickel, ceramic = self.fractions
        shared = (1 - nickel) * area_y
        return (
            shared + area_z * pore / (1 - nickel),
            area_z,
            shared + area_z * ceramic / (1 - nickel),
        )

    def mean_chords_um(self, voxel_nm: float) -> list[float]:
        pairs = zip(self.fractions, self.areas_per_um(voxel_nm), strict=True)
        return [4 * fraction / area for fraction, area in pairs]

    def tpb_per_um2(self, voxel_nm: float) -> float:
        return math.pi / 4 * math.prod(self._level_set_areas_per_um(voxel_nm))

    def _level_set_areas_per_um(self, voxel_nm: float) -> tuple[float, float]:
        # A rough field has no slope of its own; this is the one seen between neighbouring voxels.
        lag_um = 1.4 * voxel_nm / 1000
        slope_x = (self.p1 * lag_um) ** (self.p2 / 2) / lag_um
        slope_y = (self.p3 * lag_um) ** (self.p4 / 2) / lag_um
        return (
            2 * math.sqrt(2) * slope_y * math.exp(-(self.lambda_y**2) / 2) / math.pi,
            4 * slope_x * math.sqrt(self.lambda_z / math.pi) * math.exp(-self.lambda_z / 2),
        )


def generate(
    parameters: Parameters,
    size: int | Shape = 400,
    voxel_nm: float = 50.0,
    seed: int = 0,
    *,
    exact_fractions: bool = False,
    progress: Progress = SILENT,
) -> Volume:
    """One realisation: a cube of side `size`, or a box of shape (z, y, x).

    A finite volume's fractions scatter around the expected ones. With `exact_fractions` the
    thresholds move just enough to remove that scatter.
    """
    shape: Shape = tuple(np.broadcast_to(size, 3).tolist())
    check_volume_shape(shape)
    voxel_um = check_size_nm(voxel_nm, "voxel size") / 1000
    for p in (parameters.p1, parameters.p3):
        if not _P_PER_VOXEL_RANGE[0] <= p * voxel_um <= _P_PER_VOXEL_RANGE[1]:
            raise InputError(f"Voxels of {voxel_nm:g} nm cannot show features of {1 / p:.3g} µm.")
    rng = np.random.default_rng(seed)
    pore, nickel, _ = parameters.fractions

    def field(p: float, exponent: float, step: int) -> np.ndarray:
        part = progress.part(step / 3, (step + 1) / 3)
        return gaussian_field(shape, p * voxel_um, exponent, rng, part)

    z_field = _sum_of_squares(*(field(parameters.p1, parameters.p2, step) for step in (0, 1)))
    sample = _sample_indices(z_field.size, seed) if exact_fractions else None
    lambda_z = parameters.lambda_z
    if sample is not None:
        lambda_z = float(np.quantile(z_field.ravel()[sample], 1 - nickel))
    is_nickel = z_field >= lambda_z
    del z_field

    y_field = field(parameters.p3, parameters.p4, 2)
    lambda_y = parameters.lambda_y
    if sample is not None and (rest := sample[~is_nickel.ravel()[sample]]).size:
        lambda_y = float(np.quantile(y_field.ravel()[rest], 1 - pore / (1 - nickel)))
    return Volume(_label(is_nickel, y_field, lambda_y), voxel_nm, Kind.SIMULATED)


def _sample_indices(voxel_count: int, seed: int) -> np.ndarray:
    if voxel_count <= _THRESHOLD_SAMPLE_VOXELS:
        return np.arange(voxel_count)
    stride = voxel_count / _THRESHOLD_SAMPLE_VOXELS
    offsets = np.random.default_rng(seed).random(_THRESHOLD_SAMPLE_VOXELS)
    return ((np.arange(_THRESHOLD_SAMPLE_VOXELS) + offsets) * stride).astype(np.intp)


def _sum_of_squares(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    def in_place(planes: slice) -> None:
        first[planes] = first[planes] ** 2 + second[planes] ** 2

    parallel_map(in_place, blocks(len(first), first[0].size))
    return first


def _label(is_nickel: np.ndarray, y_field: np.ndarray, lambda_y: float) -> np.ndarray:
    # True is already the nickel label and False the pore's, which leaves the ceramic to add.
    labels = is_nickel.view(np.uint8)

    def in_place(planes: slice) -> None:
        is_ceramic = (y_field[planes] < lambda_y) & ~is_nickel[planes]
        labels[planes] += is_ceramic.view(np.uint8) * np.uint8(Phase.CERAMIC)

    parallel_map(in_place, blocks(len(labels), labels[0].size))
    return labels
