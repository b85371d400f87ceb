"""Simulating images, and data sets of them: `simulation.py [engine] [nebula] [cases]`.

`nebula` needs `sofcview doctor` to find Nebula, and `simulation.py match` compares their images.
"""

import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from timing import both_ways, in_scratch, median_seconds, report, size

import sofcview
from sofcview import Microscope, Parameters, Progress, Volume, generate, simulate
from sofcview.core.phases import Phase
from sofcview.sem.backscatter import flat_yields

# Neither is among the cases that the engine was developed against.
STRUCTURES = {
    "fine, 50 nm, 5 kV": (
        Parameters.from_fractions(0.33, 0.3, 2.6, 1.7, 2.2, 1.9),
        50,
        Microscope(5, 600),
    ),
    "coarse, 80 nm, 10 kV": (
        Parameters.from_fractions(0.4, 0.35, 1.1, 2, 1.3, 2),
        80,
        Microscope(10, 400),
    ),
}


# Read before the benchmark gets settings of its own.
SETTINGS = sofcview.Settings.load()


def engine(folder):
    anode = Parameters.from_fractions(0.33, 0.3, 2, 1.8, 2, 1.8)
    simulate(generate(anode, 2), Microscope(4))
    for side, target in ((size(100, 16), ""), (size(400, 32), "15 s")):
        sofcview.write_volume(
            volume := generate(anode, side, seed=9), path := folder / "v.tif", True
        )
        command = ("simulate", path, "-o", folder / f"{side}.tif", "--engine", "cpu")
        tracemalloc.start()
        both_ways(f"simulate {side}²", partial(simulate, volume, engine="cpu"), command, target)
        report("  peak of its arrays", f"{tracemalloc.get_traced_memory()[1] / 1e9:.2f} GB", "2 GB")
        tracemalloc.stop()


def cases(folder):
    for side in (128, *size((256,), ())):
        own, count = folder / str(side), size(2, 1)
        both_ways(
            f"a data set of two cases of {side}³",
            partial(sofcview.make_dataset, own / "api", count, sofcview.Plan(seed=9, size=side)),
            ("dataset", "-o", own / "command", "--cases", count, "--size", side, "--seed", 9),
        )
        both_ways(
            "  evaluating a model on it",
            partial(sofcview.evaluate, own / "api", own / "scores"),
            ("evaluate", own / "command", "-o", own / "scores", "--overwrite"),
        )


def nebula_with_transport_time(volume, microscope):
    """The time leaves out Nebula's meshing and loading."""
    moving = []
    progress = Progress(
        lambda share, _: 0 < share < 1 and moving.append((time.perf_counter(), share))
    )
    counts = simulate(
        volume, microscope, engine="nebula", settings=SETTINGS, progress=progress
    ).pixels
    shares = [share for _, share in moving]
    (start, first), (end, last) = moving[0], moving[shares.index(shares[-1])]
    return counts, (end - start) / (last - first)


def structure(parameters, voxel_nm):
    side = size(40, 16)
    return generate(parameters, (80, side, side), voxel_nm, seed=2027, exact_fractions=True)


def nebula(_folder):
    for name, (parameters, voxel_nm, microscope) in STRUCTURES.items():
        # Nebula's time for an electron does not depend on the dose.
        volume, few = structure(parameters, voxel_nm), Microscope(microscope.kv, 100)
        nebula_s = nebula_with_transport_time(volume, few)[1]
        for dose in (microscope, Microscope(microscope.kv, 1400)):
            seconds = median_seconds(partial(simulate, volume, dose, engine="cpu"), 5)
            report(
                f"{name}, {dose.electrons} a pixel: electrons a second",
                f"{volume.labels[0].size * dose.electrons / seconds / 1e6:.1f} M, "
                f"{nebula_s / few.electrons / (seconds / dose.electrons):.0f} times",
                "1000 times Nebula's",
            )


def match(name, parameters, voxel_nm, microscope):
    volume = structure(parameters, voxel_nm)
    nebulas, _ = nebula_with_transport_time(volume, microscope)
    flat = Volume(np.tile([Phase.NICKEL, Phase.CERAMIC], (3, 1, 1)), 20_000)
    flat_dose = Microscope(microscope.kv, 100_000)
    nebula_flat = (
        simulate(flat, flat_dose, engine="nebula", settings=SETTINGS).pixels[0]
        / flat_dose.electrons
    )
    scale = np.mean(nebula_flat / flat_yields(sofcview.Specimen(), microscope)[1:])
    noise_free = (
        simulate(volume, Microscope(microscope.kv, 50 * microscope.electrons)).pixels * scale / 50
    )
    print(f"{name}: Nebula's flat yields are {nebula_flat.round(3)}, {scale:.3f} times ours")
    for phase in Phase:
        on_phase = volume.labels[0] == phase
        report(
            f"  mean on {phase.key}, over Nebula's",
            f"{noise_free[on_phase].mean() / nebulas[on_phase].mean():.3f}",
        )
    # Nebula's variance is 0.79 of its mean.
    rms = np.sqrt(np.mean((noise_free - nebulas) ** 2) / (0.79 * nebulas.mean()))
    report("  rms difference, in Nebula's noise", f"{rms:.2f}", "1.2")


if __name__ == "__main__":
    has_nebula = all(
        finding.works
        for finding in sofcview.diagnose()
        if "Nebula" in finding.subject or "file" in finding.subject
    )
    if not has_nebula:
        print("Nebula is not set up, so there is no comparison; see sofcview doctor.")
    elif "match" in sys.argv:
        for name, case in STRUCTURES.items():
            match(name, *case)
    in_scratch(engine, *[nebula] * has_nebula, cases)
