"""Seeded training cases: a random anode, imaged by a random microscope."""

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.files.access import writing
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.microstructure.gaussian_field import Shape, gaussian_field
from sofcview.sem.backscatter import counts_by_phase, flat_yields
from sofcview.sem.materials import CGO, RESIN, YSZ
from sofcview.sem.microscope import Microscope, Specimen

# The seed's first word, which keeps the three uses of cases apart.
SPLITS = {"train": 1, "calibrate": 2, "test": 3}
P_PER_PIXEL_RANGE = (0.03, 0.28)
_DEPTH_VOXELS = 100
_HELD_OUT_SIDES = (128, 128, 160, 192, 256)
_VOLTAGES_KV = (2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0)


@dataclass(frozen=True)
class Case:
    # Detected electrons, indexed (phase that they last left, y, x).
    counts: np.ndarray
    top_labels: np.ndarray
    # Mean counts on flat nickel and flat ceramic.
    flat_counts: np.ndarray
    # The fields of `Parameters`; empty unless the structure is the excursion model's.
    parameters: np.ndarray
    pixel_nm: float

    def save(self, path: Path) -> None:
        with writing(path, overwrite=True) as partial:
            np.savez_compressed(partial, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Case":
        with np.load(path) as stored:
            return cls(**{name: stored[name][()] for name in stored})


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_fractions(rng: np.random.Generator, smallest: float) -> np.ndarray:
    """Section 2.3 of the paper, where `smallest` is 0.1."""
    while True:
        fractions = rng.uniform(smallest, 0.8, 3)
        if fractions.min() >= smallest * fractions.sum():
            return fractions / fractions.sum()


def draw_paper_parameters(rng: np.random.Generator) -> Parameters:
    pore, nickel, _ = draw_fractions(rng, 0.1)
    (p1, p3), (p2, p4) = rng.uniform(1, 3, 2), rng.uniform(1.6, 2, 2)
    return Parameters.from_fractions(pore, nickel, p1, p2, p3, p4)


def draw_parameters(rng: np.random.Generator, pixel_nm: float) -> Parameters:
    """Far wider than the paper's ranges, with most weight on smooth surfaces like real ones."""
    pore, nickel, _ = draw_fractions(rng, 0.05)
    typical = log_uniform(rng, *P_PER_PIXEL_RANGE)
    per_pixel = np.clip(typical * np.exp(rng.normal(0, 0.3, 2)), *P_PER_PIXEL_RANGE)
    p1, p3 = per_pixel * 1000 / pixel_nm
    p2, p4 = np.clip(2.05 - rng.exponential(0.25, 2), 1, 2)
    return Parameters.from_fractions(pore, nickel, p1, p2, p3, p4)


def stored_cases(folder: Path, split: str, count: int, progress: Progress) -> list[Case]:
    """The split's first cases. Those not yet in the folder are simulated and left there."""
    cases = []
    for index in range(count):
        progress.update(index / count)
        path = folder / split / f"{index:05d}.npz"
        if not path.exists():
            side = 128 if split == "train" else _HELD_OUT_SIDES[index % len(_HELD_OUT_SIDES)]
            draw_case(split, index, side).save(path)
        cases.append(Case.load(path))
    return cases


def draw_case(split: str, index: int, side: int) -> Case:
    """Training cases include other kinds of structure, lest the networks rely on one's shapes."""
    rng = np.random.default_rng([SPLITS[split], index])
    shape = (_DEPTH_VOXELS, side, side)
    if rng.random() < 0.25:
        return paper_case(rng, side)
    pixel_nm = log_uniform(rng, 10, 160)
    parameters = draw_parameters(rng, pixel_nm)
    p_per_pixel = max(parameters.p1, parameters.p3) * pixel_nm / 1000
    is_model = split != "train" or rng.random() < 0.5
    if is_model:
        volume = generate(parameters, shape, pixel_nm, int(rng.integers(1 << 62)))
    else:
        volume = Volume(_grains(rng, shape, 0.8 * p_per_pixel), pixel_nm)

    # Nobody images grains with a beam that spreads far beyond them.
    sharp_kv = [kv for kv in _VOLTAGES_KV if 28 * (kv / 5) ** 1.67 < 0.2 * pixel_nm / p_per_pixel]
    open_pores = rng.random() < 0.45
    specimen = Specimen(
        ceramic=CGO if rng.random() < 0.6 else YSZ, pore_filling=None if open_pores else RESIN
    )
    microscope = Microscope(
        kv=float(rng.choice(sharp_kv or _VOLTAGES_KV[:1])),
        electrons=round(log_uniform(rng, 200, 2000)),
        detector_degrees=(0, 90)
        if rng.random() < 0.6
        else (rng.uniform(0, 25), rng.uniform(50, 80)),
    )
    return _image(volume, specimen, microscope, parameters if is_model else None, rng)


def paper_case(rng: np.random.Generator, side: int) -> Case:
    """The paper's anodes and microscope."""
    parameters = draw_paper_parameters(rng)
    volume = generate(parameters, (_DEPTH_VOXELS, side, side), 50.0, int(rng.integers(1 << 62)))
    return _image(volume, Specimen(), Microscope(), parameters, rng)


def _grains(rng: np.random.Generator, shape: Shape, p_per_voxel: float) -> np.ndarray:
    """Each voxel goes to the largest of several smooth fields, which gives sintered shapes."""
    handicaps = rng.normal(0, 0.3, 3)
    phases = np.tile(np.arange(3, dtype=np.uint8), rng.integers(1, 4))
    scores = [gaussian_field(shape, p_per_voxel, 2.0, rng) + handicaps[phase] for phase in phases]
    return phases[np.argmax(scores, axis=0)]


def _image(
    volume: Volume,
    specimen: Specimen,
    microscope: Microscope,
    parameters: Parameters | None,
    rng: np.random.Generator,
) -> Case:
    counts = counts_by_phase(volume, specimen, microscope, int(rng.integers(1 << 62)))
    return Case(
        counts.astype(np.uint16),
        volume.labels[0],
        microscope.electrons * flat_yields(specimen, microscope)[1:],
        np.array(astuple(parameters) if parameters else ()),
        volume.voxel_nm,
    )
