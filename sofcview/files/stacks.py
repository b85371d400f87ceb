"""The values in a volume's file or folder, before they are known to be labels."""

import json
import math
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from sofcview.core.children import NO_WINDOW, child_command
from sofcview.core.errors import InputError
from sofcview.core.lengths import nm_per_unit
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import parallel_map
from sofcview.core.volume import check_volume_shape
from sofcview.files import tiff as tiff_files
from sofcview.files.access import reading
from sofcview.files.folders import images_in
from sofcview.files.header import Scale
from sofcview.files.images import read_picture
from sofcview.files.volume_formats import MRC_SUFFIXES, RAW_SUFFIXES

_VTK_TIMEOUT_S = 600
_META_TYPES = {
    "MET_UCHAR": "u1", "MET_CHAR": "i1", "MET_USHORT": "u2", "MET_SHORT": "i2",
    "MET_UINT": "u4", "MET_INT": "i4", "MET_FLOAT": "f4", "MET_DOUBLE": "f8",
}  # fmt: skip


class UnknownShapeError(InputError):
    """A raw file with no header. The user can say."""


@dataclass(frozen=True)
class Stack:
    # Indexed (z, y, x).
    values: np.ndarray
    scale: Scale | None = None
    # The voxel's (z, y, x) sides where the file gives them in no unit.
    proportions: tuple[float, ...] | None = None
    facts: dict[str, Any] = field(default_factory=dict)


def read_stack(
    path: Path, shape: Sequence[int] | None = None, progress: Progress = SILENT
) -> Stack:
    """`shape` is that of a raw file without a header."""
    if path.is_dir():
        return _read_slices(path, progress)
    suffix = path.suffix.lower()
    with reading(path):
        if suffix == ".npy":
            stack = Stack(np.load(path, mmap_mode="r"))
        elif suffix in (".vti", ".vtk"):
            stack = _read_vtk(path)
        elif suffix in MRC_SUFFIXES:
            stack = _read_mrc(path)
        elif suffix == ".mhd":
            stack = _read_meta_image(path)
        elif suffix in RAW_SUFFIXES:
            stack = _read_raw(path, shape)
        elif tiff_files.is_tiff(path):
            stack = _read_tiff(path)
        else:
            raise InputError(
                "this is not a TIFF stack or an NPY, VTK, MRC or raw file. If it is one slice of "
                "many, open their folder."
            )
        check_volume_shape(stack.values.shape)
        if stack.values.dtype.kind not in "iubf":
            raise InputError(f"it holds values of type {stack.values.dtype}, which are no labels.")
        return stack


def _read_tiff(path: Path) -> Stack:
    with tifffile.TiffFile(path) as tiff:
        if not tiff.series:
            raise InputError("the file is truncated: it ends before its first slice.")
        series = tiff.series[0]
        for each in tiff.series:
            tiff_files.require_complete(tiff, each)
        scale, facts = tiff_files.read_scale(tiff), tiff_files.read_own_facts(tiff)
        if scale is not None and tiff.is_imagej and "spacing" not in (tiff.imagej_metadata or {}):
            # ImageJ leaves it out at 1, which is also what it holds when nobody has set it.
            scale = replace(scale, z_nm=None)
        if len(series.shape) == 2 and len(tiff.pages) > 1:
            # Slices that were appended one by one each make a series.
            check_volume_shape((len(tiff.pages), *series.shape))
            if any(page.shape != series.shape for page in tiff.pages):
                raise InputError("its pages differ in size, so they are not slices of one volume.")
            return Stack(tiff.asarray(key=slice(None)), scale, facts=facts)
        if len(series.shape) != 3 or series.axes.endswith("S"):
            raise InputError("this is not a stack of single-channel slices.")
        check_volume_shape(series.shape)
        return Stack(series.asarray(), scale, facts=facts)


def _read_slices(folder: Path, progress: Progress) -> Stack:
    paths = images_in(folder)
    if len(paths) < 2:
        raise InputError(f"{folder}: a volume's folder holds an image for each slice.")
    _require_no_gap(paths)
    with reading(paths[0]):
        first = read_picture(paths[0])
        check_volume_shape((len(paths), *first.pixels.shape))
    values = np.empty((len(paths), *first.pixels.shape), first.pixels.dtype)

    def read(index: int) -> None:
        with reading(paths[index]):
            pixels = read_picture(paths[index]).pixels
            if pixels.shape != first.pixels.shape:
                sizes = ["{1} × {0}".format(*each.shape) for each in (pixels, first.pixels)]
                raise InputError(
                    f"this slice is {sizes[0]} pixels, and {paths[0].name} is {sizes[1]}."
                )
            values[index] = pixels
            if pixels.dtype != values.dtype and not np.array_equal(values[index], pixels):
                raise InputError(f"this slice has another bit depth than {paths[0].name}.")

    parallel_map(read, range(len(paths)), progress)
    return Stack(values, first.scale)


