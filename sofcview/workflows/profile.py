"""From an image to its profile against distance, and the files that record it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.image_setup import ImageSetup, Point
from sofcview.files.access import StrPath, require_writable
from sofcview.files.tables import write_csv
from sofcview.inference.prediction import Prediction
from sofcview.inference.profile import Profile, profile_of
from sofcview.report.profile_text import profile_table
from sofcview.workflows.predict import ImageSource, predict


def profile(
    image: ImageSource | Prediction,
    line: tuple[Point, Point] | None = None,
    band_um: float | None = None,
    **predict_options: Any,
) -> Profile:
    """Fractions, mean chords and TPB in bands parallel to a line. See `predict` for options.

    `line` is two points (x, y) in the file's pixels, and by default the setup's `profile_line`.
    """
    line = ImageSetup(profile_line=line).profile_line
    prediction = image if isinstance(image, Prediction) else predict(image, **predict_options)
    line = line or prediction.sections[0].micrograph.setup.profile_line
    if line is None:
        raise InputError("A profile needs the line from which to measure.")
    found = profile_of(prediction, line, band_um)
    if not prediction.anyway_reasons:
        return found
    return replace(found, warnings=(Notice("analysed_anyway", "Analysed anyway."), *found.warnings))


def check_profile_output(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in (".csv", ".png", ".svg"):
        raise InputError(f"{path}: a profile is written as .csv, .png or .svg.")
    require_writable(path, overwrite)


def save_profile(found: Profile, path: StrPath, overwrite: bool = False) -> None:
    """As a CSV table, or as a PNG or SVG figure."""
    check_profile_output(path := Path(path), overwrite)
    if path.suffix.lower() == ".csv":
        write_csv(path, profile_table(found), overwrite)
        return
    # Matplotlib takes longer to load than an image to analyse.
    from sofcview.report.profile_figure import profile_figure
    from sofcview.workflows.reports import save_figure

    save_figure(profile_figure(found), path, overwrite)
