"""Nebula's electron records: the primaries that go in, and the counts from those that come out."""

from pathlib import Path

import numpy as np

from sofcview.core.progress import Progress
from sofcview.core.threads import blocks
from sofcview.sem.microscope import Microscope
from sofcview.sem.nebula.geometry import DETECTOR_HEIGHT_NM, centred_nm

# The first tag holds the primary's place in its list of pixels.
RECORD = np.dtype([("position", "f4", 3), ("direction", "f4", 3), ("ev", "f4"), ("tags", "i4", 2)])
# In voxels. A beam through a voxel's exact centre runs along the seam of two triangles.
_OFF_SEAM = np.array([0.503, 0.507])


def write_primaries(
    path: Path,
    pixels: np.ndarray,
    face_shape: tuple[int, ...],
    voxel_nm: float,
    microscope: Microscope,
    seed: int,
    progress: Progress,
) -> None:
    """`pixels` is a row (y, x) for each one to expose."""
    rng = np.random.default_rng(seed)
    sides = np.array(face_shape)
    with path.open("wb") as file:
        for block in blocks(len(pixels) * microscope.electrons, 1):
            progress.update(0)
            owners = np.arange(block.start, block.stop) // microscope.electrons
            aim = pixels[owners] + _OFF_SEAM
            if microscope.spot_sigma_nm:
                aim += rng.normal(0, microscope.spot_sigma_nm / voxel_nm, aim.shape)
                aim = np.clip(sides - np.abs(sides - aim % (2 * sides)), 1e-3, sides - 1e-3)
            records = np.zeros(len(owners), RECORD)
            records["position"][:, 0] = centred_nm(aim[:, 1], face_shape[1], voxel_nm)
            records["position"][:, 1] = centred_nm(aim[:, 0], face_shape[0], voxel_nm)
            records["position"][:, 2] = DETECTOR_HEIGHT_NM / 2
            records["direction"][:, 2] = -1
            records["ev"] = microscope.kv * 1000
            records["tags"][:, 0] = owners
            file.write(records.data)


def counted_tags(records: np.ndarray, microscope: Microscope) -> np.ndarray:
    """Nebula detects the whole hemisphere above 50 eV; the microscope may see less."""
    cosines = records["direction"][:, 2] / np.linalg.norm(records["direction"], axis=1)
    lowest, highest = microscope.detector_cosines
    seen = (lowest <= cosines) & (cosines <= highest) & (records["ev"] >= microscope.threshold_ev)
    return records["tags"][seen, 0]
