"""Curves that say more than one number can: sizes, chord lengths and two-point functions."""

from collections.abc import Sequence

import numpy as np

from sofcview.core.phases import Phase
from sofcview.descriptors.curves import Curves
from sofcview.descriptors.lines import chords, lines_along, pair_counts
from sofcview.descriptors.sizes import Radii

_POINTS = 41
_LAGS = 24


def line_curves(
    fields: Sequence[tuple[np.ndarray, float]], reach_um: float, axis: int | None = None
) -> list[Curves]:
    """Chords and the two-point function of (labels, pixel or voxel size in nm), pooled.

    They are taken along `axis`, or along all.
    """
    x_um = np.linspace(0, reach_um, _POINTS)
    pairs, longer = np.zeros((len(Phase) + 1, _POINTS)), np.zeros((len(Phase), _POINTS))
    for labels, side_nm in fields:
        x_voxels = 1000 * x_um / side_nm
        for each in range(labels.ndim) if axis is None else [axis]:
            lines = lines_along(labels, each)
            # Each point of the sample stands for this much of the field.
            weight = labels.size / lines.size * side_nm**labels.ndim
            lags = np.unique((np.linspace(0, 1, _LAGS) ** 1.5 * (x_voxels[-1] + 1)).astype(int))
            pairs += [weight * np.interp(x_voxels, lags, n) for n in pair_counts(lines, lags).T]
            phases, lengths, weights = chords(lines)
            for phase in Phase:
                counts = np.bincount(
                    lengths[phases == phase], weights[phases == phase], minlength=1
                )
                beyond = counts.sum() - np.cumsum(counts)
                longer[phase] += (
                    weight / side_nm * np.interp(x_voxels, np.arange(len(counts)) + 0.5, beyond)
                )
    with np.errstate(invalid="ignore"):
        return [
            Curves(
                "chord_length",
                "Chords",
                "Length (µm)",
                "Share that is longer",
                x_um,
                longer / longer[:, :1],
            ),
            Curves(
                "two_point",
                "Two-point function",
                "Distance (µm)",
                "Both in the phase",
                x_um,
                pairs[:-1] / pairs[-1],
            ),
        ]


def size_curves(radii: Sequence[Radii], voxel_um: float) -> list[Curves]:
    """`radii` is in `Phase` order."""
    bounded = [each.covering.max() for each in radii if np.isfinite(each.covering).any()]
    x_voxels = np.linspace(0, max(bounded, default=1), _POINTS)

    def wider(found: np.ndarray) -> np.ndarray:
        if not np.isfinite(found).any():
            return np.full(_POINTS, np.nan)
        values, counts = np.unique(found, return_counts=True)
        return np.interp(x_voxels, values, 1 - (np.cumsum(counts) - counts / 2) / found.size, 1, 0)

    return [
        Curves(
            key,
            title,
            "Radius (µm)",
            y_label,
            x_voxels * voxel_um,
            np.array(list(map(wider, found))),
        )
        for key, title, y_label, found in (
            ("size", "Continuous size", "Share that such balls cover", [r.covering for r in radii]),
            ("intrusion", "Intrusion", "Share that such balls reach", [r.intruded for r in radii]),
        )
    ]
