"""The descriptors' speed beside their peers', which the extra 'peers' installs."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dijkstra3d
import numpy as np
import taufactor
from taufactor import metrics
from timing import median_seconds, report

import sofcview

GRAINS = sofcview.Grains((0.32, 0.29, 0.39), 260)


def anode(side):
    return sofcview.generate_grains(GRAINS, side, 50.0, seed=side)


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def by_taufactor(inside):
    solver = taufactor.Solver(inside.astype(np.uint8), device="cpu")
    solver.solve(verbose=False)
    return float(np.ravel(solver.tau)[0])


def by_dijkstra3d(inside):
    outlet = [(len(inside) - 1, *place) for place in np.argwhere(inside[-1])]
    paths = dijkstra3d.euclidean_distance_field(np.asfortranarray(inside), outlet)[0]
    return paths[np.isfinite(paths)].mean() / (len(inside) - 1)


def against(title, volume, key, peer, target, phases=tuple(sofcview.Phase)):
    """Ours always does the three phases; the peer does `phases`."""
    sofcview.measure(anode(32), only=[key])
    found, own_s = timed(lambda: sofcview.measure(volume, only=[key]))
    theirs, their_s = timed(lambda: {phase: peer(volume.labels == phase) for phase in phases})
    apart = max(abs(found[key, phase] / theirs[phase] - 1) for phase in phases)
    report(
        f"{title}: {own_s:.2f} s against {their_s:.2f} s, {apart:.2%} apart",
        f"{their_s / own_s:.1f} times",
        target,
    )


def areas_and_tpb(volume):
    own_s = median_seconds(
        lambda: sofcview.measure(volume, only=["surface_area_per_um", "tpb_per_um2"])
    )
    their_s = median_seconds(
        lambda: (
            metrics.specific_surface_area(volume.labels, device="cpu"),
            metrics.triple_phase_boundary(volume.labels.view(np.int8)),
        ),
        1,
    )
    report(
        f"areas and TPB of 200³: {own_s:.2f} s against {their_s:.2f} s",
        f"{their_s / own_s:.1f} times",
        "10",
    )


def whole_command():
    with tempfile.TemporaryDirectory() as folder:
        sofcview.write_volume(anode(500), path := Path(folder, "v.tif"))
        command = [sys.executable, "-m", "sofcview", "measure", path]
        _, seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    peak_gb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    report("every descriptor of 500³, by the command", f"{seconds:.0f} s, {peak_gb:.1f} GB", "4 GB")


if __name__ == "__main__":
    whole_command()
    tau = "tortuosity_factor", by_taufactor, "3"
    against("tortuosity factors of 128³", anode(128), *tau)
    # TauFactor takes minutes for all three, so it gets the best connected.
    against("of 256³, the peer's for the ceramic alone", anode(256), *tau, [sofcview.Phase.CERAMIC])
    areas_and_tpb(anode(200))
    against("geodesic tortuosities of 200³", anode(200), "geodesic_tortuosity", by_dijkstra3d, "2")
