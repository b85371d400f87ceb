"""Descriptors that are curves, apart from the kernels that find them, which are slow to load."""

from dataclasses import dataclass

import numpy as np

from sofcview.core.estimate import Estimate
from sofcview.core.phases import Phase


@dataclass(frozen=True)
class Curves:
    key: str
    title: str
    x_label: str
    y_label: str
    x_um: np.ndarray
    # Indexed (phase, point). NaN where there is nothing to count.
    values: np.ndarray

    def as_dict(self) -> dict[str, list[float | None]]:
        rows = {"x_um": self.x_um} | {phase.key: self.values[phase] for phase in Phase}
        return {k: [None if np.isnan(v) else v for v in row.tolist()] for k, row in rows.items()}


@dataclass(frozen=True)
class Band:
    """The lists are in `Phase` order. `None` is not known."""

    from_um: float
    to_um: float
    area_um2: float
    volume_fraction: list[Estimate | None]
    mean_chord_um: list[Estimate | None]
    tpb_per_um2: Estimate | None
