"""`sofcview generate`."""

from argparse import Namespace
from dataclasses import asdict

from sofcview.cli.output import Outcome
from sofcview.core.errors import InputError
from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.files.access import require_writable
from sofcview.files.volumes import check_volume_suffix, write_volume
from sofcview.microstructure.excursion_model import Parameters, generate


def run_generate(options: Namespace, progress: Progress) -> Outcome:
    check_volume_suffix(options.output)
    require_writable(options.output, options.overwrite)
    parameters = Parameters.from_fractions(*_pore_and_nickel(options.fractions), *options.p)
    part = progress.part(0, 0.8, "Building the volume")
    volume = generate(parameters, options.size, options.voxel_nm, options.seed, progress=part)
    progress.part(0.8, 1, "Writing")
    write_volume(
        volume, options.output, options.overwrite, {"simulated": True, "seed": options.seed}
    )
    document = {
        "file": str(options.output),
        "shape": volume.labels.shape,
        "voxel_nm": volume.voxel_nm,
        "seed": options.seed,
        "parameters": asdict(parameters),
    }
    return Outcome(document, f"Wrote {options.output}: {volume.size_text}.")


def _pore_and_nickel(given: dict[Phase, float]) -> tuple[float, float]:
    rest = 1 - sum(given.values())
    if len(given) < 2 or (len(given) == len(Phase) and not abs(rest) < 0.011):
        raise InputError("--fractions takes two phases, or all three if they add up to 1.")
    return given.get(Phase.PORE, rest), given.get(Phase.NICKEL, rest)
