"""Principal components of the persistence images, and their way back to the image."""

from dataclasses import dataclass

import numpy as np

from sofcview.core.errors import InputError
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.persistence_image import values_at_pairs
from sofcview.topology.regions import PHASE

_FEWEST_IMAGES = 3
_MOST_COMPONENTS = 3
# Of a component's largest value; weaker cells belong to neither of its regions.
_REGION_THRESHOLD = 0.1


@dataclass(frozen=True, eq=False)
class Components:
    degree: int
    # Each component as a diagram, indexed (component, death, birth).
    diagrams: np.ndarray
    variance_shares: np.ndarray
    # Indexed (image, component).
    scores: np.ndarray

    def paint(self, component: int, analysis: TopologyAnalysis) -> np.ndarray:
        """1 where the image has pairs in the component's positive region, -1 in its negative."""
        diagram = self.diagrams[component]
        values = values_at_pairs(diagram, analysis.diagrams[self.degree], analysis.scales)
        limit = _REGION_THRESHOLD * np.abs(diagram).max()
        regions = {sign: analysis.paint(self.degree, sign * values > limit) for sign in (1, -1)}
        # Rings and arcs share their walls, so they are told by what they enclose.
        shown = {sign: r > PHASE if self.degree else r > 0 for sign, r in regions.items()}
        painting = np.zeros(analysis.pattern.level.shape, np.int8)
        # Regions nest, and the smaller would otherwise be hidden.
        for sign in sorted(shown, key=lambda sign: -int(shown[sign].sum())):
            painting[shown[sign]] = sign
        return painting


def principal_components(images: np.ndarray, degree: int, sizes: np.ndarray) -> Components:
    """A component's sign is free; it is chosen so that scores rise with `sizes`."""
    if len(images) < _FEWEST_IMAGES:
        raise InputError(f"PCA needs {_FEWEST_IMAGES} images; this study has {len(images)}.")
    vectors = images.reshape(len(images), -1)
    centred = vectors - vectors.mean(axis=0)
    left, singular, right = np.linalg.svd(centred, full_matrices=False)
    count = min(int((singular > 1e-9 * np.linalg.norm(vectors) + 1e-12).sum()), _MOST_COMPONENTS)
    if not count:
        raise InputError("PCA needs diagrams that differ; these are all the same.")
    signs = np.where(sizes @ left[:, :count] < 0, -1, 1)
    return Components(
        degree,
        (right[:count] * signs[:, None]).reshape(count, *images.shape[1:]),
        singular[:count] ** 2 / (singular**2).sum(),
        left[:, :count] * singular[:count] * signs,
    )
