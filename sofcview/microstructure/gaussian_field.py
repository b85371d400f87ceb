"""Standard Gaussian fields with covariance exp(-(p h)^exponent), never periodic.

That covariance is a mixture of Gaussians exp(-rate h²), and each of those factorises by axis.
Short components go through one padded FFT. Long ones would need more padding than volume, so they
are interpolated from coarse noise instead. The cost thus depends on the shape alone.
"""

import math
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module

import numpy as np
from scipy import fft, optimize, special

from sofcview.core.gpu import gpu_problem
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map, serial_blas

Shape = tuple[int, int, int]

# Components down to this rate reach under 50 voxels, which bounds the padding.
_SLOWEST_FFT_RATE = 0.05**2
_WRAPPED_COVARIANCE = 0.003
_FEWEST_GPU_VOXELS = 200**3


@serial_blas()
def gaussian_field(
    shape: Shape,
    p_per_voxel: float,
    exponent: float,
    rng: np.random.Generator,
    progress: Progress = SILENT,
) -> np.ndarray:
    """One float32 realisation with mean 0 and variance 1."""
    weights, rates = gaussian_mixture(p_per_voxel, exponent)
    short = rates >= _SLOWEST_FFT_RATE
    if short.any():
        seed = int(rng.integers(1 << 62))
        field = _fft_field_on_best_device(shape, weights[short], rates[short], seed, progress)
    else:
        field = np.zeros(shape, np.float32)
    if not short.all():
        _add_smooth_components(field, weights[~short], rates[~short], rng, progress)
    return field


@lru_cache(maxsize=16)
def gaussian_mixture(p_per_voxel: float, exponent: float) -> tuple[np.ndarray, np.ndarray]:
    """Weights and rates with sum(weight exp(-rate h²)) = exp(-(p h)^exponent) for h ≥ 1."""
    if exponent == 2:
        return np.ones(1), np.array([p_per_voxel**2])
    # Near exponent 2 the weight gathers at p², so the candidates are densest there.
    octaves = np.union1d(np.arange(-12, 48, 1.5), np.arange(-0.75, 0.8, 0.25))
    rates = p_per_voxel**2 * 2.0**octaves
    rates = np.append(rates[rates < 8], 16.0)
    lags = np.geomspace(1, max(4.0, 30 / p_per_voxel), 120)
    variogram = -np.expm1(-((p_per_voxel * lags) ** exponent))
    # Relative error in the variogram, since its small values set the surface area.
    basis = -np.expm1(-np.outer(lags**2, rates)) / variogram[:, None]
    scales = basis.max(axis=0)
    fitted, _ = optimize.nnls(basis / scales, np.ones_like(lags), maxiter=100_000)
    used = fitted > 1e-5
    weights = (fitted / scales)[used]
    return weights / weights.sum(), rates[used]


@cache
def _normal_quantiles() -> np.ndarray:
    """Looking 16 random bits up here is faster than `standard_normal`."""
    return special.ndtri((np.arange(1 << 16) + 0.5) / (1 << 16)).astype(np.float32)


def _axis_spectra(period: int, rates: np.ndarray) -> np.ndarray:
    """Each component's share of variance by frequency, indexed (component, frequency)."""
    lags = np.arange(period)[:, None] + period * np.arange(-2, 2)
    wrapped = np.exp(-rates[:, None, None] * lags**2).sum(axis=2)
    spectra = fft.fft(wrapped).real
    # The floor is far below rounding error, and keeps products clear of slow denormal floats.
    return np.maximum(spectra / spectra.sum(axis=1, keepdims=True), 1e-16)


def _fft_field_on_best_device(
    shape: Shape, weights: np.ndarray, rates: np.ndarray, seed: int, progress: Progress
) -> np.ndarray:
    if math.prod(shape) >= _FEWEST_GPU_VOXELS and gpu_problem(_gpu_agrees) is None:
        # A GPU often has less memory than its computer.
        with suppress(MemoryError):
            return _padded_fft_field(shape, weights, rates, seed, progress, on_gpu=True)
    return _padded_fft_field(shape, weights, rates, seed, progress, on_gpu=False)


