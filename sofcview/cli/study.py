"""`sofcview study`."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from sofcview.cli.image_arguments import image_setup, setup_from
from sofcview.cli.output import Outcome, table
from sofcview.cli.report import check_figure_folder, write_figures
from sofcview.cli.topology import settings_from
from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.files.conditions import read_conditions
from sofcview.files.folders import require_conditions
from sofcview.report import study_text, topology_text
from sofcview.report.study_figures import CONDITION, Variable
from sofcview.report.topology_report import study_document
from sofcview.topology.settings import Region
from sofcview.topology.study_images import StudyImage
from sofcview.workflows import study as workflow
from sofcview.workflows.frozen_scales import FrozenScales
from sofcview.workflows.topology_exports import check_study_output, save_study

_PRINTED_FEATURES = ("width", "length", "domains", "rings", "arcs", "small_arcs")


def run_study(options: Namespace, progress: Progress) -> Outcome:
    settings = settings_from(options)
    folder = options.folder or workflow.sample_study(progress=progress.part(0, 0.05))
    images = require_conditions(folder)
    check_study_output(
        options.output, options.overwrite, [p for ps in images.values() for p in ps], options.also
    )
    check_figure_folder(options)
    sheet = options.conditions and read_conditions(options.conditions, list(images))
    colour = CONDITION
    if options.colour_by:
        complaints: dict[str, str] = {}
        if not (sheet := sheet or workflow.find_sheet(folder, list(images), complaints)):
            raise InputError(complaints.get("sheet", "--colour-by needs a conditions sheet."))
        colour = Variable("sheet", sheet.column_named(options.colour_by))

    study = workflow.run_study(
        folder,
        None,
        options.phase,
        settings,
        images=_study_images(images, options),
        sheet=options.conditions or sheet,
        classify=[*(options.classify or ()), *(options.classify_only or ())] or None,
        refit=options.refit,
        frozen=options.frozen and FrozenScales(options.frozen.pop("pixel", None), options.frozen),
        seed=options.seed,
        progress=progress.part(0.05, 0.9),
    )
    part = progress.part(0.9, 1)
    save_study(study, options.output, options.overwrite, part, colour=colour, also=options.also)
    if options.figures:
        write_figures(study_document(study, colour=colour), options, part)
    scales = study.scales[study.phase]
    lines = [
        *([topology_text.SIMULATED] if study.simulated else []),
        study_text.overview(study),
        "",
        table(study_text.table_rows(study, study.phase, False, _PRINTED_FEATURES)),
        topology_text.scales_statement(scales, study.phase),
        topology_text.comparability(scales),
        "",
        *([study_text.trend_statement(study)] if study.trends else []),
        study_text.clustering_statement(study),
        study_text.forest_statement(study),
        *([study_text.sensitivity_statement(study)] if study.ranking else []),
        f"Wrote {options.output / 'report.pdf'}, with the tables and figures beside it.",
    ]
    warnings = [*study.notices.values(), *dict.fromkeys(study.missing.values())]
    return Outcome(
        study_text.document(study), "\n".join(lines), warnings, list(study.failures.values())
    )


def _study_images(by_condition: dict[str, list[Path]], options: Namespace) -> list[StudyImage]:
    try:
        own = {Path(file).resolve(): image_setup(text) for file, text in options.image}
    except ArgumentTypeError as error:
        raise InputError(f"--image: {error}") from None
    left_out = {path.resolve() for path in options.leave_out}
    known = {path.resolve() for paths in by_condition.values() for path in paths}
    if unknown := (own.keys() | left_out) - known:
        raise InputError(f"{min(unknown)}: this is not one of the study's images.")
    images = []
    for condition, paths in by_condition.items():
        for path in (path for path in paths if path.resolve() not in left_out):
            setup = own.get(path.resolve()) or setup_from(options)
            images.append(StudyImage(path, condition, setup.for_patterns(), Region(setup.crop)))
    return images