def _require_no_gap(paths: list[Path]) -> None:
    numbers = [re.findall("[0-9]+", path.stem) for path in paths]
    if len(set(map(len, numbers))) > 1:
        counts = list(map(len, numbers))
        odd = next(p for p, n in zip(paths, counts, strict=True) if n != int(np.median(counts)))
        raise InputError(f"{odd}: this is not numbered like the other slices; move it elsewhere.")
    changing = [column for column in np.array(numbers, float).T if np.ptp(column)]
    if len(changing) == 1:
        steps = np.diff(changing[0])
        for place in np.flatnonzero((steps == 0) | (steps > 1.5 * np.median(steps)))[:1]:
            trouble = "a slice is missing after" if steps[place] else "this slice repeats"
            raise InputError(f"{paths[place + 1]}: {trouble} {paths[place].name}.")


def _read_mrc(path: Path) -> Stack:
    import mrcfile

    with mrcfile.mmap(path) as file:
        check_volume_shape(file.data.shape)
        x_nm, y_nm, z_nm = (float(f"{side / 10:.6g}") for side in file.voxel_size.item())
        values = np.array(file.data)
        # mrcfile takes bytes for signed, as the standard has since 2014. Many writers do not.
        if values.dtype == np.int8 and file.header.dmax > np.iinfo(np.int8).max:
            values = values.view(np.uint8)
    # Writers that know no scale store 0 or 1 Å.
    is_known = min(x_nm, y_nm, z_nm) > 0.1
    return Stack(values, Scale(x_nm, y_nm, "MRC header", z_nm) if is_known else None)


def _read_vtk(path: Path) -> Stack:
    with tempfile.TemporaryDirectory() as folder:
        voxels = Path(folder, "voxels.npy")
        command = child_command("sofcview.files.vtk_process", str(path), str(voxels))
        child = subprocess.run(
            command, capture_output=True, timeout=_VTK_TIMEOUT_S, creationflags=NO_WINDOW
        )
        if child.returncode:
            raise InputError("the file is truncated or damaged.")
        found = json.loads(child.stdout.splitlines()[-1])
        if "error" in found:
            raise InputError(found["error"])
        values, facts = np.load(voxels), found["facts"]
    return _with_spacing(
        values, found["spacing"], facts.get("length_unit", ""), "VTK spacing", facts
    )


def _with_spacing(
    values: np.ndarray, spacing: Sequence[float], unit: str, source: str, facts: dict[str, Any]
) -> Stack:
    if (unit_nm := nm_per_unit(unit)) is None:
        return Stack(values, proportions=tuple(spacing[::-1]), facts=facts)
    x_nm, y_nm, z_nm = (side * unit_nm for side in spacing)
    return Stack(values, Scale(x_nm, y_nm, source, z_nm), facts=facts)


def _read_meta_image(header: Path) -> Stack:
    lines = (line.partition("=") for line in header.read_text("utf-8-sig").splitlines())
    fields = {key.strip(): value.strip() for key, _, value in lines}
    if fields.get("CompressedData", "").lower() == "true":
        raise InputError("its voxels are compressed; save it without compression.")
    is_big_endian = any(
        v.lower() == "true" for k, v in fields.items() if k.endswith("ByteOrderMSB")
    )
    dtype = np.dtype("<>"[is_big_endian] + _META_TYPES[fields["ElementType"]])
    shape = [int(side) for side in reversed(fields["DimSize"].split())]
    check_volume_shape(shape)
    voxels = header.with_name(Path(fields["ElementDataFile"]).name)
    if not voxels.is_file() or voxels.stat().st_size != math.prod(shape) * dtype.itemsize:
        raise InputError(f"its voxels, in {voxels.name}, are missing or not as many as it says.")
    spacing = [float(side) for side in fields.get("ElementSpacing", "1 1 1").split()]
    values = np.fromfile(voxels, dtype).reshape(shape)
    return _with_spacing(
        values, spacing, fields.get("DistanceUnits", ""), "MetaImage header", fields
    )


def _read_raw(path: Path, shape: Sequence[int] | None) -> Stack:
    size = path.stat().st_size
    if shape is None and path.with_suffix(".mhd").exists():
        return _read_meta_image(path.with_suffix(".mhd"))
    if shape is None:
        raise UnknownShapeError("a raw file does not hold its shape; give it with --shape Z,Y,X.")
    shape = np.broadcast_to(shape, 3).tolist()
    check_volume_shape(shape)
    if size / math.prod(shape) not in (1, 2, 4):
        sides = " × ".join(map(str, shape))
        raise InputError(f"its {size:,} bytes are not {sides} voxels of 1, 2 or 4 bytes each.")
    values = np.fromfile(path, f"<u{size // math.prod(shape)}").reshape(shape)
    # Any float from 0.5 up is over a thousand million as an integer, which no label is.
    return Stack(values.view("<f4") if values.max() > 1e9 else values)
