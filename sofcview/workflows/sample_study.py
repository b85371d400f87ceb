"""The simulated sample study, which is drawn from seeds on first use."""

from itertools import product
from pathlib import Path

import numpy as np

from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import SILENT, Progress
from sofcview.core.settings import cache_folder
from sofcview.core.threads import parallel_map
from sofcview.core.version import __version__
from sofcview.files.access import StrPath
from sofcview.files.images import write_image
from sofcview.files.tables import write_csv
from sofcview.topology.sample_patterns import pattern_image

IMAGES_PER_CONDITION = 7
# The paper's field of view and its grid of conditions. What they do to the pattern is invented.
_FIELD_NM = 406
_ORDER_BY_TEMPERATURE = {500: 0.1, 600: 0.5, 700: 0.9}
_WIDTH_NM_BY_GAS_RATIO = {0: 4.8, 1: 5.2, 2: 5.7, 3: 6.1}


def sample_image() -> Micrograph:
    """One maze, at the paper's size."""
    pixel_nm = _FIELD_NM / 1024
    pixels = pattern_image(1024, 7 / pixel_nm, 0.55, seed=100)
    return Micrograph(pixels, pixel_nm, "simulated_maze", "as simulated", simulated=True)


def sample_study(
    folder: StrPath | None = None, side: int = 512, progress: Progress = SILENT
) -> Path:
    """The folder of 12 conditions of 7 images each. Files that are already there are kept."""
    folder = Path(folder or cache_folder() / f"{__version__}-{side}" / "Simulated sample study")
    pixel_nm = _FIELD_NM / side
    sheet: list[list[object]] = [
        [
            "Condition",
            "Nominal temperature (°C)",
            "Nominal CO:O₂",
            "Drawn width (nm)",
            "Drawn order",
        ]
    ]
    drawings: list[tuple[Path, float, float, int]] = []
    random = np.random.default_rng(0)
    for temperature, ratio in product(_ORDER_BY_TEMPERATURE, _WIDTH_NM_BY_GAS_RATIO):
        name, order = f"{temperature}C {ratio}to1", _ORDER_BY_TEMPERATURE[temperature]
        width_nm = _WIDTH_NM_BY_GAS_RATIO[ratio] + 0.5 * order
        sheet.append([name, temperature, f"{ratio}:1", width_nm, order])
        for number in range(1, IMAGES_PER_CONDITION + 1):
            path = folder / name / f"simulated_{number}.tif"
            # Real fields of view differ a little.
            own_nm = width_nm * random.normal(1, 0.015)
            drawings.append((path, own_nm, order, len(drawings)))

    def draw(drawing: tuple[Path, float, float, int]) -> None:
        path, width_nm, order, seed = drawing
        if not path.exists():
            pixels = pattern_image(side, width_nm / pixel_nm, order, seed)
            origin = f"A drawn pattern: width {width_nm:.3g} nm, order {order:g}, seed {seed}"
            write_image(Micrograph(pixels, pixel_nm, simulated=True, origin=origin), path, True)

    parallel_map(draw, drawings, progress.part(0, 1, "Drawing the sample study"))
    if not (folder / "conditions.csv").exists():
        write_csv(folder / "conditions.csv", sheet, overwrite=True)
    return folder
