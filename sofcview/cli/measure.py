"""`sofcview measure` and `sofcview export`."""

from argparse import Namespace

from sofcview.cli.output import Outcome, table
from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.descriptors.measure import Measurement
from sofcview.files.access import require_not_source, require_writable
from sofcview.files.tables import write_csv
from sofcview.files.volumes import read_volume
from sofcview.report.tables import descriptor_rows
from sofcview.workflows.export import export_volume, exported_paths, surface_note


def open_volume(options: Namespace, progress: Progress) -> Volume:
    return read_volume(
        options.volume, options.voxel_nm, options.labels, shape=options.shape, progress=progress
    )


def run_measure(options: Namespace, progress: Progress) -> Outcome:
    if options.distributions is not None:
        require_not_source(options.distributions, [options.volume])
        require_writable(options.distributions, options.overwrite)
    volume = open_volume(options, progress.part(0, 0.1))
    measurement = Measurement(volume, options.axis)
    descriptors = measurement.descriptors(options.only, progress.part(0.1, 0.95))
    if options.distributions is not None:
        rows: list[list[object]] = [["distribution", "x_um", *(phase.key for phase in Phase)]]
        for curves in measurement.distributions(progress=progress.part(0.95, 1)):
            rows += [[curves.key, *point] for point in zip(*curves.as_dict().values(), strict=True)]
        write_csv(options.distributions, rows, options.overwrite)
    context = {"shape": volume.labels.shape, "voxel_nm": volume.voxel_nm, "axis": options.axis}
    heading = f"{volume.size_text}; paths and connection along {options.axis}"
    return Outcome(
        {"file": str(options.volume), **context, **descriptors.nested(float)},
        f"{options.volume}: {heading}\n{table(descriptor_rows(descriptors))}",
    )


def run_export(options: Namespace, progress: Progress) -> Outcome:
    for path in exported_paths(options.output):
        require_not_source(path, [options.volume])
        require_writable(path, options.overwrite)
    volume = open_volume(options, progress.part(0, 0.2))
    paths = export_volume(volume, options.output, options.overwrite, progress=progress.part(0.2, 1))
    document = {
        "files": list(map(str, paths)),
        "shape": volume.labels.shape,
        "voxel_nm": volume.voxel_nm,
    }
    text = f"Wrote {', '.join(map(str, paths))}: {volume.size_text}, with lengths in µm."
    note = options.output.suffix.lower() == ".stl" and surface_note(volume)
    return Outcome(document, text, [note] if note else [])
