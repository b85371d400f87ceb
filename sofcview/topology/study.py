"""A study: images of several conditions at shared scales, and the statistics over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import parallel_map
from sofcview.files.conditions import ConditionsSheet
from sofcview.topology import clustering, components, forest
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.features import KINDS, Features, features_of
from sofcview.topology.pattern import prepare
from sofcview.topology.persistence_image import persistence_image
from sofcview.topology.settings import PHASES, Scales, TopologySettings
from sofcview.topology.study_images import (
    AS_SET,
    OTHER_BINARISATIONS,
    TRIAL_PIECES,
    MeasuredImage,
    PieceSurveys,
)
from sofcview.topology.trends import Trend, trends_along

Statistic = TypeVar("Statistic")
# As `PieceSurveys`, with what the forest sees of each piece.
PieceDescriptors = dict[str, list[list[float] | None]]
# What the paper found, for a study whose own forest cannot be grown.
_PAPER_DESCRIPTORS = ["small_arcs", "width"]


@dataclass(frozen=True)
class Summary:
    mean: float | None
    deviation: float | None
    n: int


def summarise(values: Sequence[float | None]) -> Summary:
    known = [value for value in values if value is not None]
    deviation = float(np.std(known, ddof=1)) if len(known) > 1 else None
    return Summary(float(np.mean(known)) if known else None, deviation, len(known))


@dataclass(frozen=True, eq=False)
class Study:
    """A statistic that is `None` has its reason in `missing`, under its own name."""

    name: str
    phase: str
    settings: TopologySettings
    # The one pixel size of all images.
    pixel_nm: float | None
    # These three are by phase. The feature sizes are the measured ones, frozen.
    feature_sizes: dict[str, float]
    scales: dict[str, Scales]
    features: dict[str, list[Features]]
    images: list[MeasuredImage]
    # For each degree, indexed (image, death, birth).
    persistence_images: list[np.ndarray]
    # For each image.
    pieces: list[PieceDescriptors]
    similarity: dict[str, clustering.Similarity | None] = field(default_factory=dict)
    clusters: clustering.Clustering | None = None
    pca: tuple[components.Components | None, ...] = (None, None)
    ranking: forest.Forest | None = None
    # By binarisation.
    sensitivity: dict[str, forest.Forest] | None = None
    missing: dict[str, str] = field(default_factory=dict)
    sheet: ConditionsSheet | None = None
    notices: dict[str, str] = field(default_factory=dict)
    # The message for each file that was left out.
    failures: dict[str, str] = field(default_factory=dict)
    folder: Path | None = None
    # Where the sheet is, if the user chose it.
    sheet_path: Path | None = None
    # Of the forest, and the conditions that it was asked for, if not all.
    seed: int = 0
    classified: list[str] | None = None

    @cached_property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(self.condition_of_image.tolist()))

    @cached_property
    def condition_of_image(self) -> np.ndarray:
        return np.array([measured.image.condition for measured in self.images])

    @property
    def simulated(self) -> bool:
        return any(measured.simulated for measured in self.images)

    @property
    def best_two(self) -> list[str]:
        """For the scatter plot's x and y. Width goes up the page, as in the paper."""
        best = self.ranking.best_two if self.ranking else _PAPER_DESCRIPTORS
        return sorted(best, key=lambda key: key == "width")

    @property
    def ranking_survives(self) -> bool | None:
        """Whether every other binarisation picks the same two features."""
        if self.sensitivity is None or self.ranking is None:
            return None
        best = set(self.ranking.best_two)
        return all(set(trial.best_two) == best for trial in self.sensitivity.values())

    @cached_property
    def trends(self) -> dict[str, list[Trend]]:
        """By the sheet's columns of numbers, over the conditions' means. The closest come first."""
        keys = [key for key in KINDS if key != "stripe_pairs" or self.settings.literal]
        found = {}
        for heading, column in self.sheet.columns.items() if self.sheet else ():
            given = {n: x for n, x in (column.numbers or {}).items() if n in self.conditions}
            means = {k: [self.summary(n, self.phase, k, True).mean for n in given] for k in keys}
            if trends := trends_along(list(given.values()), means):
                found[heading] = trends
        return dict(sorted(found.items(), key=lambda item: item[1][0].p))

    def summary(self, condition: str, phase: str, key: str, per_area: bool = False) -> Summary:
        """One cell of the paper's Table 1."""
        members = np.flatnonzero(self.condition_of_image == condition)
        features = [self.features[phase][index] for index in members]
        return summarise([f.descriptor(key) if per_area else f.values[key] for f in features])

    def typical_images(self) -> dict[int, int]:
        """By group, the index of the image whose zeroth diagram is nearest the group's mean."""
        if self.clusters is None:
            return {}
        group_of = dict(zip(self.conditions, self.clusters.groups, strict=True))
        groups, typical = np.array([group_of[name] for name in self.condition_of_image]), {}
        for group in sorted(set(self.clusters.groups)):
            members = np.flatnonzero(groups == group)
            vectors = self.persistence_images[0][members]
            apart = np.linalg.norm(vectors - vectors.mean(axis=0), axis=(1, 2))
            typical[group] = int(members[apart.argmin()])
        return typical

    def analysis(self, index: int) -> TopologyAnalysis:
        """One image again, with its pictures, exactly as the study saw it."""
        image, found = self.images[index].image, self.images[index].surveys[self.phase]
        pattern = prepare(image.open(), self.settings.preparation, image.region, self.pixel_nm)
        if pattern.micrograph.checksum != self.images[index].checksum:
            raise InputError(f"{self.images[index].name} has changed; run the study again.")
        return TopologyAnalysis(pattern, self.phase, self.settings, found, self.scales[self.phase])

    def classify(
        self, conditions: Sequence[str] | None = None, seed: int = 0, progress: Progress = SILENT
    ) -> "Study":
        """The same study, with the forest grown on these conditions or on all."""
        chosen = check_conditions(conditions, self.conditions)
        missing = {k: v for k, v in self.missing.items() if k not in ("ranking", "sensitivity")}

        def grow(
            pieces: forest.Pieces, most_folds: int, repeats: dict[str, str] | None = None
        ) -> forest.Forest:
            scales, labels = self.scales[self.phase], self.condition_of_image
            return forest.grow_forest(
                pieces, labels, scales, seed, most_folds, progress.muted(), repeats
            )

        progress.part(0, 0.4, "Growing the forest")
        ranking = _unless_too_few("ranking", missing, lambda: grow(self._pieces(chosen, AS_SET), 5))
        sensitivity = None
        if ranking is None:
            missing["sensitivity"] = missing["ranking"]
        elif self.settings.preparation.binary:
            missing["sensitivity"] = "Binary images have no binarisation to vary."
        else:
            trials = {AS_SET: self._pieces(chosen, AS_SET, TRIAL_PIECES)}
            trials |= {name: self._pieces(chosen, name) for name in OTHER_BINARISATIONS}
            progress.part(0.4, 1, "Trying other binarisations")
            sensitivity = _unless_too_few(
                "sensitivity",
                missing,
                lambda: {name: grow(each, 2, ranking.repeats) for name, each in trials.items()},
            )
        classified = None if chosen == self.conditions else chosen
        return replace(
            self,
            ranking=ranking,
            sensitivity=sensitivity,
            missing=missing,
            seed=seed,
            classified=classified,
        )

    def _pieces(
        self, chosen: list[str], binarisation: str, part: slice = slice(None)
    ) -> forest.Pieces:
        rows, sources = [], []
        for index, measured in enumerate(self.images):
            if measured.image.condition in chosen:
                for piece in filter(None, self.pieces[index][binarisation][part]):
                    rows.append(piece)
                    sources.append(index)
        return forest.Pieces(np.array(rows), np.array(sources, int))


