"""A study's results in words and rows, the same in the window, the terminal and the report."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sofcview.core.version import __version__
from sofcview.report import topology_text as text
from sofcview.topology.features import KINDS
from sofcview.topology.forest import DEPTH, PIECES_PER_SIDE, ROTATIONS, TREES
from sofcview.topology.persistence_image import cell_centres
from sofcview.topology.settings import other_phase
from sofcview.topology.study import Study, Summary, summarise
from sofcview.topology.study_images import MeasuredImage
from sofcview.topology.trends import FEWEST_CONDITIONS, Trend

_SIGNIFICANT = 0.05


def phases_of(study: Study) -> list[str]:
    return [study.phase, other_phase(study.phase)]


def overview(study: Study) -> str:
    size = "an unknown pixel size" if study.pixel_nm is None else f"{study.pixel_nm:.5g} nm a pixel"
    return f"{len(study.images)} images of {len(study.conditions)} conditions, at {size}."


def warnings_of(study: Study) -> list[str]:
    return [*study.notices.values(), *(f"Left out: {each}" for each in study.failures.values())]


def _provenance_record(study: Study) -> dict[str, object]:
    return {
        "warnings": " ".join(warnings_of(study)),
        "settings": text.settings_statement(study.settings),
    }


def _checksums(image: MeasuredImage) -> dict[str, str]:
    return text.checksums_record(image.checksum, image.file_checksums)


def _joint_checksum(study: Study, condition: str) -> str:
    """Of the `pixels_sha256` of its images, joined in their order."""
    own = (image.checksum for image in study.images if image.image.condition == condition)
    return hashlib.sha256("".join(own).encode()).hexdigest()


def summary_text(summary: Summary) -> str:
    if summary.mean is None or not summary.deviation:
        return text.number(summary.mean) + ("" if summary.deviation is None else " ± 0")
    decimals = min(max(1 - math.floor(math.log10(summary.deviation)), 0), 3)
    return f"{summary.mean:.{decimals}f} ± {summary.deviation:.{decimals}f}"


def table_rows(
    study: Study, phase: str, per_area: bool, keys: Sequence[str] = tuple(KINDS)
) -> list[list[str]]:
    """The paper's Table 1: mean ± standard deviation over each condition's images."""
    label, unit = text.descriptor_label if per_area else text.value_label, study.scales[phase].unit
    rows = [["Condition", "n", *(label(key, unit) for key in keys)]]
    for condition in study.conditions:
        count = int((study.condition_of_image == condition).sum())
        summaries = [study.summary(condition, phase, key, per_area) for key in keys]
        cells = [summary_text(s) + (f" (n {s.n})" if 0 < s.n < count else "") for s in summaries]
        rows.append([condition, str(count), *cells])
    return rows


def similarity_rows(study: Study) -> list[list[str]]:
    rows = [["Condition", "Group", "Similarity within", "Deviation"]]
    for index, (condition, found) in enumerate(study.similarity.items()):
        rows.append(
            [
                condition,
                f"G{study.clusters.groups[index]}" if study.clusters else "–",
                f"{found.mean:.5f}" if found else "needs 2 images",
                f"{found.deviation:.5f}" if found and found.deviation is not None else "needs 3",
            ]
        )
    return rows


def group_rows(study: Study) -> list[list[str]]:
    """What sets the groups apart: the mean of each of the sheet's quantities."""
    columns = study.sheet.columns if study.sheet else {}
    quantities = {heading: column.numbers for heading, column in columns.items() if column.numbers}
    if not quantities or study.clusters is None:
        return []
    rows = [["Mean of", *quantities]]
    for group in sorted(set(study.clusters.groups)):
        own = [
            n for n, g in zip(study.conditions, study.clusters.groups, strict=True) if g == group
        ]
        means = (summarise([*map(numbers.get, own)]).mean for numbers in quantities.values())
        rows.append([f"G{group}", *map(text.number, means)])
    return rows


def clustering_statement(study: Study) -> str:
    if study.clusters is None:
        return study.missing["clusters"]
    return (
        f"The conditions fall into {max(study.clusters.groups)} groups. The tree joins their mean "
        "zeroth persistence images by weighted linkage, and is cut at the largest mean "
        f"dissimilarity between images of one condition, {study.clusters.cut:.3g}."
    )


def _named(keys: list[str]) -> str:
    return " and ".join(KINDS[key].label.lower() for key in keys)


