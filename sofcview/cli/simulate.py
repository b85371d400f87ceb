"""`sofcview simulate`."""

from argparse import Namespace

from sofcview.cli.output import Outcome
from sofcview.core.progress import Progress
from sofcview.files.access import require_not_source, require_writable
from sofcview.files.images import check_image_suffix, write_image
from sofcview.files.volumes import read_volume
from sofcview.sem.materials import CERAMICS, RESIN
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.workflows.simulate import simulate


def run_simulate(options: Namespace, progress: Progress) -> Outcome:
    check_image_suffix(options.output)
    require_not_source(options.output, [options.volume])
    require_writable(options.output, options.overwrite)
    microscope = Microscope(options.kv, options.electrons)
    specimen = Specimen(
        ceramic=CERAMICS[options.ceramic], pore_filling=RESIN if options.pores == "resin" else None
    )
    volume = read_volume(options.volume, options.voxel_nm, options.labels)
    image = simulate(volume, microscope, specimen, seed=options.seed, progress=progress)
    write_image(image, options.output, options.overwrite)
    mean_yield = float(image.pixels.mean()) / microscope.electrons
    document = {
        "file": str(options.output),
        "shape": image.pixels.shape,
        "pixel_nm": image.pixel_nm,
        "brighter": image.brighter and image.brighter.key,
        "mean_yield": mean_yield,
    }
    return Outcome(document, f"Wrote {options.output}: simulated, mean yield {mean_yield:.3f}.")