def _padded_fft_field(
    shape: Shape,
    weights: np.ndarray,
    rates: np.ndarray,
    seed: int,
    progress: Progress,
    on_gpu: bool,
) -> np.ndarray:
    """The random bits always come from the CPU, so that a seed means the same on any computer."""
    xp, transforms = (
        (import_module("cupy"), import_module("cupyx.scipy.fft")) if on_gpu else (np, fft)
    )
    covariance = np.exp(-np.outer(np.arange(64) ** 2, rates)) @ weights
    padding = int(np.argmax(covariance < _WRAPPED_COVARIANCE))
    periods = [
        1 if side == 1 else fft.next_fast_len(max(side, padding) + padding, real=True)
        for side in shape
    ]
    along_z, along_y, along_x = (_axis_spectra(period, rates) for period in periods)
    # The real transform counts each x frequency twice, except the two that are their own mirror.
    along_x = along_x[:, : periods[2] // 2 + 1].copy()
    along_x[:, 1 : (periods[2] + 1) // 2] /= 2
    along_zy, along_x = xp.asarray(weights * along_z.T[:, None, :] * along_y.T), xp.asarray(along_x)
    half_done = xp.empty((periods[0], shape[1], along_x.shape[1]), np.complex64)
    field = xp.empty(shape, np.float32)
    quantiles = xp.asarray(_normal_quantiles())

    def draw_and_transform_y(planes: slice) -> None:
        amplitude = xp.sqrt((along_zy[planes] @ along_x).astype(np.float32))
        bits = np.random.SFC64([seed, planes.start]).random_raw(amplitude.size // 2 + 1)
        noise = quantiles.take(xp.asarray(bits.view(np.uint16)[: 2 * amplitude.size]))
        spectrum = noise.view(np.complex64).reshape(amplitude.shape)
        spectrum *= amplitude
        transformed = transforms.ifft(spectrum, axis=1, norm="forward", overwrite_x=True)
        half_done[planes] = transformed[:, : shape[1]]

    def transform_z_and_x(rows: slice) -> None:
        transformed = transforms.ifft(half_done[:, rows], axis=0, norm="forward")[: shape[0]]
        field[:, rows] = transforms.irfft(transformed, periods[2], norm="forward")[..., : shape[2]]

    planes = blocks(periods[0], periods[1] * periods[2])
    parallel_map(draw_and_transform_y, planes, progress.part(0, 0.5))
    rows = blocks(shape[1], periods[0] * periods[2])
    parallel_map(transform_z_and_x, rows, progress.part(0.5, 1))
    return field.get() if on_gpu else field


def _gpu_agrees() -> bool:
    on_cpu, on_gpu = (
        _padded_fft_field((9, 20, 31), *gaussian_mixture(0.2, 1.9), 0, SILENT, choice)
        for choice in (False, True)
    )
    return np.allclose(on_cpu, on_gpu, atol=1e-3)


def _smoothing_matrix(side: int, rate: float) -> np.ndarray:
    """M with (M Mᵀ)[i, j] = exp(-rate (i - j)²) to five digits, and few columns."""
    positions = np.arange(side) * np.sqrt(rate)
    knots = np.arange(-2.25, positions[-1] + 2.7, 0.45)
    matrix = np.exp(-2 * (positions[:, None] - knots) ** 2)
    matrix[matrix < 1e-9] = 0
    return (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype(np.float32)


def _add_smooth_components(
    field: np.ndarray,
    weights: np.ndarray,
    rates: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    components = []
    for weight, rate in zip(weights, rates, strict=True):
        along_z, along_y, along_x = (_smoothing_matrix(side, rate) for side in field.shape)
        knots = (along_z.shape[1], along_y.shape[1], along_x.shape[1])
        noise = np.float32(np.sqrt(weight)) * rng.standard_normal(knots, dtype=np.float32)
        components.append((np.tensordot(along_z, noise, 1), along_y, along_x))
    all_along_x = np.hstack([along_x for _, _, along_x in components]).T

    def add(planes: slice) -> None:
        coarse = [along_y @ noise[planes] for noise, along_y, _ in components]
        field[planes] += np.concatenate(coarse, axis=2) @ all_along_x

    parallel_map(add, blocks(len(field), field[0].size), progress.muted())
