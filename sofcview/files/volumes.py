"""Reading and writing labelled volumes and sections."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase
from sofcview.core.volume import Volume, check_volume_shape
from sofcview.files import tiff as tiff_files
from sofcview.files.access import StrPath, reading, writing
from sofcview.files.images import read_picture
from sofcview.files.labels import LabelValues, to_file_values, to_phases, value_shares

VOLUME_SUFFIXES = (".tif", ".tiff", ".vti", ".vtk")
_LABELS_FACT = {"labels": "pore 0, nickel 127, ceramic 255"}


def read_volume(
    path: StrPath, voxel_nm: float | None = None, labels: LabelValues | None = None
) -> Volume:
    """A TIFF stack or an NPY file. `voxel_nm` takes the place of the file's own voxel size."""
    path = Path(path)
    with reading(path):
        values, scale = read_stack(path)
        phases = to_phases(values, labels)
        if voxel_nm is None and scale is not None:
            voxel_nm = scale.side_nm()
        if voxel_nm is None:
            raise InputError("the voxel size is not in the file; give it with --voxel-nm.")
        return Volume(phases, voxel_nm)


def survey_volume(path: Path) -> tuple[dict[float, float], float | None]:
    """The share of each value in a file, and its voxel size, from which to ask for the rest."""
    with reading(path):
        values, scale = read_stack(path)
        shares = value_shares(values)
        if len(shares) > len(Phase):
            raise InputError(f"it has {len(shares)} grey levels, not one for each of three phases.")
        return shares, scale.side_nm() if scale else None


def read_stack(path: Path) -> tuple[np.ndarray, tiff_files.Scale | None]:
    if path.suffix.lower() == ".npy":
        values = np.load(path, mmap_mode="r")
        check_volume_shape(values.shape)
        return values, None
    if not tiff_files.is_tiff(path):
        raise InputError("a volume is read from a TIFF stack or an NPY file, and this is neither.")
    with tifffile.TiffFile(path) as tiff:
        if not tiff.series:
            raise InputError("the file is truncated: it ends before its first slice.")
        series = tiff.series[0]
        for each in tiff.series:
            tiff_files.require_complete(tiff, each)
        scale = tiff_files.read_scale(tiff)
        if len(series.shape) == 2 and len(tiff.pages) > 1:
            # Slices that were appended one by one each make a series.
            check_volume_shape((len(tiff.pages), *series.shape))
            return tiff.asarray(key=slice(None)), scale
        if len(series.shape) != 3 or series.axes.endswith("S"):
            raise InputError("this is not a stack of single-channel slices.")
        check_volume_shape(series.shape)
        return series.asarray(), scale


def read_section(
    path: StrPath, labels: LabelValues | None = None, pixel_nm: float | None = None
) -> Micrograph:
    """An image that is already segmented. Its pixels come back as `Phase` labels."""
    path = Path(path)
    with reading(path):
        picture = read_picture(path)
        return Micrograph(
            to_phases(picture.pixels, labels),
            picture.scale.side_nm() if picture.scale else None,
            name=path.name,
            pixel_size_source=picture.scale.source if picture.scale else "not in the file",
            simulated=bool(picture.facts.get("simulated")),
        ).with_pixel_size(pixel_nm)


def check_volume_suffix(path: Path) -> None:
    if path.suffix.lower() not in VOLUME_SUFFIXES:
        raise InputError(f"{path}: volumes are written as {', '.join(VOLUME_SUFFIXES)}.")


def write_volume(
    volume: Volume, path: StrPath, overwrite: bool = False, facts: dict[str, Any] | None = None
) -> None:
    """TIFF or VTK by the suffix, with the values 0, 127 and 255. `facts` go into the metadata."""
    path = Path(path)
    check_volume_suffix(path)
    values = to_file_values(volume.labels)
    facts = _LABELS_FACT | (facts or {})
    with writing(path, overwrite) as partial:
        if path.suffix.lower().startswith(".tif"):
            tiff_files.write_tiff(partial, values, volume.voxel_nm, facts)
        else:
            _write_vtk(partial, values, volume.voxel_um, facts)


def write_phase_map(
    phases: np.ndarray, pixel_nm: float, path: StrPath, overwrite: bool, facts: dict[str, Any]
) -> None:
    with writing(Path(path), overwrite) as partial:
        tiff_files.write_tiff(partial, to_file_values(phases), pixel_nm, _LABELS_FACT | facts)


def _write_vtk(path: Path, values: np.ndarray, voxel_um: float, facts: dict[str, Any]) -> None:
    # Importing VTK takes longer than most commands run.
    import pyvista

    corners = [side + 1 for side in reversed(values.shape)]
    grid = pyvista.ImageData(dimensions=corners, spacing=(voxel_um,) * 3)
    grid.cell_data["phase"] = values.ravel()
    for key, value in {"length_unit": "um", **facts}.items():
        if value is not None:
            grid.field_data[key] = [str(value)]
    grid.save(path)
