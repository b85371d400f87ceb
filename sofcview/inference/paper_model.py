"""The paper's method: three networks regress the parameters straight from eight cutouts."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.phases import Phase
from sofcview.core.threads import parallel_map
from sofcview.files.model_folders import CALIBRATION_FILE
from sofcview.files.records import read_record
from sofcview.inference import paper_io
from sofcview.inference.exclusion import blanked, included_count, mirrored_in
from sofcview.inference.model import Model, Reading, Square
from sofcview.inference.networks import Networks
from sofcview.inference.parameter_fit import to_vector
from sofcview.inference.pore_filling import pores_look_filled
from sofcview.inference.posterior import Posterior
from sofcview.inference.section import Section
from sofcview.microstructure.excursion_model import EXPONENT_RANGE, Parameters

_CUTOUTS = 8
# The networks' outputs are not bounded, and a model needs these.
_LOWEST = (-np.inf, 0.01, 0.01, EXPONENT_RANGE[0], 0.01, EXPONENT_RANGE[0])
_HIGHEST = (np.inf, np.inf, np.inf, EXPONENT_RANGE[1], np.inf, EXPONENT_RANGE[1])
_INSTEAD = "Use the model 'default'."
_MOST_EXCLUDED_SHARE = 0.1
_MOST_DRAWS = 400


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
        if pores_look_filled(section):
            message = f"{start} open pores, and these look filled. {_INSTEAD}"
            notices.append(Notice("filled_pores", message))
        return notices

    def read(self, section: Section, brighter: Phase) -> Reading:
        image, excluded = self._resampled(section)
        corners = draw_corners(image.shape, section.seed, excluded)
        if not corners:
            raise InputError(
                f"{section.micrograph.name}: the masks leave no room for the cutouts of the model "
                f"'{self.name}'. {_INSTEAD}"
            )
        if excluded is not None:
            image = mirrored_in(image[None], excluded)[0]
        outputs = run_on_cutouts(self.networks, image, corners)
        side, scale = paper_io.CUTOUT_SIDE, paper_io.PIXEL_NM / section.pixel_nm
        # Its errors were measured whole, and no more images are counted on to shrink them.
        posterior = Posterior(
            to_vector(valid_parameters(outputs.mean(axis=0))),
            np.zeros_like(self._covariance),
            self._covariance,
            min(included_count(image.shape, excluded), _CUTOUTS * side**2)
            * (paper_io.PIXEL_NM / 1000) ** 2,
        )
        squares = [Square(scale * left, scale * top, scale * side) for top, left in corners]
        return Reading(
            posterior, paper_io.PIXEL_NM, squares, lambda: list(map(valid_parameters, outputs))
        )

    def _resampled(self, section: Section) -> tuple[np.ndarray, np.ndarray | None]:
        """The image and its mask at 50 nm."""
        excluded, name = section.micrograph.excluded, section.micrograph.name
        image = blanked(section.micrograph.analysed, excluded)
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
        resampled = np.asarray(above.resize((size[0], size[1]), method))
        if excluded is None:
            return resampled, None
        mask = (
            Image.fromarray(excluded).convert("L").resize((size[0], size[1]), Image.Resampling.BOX)
        )
        return resampled, np.asarray(mask) > 0


def draw_corners(
    shape: tuple[int, ...], seed: int, excluded: np.ndarray | None = None
) -> list[tuple[int, int]]:
    """The tops and lefts of up to eight cutouts that are nearly free of the mask."""
    rng, side = np.random.default_rng(seed), paper_io.CUTOUT_SIDE
    drawn = (paper_io.draw_corner(shape, rng) for _ in range(_MOST_DRAWS))
    free = (
        (top, left)
        for top, left in drawn
        if excluded is None
        or excluded[top : top + side, left : left + side].mean() <= _MOST_EXCLUDED_SHARE
    )
    return list(islice(free, _CUTOUTS))


def run_on_cutouts(
    networks: Networks, image: np.ndarray, corners: list[tuple[int, int]]
) -> np.ndarray:
    """Each cutout's six outputs. The image's pixels are 50 nm."""
    levels = paper_io.grey_levels(image)

    def run(corner: tuple[int, int]) -> np.ndarray:
        outputs, cutout = np.empty(len(_LOWEST)), paper_io.cutout_input(levels, corner)
        for member, group in enumerate(paper_io.GROUPS):
            outputs[list(group)] = networks.run(member, cutout)[0]
        return outputs

    return np.array(parallel_map(run, corners))


def valid_parameters(outputs: np.ndarray) -> Parameters:
    return Parameters(*np.clip(outputs, _LOWEST, _HIGHEST).tolist())
