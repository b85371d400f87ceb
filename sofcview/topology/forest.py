"""The paper's random forest, which ranks the features by how well they tell conditions apart."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.topology.features import AREA_OF_DENSITIES, features_of
from sofcview.topology.settings import Scales
from sofcview.topology.survey import Survey
from sofcview.topology.trends import unit_ranks

PIECES_PER_SIDE = 3
# A quarter turn leaves every pair as it is, so a piece is measured once and counted four times.
ROTATIONS = 4
TREES, DEPTH = 100, 5
_SHUFFLES = 5
# Spearman's.
_REPEATING_CORRELATION = 0.8


@dataclass(frozen=True, eq=False)
class Pieces:
    """A row for each piece of each image."""

    descriptors: np.ndarray
    # Indices into the study's images.
    sources: np.ndarray


@dataclass(frozen=True)
class Forest:
    conditions: list[str]
    # The features, the most telling first.
    order: list[str]
    gini: dict[str, float]
    # The accuracy lost on unseen images when a feature is shuffled.
    permutation: dict[str, float]
    accuracy: float
    accuracy_deviation: float
    folds: int
    samples: int
    # Each feature that only repeats another, with that other.
    repeats: dict[str, str]
    best_two: list[str]


def forest_keys(scales: Scales) -> list[str]:
    length = "stripe_pairs" if scales.paper_preset else "length"
    # Of two that repeat each other, the earlier stands for both.
    return ["width", "small_arcs", length, "domains", "rings"]


def describe_piece(piece: Survey, scales: Scales) -> list[float]:
    features = features_of(piece, scales)
    if scales.paper_preset:
        width, *counts = (features.values[key] or 0 for key in forest_keys(scales))
        return [width, *(count * AREA_OF_DENSITIES / piece.area for count in counts)]
    return [features.descriptor(key) or 0 for key in forest_keys(scales)]


def grow_forest(
    pieces: Pieces,
    conditions: np.ndarray,
    scales: Scales,
    seed: int,
    most_folds: int,
    progress: Progress = SILENT,
    repeats: dict[str, str] | None = None,
) -> Forest:
    """`conditions` holds each image's. Forests that are compared share their `repeats`."""
    keys, random = forest_keys(scales), np.random.default_rng(seed)
    descriptors, labels = pieces.descriptors, conditions[pieces.sources]
    fold_of_piece = _folds(np.unique(pieces.sources), conditions, most_folds, random)[
        pieces.sources
    ]
    folds = int(fold_of_piece.max()) + 1
    accuracies, losses = [], []
    for fold in range(folds):
        progress.update(fold / folds)
        held_out = fold_of_piece == fold
        forest = _fit(descriptors[~held_out], labels[~held_out], seed)
        trials = np.tile(descriptors[held_out], (len(keys) + 1, _SHUFFLES, 1, 1))
        for column in range(len(keys)):
            trials[column, ..., column] = random.permuted(trials[column, ..., column], axis=-1)
        answers = forest.predict(trials.reshape(-1, len(keys))).reshape(trials.shape[:-1])
        *shuffled, accuracy = (answers == labels[held_out]).mean(axis=(1, 2))
        accuracies.append(accuracy)
        losses.append(accuracy - np.array(shuffled))
    gini, permutation = (
        _fit(descriptors, labels, seed).feature_importances_,
        np.mean(losses, axis=0),
    )
    merit = gini if scales.paper_preset else gini + permutation
    if repeats is None:
        repeats = {} if scales.paper_preset else _repeats(descriptors, keys)
    return Forest(
        list(dict.fromkeys(labels.tolist())),
        [keys[index] for index in np.argsort(-merit, kind="stable")],
        dict(zip(keys, gini.tolist(), strict=True)),
        dict(zip(keys, permutation.tolist(), strict=True)),
        float(np.mean(accuracies)),
        float(np.std(accuracies, ddof=1)),
        folds,
        len(labels) * ROTATIONS,
        repeats,
        _best_two(dict(zip(keys, merit, strict=True)), repeats),
    )


def _repeats(descriptors: np.ndarray, keys: list[str]) -> dict[str, str]:
    ranks = unit_ranks(descriptors)
    is_alike = np.abs(ranks.T @ ranks) > _REPEATING_CORRELATION
    repeats: dict[str, str] = {}
    for first, second in combinations(range(len(keys)), 2):
        if is_alike[first, second] and keys[first] not in repeats:
            repeats.setdefault(keys[second], keys[first])
    return repeats


def _best_two(merits: dict[str, float], repeats: dict[str, str]) -> list[str]:
    """A feature plotted against its own repeat would make a line."""
    pooled = dict.fromkeys(merits, 0.0)
    for key, merit in merits.items():
        pooled[repeats.get(key, key)] += merit
    return sorted(merits, key=lambda key: (key in repeats, -pooled[key], -merits[key]))[:2]


def _folds(
    images: np.ndarray, conditions: np.ndarray, most_folds: int, random: np.random.Generator
) -> np.ndarray:
    """Each image's fold. Its pieces stay together, and every fold has every condition."""
    counts = Counter(conditions[images].tolist())
    if len(counts) < 2:
        raise InputError(f"The forest needs 2 conditions; it has {len(counts)}.")
    if scarce := [name for name, count in counts.items() if count < 2]:
        raise InputError(
            "The forest needs 2 images of each condition, to test on one that it has not seen; "
            f"there is only 1 of {', '.join(scarce) if len(scarce) < len(counts) else 'each'}."
        )
    shuffled = random.permutation(images)
    by_condition = shuffled[np.argsort(conditions[shuffled], kind="stable")]
    folds = np.zeros(len(conditions), int)
    folds[by_condition] = np.arange(len(images)) % min(*counts.values(), most_folds)
    return folds


def _fit(descriptors: np.ndarray, labels: np.ndarray, seed: int) -> Any:
    # It takes seconds to load, and a stored or faulty study needs no forest.
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(TREES, max_depth=DEPTH, random_state=seed % 2**32)
    return forest.fit(np.repeat(descriptors, ROTATIONS, axis=0), np.repeat(labels, ROTATIONS))
