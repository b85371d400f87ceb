"""Between the values in a segmented file and `Phase` labels."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.phases import FILE_VALUES, Phase, phase_named
from sofcview.core.threads import blocks, parallel_map

LabelValues = Mapping[str, float] | Mapping[Phase, float]


def label_pairs(labels: LabelValues | None) -> tuple[tuple[str, float], ...] | None:
    """As a recipe holds them."""
    value_of = {phase_named(name): float(value) for name, value in (labels or {}).items()}
    return tuple((phase.key, value_of[phase]) for phase in sorted(value_of)) or None


def to_phases(values: np.ndarray, labels: LabelValues | None) -> np.ndarray:
    """`labels` gives each phase's value; without it only sofcview's own values are accepted."""
    value_of = {phase_named(name): value for name, value in (labels or FILE_VALUES).items()}
    if len(set(value_of.values())) < len(value_of):
        raise InputError("two phases were given the same label.")
    phases = np.zeros(values.shape, np.uint8)

    def convert(rows: slice) -> int:
        known = 0
        for phase, value in value_of.items():
            matches = values[rows] == value
            phases[rows] += matches.view(np.uint8) * np.uint8(phase)
            known += int(np.count_nonzero(matches))
        return known

    if sum(parallel_map(convert, blocks(len(values), values[0].size))) < values.size:
        raise InputError(_mismatch(values, list(value_of.values()), labels is not None))
    return phases


def value_shares(values: np.ndarray) -> dict[float, float]:
    """From an even sample of a few million voxels."""
    levels, counts = np.unique(values.ravel()[:: values.size // 4_000_000 | 1], return_counts=True)
    return dict(zip(levels.tolist(), (counts / counts.sum()).tolist(), strict=True))


def label_shares(values: np.ndarray, path: Path) -> dict[float, float]:
    """The same, of a file that must be segmented."""
    shares = value_shares(values)
    if len(shares) > len(Phase):
        raise InputError(
            f"{path}: it has {len(shares)} grey levels, not one for each of three phases."
        )
    return shares


def _mismatch(values: np.ndarray, expected: list[float], given: bool) -> str:
    levels = np.array(list(value_shares(values)))
    if len(levels) > 8:
        return f"it has {len(levels)} grey levels, so it is not segmented into three phases."
    levels = np.union1d(levels, values[~np.isin(values, expected)][:1])
    listed = ", ".join(f"{level:g}" for level in levels.astype(float))
    if given:
        return f"it holds the values {listed}, and the labels given do not cover them all."
    return f"it holds the values {listed}. Say which is which: --labels pore=A,nickel=B,ceramic=C."


def to_file_values(phases: np.ndarray) -> np.ndarray:
    # 0, 1, 2 to 0, 127, 255 without the 8-byte indices that a table look-up makes.
    values = phases * np.uint8(FILE_VALUES[Phase.NICKEL])
    values += phases >> 1
    return values
