"""Cubical Ripser as the engine."""

from importlib import machinery, util
from types import ModuleType

import numpy as np


def pair_table(filtration: np.ndarray, degree: int) -> np.ndarray:
    """Rows of birth, death, pixel row and pixel column."""
    if degree:
        table = _BY_SIDES.computePH(np.ascontiguousarray(filtration), maxdim=1, top_dim=True)
        return table[:, [1, 2, 6, 7]]
    # Domains are the holes of the negated image, which cripser finds in half the time.
    framed = np.pad(-filtration, 1, constant_values=-_FRAME)
    table = _BY_CORNERS.computePH(framed, maxdim=1, top_dim=True)
    return table[:, [2, 1, 6, 7]] * [-1, -1, 1, 1] - [0, 0, 1, 1]


def _compiled_module(name: str) -> ModuleType:
    """Alone, since `import cripser` also imports torch wherever that is installed."""
    package = util.find_spec("cripser")
    spec = package and machinery.PathFinder.find_spec(
        f"cripser.{name}", package.submodule_search_locations
    )
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named 'cripser.{name}'")
    module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


# Beyond any value of a filtration.
_FRAME = 1e10
# They differ in how pixels join.
_BY_SIDES, _BY_CORNERS = map(_compiled_module, ("_cripser", "tcripser"))
