"""A diagram as a vector: the paper's Eq. 1 and 2, per area."""

import numpy as np

from sofcview.topology.diagrams import Diagram
from sofcview.topology.features import AREA_OF_DENSITIES
from sofcview.topology.settings import Scales

CELLS_PER_SIDE = 90


def cell_centres(scales: Scales, degree: int) -> np.ndarray:
    low, high = scales.ranges[degree]
    return low + (high - low) * (np.arange(CELLS_PER_SIDE) + 0.5) / CELLS_PER_SIDE


def persistence_image(diagram: Diagram, scales: Scales, area: float) -> np.ndarray:
    """Indexed (death, birth). Every finite pair takes part, whatever its lifetime."""
    births, deaths = diagram.finite_pairs.T
    factor, power = scales.weight
    weights = np.arctan(factor * (deaths - births) ** power)
    centres = cell_centres(scales, diagram.degree)[:, None]
    along_birth, along_death = (
        # Past 15 σ lie subnormal products, which are slow and add nothing.
        np.exp(-0.5 * np.minimum(((values - centres) / scales.sigma) ** 2, 225))
        for values in (births, deaths)
    )
    return (along_death * weights) @ along_birth.T * (AREA_OF_DENSITIES / area)


def values_at_pairs(image: np.ndarray, diagram: Diagram, scales: Scales) -> np.ndarray:
    """The cell of `image` that each pair falls in; 0 outside its range."""
    low, high = scales.ranges[diagram.degree]
    cells = (np.stack([diagram.deaths, diagram.births]) - low) / (high - low) * CELLS_PER_SIDE
    inside = ((cells >= 0) & (cells < CELLS_PER_SIDE)).all(axis=0)
    values = np.zeros(len(diagram))
    values[inside] = image[tuple(cells[:, inside].astype(int))]
    return values
