"""The command lines that repeat a run."""

from sofcview.core.errors import InputError
from sofcview.gui.simulate.controls import ModelChoice
from sofcview.gui.simulate.runs import Run
from sofcview.projects.commands import labels_arguments, numbers, option
from sofcview.sem.materials import MATERIALS, OPEN_PORES, Material

_GENERATED = "volume.tif"


def commands_of(run: Run) -> list[list[str]]:
    """A volume from the sliders has to be generated first."""
    origin, microscope, seed = run.origin, run.microscope, option("seed", run.seed)
    if origin is None:
        raise InputError("This volume is no file yet. Export it in Reconstruct, and open it here.")
    if isinstance(origin, ModelChoice):
        pore, nickel, *p = origin.fractions_and_p
        first = [[
            *("generate", "-o", _GENERATED, "--fractions", f"pore={pore!r},nickel={nickel!r}"),
            *("--p", numbers(p), "--size", numbers(run.shape)),
            *option("voxel-nm", origin.voxel_nm),
            *option("seed", origin.seed),
        ]]  # fmt: skip
        volume = [_GENERATED]
    else:
        first = []
        volume = [
            str(origin.path),
            *option("voxel-nm", origin.voxel_nm and numbers(origin.voxel_nm)),
            *labels_arguments(origin.labels),
            *option("shape", origin.shape and numbers(origin.shape)),
        ]
    conditions = {
        "engine": run.engine,
        "kv": microscope.kv,
        "electrons": microscope.electrons,
        "spot-nm": microscope.spot_fwhm_nm,
        "detector-degrees": numbers(microscope.detector_degrees),
        "threshold-ev": microscope.threshold_ev,
        **dict(
            zip(("pores", "nickel", "ceramic"), map(_text, run.specimen.materials), strict=True)
        ),
    }
    options = [word for name, value in conditions.items() for word in option(name, value)]
    return [*first, ["simulate", *volume, "-o", "simulated.tif", *options, *seed]]


def _text(material: Material | None) -> str:
    if material is None:
        return OPEN_PORES
    is_known = material in MATERIALS.values()
    return material.name if is_known else f"{material.formula}:{material.density_g_cm3!r}"
