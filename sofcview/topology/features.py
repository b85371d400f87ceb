"""The features that a microscopist reads off the diagrams' quadrants."""

from dataclasses import dataclass

import numpy as np

from sofcview.topology.edges import GUARD_FEATURE_SIZES
from sofcview.topology.settings import Scales
from sofcview.topology.stripes import is_short_lived
from sofcview.topology.survey import Survey

# Densities are per µm², or per megapixel.
AREA_OF_DENSITIES = 1000.0**2


@dataclass(frozen=True)
class Kind:
    label: str
    meaning: str
    # The diagram whose pairs it comes from.
    degree: int
    is_length: bool = False
    has_density: bool = True


KINDS = {
    "width": Kind(
        "Stripe width",
        "Mean of a Gaussian fitted to the widths at the short-lived pairs and between them",
        0,
        True,
        False,
    ),
    "length": Kind("Stripe length", "Each domain's area over its width, summed", 0, True),
    "domains": Kind(
        "Domains", "Separate patches of the phase: pairs with a positive death, plus one", 0
    ),
    "narrow_domains": Kind(
        "Narrow domains",
        "Parts that a neck joins to a domain, born within the characteristic scale",
        0,
    ),
    "stripe_pairs": Kind(
        "Short-lived pairs",
        "The paper's “total length”: ripples along the stripes. It depends on the pixel grid",
        0,
    ),
    "rings": Kind("Rings", "Closed loops of the phase: pairs with a negative birth", 1),
    "ring_diameter": Kind(
        "Ring diameter",
        "Mean diameter of the largest circle inside a ring: twice its death",
        1,
        True,
        False,
    ),
    "arcs": Kind(
        "Arcs", "Bends and bays that would close if the phase grew: pairs with a positive birth", 1
    ),
    "small_arcs": Kind(
        "Small arcs", "Arcs that die within the characteristic scale: the measure of disorder", 1
    ),
}


@dataclass(frozen=True)
class Features:
    """Both dictionaries have keys of `KINDS`; `None` is a mean of nothing."""

    # Raw counts, and lengths in the unit of `scales`.
    values: dict[str, float | None]
    # Corrected for the edge, per `AREA_OF_DENSITIES`.
    densities: dict[str, float]
    scales: Scales

    def descriptor(self, key: str) -> float | None:
        """What compares between images of any size."""
        return self.densities[key] if KINDS[key].has_density else self.values[key]


def pairs_of_kinds(survey: Survey, scales: Scales) -> dict[str, np.ndarray]:
    """For each kind, which pairs of its diagram are behind it."""
    zeroth, first = survey.diagrams
    # A pair of whole pixels may lie exactly on a limit, where rounding must not decide.
    slack = 1e-9 * survey.pixel
    floor, scale = scales.lifetime_floor + slack, scales.characteristic
    short, domains = is_short_lived(zeroth, survey.pixel), zeroth.deaths > 0
    rings, arcs = first.births < 0, (first.births > 0) & (first.lifetimes > floor)
    return {
        "width": short,
        "length": domains,
        "domains": domains,
        "narrow_domains": ~domains & (zeroth.births >= -scale - slack) & (zeroth.lifetimes > floor),
        "stripe_pairs": short,
        "rings": rings,
        "ring_diameter": rings,
        "arcs": arcs,
        "small_arcs": arcs & (first.deaths < scale - slack),
    }


def features_of(survey: Survey, scales: Scales) -> Features:
    chosen = pairs_of_kinds(survey, scales)
    diameters = 2 * survey.diagrams[1].deaths[chosen["rings"]]
    values: dict[str, float | None] = {key: int(pairs.sum()) for key, pairs in chosen.items()}
    values["width"] = survey.width.mean if survey.width else None
    values["length"] = survey.length
    values["ring_diameter"] = float(diameters.mean()) if len(diameters) else None

    areas_px = survey.clear_area_px
    widest_guard_px = int((areas_px >= areas_px[0] / 4).sum()) - 1
    guard_px = min(round(GUARD_FEATURE_SIZES * scales.feature_size / survey.pixel), widest_guard_px)
    weights = (1, 1 if survey.arc_weights is None else survey.arc_weights.astype(float))
    counted = [w * (c > guard_px) for w, c in zip(weights, survey.clearances_px, strict=True)]
    per_px = {
        key: counted[kind.degree][chosen[key]].sum() / areas_px[guard_px]
        for key, kind in KINDS.items()
        if kind.has_density
    }
    per_px["length"] = survey.length / areas_px[0]
    per_px["domains"], per_px["rings"] = survey.domains_per_px, survey.rings_per_px
    densities = {key: float(n * AREA_OF_DENSITIES / survey.pixel**2) for key, n in per_px.items()}
    return Features(values, densities, scales)
