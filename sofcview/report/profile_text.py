"""A profile against distance as rows of a table."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING

from sofcview.core.estimate import Estimate
from sofcview.core.phases import LEGEND, Phase
from sofcview.descriptors.profile import Band

if TYPE_CHECKING:
    from sofcview.inference.profile import Profile

METHOD = (
    "Counted on the phase map, in bands parallel to the line. The 90 % intervals come from the "
    "scatter along each band, and leave out the errors of the map."
)


def _values(band: Band) -> dict[str, Estimate | None]:
    return {
        **{f"{phase.key}_fraction": band.volume_fraction[phase] for phase in Phase},
        **{f"{phase.key}_mean_chord_um": band.mean_chord_um[phase] for phase in Phase},
        "tpb_per_um2": band.tpb_per_um2,
    }


def band_table(bands: Sequence[Band]) -> list[list[object]]:
    """For a spreadsheet: each number has its interval beside it."""
    names = [name + end for name in _values(bands[0]) for end in ("", "_low", "_high")]
    rows: list[list[object]] = [["from_um", "to_um", "area_um2", *names]]
    for band in bands:
        triples = (astuple(each) if each else [None] * 3 for each in _values(band).values())
        place = [band.from_um, band.to_um, band.area_um2]
        rows.append([*place, *(number for triple in triples for number in triple)])
    return rows


def profile_table(profile: "Profile") -> list[list[object]]:
    """As `band_table`, with the image and the warnings in each row."""
    header, *rows = band_table(profile.bands)
    name, warnings = profile.micrograph.name, " ".join(n.message for n in profile.warnings)
    return [["image", *header, "warnings"], *([name, *row, warnings] for row in rows)]


def profile_rows(profile: "Profile") -> list[list[str]]:
    chords = (f"{name} chord (µm)" for name in LEGEND.names)
    return [["Distance (µm)", *LEGEND.names, *chords, "TPB (µm⁻²)"]] + [
        [
            f"{band.from_um:g} to {band.to_um:g}",
            *(f"{each.value:.3g}" if each else "–" for each in _values(band).values()),
        ]
        for band in profile.bands
    ]