def forest_statement(study: Study) -> str:
    if (ranking := study.ranking) is None:
        shown = "the closest trend" if study.trends else "the paper's two descriptors"
        return f"{study.missing['ranking']} The scatter plot shows {shown}."
    repeats = "".join(
        f" {KINDS[key].label} and {_named([other])} go together, so they count as one."
        for key, other in ranking.repeats.items()
        if other in ranking.best_two
    )
    return (
        f"{_named(ranking.best_two).capitalize()} tell the {len(ranking.conditions)} conditions "
        f"apart best. The forest names the condition of {100 * ranking.accuracy:.0f} ± "
        f"{100 * ranking.accuracy_deviation:.0f} % of the pieces of images that it has not seen "
        f"({ranking.folds} folds; chance is {100 / len(ranking.conditions):.0f} %).{repeats}"
    )


def trend_statement(study: Study) -> str:
    """Which feature follows each of the sheet's quantities."""
    if not study.trends:
        return f"Trends need a conditions sheet with a number for {FEWEST_CONDITIONS} conditions."

    def sentence(heading: str, best: Trend) -> str:
        name = KINDS[best.feature].label.lower()
        evidence = f"ρ = {_rho_text(best)}, {best.conditions} conditions, {_p_text(best)}"
        if best.p > _SIGNIFICANT:
            return f"Closest to {heading} is {name}, but that could be chance ({evidence})."
        way = "rise" if best.rho > 0 else "fall"
        return f"The feature that follows {heading} best is {name}: its values {way} ({evidence})."

    return " ".join(sentence(heading, trends[0]) for heading, trends in study.trends.items())


def trend_rows(study: Study) -> list[list[str]]:
    unit = study.scales[study.phase].unit
    return [["Feature", "Against", "Spearman's ρ", "By chance"]] + [
        [text.descriptor_label(trend.feature, unit), heading, _rho_text(trend), _p_text(trend)]
        for heading, trends in study.trends.items()
        for trend in trends
    ]


def _rho_text(trend: Trend) -> str:
    return f"{trend.rho:+.2f}".replace("-", "−")


def _p_text(trend: Trend) -> str:
    return "p < 0.001" if trend.p < 0.001 else f"p = {trend.p:.2g}"


def sensitivity_statement(study: Study) -> str:
    if study.sensitivity is None or study.ranking is None:
        return study.missing["sensitivity"]
    best = set(study.ranking.best_two)
    unlike = [
        name.lower() for name, trial in study.sensitivity.items() if set(trial.best_two) != best
    ]
    if not unlike:
        return "The ranking survives: every binarisation tried picks the same two features."
    return f"The ranking does not survive; other features are picked with: {', '.join(unlike)}."


def sensitivity_rows(study: Study) -> list[list[str]]:
    return [["Binarisation", "Best", "Second", "Accuracy"]] + [
        [name, *(KINDS[key].label for key in trial.best_two), f"{100 * trial.accuracy:.0f} %"]
        for name, trial in (study.sensitivity or {}).items()
    ]


def forest_method(study: Study) -> str:
    merit = "Gini" if study.settings.literal else "the sum of Gini and permutation"
    return (
        f"Each image is cut into {PIECES_PER_SIDE} × {PIECES_PER_SIDE} pieces, each in {ROTATIONS} "
        f"rotations, for {TREES} trees of depth {DEPTH}. All pieces of an image stay in one fold. "
        f"Features are ranked by {merit} importance. Other binarisations are tried on a third of "
        "the pieces, in 2 folds."
    )


def _sheet_record(study: Study, condition: str) -> dict[str, object]:
    columns = study.sheet.columns if study.sheet else {}
    # A spreadsheet would take a ratio for a time, so it is written as its quotient.
    return {f"sheet: {h}": (c.numbers or c.texts).get(condition) for h, c in columns.items()}


def feature_table(study: Study) -> list[list[object]]:
    return text.as_rows(
        [
            {"image": image.name, "condition": image.image.condition, "simulated": image.simulated}
            | {"phase": phase}
            | text.feature_record(image.surveys[phase], study.features[phase][index])
            | _sheet_record(study, image.image.condition)
            | _provenance_record(study)
            | _checksums(image)
            for phase in phases_of(study)
            for index, image in enumerate(study.images)
        ]
    )