def check_conditions(names: Sequence[str] | None, known: list[str]) -> list[str]:
    if unknown := [name for name in names or () if name not in known]:
        raise InputError(f"'{unknown[0]}' is not a condition; there are {', '.join(known)}.")
    return known if names is None else list(names)


def assemble(
    name: str,
    measured: list[tuple[MeasuredImage, PieceSurveys]],
    phase: str,
    settings: TopologySettings,
    pixel_nm: float | None,
    feature_sizes: dict[str, float],
) -> Study:
    """All but the forest, which `Study.classify` adds."""
    unit = "px" if pixel_nm is None else "nm"
    scales = {each: settings.scales(feature_sizes[each], pixel_nm or 1, unit) for each in PHASES}
    images = [image for image, _ in measured]
    pieces = [
        {
            name: [forest.describe_piece(p, scales[phase]) if p else None for p in each]
            for name, each in own.items()
        }
        for _, own in measured
    ]
    features = {
        each: [features_of(image.surveys[each], scales[each]) for image in images]
        for each in PHASES
    }
    surveys = [image.surveys[phase] for image in images]
    vectors = parallel_map(
        lambda degree: np.array(
            [persistence_image(each.diagrams[degree], scales[phase], each.area) for each in surveys]
        ),
        (0, 1),
    )
    study = Study(
        name, phase, settings, pixel_nm, feature_sizes, scales, features, images, vectors, pieces
    )
    zeroth = vectors[0].reshape(len(images), -1)
    by_condition = {each: zeroth[study.condition_of_image == each] for each in study.conditions}
    sizes, missing = np.array([each.feature_size for each in surveys]), dict[str, str]()

    def pca(degree: int) -> components.Components | None:
        return _unless_too_few(
            f"pca{degree}",
            missing,
            lambda: components.principal_components(vectors[degree], degree, sizes),
        )

    return replace(
        study,
        similarity={each: clustering.similarity_within(v) for each, v in by_condition.items()},
        clusters=_unless_too_few(
            "clusters", missing, lambda: clustering.cluster_conditions(list(by_condition.values()))
        ),
        pca=(pca(0), pca(1)),
        missing=missing,
    )


def _unless_too_few(
    name: str, missing: dict[str, str], compute: Callable[[], Statistic]
) -> Statistic | None:
    try:
        return compute()
    except InputError as error:
        missing[name] = str(error)
        return None
