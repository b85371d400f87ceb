"""Which conditions look alike: cosine similarity of the zeroth persistence images."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from sofcview.core.errors import InputError


@dataclass(frozen=True)
class Similarity:
    """Over all pairs of one condition's images."""

    mean: float
    deviation: float | None


@dataclass(frozen=True, eq=False)
class Clustering:
    # SciPy's linkage matrix, over the conditions.
    tree: np.ndarray
    cut: float
    # Each condition's group, counted from 1 along the tree.
    groups: list[int]


def similarity_within(vectors: np.ndarray) -> Similarity | None:
    if len(vectors) < 2:
        return None
    cosines = 1 - _dissimilarities(vectors)
    return Similarity(
        float(cosines.mean()), float(cosines.std(ddof=1)) if len(cosines) > 1 else None
    )


def cluster_conditions(vectors_by_condition: list[np.ndarray]) -> Clustering:
    """Conditions no further apart than the images of one condition can be form a group."""
    if len(vectors_by_condition) < 2:
        raise InputError("Clustering needs 2 conditions; this study has 1.")
    within = [found for found in map(similarity_within, vectors_by_condition) if found]
    if not within:
        raise InputError("Clustering needs 2 images of some condition to set its cut; each has 1.")
    means = np.array([vectors.mean(axis=0) for vectors in vectors_by_condition])
    tree = hierarchy.linkage(_dissimilarities(means), "weighted")
    cut = max(1 - found.mean for found in within)
    labels = hierarchy.fcluster(tree, cut, "distance")
    along_tree = list(dict.fromkeys(labels[hierarchy.leaves_list(tree)]))
    return Clustering(tree, cut, [along_tree.index(label) + 1 for label in labels])


def _dissimilarities(vectors: np.ndarray) -> np.ndarray:
    # An empty diagram has no direction, and so is like nothing.
    return np.maximum(np.nan_to_num(pdist(vectors, "cosine"), nan=1.0), 0)
