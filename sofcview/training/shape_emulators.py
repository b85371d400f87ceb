"""Making the emulators of `inference.shape_fit`: `python -m sofcview.training.shape_emulators DIR`.

They see simulated sections only. It takes 20 minutes on one core, and a stopped run carries on.
"""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import ndimage, stats
from sklearn.neural_network import MLPRegressor

from sofcview.core.resampling import strongest
from sofcview.descriptors.measure import phase_fractions
from sofcview.inference.phase_maps import PhaseMap
from sofcview.inference.shape_fit import (
    SETTING_SPREAD,
    emulator_input,
    fractions_in,
    smoothing_setting,
)
from sofcview.inference.shape_statistics import ShapeStatistics, half_length_of
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.microstructure.grain_model import (
    GRAIN_SETTINGS,
    generate_grains,
    grains_of,
    handicaps,
)

_CASES_A_FILE = 250
_HELD_OUT_SHARE = 0.15
Drawing = Callable[[np.ndarray, np.random.Generator], tuple[np.ndarray, np.ndarray, float]]


def draw_grains(
    fractions: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """Settings, sections with pixels of 1 nm, and the model's scale in nm."""
    reach = 1 / (1.3 * SETTING_SPREAD)
    settings = stats.truncnorm.rvs(-reach, reach, size=GRAIN_SETTINGS, random_state=rng) / reach
    radius_nm = rng.uniform(4, 7)
    side, gap = round(33 * radius_nm), round(2.6 * radius_nm)
    grains = grains_of(settings, fractions, radius_nm)
    volume = generate_grains(grains, (2 * gap + 1, side, side), 1.0, int(rng.integers(1 << 31)))
    return settings, volume.labels[::gap], radius_nm


def draw_fields(
    fractions: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    settings = rng.uniform(-1, 1, 3)
    scale_nm, ratio = rng.uniform(7, 20), math.exp(0.75 * settings[0])
    p2, p4 = np.minimum(1.8 + 0.4 * settings[1:], 2)
    p1, p3 = 1000 / scale_nm * ratio, 1000 / scale_nm / ratio
    parameters = Parameters.from_fractions(fractions[0], fractions[1], p1, p2, p3, p4)
    side = round(20 * scale_nm)
    labels = generate(parameters, (1, side, side), 1.0, int(rng.integers(1 << 31))).labels[0]
    # The networks round off what their pixels cannot show, the angles at triple points above all.
    half_length_nm = half_length_of([PhaseMap(labels, 1.0)])
    blur_nm = min(rng.uniform(-0.2, 0.6), 0.5) * half_length_nm
    if blur_nm > 0:
        shares = ndimage.gaussian_filter(
            np.equal.outer(range(3), labels) * 1.0, blur_nm, axes=(1, 2)
        )
        leads = shares[1:] - shares[0]
        taken = handicaps(leads.reshape(2, -1)[:, ::3], np.array(phase_fractions(labels)))
        labels = strongest(0, leads[0] - taken[0], leads[1] - taken[1])
    smoothing = smoothing_setting(max(blur_nm, 0) / half_length_of([PhaseMap(labels, 1.0)]))
    return np.append(settings, smoothing), labels[None], scale_nm


def _cases(draw: Drawing, evenness: float, path: Path, seed: int) -> dict[str, np.ndarray]:
    if not path.exists():
        rng, inputs, outputs, areas = np.random.default_rng(seed), [], [], []
        for _ in range(_CASES_A_FILE):
            settings, sections, scale_nm = draw(0.03 + 0.91 * rng.dirichlet([evenness] * 3), rng)
            seen = ShapeStatistics.of_maps([PhaseMap(each, 1.0) for each in sections])
            inputs.append(emulator_input(seen.fractions, settings))
            outputs.append([*seen.values, math.log(seen.half_length_nm / scale_nm)])
            areas.append(seen.area_half_lengths2)
        np.savez(path, inputs=inputs, outputs=outputs, areas=areas)
    return dict(np.load(path))


def make_emulator(name: str, draw: Drawing, evenness: float, files: int, folder: Path) -> None:
    parts = [
        _cases(draw, evenness, folder / f"cases_{name}_{seed}.npz", seed) for seed in range(files)
    ]
    inputs, outputs, areas = (np.concatenate([part[key] for part in parts]) for key in parts[0])
    fractions = fractions_in(inputs)
    held = round(_HELD_OUT_SHARE * len(inputs))
    # The statistics' errors go together. Decorrelated, each gets the effort that it needs.
    basis = np.column_stack([inputs, inputs**2, np.ones(len(inputs))])
    errors = outputs - basis @ np.linalg.lstsq(basis, outputs)[0]
    mean, colouring = outputs.mean(axis=0), np.linalg.cholesky(np.cov(errors.T)).T
    network = MLPRegressor(
        hidden_layer_sizes=(64, 64),
        activation="tanh",
        alpha=0.05,
        learning_rate_init=3e-3,
        max_iter=600,
        n_iter_no_change=30,
        random_state=0,
    ).fit(inputs[held:], (outputs[held:] - mean) @ np.linalg.inv(colouring))
    first, second, last = map(np.vstack, zip(network.coefs_, network.intercepts_, strict=True))
    last = last @ colouring
    last[-1] += mean
    errors = outputs[:held] - mean - network.predict(inputs[:held]) @ colouring
    errors = errors[:, :-1] * np.sqrt(areas[:held, None])
    logs = np.log(3 * fractions[:held])
    trend = np.column_stack([logs, np.ones(held)])
    powers = np.linalg.lstsq(
        trend, np.log(np.abs(errors) + 0.3 * np.median(np.abs(errors), axis=0))
    )[0][:-1]
    noise = np.cov((errors / np.exp(logs @ powers)).T)
    np.savez(
        folder / f"{name}.npz",
        first=first,
        second=second,
        last=last,
        noise_covariance=noise,
        noise_powers=powers,
    )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    make_emulator("grains", draw_grains, 5.0, 40, Path(sys.argv[1]))
    # The paper's fractions go further from a third than a real anode's.
    make_emulator("fields", draw_fields, 2.2, 28, Path(sys.argv[1]))
