"""The built-in engine's speed, and, where `sofcview doctor` finds Nebula, its match to Nebula."""

import time
import tracemalloc

import numpy as np
from timing import median_seconds, report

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


def papers_job():
    volume = generate(Parameters.from_fractions(0.33, 0.3, 2, 1.8, 2, 1.8), 400)
    simulate(Volume(volume.labels[:2, :2, :2], 50), Microscope(4))
    tracemalloc.start()
    started = time.perf_counter()
    image = simulate(volume)
    seconds, peak = time.perf_counter() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(image.origin)
    report(
        "the paper's job, with preparing its materials",
        f"{seconds:.1f} s, {peak / 1e9:.2f} GB",
        "15 s, 2 GB",
    )


def nebula_with_transport_time(volume, microscope):
    """The time leaves out Nebula's meshing and loading."""
    moving = []
    progress = Progress(
        lambda share, _: 0 < share < 1 and moving.append((time.perf_counter(), share))
    )
    counts = simulate(volume, microscope, engine="nebula", progress=progress).pixels
    shares = [share for _, share in moving]
    (start, first), (end, last) = moving[0], moving[shares.index(shares[-1])]
    return counts, (end - start) / (last - first)


def against_nebula(name, parameters, voxel_nm, microscope):
    volume = generate(parameters, (80, 40, 40), voxel_nm, seed=2027, exact_fractions=True)
    nebulas, nebula_s = nebula_with_transport_time(volume, microscope)
    flat = Volume(np.tile([Phase.NICKEL, Phase.CERAMIC], (3, 1, 1)), 20_000)
    flat_dose = Microscope(microscope.kv, 100_000)
    nebula_flat = simulate(flat, flat_dose, engine="nebula").pixels[0] / flat_dose.electrons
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
    for dose in (microscope, Microscope(microscope.kv, 1400)):
        seconds = median_seconds(lambda dose=dose: simulate(volume, dose, engine="cpu"), 5)
        ratio = nebula_s / microscope.electrons / (seconds / dose.electrons)
        rate = nebulas.size * dose.electrons / seconds
        report(
            f"  electrons a second at {dose.electrons} a pixel",
            f"{rate / 1e6:.1f} M, {ratio:.0f} times",
            "1000 times",
        )


if __name__ == "__main__":
    papers_job()
    if all(
        finding.works
        for finding in sofcview.diagnose()
        if "Nebula" in finding.subject or "file" in finding.subject
    ):
        for name, case in STRUCTURES.items():
            against_nebula(name, *case)
    else:
        print("Nebula is not set up, so there is no comparison; see sofcview doctor.")
