"""The zeroth and first persistence diagrams of a signed distance. The phase is 4-connected."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sofcview.core.progress import SILENT, Progress
from sofcview.topology import basins, homcloud_engine
from sofcview.topology.halves import both
from sofcview.topology.settings import BUILT_IN

EIGHT_NEIGHBOURS = np.ones((3, 3), bool)
# Stands for infinity inside the engines.
_BEYOND = 1e9


@dataclass(frozen=True, eq=False)
class Diagram:
    """The pairs of one degree. The zeroth's oldest domain, which never dies, has death `inf`."""

    degree: int
    births: np.ndarray
    deaths: np.ndarray
    # The deepest pixel of each domain, or the centre of each hole.
    rows: np.ndarray
    columns: np.ndarray

    def __len__(self) -> int:
        return len(self.births)

    @property
    def lifetimes(self) -> np.ndarray:
        return self.deaths - self.births

    @property
    def finite_pairs(self) -> np.ndarray:
        return np.column_stack([self.births, self.deaths])[np.isfinite(self.deaths)]

    def only(self, chosen: np.ndarray) -> "Diagram":
        parts = (self.births, self.deaths, self.rows, self.columns)
        return Diagram(self.degree, *(part[chosen] for part in parts))


def diagrams_of(
    distance_px: np.ndarray,
    valid: np.ndarray | None,
    pixel: float,
    engine: str = BUILT_IN,
    progress: Progress = SILENT,
) -> tuple[Diagram, Diagram]:
    filtrations = [distance_px, distance_px]
    if valid is not None:
        # The mask is older than any domain and outlives any hole, so it creates neither.
        filtrations = [np.where(valid, distance_px, end) for end in (-_BEYOND, _BEYOND)]
    if engine == "homcloud":
        tables = homcloud_engine.pair_tables(filtrations[0], filtrations[1], progress)
    else:
        pair_table = basins.pair_table
        if engine == "cripser":
            from sofcview.topology.cripser_engine import pair_table
        tables = both(
            lambda degree: pair_table(filtrations[degree], degree), (0, 1), distance_px.size
        )
    diagrams = []
    for degree, table in enumerate(tables):
        # Raised ridges can enclose a dimple, which lies in the wrong phase to be a domain or hole.
        depths = table[:, degree] * (1 if degree else -1)
        table = table[(depths > 0) & (depths < _BEYOND)]
        births, deaths, rows, columns = table[np.lexsort(table.T[::-1])].T
        deaths = np.where(deaths < _BEYOND, deaths, np.inf)
        places = (rows.astype(np.int32), columns.astype(np.int32))
        diagram = Diagram(degree, births * pixel, deaths * pixel, *places)
        diagrams.append(diagram if valid is None else _without_cut(diagram, distance_px, valid))
    if valid is not None:
        diagrams[0] = _with_masked_domains(diagrams[0], distance_px, valid, pixel)
    return diagrams[0], diagrams[1]


def _with_masked_domains(
    zeroth: Diagram, distance_px: np.ndarray, valid: np.ndarray, pixel: float
) -> Diagram:
    """Domains that touch one patch of the mask may join beneath it, so they count as one."""
    labels, count = ndimage.label((distance_px < 0) | ~valid)
    is_masked = np.zeros(count + 1, bool)
    is_masked[labels[~valid]] = True
    rows, columns = np.nonzero(is_masked[labels] & valid)
    depths, owners = distance_px[rows, columns], labels[rows, columns]
    lowest = np.zeros(count + 1)
    np.minimum.at(lowest, owners, depths)
    deepest = np.flatnonzero(depths == lowest[owners])
    deepest = deepest[np.unique(owners[deepest], return_index=True)[1]]
    old = (zeroth.births, zeroth.deaths, zeroth.rows, zeroth.columns)
    new = (depths[deepest] * pixel, np.full(len(deepest), np.inf), rows[deepest], columns[deepest])
    return Diagram(0, *map(np.concatenate, zip(old, new, strict=True)))


def _without_cut(diagram: Diagram, distance_px: np.ndarray, valid: np.ndarray) -> Diagram:
    """Drop each masked domain's or hole's own pair, which would pass for a neck or an arc."""
    depth = distance_px if diagram.degree else -distance_px
    neighbours = EIGHT_NEIGHBOURS if diagram.degree else None
    labels, count = ndimage.label((depth > 0) & valid, neighbours)
    is_cut = np.zeros(count + 1, bool)
    is_cut[labels[ndimage.binary_dilation(~valid, neighbours)]] = True
    deepest = np.zeros(count + 1)
    np.maximum.at(deepest, labels.ravel(), depth.ravel())
    owner = labels[diagram.rows, diagram.columns]
    suspects = np.flatnonzero(
        is_cut[owner] & (depth[diagram.rows, diagram.columns] == deepest[owner])
    )
    suspects = suspects[np.argsort(-diagram.lifetimes[suspects], kind="stable")]
    dropped = suspects[np.unique(owner[suspects], return_index=True)[1]]
    return diagram.only(np.delete(np.arange(len(diagram)), dropped))
