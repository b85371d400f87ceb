"""`sofcview simulate` and `sofcview dose`."""

from argparse import Namespace
from dataclasses import asdict

from sofcview.cli.measure import open_volume
from sofcview.cli.output import Outcome
from sofcview.core.progress import Progress
from sofcview.core.settings import Settings
from sofcview.files.access import require_not_source, require_writable
from sofcview.files.images import check_image_suffix, read_image, write_image
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.workflows.dose import match_dose
from sofcview.workflows.setup import with_choices
from sofcview.workflows.simulate import simulate


def run_simulate(options: Namespace, progress: Progress) -> Outcome:
    check_image_suffix(options.output)
    require_not_source(options.output, [options.volume])
    require_writable(options.output, options.overwrite)
    microscope, specimen = conditions_of(options, options.electrons)
    settings = None
    if options.engine == "nebula":
        settings = with_choices(Settings.load(), options.nebula, dict(options.mat))
    notices: list[str] = []
    image = simulate(
        open_volume(options, progress.muted()),
        microscope,
        specimen,
        engine=options.engine,
        seed=options.seed,
        settings=settings,
        progress=progress,
        on_notice=notices.append,
    )
    write_image(image, options.output, options.overwrite)
    mean_yield = float(image.pixels.mean()) / microscope.electrons
    document = {
        "file": str(options.output),
        "shape": image.pixels.shape,
        "pixel_nm": image.pixel_nm,
        "brighter": image.brighter and image.brighter.key,
        "mean_yield": mean_yield,
        "origin": image.origin,
        "notices": notices,
    }
    text = f"{image.origin}.\nWrote {options.output}; the mean yield is {mean_yield:.3f}."
    return Outcome(document, text, notices)


def run_dose(options: Namespace, progress: Progress) -> Outcome:
    microscope, specimen = conditions_of(options, Microscope().electrons)
    dose = match_dose(
        read_image(options.image),
        patch=options.patch,
        phase=options.phase,
        volume=options.volume and open_volume(options, progress.muted()),
        microscope=microscope,
        specimen=specimen,
        black_level=options.black_level,
        progress=progress,
    )
    return Outcome({"file": str(options.image), **asdict(dose)}, str(dose))


def conditions_of(options: Namespace, electrons: int) -> tuple[Microscope, Specimen]:
    microscope = Microscope(
        options.kv, electrons, options.spot_nm, options.detector_degrees, options.threshold_ev
    )
    return microscope, Specimen.named(options.nickel, options.ceramic, options.pores)
