"""`exposure` on a CUDA device: the same functions, with a thread for each pixel."""

from typing import Any

import numpy as np
from numba import cuda

from sofcview.core.progress import Progress
from sofcview.core.threads import blocks
from sofcview.sem.exposure import expose_pixel
from sofcview.sem.transport import Detector, Scene

_THREADS_PER_BLOCK = 64
# A launch cannot be cancelled, and a GPU that also drives a screen stops one after seconds.
_ELECTRONS_PER_LAUNCH = 250_000_000


def expose_kernel(
    scene: Scene,
    detector: Detector,
    electrons: int,
    seed: int,
    pixels: np.ndarray,
    counts: np.ndarray,
) -> None:
    index = cuda.grid(1)
    if index < len(pixels):
        pixel = pixels[index]
        counts[0, pixel], counts[1, pixel], counts[2, pixel] = expose_pixel(
            scene, detector, electrons, seed, pixel
        )


_compiled = cuda.jit(expose_kernel)


def expose_on_gpu(
    scene: Scene,
    detector: Detector,
    electrons: int,
    seed: int,
    pixels: np.ndarray,
    counts: np.ndarray,
    progress: Progress,
) -> None:
    device_scene, device_counts = _to_device(scene), cuda.to_device(counts)
    for block in blocks(len(pixels), electrons, _ELECTRONS_PER_LAUNCH):
        launch = _compiled[-(-len(pixels[block]) // _THREADS_PER_BLOCK), _THREADS_PER_BLOCK]
        launch(
            device_scene, detector, electrons, seed, cuda.to_device(pixels[block]), device_counts
        )
        cuda.synchronize()
        progress.update(block.stop / len(pixels))
    device_counts.copy_to_host(counts)


def _to_device(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_to_device, value))
    return cuda.to_device(value) if isinstance(value, np.ndarray) else value