def summary_table(study: Study) -> list[list[object]]:
    """Table 1, with one feature of one condition in each row."""
    unit = study.scales[study.phase].unit
    return text.as_rows(
        [
            {"condition": condition, "simulated": study.simulated, "phase": phase}
            | {"feature": (text.descriptor_label if per_area else text.value_label)(key, unit)}
            | asdict(study.summary(condition, phase, key, per_area))
            | text.scales_record(study.scales[phase])
            | _provenance_record(study)
            | {"images_sha256": _joint_checksum(study, condition)}
            for phase in phases_of(study)
            for condition in study.conditions
            for per_area in (False, True)
            for key, kind in KINDS.items()
            if kind.has_density or not per_area
        ]
    )


def pair_table(study: Study) -> Iterator[Sequence[object]]:
    unit = study.scales[study.phase].unit
    shared = {"pixel_nm": study.pixel_nm, **_provenance_record(study), "sofcview": __version__}
    header = ["image", "phase", "degree", f"birth_{unit}", f"death_{unit}", "simulated"]
    yield [*header, *_checksums(study.images[0]), *shared]
    for image in study.images:
        rows = (
            [image.name, study.phase, diagram.degree, *pair, image.simulated]
            for diagram in image.surveys[study.phase].diagrams
            for pair in diagram.finite_pairs.tolist()
        )
        yield from text.beside_first(rows, _checksums(image) | shared)


def persistence_arrays(study: Study) -> dict[str, Any]:
    """The persistence images with what they were made from, as arrays that need no pickle."""
    scales, checksums = study.scales[study.phase], list(map(_checksums, study.images))
    record = {"phase": study.phase, "unit": scales.unit, "simulated": study.simulated}
    return {
        "images": [image.name for image in study.images],
        "conditions": study.condition_of_image,
        **dict(zip(("zeroth", "first"), study.persistence_images, strict=True)),
        "zeroth_centres": cell_centres(scales, 0),
        "first_centres": cell_centres(scales, 1),
        **{key: [each[key] for each in checksums] for key in checksums[0]},
        **record | text.scales_record(scales) | _provenance_record(study),
    }


def document(study: Study) -> dict[str, Any]:
    def image_entry(index: int) -> dict[str, Any]:
        image = study.images[index].image
        own, other = (text.features_document(study.features[p][index]) for p in phases_of(study))
        facts = {"file": image.file, **_checksums(study.images[index])}
        return {**facts, "condition": image.condition, **own, "other_phase": other}

    def condition_entry(index: int, name: str) -> dict[str, Any]:
        similarity, columns = study.similarity[name], study.sheet.columns if study.sheet else {}
        return {
            "name": name,
            "group": study.clusters and study.clusters.groups[index],
            "similarity": similarity and asdict(similarity),
            "sheet": {heading: (c.numbers or c.texts).get(name) for heading, c in columns.items()},
            "table": {
                phase: {key: asdict(study.summary(name, phase, key)) for key in KINDS}
                for phase in phases_of(study)
            },
        }

    return {
        "name": study.name,
        "sofcview": __version__,
        "simulated": study.simulated,
        "phase": study.phase,
        "pixel_nm": study.pixel_nm,
        "engine": study.settings.engine,
        "seed": study.seed,
        "preparation": asdict(study.settings.preparation),
        "scales": {phase: asdict(scales) for phase, scales in study.scales.items()},
        "conditions": [condition_entry(*each) for each in enumerate(study.conditions)],
        "images": [
            *map(image_entry, range(len(study.images))),
            *({"file": file, "error": message} for file, message in study.failures.items()),
        ],
        "clustering": study.clusters
        and {"cut": study.clusters.cut, "linkage": study.clusters.tree.tolist()},
        "pca": {
            str(degree): pca
            and {"variance_shares": pca.variance_shares.tolist(), "scores": pca.scores.tolist()}
            for degree, pca in enumerate(study.pca)
        },
        "forest": study.ranking and asdict(study.ranking),
        "best_two": study.best_two,
        "trends": {heading: list(map(asdict, each)) for heading, each in study.trends.items()},
        "sensitivity": study.sensitivity and {n: asdict(f) for n, f in study.sensitivity.items()},
        "ranking_survives": study.ranking_survives,
        "missing": study.missing,
        "warnings": [{"name": name, "message": each} for name, each in study.notices.items()],
    }
