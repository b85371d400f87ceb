"""Reading and writing labelled volumes."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.lengths import check_size_nm
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import MAX_VOXELS, Kind, Volume
from sofcview.files import tiff as tiff_files
from sofcview.files.access import StrPath, writing
from sofcview.files.labels import LabelValues, to_file_values, to_phases
from sofcview.files.stacks import Stack, read_stack

# One side, or three as (z, y, x).
VoxelSize = float | Sequence[float]

VOLUME_SUFFIXES = (".tif", ".tiff", ".vti", ".vtk", ".raw")
_LABELS_FACT = {"labels": "pore 0, nickel 127, ceramic 255"}
# A file whose sides differ by more was saved with one of them never set.
_MOST_UNEQUAL = 12


def read_volume(
    path: StrPath,
    voxel_nm: VoxelSize | None = None,
    labels: LabelValues | None = None,
    *,
    shape: Sequence[int] | None = None,
    progress: Progress = SILENT,
) -> Volume:
    """A TIFF stack, a folder of slices, or an NPY, VTK, MRC or raw file.

    `voxel_nm` takes the place of the file's own voxel size. Unequal sides are resampled to the
    smallest. `shape` is (z, y, x), for a raw file without a header.
    """
    stack = read_stack(Path(path), shape, progress.part(0, 0.5, "Reading"))
    try:
        return volume_of(stack, voxel_nm, labels, progress.part(0.5, 1))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def volume_of(
    stack: Stack,
    voxel_nm: VoxelSize | None,
    labels: LabelValues | None,
    progress: Progress = SILENT,
) -> Volume:
    phases, sides_nm = to_phases(stack.values, labels), _voxel_sides_nm(stack, voxel_nm)
    side_nm = sides_nm[-1]
    if max(sides_nm) > 1.01 * min(sides_nm):
        from sofcview.core.resampling import resampled

        finest_allowed_nm = 1.01 * (phases.size * math.prod(sides_nm) / MAX_VOXELS) ** (1 / 3)
        side_nm = max(min(sides_nm), float(f"{finest_allowed_nm:.3g}"))
        phases = resampled(
            phases, sides_nm, side_nm, progress.part(0, 1, "Making the voxels cubic")
        )
    return Volume(
        phases,
        side_nm,
        {kind.value: kind for kind in Kind}.get(stack.facts.get("kind", ""), Kind.REAL),
    )


def stated_sides_nm(stack: Stack) -> tuple[float | None, float | None, float | None]:
    """As (z, y, x), those that the file gives and that can be believed."""
    if stack.scale is None:
        return None, None, None
    # TIFF stores a ratio, so 18.4 comes back as 18.400000003.
    z_nm, y_nm, x_nm = (
        float(f"{side or 0:.7g}") for side in (stack.scale.z_nm, stack.scale.y_nm, stack.scale.x_nm)
    )
    return z_nm if 1 / _MOST_UNEQUAL < z_nm / x_nm < _MOST_UNEQUAL else None, y_nm, x_nm


def _voxel_sides_nm(stack: Stack, given_nm: VoxelSize | None) -> list[float]:
    stated = [side for side in stated_sides_nm(stack) if side is not None]
    if given_nm is None and len(stated) == 3:
        return [check_size_nm(side, "voxel size") for side in stated]
    if given_nm is None:
        what = (
            f"the pixels are {stated[-1]:g} nm, but the slices' spacing"
            if stated
            else "the voxel size"
        )
        raise InputError(
            f"{what} is not in the file; give --voxel-nm X, or x=A,y=B,z=C if the sides differ."
        )
    if np.size(given_nm) not in (1, 3):
        raise InputError("a voxel size is one side, or three as (z, y, x).")
    own = stack.proportions or stated
    if np.size(given_nm) == 1 and len(own) == 3 and max(own) > 1.01 * min(own):
        raise InputError(
            f"its voxels' sides are as {own[2]:g} : {own[1]:g} : {own[0]:g} along x, y and z, so "
            "one size will not do. Give all three: --voxel-nm x=A,y=B,z=C."
        )
    return [check_size_nm(side, "voxel size") for side in np.broadcast_to(given_nm, 3).tolist()]


def check_volume_suffix(path: Path) -> None:
    if path.suffix.lower() not in VOLUME_SUFFIXES:
        raise InputError(f"{path}: volumes are written as {', '.join(VOLUME_SUFFIXES)}.")


def write_volume(
    volume: Volume, path: StrPath, overwrite: bool = False, facts: dict[str, Any] | None = None
) -> None:
    """TIFF, VTK or raw by the suffix, with the values 0, 127 and 255.

    `facts` go into the metadata. A raw file has them, and its scale, in a MetaImage header.
    """
    path = Path(path)
    check_volume_suffix(path)
    values = to_file_values(volume.labels)
    facts = _LABELS_FACT | {"kind": volume.kind.value} | (facts or {})
    facts = {key: value for key, value in facts.items() if value is not None}
    with writing(path, overwrite) as partial:
        if path.suffix.lower().startswith(".tif"):
            tiff_files.write_tiff(partial, values, volume.voxel_nm, facts)
        elif path.suffix.lower() == ".raw":
            with writing(path.with_suffix(".mhd"), overwrite) as header:
                values.tofile(partial)
                header.write_text(_meta_image_header(volume, path.name, facts), "utf-8")
        else:
            _write_vtk(partial, values, volume.voxel_um, facts)


def _meta_image_header(volume: Volume, voxels_name: str, facts: dict[str, Any]) -> str:
    fields = {
        "ObjectType": "Image",
        "NDims": 3,
        "DimSize": " ".join(map(str, reversed(volume.labels.shape))),
        "ElementSpacing": " ".join([f"{volume.voxel_um:.9g}"] * 3),
        "DistanceUnits": "um",
        **facts,
        "ElementType": "MET_UCHAR",
        "ElementDataFile": voxels_name,
    }
    return "".join(f"{key} = {value}\n" for key, value in fields.items())


def _write_vtk(path: Path, values: np.ndarray, voxel_um: float, facts: dict[str, Any]) -> None:
    # Importing VTK takes longer than most commands run.
    import pyvista

    corners = [side + 1 for side in reversed(values.shape)]
    grid = pyvista.ImageData(dimensions=corners, spacing=(voxel_um,) * 3)
    grid.cell_data["phase"] = values.ravel()
    for key, value in {"length_unit": "um", **facts}.items():
        grid.field_data[key] = [str(value)]
    grid.save(path)
