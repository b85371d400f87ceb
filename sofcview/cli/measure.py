"""`sofcview measure`."""

from argparse import Namespace

from sofcview.cli.output import Outcome, table
from sofcview.core.progress import Progress
from sofcview.descriptors.measure import measure
from sofcview.files.volumes import read_volume
from sofcview.report.tables import descriptor_rows


def run_measure(options: Namespace, progress: Progress) -> Outcome:
    progress.part(0, 0.1, "Reading")
    volume = read_volume(options.volume, options.voxel_nm, options.labels)
    descriptors = measure(volume, options.axis, options.only, progress.part(0.1, 1))
    context = {"shape": volume.labels.shape, "voxel_nm": volume.voxel_nm, "axis": options.axis}
    heading = f"{volume.size_text}; tortuosity along {options.axis}"
    return Outcome(
        {"file": str(options.volume), **context, **descriptors.nested(float)},
        f"{options.volume}: {heading}\n{table(descriptor_rows(descriptors))}",
    )
