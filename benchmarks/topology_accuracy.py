"""Accuracy and steadiness of the topological features. Usage: topology_accuracy.py [PATTERNS]

PATTERNS is a folder with the public images that docs/topology.md names.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import ndimage
from timing import report

from sofcview import Preparation, Region, TopologySettings, analyse_topology, read_image
from sofcview.topology.sample_patterns import pattern_image

KEYS = (
    "width",
    "length",
    "domains",
    "narrow_domains",
    "rings",
    "ring_diameter",
    "arcs",
    "small_arcs",
)
RANDOM = np.random.default_rng(500)


def straight_stripes():
    y, x = np.indices((256, 256))
    for how in ("binary", "clean", "noisy"):
        errors, arcs = [], 0
        for _ in range(30):
            width, angle = RANDOM.uniform(6, 24), RANDOM.uniform(0, np.pi)
            drawn = (x * np.cos(angle) + y * np.sin(angle)) % (
                width * RANDOM.uniform(1.7, 2.6)
            ) < width
            image = np.where(drawn, 70.0, 170.0)
            if how == "noisy":
                image = ndimage.gaussian_filter(image * (0.85 + x / 850), 1) + RANDOM.normal(
                    0, 12, x.shape
                )
            values = analyse_topology(
                image, settings=TopologySettings(Preparation(how == "binary"))
            ).features.values
            errors.append([values["width"] / width - 1, values["length"] * width / drawn.sum() - 1])
            arcs += values["arcs"]
        worst = 100 * np.abs(errors).max(axis=0)
        report(
            f"30 straight stripes, {how}: arcs; worst width, length",
            f"{arcs}; {worst[0]:.1f} %, {worst[1]:.1f} %",
            "0; 5 %",
        )


def steadiness(name, images):
    """Rotations are compared inside a circular mask, so that both see the same pattern."""
    within, moves = defaultdict(list), defaultdict(list)
    for image in (each.astype(np.float32) for each in images):
        y, x = np.mgrid[-1 : 1 : len(image) * 1j, -1 : 1 : len(image) * 1j]
        circle, contrast = (
            Region(mask=x * x + y * y > 0.96),
            (image - ndimage.gaussian_filter(image, 10)).std(),
        )
        turned = ndimage.rotate(image, RANDOM.uniform(5, 85), reshape=False, mode="mirror")
        plain, circled = (
            analyse_topology(image, region=region).features.values for region in (None, circle)
        )
        for change, changed in {
            "rotation": turned,
            "noise": image + RANDOM.normal(0, 0.2 * contrast, image.shape),
            "shading": image * (1 + 0.2 * x) + contrast * np.sin(2.5 * y),
        }.items():
            before, region = (circled, circle) if change == "rotation" else (plain, None)
            after = analyse_topology(changed, region=region).features.values
            for key in (key for key in KEYS if before[key] is not None and after[key] is not None):
                slack = 0 if key in ("width", "ring_diameter") else 2
                is_within = abs(after[key] - before[key]) <= max(0.1 * before[key], slack)
                within[change].append(is_within)
                if not is_within:
                    moves[change].append(f"{key} {before[key]:.3g} to {after[key]:.3g}")
    for change, results in within.items():
        report(
            f"{name}, {change}: features within 10 % or 2",
            f"{sum(results)} of {len(results)}",
            "all",
        )
        print("   ", "; ".join(moves[change]) or "none outside")


def cut_in_four(name, images):
    wholes, quarters = [], []
    for image in images:
        whole, half = analyse_topology(image), len(image) // 2
        settings = TopologySettings(feature_size=whole.scales.feature_size)
        wholes.append(whole.features.densities)
        for left, top in np.ndindex(2, 2):
            region = Region((left * half, top * half, half, half))
            quarters.append(
                analyse_topology(image, settings=settings, region=region).features.densities
            )
    shifts = {
        key: [np.mean([each[key] for each in side]) for side in (wholes, quarters)]
        for key in wholes[0]
    }
    print(f"{name}, cut in four: shift of the mean density (target 10 %), and the number per image")
    area = np.mean([image.size for image in images]) / 1e6
    print(
        "   ",
        "; ".join(
            f"{k} {100 * (b / a - 1):+.0f} % ({a * area:.0f})" for k, (a, b) in shifts.items() if a
        ),
    )


def main():
    straight_stripes()
    simulated = {
        name: [pattern_image(1024, RANDOM.uniform(12, 17), order, 600 + n) for n in range(3)]
        for name, order in (("mazes", 0.1), ("half-ordered", 0.5), ("stripes", 0.9))
    }
    steadiness("simulated 1024²", [image for images in simulated.values() for image in images[:2]])
    for name, images in simulated.items():
        cut_in_four(f"simulated {name}", images)
    if len(sys.argv) > 1:
        folder = Path(sys.argv[1])
        films = sorted(folder.glob("afm/A_*.tiff"), key=lambda path: int(path.stem[2:]))
        analyses = analyse_topology(films)
        for how, arcs in {
            "per area": [a.features.values["small_arcs"] / a.survey.area for a in analyses],
            "corrected for the edge": [a.features.densities["small_arcs"] for a in analyses],
        }.items():
            ratio = np.mean(arcs[:4]) / np.mean(arcs[-4:])
            report(f"AFM small arcs, first four over last four, {how}", f"{ratio:.2f}", "1.5")
        real = {
            # Without the black line round them, which a rotation would bring into the picture.
            "AFM": [read_image(path).pixels[1:-1, 1:-1] for path in films],
            "fingerprint": [read_image(folder / "L75 on Dow 55_q02.tif").analysed[:, -836:]],
            "labyrinth": [read_image(folder / "magnetic_labyrinth.png").pixels],
        }
        for name, images in real.items():
            steadiness(name, images)
            cut_in_four(name, images)


if __name__ == "__main__":
    main()
