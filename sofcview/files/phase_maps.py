"""Reading and writing sections that are already segmented."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.files.access import StrPath, reading, writing
from sofcview.files.images import LEFT_OUT_VALUE, left_out_of_phase_map, micrograph_of, read_picture
from sofcview.files.labels import LabelValues, to_file_values, to_phases
from sofcview.files.tiff import write_tiff


def read_section(
    path: StrPath,
    labels: LabelValues | None = None,
    pixel_nm: float | None = None,
    setup: ImageSetup | None = None,
) -> Micrograph:
    """Its pixels come back as `Phase` labels."""
    path, setup = Path(path), (setup or ImageSetup()).with_pixel_size(pixel_nm)
    with reading(path):
        picture = read_picture(path, setup.frame)
        left_out = left_out_of_phase_map(picture)
        values = picture.pixels if left_out is None else picture.pixels * ~left_out
        section = micrograph_of(replace(picture, pixels=to_phases(values, labels)), path.name)
    return replace(section, marks=left_out).with_setup(setup)


def write_phase_map(
    phases: np.ndarray,
    pixel_nm: float,
    path: StrPath,
    overwrite: bool,
    facts: dict[str, Any],
    excluded: np.ndarray | None = None,
) -> None:
    values, facts = to_file_values(phases), {"labels": "pore 0, nickel 127, ceramic 255"} | facts
    if excluded is not None:
        values[excluded], facts["left_out"] = LEFT_OUT_VALUE, LEFT_OUT_VALUE
    with writing(Path(path), overwrite) as partial:
        write_tiff(partial, values, pixel_nm, facts)
