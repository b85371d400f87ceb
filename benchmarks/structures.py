"""One section each of simulated anodes of four kinds: `structures.py [FIRST_SEED [CASES]]`.

Two kinds are neither of the two 3D models. It gives the model chosen, the errors and the coverage.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage

import sofcview
from sofcview.microstructure.gaussian_field import gaussian_field
from sofcview.microstructure.grain_model import GRAIN_SETTINGS, grains_of

SHAPE, VOXEL_NM = (160, 320, 320), 50.0
LABELS = {"pore": 0, "nickel": 1, "ceramic": 2}


def fields(fractions, rng):
    p1, p3 = rng.uniform(1.6, 2.6, 2)
    parameters = sofcview.Parameters.from_fractions(*fractions[:2], p1, 1.9, p3, 1.9)
    return sofcview.generate(parameters, SHAPE, VOXEL_NM, rng.integers(1 << 30)).labels


def grains(fractions, rng):
    model = grains_of(rng.normal(0, 0.4, GRAIN_SETTINGS).clip(-1, 1), fractions, 230)
    return sofcview.generate_grains(model, SHAPE, VOXEL_NM, rng.integers(1 << 30)).labels


def largest_of_three_fields(fractions, rng):
    scores = [gaussian_field(SHAPE, rng.uniform(0.08, 0.13), 2, rng) + 4 * f for f in fractions]
    return np.argmax(scores, axis=0)


def fused_balls(fractions, rng):
    """Overlapping balls of each solid, placed at random and blurred."""
    scores = [np.full(SHAPE, 0.5, np.float32)]
    for fraction in fractions[1:]:
        radius = rng.uniform(5.5, 8)
        centres = rng.random(SHAPE, np.float32) < -np.log(1 - 1.25 * fraction) / (4.19 * radius**3)
        balls = ndimage.distance_transform_edt(~centres) < radius
        scores.append(ndimage.gaussian_filter(balls.astype(np.float32), 2))
    return np.argmax(scores, axis=0)


def main(first_seed=100, cases=6):
    for kind in (fields, grains, largest_of_three_fields, fused_balls):
        errors, inside, chosen = defaultdict(list), defaultdict(list), Counter()
        for seed in range(first_seed, first_seed + cases):
            rng = np.random.default_rng(seed)
            labels = kind(0.2 + 0.4 * rng.dirichlet([4] * 3), rng).astype(np.uint8)
            truth = sofcview.measure(sofcview.Volume(labels, VOXEL_NM), "y")
            with tempfile.TemporaryDirectory() as folder:
                tifffile.imwrite(path := Path(folder, "section.tif"), labels[80])
                found = sofcview.reconstruct(path, labels=LABELS, pixel_nm=VOXEL_NM, seed=seed)
            favoured = found.structures.favoured
            chosen[favoured.value if favoured else "undecided"] += 1
            for key, value in truth.values.items():
                if value and (estimate := found.descriptors[key]) and estimate.value:
                    errors[key[0]].append(abs(estimate.value / value - 1))
                    inside[key[0]].append(estimate.low <= value <= estimate.high)
        print(f"{kind.__name__}: {dict(chosen)}")
        for key in errors:
            print(
                f"  {key} {np.median(errors[key]):.1%} off, {np.mean(inside[key]):.0%} inside",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
