"""A labelled volume with its scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.lengths import check_size_nm
from sofcview.core.phases import Phase

MAX_VOXELS = 1024**3


def check_volume_shape(shape: Sequence[int]) -> None:
    if len(shape) != 3 or min(shape) < 1:
        raise InputError(f"A volume needs three sides of at least one voxel, not {tuple(shape)}.")
    if math.prod(shape) > MAX_VOXELS:
        raise InputError(f"{' × '.join(map(str, shape))} voxels is over the limit of 1024³.")


class Kind(Enum):
    REAL = "real"
    PREDICTED = "predicted"
    SIMULATED = "simulated"


@dataclass(frozen=True, eq=False)
class Volume:
    """`Phase` labels on cubic voxels, indexed (z, y, x). z = 0 is the imaged face."""

    labels: np.ndarray
    voxel_nm: float
    kind: Kind = Kind.REAL

    def __post_init__(self) -> None:
        labels = np.asarray(self.labels)
        check_volume_shape(labels.shape)
        check_size_nm(self.voxel_nm, "voxel size")
        # The kernels index tables by label without bounds checks.
        if labels.dtype.kind not in "iub" or labels.min() < 0 or labels.max() >= len(Phase):
            raise InputError(
                "A volume's labels are the integers 0 (pore), 1 (nickel), 2 (ceramic)."
            )
        object.__setattr__(self, "labels", np.ascontiguousarray(labels, dtype=np.uint8))

    @property
    def voxel_um(self) -> float:
        return self.voxel_nm / 1000

    def corner(self, shape: Sequence[int]) -> "Volume":
        depth, rows, columns = shape
        return replace(self, labels=self.labels[:depth, :rows, :columns])

    @property
    def size_text(self) -> str:
        return f"{' × '.join(map(str, self.labels.shape))} voxels of {self.voxel_nm:g} nm"
