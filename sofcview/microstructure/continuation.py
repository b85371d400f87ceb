"""Bending a realisation so that its top face is a given phase map."""

import numpy as np

from sofcview.core.distances import signed_distances
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.resampling import strongest
from sofcview.core.threads import parallel_map
from sofcview.descriptors.sections import EXCLUDED
from sofcview.microstructure.grain_model import handicaps

# In half-lengths: how deep in a grain still counts, and where the map has no say left.
_REACH = 1.2
_DEPTH = 8.0
_EDGE_LASTS, _MIDDLE_LASTS = 0.9, 2.5


def continued(
    labels: np.ndarray, face: np.ndarray, half_length_voxels: float, progress: Progress = SILENT
) -> np.ndarray:
    """As in kriging, each phase's signed distance takes on the face's, less so with depth.

    Where `face` is `EXCLUDED`, the realisation stays.
    """
    reach = _REACH * half_length_voxels
    depth = min(round(_DEPTH * half_length_voxels) + 1, len(labels))
    slab = labels[: depth + round(reach)]
    face = np.where(face == EXCLUDED, labels[0], face)
    misses, distances = [], []
    for phase in Phase:
        progress.update(phase / 4)
        distances.append(signed_distances(slab == phase.value, reach)[:depth])
        # A section overstates the distance to the nearest boundary, which may lie beneath it.
        misses.append(
            0.75 * signed_distances(face[None] == phase.value, reach)[0] - distances[-1][0]
        )
    face_fractions = np.bincount(face.ravel(), minlength=len(Phase)) / face.size
    # A grain goes on for longer beneath its middle than beneath its edge.
    inside = np.max([own[0] + miss for own, miss in zip(distances, misses, strict=True)], axis=0)
    lasting = _EDGE_LASTS * half_length_voxels + _MIDDLE_LASTS * inside
    result = labels.copy()
    result[0] = face

    def bend(z: int) -> None:
        say = np.exp(-((z / lasting) ** 1.5))
        pore, nickel, ceramic = (
            own[z] + say * miss for own, miss in zip(distances, misses, strict=True)
        )
        leads = np.array([nickel - pore, ceramic - pore])
        # Mixing two structures would favour the largest phase.
        own = np.bincount(labels[z].ravel(), minlength=len(Phase)) / face.size
        taken = handicaps(
            leads.reshape(2, -1)[:, :: face.size // 50_000 | 1],
            own + say.mean() * (face_fractions - own),
        )
        result[z] = strongest(0, leads[0] - taken[0], leads[1] - taken[1])

    parallel_map(bend, range(1, depth), progress.part(0.75, 1))
    return result
