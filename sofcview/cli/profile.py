"""`sofcview profile`."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from sofcview.cli.output import Outcome, table
from sofcview.cli.predict import phase_map_path, prediction_options
from sofcview.core.errors import InputError
from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.descriptors.profile import Band
from sofcview.files.access import require_not_source
from sofcview.report.profile_text import METHOD, profile_rows
from sofcview.workflows import profile as workflow
from sofcview.workflows.export import save_phase_map
from sofcview.workflows.predict import predict


def run_profile(options: Namespace, progress: Progress) -> Outcome:
    if len(options.images) > 1:
        raise InputError("A profile is of one image, since the line lies on that image.")
    outputs, map_path = options.output or [], phase_map_path(options, 0)
    for path in outputs:
        require_not_source(path, options.images)
        workflow.check_profile_output(path, options.overwrite)
    prediction = predict(options.images, progress=progress, **prediction_options(options))
    found = workflow.profile(prediction, band_um=options.band_um)
    for path in dict.fromkeys(outputs):
        workflow.save_profile(found, path, options.overwrite)
    if map_path is not None:
        save_phase_map(prediction, map_path, options.overwrite)
    document = {
        "file": str(options.images[0]),
        "line": found.line,
        "bands": [_band_document(band) for band in found.bands],
        "warnings": [asdict(notice) for notice in found.warnings],
    }
    text = f"{table(profile_rows(found))}\n{METHOD}"
    return Outcome(document, text, [notice.message for notice in found.warnings])


def _band_document(band: Band) -> dict[str, Any]:
    return {
        name: {phase.key: value[phase] for phase in Phase} if isinstance(value, list) else value
        for name, value in asdict(band).items()
    }
