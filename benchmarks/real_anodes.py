"""Sections of real anodes against their tomography: `real_anodes.py DATA_FOLDER`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from timing import report

import sofcview

LABELS = {"pore": 0, "ceramic": 128, "nickel": 255}
TARGETS = {
    "surface_area_per_um": 4,
    "tpb_per_um2": 6,
    "geodesic_tortuosity": 5,
    "tortuosity_factor": 15,
}
# Pixel size in nm; fractions and geodesic tortuosities of pore, nickel and ceramic; TPB per µm².
HOLZER = {
    "fine_pre": (43.4, [0.254, 0.322, 0.421], [1.324, 1.219, 1.108], [2.65]),
    "medium_post": (46.4, [0.390, 0.233, 0.376], [1.081, 1.358, 1.353], [1.19]),
    "coarse_pre": (70.3, [0.387, 0.229, 0.384], [1.103, 1.605, 1.889], [1.07]),
}


def nine_sections(values, seed):
    """Three along each axis, drawn until their pooled fractions are the volume's within 0.005."""
    rng = np.random.default_rng(seed)

    def fractions(array):
        return np.array([np.mean(array == value) for value in LABELS.values()])

    whole = fractions(values)
    while True:
        picks = [
            (axis, 167 * third + rng.integers(20, 147)) for axis in range(3) for third in range(3)
        ]
        sections = [np.moveaxis(values, axis, 0)[index] for axis, index in picks]
        if np.abs(np.mean(list(map(fractions, sections)), axis=0) - whole).max() < 0.005:
            return sections


def show_errors(title, found, truth):
    print(f"{title}: {found.structures.used.title}")
    for key, target in TARGETS.items():
        pairs = [(found.descriptors[k], v) for k, v in truth.items() if k[0] == key]
        errors = " ".join(
            f"{100 * (e.value / v - 1):+.1f}{'' if e.low <= v <= e.high else '*'}" for e, v in pairs
        )
        report(f"  {key}, % (* outside its interval)", errors, str(target))


def dtu(folder):
    values = tifffile.imread(folder / "labels.tif")
    volume = sofcview.read_volume(folder / "labels.tif", 18.4, LABELS)
    coarse = sofcview.Volume(volume.labels[::2, ::2, ::2], 36.8)
    by_axis = [sofcview.measure(coarse, axis, TARGETS).values for axis in "zyx"]
    truth = {key: np.mean([each[key] for each in by_axis]) for key in by_axis[0]}
    for seed in range(3):
        with tempfile.TemporaryDirectory() as temporary:
            paths = [Path(temporary, f"{index}.tif") for index in range(9)]
            for path, section in zip(paths, nine_sections(values, seed), strict=True):
                tifffile.imwrite(path, section)
            found = sofcview.reconstruct(
                paths, labels=LABELS, pixel_nm=18.4, voxel_nm=36.8, seed=seed
            )
        show_errors(f"Nine sections, draw {seed}", found, truth)
    greys = sorted(folder.glob("grey_*.tif"))
    found = sofcview.reconstruct(greys, pixel_nm=18.4, brighter="nickel", voxel_nm=36.8)
    show_errors("Three grey images", found, truth)


def holzer(folder):
    inside, half_widths, tortuosity_errors = [], [], []
    for name, (pixel_nm, *published) in HOLZER.items():
        found = sofcview.reconstruct(
            folder / f"{name}.png", labels=LABELS, pixel_nm=pixel_nm, quick=True
        )
        print(f"{name}: {found.structures.used.title}")
        for key, values in zip(
            ("volume_fraction", "geodesic_tortuosity", "tpb_per_um2"), published, strict=True
        ):
            estimates = [v for k, v in found.descriptors.values.items() if k[0] == key]
            for estimate, value in zip(estimates, values, strict=True):
                inside.append(estimate is not None and estimate.low <= value <= estimate.high)
                half_widths.append(
                    (estimate.high - estimate.low) / 2 / estimate.value if estimate else np.inf
                )
                if key == "geodesic_tortuosity":
                    tortuosity_errors.append(
                        abs(estimate.value / value - 1) if estimate else np.inf
                    )
                print(f"  {key} {value}: {estimate}{'' if inside[-1] else ' *'}")
    report("Published values inside their intervals", f"{sum(inside)} of {len(inside)}", "80 %")
    report("Median half-width", f"{np.median(half_widths):.1%}", "25 %")
    report("Median error of the tortuosities", f"{np.median(tortuosity_errors):.1%}", "5 %")


if __name__ == "__main__":
    dtu(Path(sys.argv[1], "anodes", "dtu"))
    holzer(Path(sys.argv[1], "anodes", "holzer"))
