"""Sections with one grey for each phase, as polished and filled ones nearly have.

They need no electrons, so there can be thousands, and they stand for microscopes whose physics we
have not modelled.
"""

from dataclasses import astuple

import numpy as np
from PIL import Image
from scipy import ndimage, spatial

from sofcview.core.binning import binned
from sofcview.core.phases import Phase
from sofcview.microstructure.excursion_model import generate
from sofcview.training.artefacts import clouds
from sofcview.training.cases import Case
from sofcview.training.conditions import Conditions
from sofcview.training.streams import Stream
from sofcview.training.varied_cases import draw_parameters, log_uniform

_PIXEL_NM = 50.0
_COUNTS = np.array([400, 1000, 1000], np.uint16)
# A real pixel averages over the phases in it, while its label is that of its middle.
_POINTS_PER_PIXEL = 3


def flat_cases(stream: Stream, count: int, sides: tuple[int, ...]) -> list[Case]:
    """Half have the paper's shapes, and half sintered ones."""
    return [
        (sintered_case if index % 2 else model_case)(stream, index, sides[index // 2 % len(sides)])
        for index in range(count)
    ]


def model_case(stream: Stream, index: int, side: int) -> Case:
    """A section of the paper's model."""
    rng = np.random.default_rng([Stream.FLAT, stream, index])
    is_papers = rng.random() < 0.3
    parameters = Conditions().draw_parameters(rng) if is_papers else draw_parameters(rng, _PIXEL_NM)
    points = _POINTS_PER_PIXEL if rng.random() < 0.4 else 1
    shape, seed = (1, points * side, points * side), int(rng.integers(1 << 62))
    labels = generate(parameters, shape, _PIXEL_NM / points, seed).labels[0]
    return _case(labels, points, astuple(parameters))


def sintered_case(stream: Stream, index: int, side: int) -> Case:
    """A section through Voronoi grains of random phases, with rounded corners and bent faces."""
    rng = np.random.default_rng([Stream.SINTERED, stream, index])
    size = log_uniform(rng, 5, 40)
    count = int(2 * (side / size + 2) ** 2)
    seeds = rng.uniform(-size, (side + size, side + size, size), (count, 3))
    phases = rng.choice(len(Phase), count, p=0.07 + 0.79 * rng.dirichlet((3, 3, 3)))
    bend = size * rng.uniform(0, 0.2)
    places = [axis + bend * clouds(axis.shape, size, rng) for axis in np.indices((side, side))]
    cells = phases[spatial.KDTree(seeds).query(np.dstack([*places, np.zeros((side, side))]))[1]]

    rounding = max(size * log_uniform(rng, 0.04, 0.3), 0.7)
    scores = [ndimage.gaussian_filter(np.float32(cells == phase), rounding) for phase in Phase]
    if rng.random() < 0.3:
        # Reduction leaves small pores inside the grains.
        specks = clouds(cells.shape, log_uniform(rng, 2.5, 7), rng) - rng.uniform(0.8, 1.8)
        scores[0] += 3 * np.maximum(specks, 0) * scores[rng.integers(1, 3)]
    points = _POINTS_PER_PIXEL if rng.random() < 0.75 else 1
    size_in_points = (points * side, points * side)
    fine = [Image.fromarray(s).resize(size_in_points, Image.Resampling.BICUBIC) for s in scores]
    return _case(np.argmax(np.array(fine), axis=0).astype(np.uint8), points, ())


def _case(labels: np.ndarray, points: int, parameters: tuple[float, ...]) -> Case:
    counts = [binned((labels == phase) * _COUNTS[phase], points) for phase in Phase]
    middles = labels[points // 2 :: points, points // 2 :: points].copy()
    return Case(np.array(counts, np.uint16), middles, _COUNTS[1:], np.array(parameters), _PIXEL_NM)
