"""`sofcview info`."""

from argparse import Namespace
from dataclasses import asdict

from sofcview.cli.image_arguments import setup_from
from sofcview.cli.output import Outcome, table
from sofcview.core.progress import Progress
from sofcview.workflows.info import FileInfo, info

_FRAMES_LISTED = 12


def run_info(options: Namespace, _progress: Progress) -> Outcome:
    found = info(options.file, setup_from(options))
    axes = "rows × columns" if len(found.shape) == 2 else "z × y × x"
    frames = [f"{number} {name}" for number, name in enumerate(found.frames, 1)]
    if len(frames) > _FRAMES_LISTED:
        frames[_FRAMES_LISTED - 2 : -1] = ["…"]
    rows = {
        "Pixel size": f"{_size_text(found)} ({found.pixel_size_source})",
        "Shape": f"{' × '.join(map(str, found.shape))} ({axes}), {found.dtype}",
        "Data bar": found.data_bar_rows and f"the last {found.data_bar_rows} rows",
        "Analysed": " × ".join(map(str, found.analysed_shape)),
        "Masked": found.excluded_share and f"{100 * found.excluded_share:.2g} % of that",
        "Voltage": found.kv and f"{found.kv:g} kV",
        "Detector": found.detector,
        "Frames": len(frames) > 1 and f"{', '.join(frames)}; this is {found.frame}",
        "Brighter solid": found.brighter,
        "Origin": found.simulated and "simulated",
    }
    return Outcome(
        {"file": str(options.file), **asdict(found)},
        table([[name, str(value)] for name, value in rows.items() if value]),
        [notice.message for notice in found.warnings],
    )


def _size_text(found: FileInfo) -> str:
    sides = [
        side for side in (found.pixel_nm, found.pixel_height_nm, found.slice_spacing_nm) if side
    ]
    if len({f"{side:g}" for side in sides}) > 1:
        return ", ".join(f"{axis} {side:g} nm" for axis, side in zip("xyz", sides, strict=False))
    return f"{sides[0]:g} nm" if sides else "unknown"
