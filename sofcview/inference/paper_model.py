"""The paper's method: three networks regress the parameters straight from eight cutouts."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.phases import Phase
from sofcview.core.threads import parallel_map
from sofcview.files.records import read_record
from sofcview.inference import paper_io
from sofcview.inference.model import CALIBRATION_FILE, Model, Reading, Square
from sofcview.inference.networks import Networks
from sofcview.inference.parameter_fit import to_vector
from sofcview.inference.posterior import Posterior
from sofcview.inference.section import Section
from sofcview.inference.suitability import pores_look_filled
from sofcview.microstructure.excursion_model import EXPONENT_RANGE, Parameters

_CUTOUTS = 8
# The networks' outputs are not bounded, and a model needs these.
_LOWEST = (-np.inf, 0.01, 0.01, EXPONENT_RANGE[0], 0.01, EXPONENT_RANGE[0])
_HIGHEST = (np.inf, np.inf, np.inf, EXPONENT_RANGE[1], np.inf, EXPONENT_RANGE[1])
_INSTEAD = "Use the model 'default'."


class PaperModel(Model):
    """It draws no phase map. `mapper`'s is shown and checked, but no number comes from it."""

    def __init__(self, folder: Path, record: dict[str, Any], mapper: Model) -> None:
        super().__init__(folder, record)
        self._mapper = mapper
        self._covariance = np.array(read_record(folder / CALIBRATION_FILE)["covariance"])

    @property
    def mapper(self) -> Model:
        return self._mapper

    def objections(self, section: Section, brighter: Phase) -> list[Notice]:
        start = f"{section.micrograph.name}: the model '{self.name}' was made for"
        notices = []
        if brighter is Phase.NICKEL:
            message = f"{start} CGO that is brighter than the nickel. {_INSTEAD}"
            notices.append(Notice("brighter_nickel", message))
        if pores_look_filled(section.micrograph, section.segmentation):
            message = f"{start} open pores, and these look filled. {_INSTEAD}"
            notices.append(Notice("filled_pores", message))
        return notices

    def read(self, section: Section, brighter: Phase) -> Reading:
        image, scale = self._resampled(section), paper_io.PIXEL_NM / section.pixel_nm
        corners, outputs = run_on_cutouts(self.networks, image, section.seed)
        side = paper_io.CUTOUT_SIDE
        # Its errors were measured whole, and no more images are counted on to shrink them.
        posterior = Posterior(
            to_vector(valid_parameters(outputs.mean(axis=0))),
            np.zeros_like(self._covariance),
            self._covariance,
            min(image.size, _CUTOUTS * side**2) * (paper_io.PIXEL_NM / 1000) ** 2,
        )
        squares = [Square(scale * left, scale * top, scale * side) for top, left in corners]
        return Reading(
            posterior, paper_io.PIXEL_NM, squares, lambda: list(map(valid_parameters, outputs))
        )

    def _resampled(self, section: Section) -> np.ndarray:
        image, name = section.micrograph.analysed, section.micrograph.name
        height_um, width_um = (side * section.pixel_nm / 1000 for side in image.shape)
        size = [round(1000 * side_um / paper_io.PIXEL_NM) for side_um in (width_um, height_um)]
        if min(size) < paper_io.SMALLEST_SIDE:
            raise InputError(
                f"{name}: the field of {width_um:.3g} × {height_um:.3g} µm is too small for the "
                f"cutouts of the model '{self.name}', which need "
                f"{paper_io.SMALLEST_SIDE * paper_io.PIXEL_NM / 1000:.3g} µm a side. {_INSTEAD}"
            )
        if section.pixel_nm > paper_io.COARSEST_PIXEL_NM:
            raise InputError(
                f"{name}: pixels of {section.pixel_nm:g} nm are too coarse for the model "
                f"'{self.name}', which looks at {paper_io.PIXEL_NM:g} nm. {_INSTEAD}"
            )
        above = Image.fromarray(np.subtract(image, image.min(), dtype=float).astype(np.float32))
        finer = section.pixel_nm <= paper_io.PIXEL_NM
        method = Image.Resampling.BOX if finer else Image.Resampling.BICUBIC
        return np.asarray(above.resize((size[0], size[1]), method))


def run_on_cutouts(
    networks: Networks, image: np.ndarray, seed: int
) -> tuple[list[tuple[int, int]], np.ndarray]:
    """Each cutout's top and left, and its six outputs. The image's pixels are 50 nm."""
    levels, rng = paper_io.grey_levels(image), np.random.default_rng(seed)
    corners = [paper_io.draw_corner(levels.shape, rng) for _ in range(_CUTOUTS)]

    def run(corner: tuple[int, int]) -> np.ndarray:
        outputs, cutout = np.empty(len(_LOWEST)), paper_io.cutout_input(levels, corner)
        for member, group in enumerate(paper_io.GROUPS):
            outputs[list(group)] = networks.run(member, cutout)[0]
        return outputs

    return corners, np.array(parallel_map(run, corners))


def valid_parameters(outputs: np.ndarray) -> Parameters:
    return Parameters(*np.clip(outputs, _LOWEST, _HIGHEST).tolist())
