import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import ANODE

from sofcview import Cancelled, InputError, Parameters, Progress, generate
from sofcview.core import threads
from sofcview.descriptors.measure import phase_fractions
from sofcview.microstructure.gaussian_field import gaussian_field, gaussian_mixture


@given(st.floats(0.002, 1), st.floats(1, 2))
def test_mixture_gives_the_variogram_at_every_lag(p, exponent):
    weights, rates = gaussian_mixture(p, exponent)
    lags = np.arange(1.0, 1500)
    variogram = 1 - np.exp(-np.outer(lags**2, rates)) @ weights
    assert variogram == pytest.approx(-np.expm1(-((p * lags) ** exponent)), rel=0.005)


@pytest.mark.parametrize(
    ("p", "exponent"), [(0.2, 2), (0.1, 1.6), (0.04, 2), (0.03, 1), (0.8, 1.8)]
)
def test_field_has_its_variogram_along_every_axis(p, exponent):
    rng = np.random.default_rng(0)
    fields = np.array([gaussian_field((40, 51, 64), p, exponent, rng) for _ in range(60)])
    assert fields.dtype == np.float32
    for axis in (1, 2, 3):
        along = np.moveaxis(fields, axis, 0)
        for lag in (1, 4, 12):
            variogram = np.mean((along[lag:] - along[:-lag]) ** 2) / 2
            assert variogram == pytest.approx(-np.expm1(-((p * lag) ** exponent)), rel=0.1)


@pytest.mark.parametrize("axis", range(3))
def test_opposite_faces_are_uncorrelated(axis):
    rng = np.random.default_rng(axis)
    fields = [gaussian_field((48, 48, 48), 0.15, 1.8, rng) for _ in range(30)]
    assert abs(np.mean([f.take(0, axis) * f.take(-1, axis) for f in fields])) < 0.08


def test_thresholds_are_the_quantiles_of_equation_2():
    parameters = Parameters.from_fractions(0.1, 0.3, 2, 2, 2, 2)
    assert parameters.lambda_z == pytest.approx(stats.chi2.ppf(0.7, 2))
    assert parameters.lambda_y == pytest.approx(stats.norm.ppf(1 - 0.1 / 0.7))
    assert parameters.fractions == pytest.approx((0.1, 0.3, 0.6))


def test_mean_fractions_are_the_requested_ones():
    parameters = Parameters.from_fractions(0.1, 0.3, 3, 1.7, 2, 1.9)
    found = np.array([phase_fractions(generate(parameters, 56, seed=s).labels) for s in range(40)])
    assert np.all(np.abs(found.mean(axis=0) - (0.1, 0.3, 0.6)) < 3 * stats.sem(found))


def test_exact_fractions_remove_the_scatter():
    labels = generate(ANODE, 40, exact_fractions=True).labels
    assert phase_fractions(labels) == pytest.approx(ANODE.fractions, abs=1e-3)


@given(st.tuples(*[st.integers(1, 30)] * 3), st.floats(1, 2000))
def test_any_shape_and_voxel_size(shape, voxel_nm):
    volume = generate(ANODE, shape, voxel_nm)
    assert (volume.labels.shape, volume.voxel_nm) == (shape, voxel_nm)


def test_the_seed_alone_decides_the_volume(monkeypatch):
    first = generate(ANODE, 90, seed=3).labels
    monkeypatch.setattr(threads, "core_count", lambda: 5)
    assert np.array_equal(first, generate(ANODE, 90, seed=3).labels)
    assert not np.array_equal(first, generate(ANODE, 90, seed=4).labels)


@pytest.mark.parametrize(
    "values",
    [
        (0.6, 0.5, 2, 2, 2, 2),
        (0, 0.3, 2, 2, 2, 2),
        (0.3, 0.3, 2, 2.1, 2, 2),
        (0.3, 0.3, np.nan, 2, 2, 2),
    ],
)
def test_impossible_parameters_are_refused(values):
    with pytest.raises(InputError):
        Parameters.from_fractions(*values)


def test_an_oversized_volume_is_refused_before_it_is_made():
    with pytest.raises(InputError, match="limit"):
        generate(ANODE, 5000)


def test_cancelling_stops_the_work():
    progress = Progress(lambda share, _: share > 0.3 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        generate(ANODE, 64, progress=progress)
