"""Seeded training cases: a random anode, imaged by a random microscope."""

from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.microstructure.gaussian_field import Shape, gaussian_field
from sofcview.sem.backscatter import counts_by_phase, flat_yields
from sofcview.sem.materials import CGO, RESIN, YSZ
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.training.cases import DEPTH_VOXELS, Case, kept_cases
from sofcview.training.conditions import Conditions
from sofcview.training.streams import Stream

P_PER_PIXEL_RANGE = (0.03, 0.28)
_HELD_OUT_SIDES = (128, 128, 160, 192, 256)
_PAPER, _WIDE = Conditions(), Conditions().widened()
_TRAINING_STREAMS = (Stream.TRAIN, Stream.FRACTURE)
_VOLTAGES_KV = (2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_parameters(rng: np.random.Generator, pixel_nm: float) -> Parameters:
    """Far wider than the paper's ranges, with most weight on smooth surfaces like real ones."""
    pore, nickel, _ = _WIDE.draw_parameters(rng).fractions
    typical = log_uniform(rng, *P_PER_PIXEL_RANGE)
    per_pixel = np.clip(typical * np.exp(rng.normal(0, 0.3, 2)), *P_PER_PIXEL_RANGE)
    p1, p3 = per_pixel * 1000 / pixel_nm
    p2, p4 = np.clip(2.05 - rng.exponential(0.25, 2), 1, 2)
    return Parameters.from_fractions(pore, nickel, p1, p2, p3, p4)


def varied_cases(work: Path, stream: Stream, count: int, progress: Progress) -> list[Case]:
    def make(index: int) -> Case:
        held_out_side = _HELD_OUT_SIDES[index % len(_HELD_OUT_SIDES)]
        return draw_case(stream, index, 128 if stream in _TRAINING_STREAMS else held_out_side)

    return kept_cases(work / stream.name.lower(), count, make, progress)


def draw_case(stream: Stream, index: int, side: int) -> Case:
    """Training cases include other kinds of structure, lest the networks rely on one's shapes."""
    rng = np.random.default_rng([stream, index])
    shape = (DEPTH_VOXELS, side, side)
    is_fracture = stream is Stream.FRACTURE
    if rng.random() < 0.25 and not is_fracture:
        return _paper_case(rng, side)
    pixel_nm = log_uniform(rng, 10, 160)
    parameters = draw_parameters(rng, pixel_nm)
    p_per_pixel = max(parameters.p1, parameters.p3) * pixel_nm / 1000
    is_model = stream not in _TRAINING_STREAMS or rng.random() < 0.5
    if is_model:
        volume = generate(parameters, shape, pixel_nm, int(rng.integers(1 << 62)))
    else:
        volume = Volume(_grains(rng, shape, 0.8 * p_per_pixel), pixel_nm)
    if is_fracture:
        volume = Volume(_broken(volume.labels, p_per_pixel, rng), pixel_nm)

    # Nobody images grains with a beam that spreads far beyond them.
    sharp_kv = [kv for kv in _VOLTAGES_KV if 28 * (kv / 5) ** 1.67 < 0.2 * pixel_nm / p_per_pixel]
    open_pores = rng.random() < 0.45 or is_fracture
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
    case = _image(volume, specimen, microscope, parameters if is_model else None, rng)
    return replace(case, is_fracture=is_fracture)


def _paper_case(rng: np.random.Generator, side: int) -> Case:
    """The paper's anodes and microscope."""
    parameters = _PAPER.draw_parameters(rng)
    volume = generate(parameters, (DEPTH_VOXELS, side, side), 50.0, int(rng.integers(1 << 62)))
    return _image(volume, Specimen(), Microscope(), parameters, rng)


def _grains(rng: np.random.Generator, shape: Shape, p_per_voxel: float) -> np.ndarray:
    """Each voxel goes to the largest of several smooth fields, which gives sintered shapes."""
    handicaps = rng.normal(0, 0.3, 3)
    phases = np.tile(np.arange(3, dtype=np.uint8), rng.integers(1, 4))
    scores = [gaussian_field(shape, p_per_voxel, 2.0, rng) + handicaps[phase] for phase in phases]
    return phases[np.argmax(scores, axis=0)]


def _broken(labels: np.ndarray, p_per_voxel: float, rng: np.random.Generator) -> np.ndarray:
    """Without what lies above a rough surface, whose slopes are mostly steep."""
    p_of_relief = np.clip(p_per_voxel * log_uniform(rng, 0.25, 1), 0.025, 0.15)
    relief = gaussian_field(
        (1, labels.shape[1], labels.shape[2]), p_of_relief, rng.uniform(1.4, 2), rng
    )
    depths = (relief - relief.min()) * min(rng.uniform(0.35, 1) / p_of_relief, 14)
    return labels * (np.arange(len(labels))[:, None, None] >= depths)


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
