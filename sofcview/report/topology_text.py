"""Topology's results in words and rows, the same in the window, the terminal and the report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from sofcview.core.version import __version__
from sofcview.files.checksums import file_checksums
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.features import KINDS, Features
from sofcview.topology.pattern import Pattern
from sofcview.topology.settings import Scales, TopologySettings
from sofcview.topology.survey import Survey

DIAGRAM_TITLES = ("Zeroth diagram: domains", "First diagram: rings and arcs")
# For each diagram, what lies in its upper left quadrant and in its other one.
QUADRANT_NAMES = (("Separate domains", "Stripes and necks"), ("Rings", "Arcs"))
_SINGULAR = {
    "domains": "domain",
    "narrow_domains": "narrow domain",
    "stripe_pairs": "ripple",
    "rings": "ring",
    "arcs": "arc",
}
DENSITIES = (
    "Densities are corrected for the image's edge, so they are not the counts over the area: a "
    "stripe that crosses the whole image is one domain, but adds nothing to the density."
)
SIMULATED = "Simulated: these patterns were drawn by a program, not measured."


def per_area(unit: str) -> str:
    return "per µm²" if unit == "nm" else "per megapixel"


def value_label(key: str, unit: str) -> str:
    return f"{KINDS[key].label} ({unit})" if KINDS[key].is_length else KINDS[key].label


def descriptor_label(key: str, unit: str) -> str:
    kind = KINDS[key]
    if not kind.has_density:
        return value_label(key, unit)
    return (
        f"{kind.label} ({unit} {per_area(unit)})"
        if kind.is_length
        else f"{kind.label} {per_area(unit)}"
    )


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}".replace(",", "\u2009") if abs(value) >= 99.95 else f"{value:.3g}"


def feature_rows(by_phase: Mapping[str, Features | None], unit: str) -> list[list[str]]:
    """The paper's Table 1 for one image: each phase's raw value, and its density."""
    density = per_area(unit).replace("megapixel", "Mpx")
    rows = [["", *(cell for phase in by_phase for cell in (phase.capitalize(), density))]]
    for key in KINDS:
        rows.append([value_label(key, unit)])
        for features in by_phase.values():
            rows[-1] += [
                number(features.values[key]) if features else "",
                number(features.densities[key]) if features and key in features.densities else "",
            ]
    return rows


def selection_statement(analysis: TopologyAnalysis, selection: dict[int, np.ndarray]) -> str:
    """What the chosen pairs of each diagram are."""
    parts = []
    for degree, chosen in selection.items():
        pairs, unit = analysis.diagrams[degree].only(chosen), analysis.scales.unit
        counts = {
            name: int((chosen & analysis.pairs_of(key)).sum())
            for key, name in _SINGULAR.items()
            if KINDS[key].degree == degree
        }
        kinds = ", ".join(_counted(n, name) for name, n in counts.items() if n)
        place = f"{_counted(len(pairs), 'pair')} in the {('zeroth', 'first')[degree]} diagram"
        if len(pairs) == 1:
            death = (
                f"dies at {pairs.deaths[0]:.3g}" if np.isfinite(pairs.deaths[0]) else "never dies"
            )
            place += f", born at {pairs.births[0]:.3g} {unit}, {death}"
        parts.append(f"{place} ({kinds})" if kinds else place)
    return "; ".join(parts)


def _counted(count: int, name: str) -> str:
    return f"{count} {name}{'' if count == 1 else 's'}"


def scales_statement(scales: Scales, phase: str) -> str:
    unit, (factor, power) = scales.unit, scales.weight
    zeroth, first = (f"[{low:.4g}, {high:.4g}]" for low, high in scales.ranges)
    return (
        f"{phase.capitalize()} phase: feature size {scales.feature_size:.4g} {unit}, "
        f"characteristic scale {scales.characteristic:.4g} {unit}, lifetime floor "
        f"{scales.lifetime_floor:.4g} {unit}. Persistence image: σ {scales.sigma:.4g} {unit}, "
        f"weight arctan({factor:.4g} lifetime^{power:g}), ranges {zeroth} and {first} {unit}."
    )


def comparability(scales: Scales) -> str:
    if scales.comparable_with_paper:
        return "These are the paper's literal counts. Its arcs include those of the pixel grid."
    return "These counts are not comparable with the paper's, which the paper preset gives."


def preparation_statement(pattern: Pattern) -> str:
    left, top, width, height = pattern.crop
    size = f"of {pattern.pixel:.5g} nm" if pattern.unit == "nm" else "of unknown size"
    masked = 1 - pattern.area_px / pattern.level.size
    extent = f"{width} × {height} pixels {size} from ({left}, {top})"
    extent += f", {100 * masked:.2g} % masked." if masked else "."
    if (binarisation := pattern.binarisation) is None:
        return f"{extent} A two-level image, taken as it is."
    background = (
        "smooth shading removed" if binarisation.background_px is None else "background kept"
    )
    if binarisation.background_px:
        background = f"a background of σ {binarisation.background_px:.3g} pixels removed"
    return (
        f"{extent} Blurred by σ {binarisation.blur_px:.2g} pixels, {background}, threshold "
        f"{binarisation.threshold:+.2f}, specks under {binarisation.speck_area_px} pixels removed."
    )


def settings_statement(settings: TopologySettings) -> str:
    """Those left out follow the image."""
    given = asdict(settings)
    given = given.pop("preparation") | given
    return "; ".join(f"{key}: {value}" for key, value in given.items() if value is not None)


def method_paragraphs() -> list[str]:
    return [
        "Each pixel gets its Euclidean distance from the boundary between the phases, negative "
        "inside the phase. As a threshold on that distance rises, the phase grows from its middle "
        "lines outwards. A pair records the distances at which a domain (zeroth diagram) or a hole "
        "(first diagram) is born and dies; its lifetime is the difference.",
        *(f"{kind.label}. {kind.meaning}." for kind in KINDS.values()),
        "Arcs, small arcs and narrow domains must outlive the lifetime floor. Domains that touch "
        "one patch of the mask count as one, and a ring that the mask cuts is not counted. "
        f"{DENSITIES}",
    ]


def features_document(features: Features) -> dict[str, Any]:
    """Without a pixel size the keys in nm are null, and others in pixels stand beside them."""
    unit = features.scales.unit

    def named(values: dict[str, Any]) -> dict[str, Any]:
        return {f"{k}_{unit}" if KINDS[k].is_length else k: value for k, value in values.items()}

    in_nm = {f"{key}_nm": None for key, kind in KINDS.items() if kind.is_length}
    densities = "densities_per_um2" if unit == "nm" else "densities_per_megapixel"
    return {
        "features": in_nm | named(features.values),
        "densities_per_um2": None,
        densities: named(features.densities),
    }


def pairs_document(survey: Survey) -> dict[str, Any]:
    pairs = {str(diagram.degree): diagram.finite_pairs.tolist() for diagram in survey.diagrams}
    return {"pairs": pairs} if survey.unit == "nm" else {"pairs": None, "pairs_px": pairs}


def pattern_document(pattern: Pattern) -> dict[str, Any]:
    return {
        "pixel_nm": pattern.pixel if pattern.unit == "nm" else None,
        "simulated": pattern.micrograph.simulated,
        "crop": pattern.crop,
        "masked_share": 1 - pattern.area_px / pattern.level.size,
        "preparation": pattern.binarisation and asdict(pattern.binarisation),
    }


def feature_record(survey: Survey, features: Features) -> dict[str, object]:
    """A row of a CSV file, with the scales beside the counts."""
    scales = features.scales
    return {
        "unit": scales.unit,
        **features.values,
        "area_share": survey.area_share,
        "density_unit": per_area(scales.unit),
        **{f"{key}_density": value for key, value in features.densities.items()},
        **scales_record(scales),
    }


def scales_record(scales: Scales) -> dict[str, object]:
    ends = [f"range{degree}_{end}" for degree in "01" for end in ("low", "high")]
    return {
        "feature_size": scales.feature_size,
        "characteristic_scale": scales.characteristic,
        "lifetime_floor": scales.lifetime_floor,
        "sigma": scales.sigma,
        "weight_c": scales.weight[0],
        "weight_p": scales.weight[1],
        **dict(zip(ends, (*scales.ranges[0], *scales.ranges[1]), strict=True)),
        "comparable_with_paper": scales.comparable_with_paper,
        "sofcview": __version__,
    }


def checksums_record(of_pixels: str, of_files: dict[str, str]) -> dict[str, str]:
    return {"pixels_sha256": of_pixels, "file_sha256": "", "beside_sha256": ""} | of_files


def _provenance_record(analysis: TopologyAnalysis) -> dict[str, str]:
    image = analysis.pattern.micrograph
    return {
        "warnings": " ".join(analysis.notices().values()),
        **checksums_record(image.checksum, file_checksums(image)),
        "settings": settings_statement(analysis.settings),
        "preparation": preparation_statement(analysis.pattern),
    }


def beside_first(rows: Iterable[list], record: Mapping[str, object]) -> Iterator[list]:
    """Beside every pair, the record would make the file six times as large."""
    for index, row in enumerate(rows):
        yield [*row, *([""] * len(record) if index else record.values())]


def as_rows(records: Sequence[dict[str, object]]) -> list[list[object]]:
    return [list(records[0]), *(list(record.values()) for record in records)]


def feature_table(analyses: Sequence[TopologyAnalysis]) -> list[list[object]]:
    return as_rows(
        [
            {
                "image": each.name,
                "simulated": each.pattern.micrograph.simulated,
                "phase": each.phase,
            }
            | feature_record(each.survey, each.features)
            | _provenance_record(each)
            for each in analyses
        ]
    )


def pair_table(analyses: Sequence[TopologyAnalysis]) -> Iterator[Sequence[object]]:
    """The finite pairs of one image, each with its pixel in the micrograph."""
    first, unit = analyses[0], analyses[0].pattern.unit
    record = {"image": first.name, **_provenance_record(first), "sofcview": __version__}
    yield [
        "phase",
        "degree",
        f"birth_{unit}",
        f"death_{unit}",
        "x_px",
        "y_px",
        "simulated",
        *record,
    ]
    yield from beside_first((row for each in analyses for row in _pair_rows(each)), record)


def _pair_rows(analysis: TopologyAnalysis) -> Iterator[list]:
    pattern, (left, top, width, height) = analysis.pattern, analysis.pattern.crop
    for diagram in analysis.diagrams:
        finite = diagram.only(np.isfinite(diagram.deaths))
        xs = left + finite.columns * width / pattern.level.shape[1]
        ys = top + finite.rows * height / len(pattern.level)
        columns = (part.tolist() for part in (finite.births, finite.deaths, xs, ys))
        for pair in zip(*columns, strict=True):
            yield [analysis.phase, diagram.degree, *pair, pattern.micrograph.simulated]
