"""`sofcview info`."""

from argparse import Namespace
from dataclasses import asdict

from sofcview.cli.output import Outcome, table
from sofcview.core.progress import Progress
from sofcview.workflows.info import info


def run_info(options: Namespace, _progress: Progress) -> Outcome:
    found = info(options.file)
    size = "unknown" if found.pixel_nm is None else f"{found.pixel_nm:g} nm"
    axes = "rows × columns" if len(found.shape) == 2 else "z × y × x"
    rows = [
        ["Pixel size", f"{size} ({found.pixel_size_source})"],
        ["Shape", f"{' × '.join(map(str, found.shape))} ({axes}), {found.dtype}"],
        ["Analysed", " × ".join(map(str, found.analysed_shape))],
    ]
    if found.brighter:
        rows.append(["Brighter solid", found.brighter])
    if found.simulated:
        rows.append(["Origin", "simulated"])
    return Outcome({"file": str(options.file), **asdict(found)}, table(rows))
