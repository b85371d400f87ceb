"""A simulated image with its answers, as training keeps it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.files.access import writing

DEPTH_VOXELS = 100


@dataclass(frozen=True)
class Case:
    # Detected electrons, indexed (phase that they last left, y, x). Emulated ones are one layer.
    counts: np.ndarray
    top_labels: np.ndarray
    # Mean counts on flat nickel and flat ceramic.
    flat_counts: np.ndarray
    # The fields of `Parameters`; empty unless the structure is the excursion model's.
    parameters: np.ndarray
    pixel_nm: float
    # Broken, not cut. Its labels and parameters then say nothing about its image.
    is_fracture: bool = False

    @property
    def image(self) -> np.ndarray:
        return self.counts.sum(axis=0, dtype=np.float32)

    @property
    def brighter(self) -> Phase:
        return Phase.CERAMIC if self.flat_counts[1] > self.flat_counts[0] else Phase.NICKEL

    def cropped(self, side: int, rng: np.random.Generator) -> "Case":
        top, left = rng.integers(np.subtract(self.top_labels.shape, side - 1))
        window = slice(top, top + side), slice(left, left + side)
        return replace(self, counts=self.counts[:, *window], top_labels=self.top_labels[window])

    def save(self, path: Path) -> None:
        with writing(path, overwrite=True) as partial:
            np.savez_compressed(partial, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Case":
        with np.load(path) as stored:
            return cls(**{name: stored[name][()] for name in stored})


@dataclass(frozen=True)
class Source:
    """Cases, and how each becomes an image and its brighter solid, which only sections have."""

    cases: Sequence[Case]
    look: Callable[[Case, np.random.Generator], tuple[np.ndarray, Phase | None]]
    # In each batch of training; for each case in calibration.
    looks: int


def kept_cases(
    folder: Path, count: int, make: Callable[[int], Case], progress: Progress
) -> list[Case]:
    """The first cases of a series. Those not yet in the folder are made and left there."""
    cases = []
    for index in range(count):
        progress.update(index / count)
        path = folder / f"{index:05d}.npz"
        if not path.exists():
            make(index).save(path)
        cases.append(Case.load(path))
    return cases
