"""`sofcview study`."""

from argparse import Namespace

from sofcview.cli.image_arguments import setup_from
from sofcview.cli.output import Outcome, table
from sofcview.cli.topology import settings_from
from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.files.conditions import read_conditions
from sofcview.files.folders import require_conditions
from sofcview.report import study_text, topology_text
from sofcview.report.study_figures import CONDITION, Variable
from sofcview.workflows import study as workflow
from sofcview.workflows.topology_exports import check_study_output, save_study

_PRINTED_FEATURES = ("width", "length", "domains", "rings", "arcs", "small_arcs")


def run_study(options: Namespace, progress: Progress) -> Outcome:
    settings = settings_from(options)
    folder = options.folder or workflow.sample_study(progress=progress.part(0, 0.05))
    images = require_conditions(folder)
    check_study_output(options.output, options.overwrite, [p for ps in images.values() for p in ps])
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
        setup=setup_from(options),
        sheet=sheet,
        classify=options.classify,
        refit=options.refit,
        seed=options.seed,
        progress=progress.part(0.05, 0.9),
    )
    save_study(study, options.output, options.overwrite, progress.part(0.9, 1), colour=colour)
    scales = study.scales[study.phase]
    lines = [
        *([topology_text.SIMULATED] if study.simulated else []),
        study_text.overview(study),
        "",
        table(study_text.table_rows(study, study.phase, False, _PRINTED_FEATURES)),
        topology_text.scales_statement(scales, study.phase),
        topology_text.comparability(scales),
        "",
        study_text.clustering_statement(study),
        study_text.forest_statement(study),
        *([study_text.sensitivity_statement(study)] if study.ranking else []),
        f"Wrote {options.output / 'report.pdf'}, with the tables and figures beside it.",
    ]
    warnings = [*study.notices.values(), *dict.fromkeys(study.missing.values())]
    return Outcome(
        study_text.document(study), "\n".join(lines), warnings, list(study.failures.values())
    )
