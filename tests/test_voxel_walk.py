import numpy as np
import pytest

from sofcview.sem.voxel_walk import MARGIN, MIRROR, VACUUM, Grid, point_on, ray_from, walk

SIDES = np.array([40, 3, 5])
MEDIA = np.pad(np.full(SIDES, VACUUM, np.uint8), MARGIN, constant_values=MIRROR)
# From a voxel's centre, these pass exactly through edges and corners.
DIAGONALS = [(0, 1, 1), (0, -1, 1), (1, 1, 0), (1, 0, -1), (1, 1, 1), (1, -1, -1), (0.5, 1.5, -0.5)]


@pytest.mark.parametrize("step", [*DIAGONALS, *np.random.default_rng(0).uniform(-1, 1, (5, 3))])
def test_a_flight_between_mirrors_is_a_folded_straight_line(step):
    grid, step = Grid(MEDIA.ravel(), *MEDIA.strides[:2]), np.array(step, float)
    for start in np.array([(20.5, 0.5, 2.5), (20.5, 1.5, 3.5), (20.5, 1.5, 0.5)]):
        for limit in np.arange(0.21, 18, 1.1):
            ray = ray_from(grid, tuple(start + MARGIN), tuple(step))
            ray, t, found, _ = walk(grid, ray, limit, VACUUM)
            folded = SIDES - np.abs((start + t * step) % (2 * SIDES) - SIDES) + MARGIN
            assert (t, found) == (limit, VACUUM)
            assert point_on(ray, t) == pytest.approx(folded)
            assert np.unravel_index(ray.voxel, MEDIA.shape) == tuple(folded.astype(int))


@pytest.mark.parametrize("step", [(1, 0, 0), *DIAGONALS])
def test_a_flight_that_starts_inside_a_mirror_ends(step):
    grid = Grid(MEDIA.ravel(), *MEDIA.strides[:2])
    for start in ((22.5, MARGIN + 3.0, 4.5), (22.5, 3.5, MARGIN - 1e-12)):
        assert walk(grid, ray_from(grid, start, tuple(map(float, step))), 9.0, VACUUM)[1] == 9
