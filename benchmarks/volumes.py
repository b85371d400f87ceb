"""Jobs on volumes: `volumes.py [jobs] [largest] [peers] [slowest_peer]`.

The last two need the extra 'peers'.
"""

from functools import partial

import numpy as np
from timing import (
    both_ways,
    command_seconds_and_gb,
    in_scratch,
    median_seconds,
    report,
    size,
    timed,
)

import sofcview

GRAINS = sofcview.Grains((0.32, 0.29, 0.39), 260)


def anode(side, seed=9):
    return sofcview.generate_grains(GRAINS, size(side, 40), 50.0, seed=side + seed)


def by_taufactor(inside):
    import taufactor

    solver = taufactor.Solver(inside.astype(np.uint8), device="cpu")
    solver.solve(verbose=False)
    return float(np.ravel(solver.tau)[0])


def by_dijkstra3d(inside):
    import dijkstra3d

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
    from taufactor import metrics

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


def jobs(folder):
    sofcview.measure(anode(48))
    for side in (100, 250):
        first, second = anode(side), anode(side, 10)
        sofcview.write_volume(first, a := folder / f"a{side}.tif")
        sofcview.write_volume(second, b := folder / f"b{side}.tif")
        both_ways(f"every descriptor of {side}³", partial(sofcview.measure, first), ("measure", a))
        both_ways(
            f"compare two of {side}³, quick",
            partial(sofcview.compare, first, second, quick=True),
            ("compare", "--volume", a, "--volume", b, "--quick"),
        )
        both_ways(
            f"export {side}³ as STL",
            partial(sofcview.export_volume, first, folder / "a.stl", overwrite=True),
            ("export", a, "-o", folder / "a.stl", "--overwrite"),
        )


def largest(folder):
    sofcview.write_volume(anode(500), path := folder / "v.tif")
    seconds, peak_gb = command_seconds_and_gb("measure", path)
    report("every descriptor of 500³: command", f"{seconds:.0f} s, {peak_gb:.1f} GB", "4 GB")


def peers(_folder):
    areas_and_tpb(anode(200))
    against("geodesic tortuosities of 200³", anode(200), "geodesic_tortuosity", by_dijkstra3d, "2")
    against("tortuosity factors of 128³", anode(128), "tortuosity_factor", by_taufactor, "3")


def slowest_peer(_folder):
    """TauFactor takes minutes for each phase, so it gets the best connected."""
    tau = "tortuosity_factor", by_taufactor, "3"
    against("of 256³, the peer's for the ceramic alone", anode(256), *tau, [sofcview.Phase.CERAMIC])


if __name__ == "__main__":
    in_scratch(jobs, largest, peers, slowest_peer)
