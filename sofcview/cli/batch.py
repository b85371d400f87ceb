"""`sofcview batch`."""

import json
from argparse import Namespace
from typing import Any

from sofcview.cli.image_arguments import setup_from
from sofcview.cli.output import Outcome, table
from sofcview.core.progress import Progress
from sofcview.projects.encoding import encode
from sofcview.projects.overview import Row, Status
from sofcview.report.tables import cell_text
from sofcview.workflows.batch import batch
from sofcview.workflows.reports import check_report_path, save_report

_PRINTED = {
    "Pore": "volume_fraction.pore",
    "Nickel": "volume_fraction.nickel",
    "Ceramic": "volume_fraction.ceramic",
    "TPB (µm⁻²)": "tpb_per_um2",
}


def run_batch(options: Namespace, progress: Progress) -> Outcome:
    for path in options.output:
        check_report_path(path, options.overwrite)
    names = ("level", "pool", "brighter", "labels", "model", "anyway", "workers", "scheduler")
    overview = batch(
        options.project,
        options.images,
        setup=setup_from(options),
        progress=progress.part(0, 0.97),
        **{name: getattr(options, name) for name in names},
    )
    for path in options.output:
        save_report(overview, path, options.overwrite, progress=progress.part(0.97, 1))
    rows = [row for sample in overview.samples for row in (*sample.images, sample.pool) if row]
    lines = [["Sample", "Image", *_PRINTED, "Status"]]
    for row in rows:
        values = (row.estimate(key) for key in _PRINTED.values())
        lines.append(
            [row.sample, row.name, *(cell_text(v) if v else "" for v in values), row.status.value]
        )
    notices = (notice.message for row in rows if row.result for notice in row.result.notices)
    errors = [row.message for row in rows if row.status is Status.FAILED]
    return Outcome(list(map(_document, rows)), table(lines), list(dict.fromkeys(notices)), errors)


def _document(row: Row) -> dict[str, Any]:
    own = {"sample": row.sample, "name": row.name, "status": row.status.value}
    if row.result is None:
        return own | {"error": row.message}
    return own | json.loads(encode(row.result))
