"""What a TIFF says about its scale, and TIFFs that say it the way ImageJ reads."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

import numpy as np
import tifffile

from sofcview.core.errors import InputError
from sofcview.core.lengths import nm_per_unit
from sofcview.files.header import Header, Scale
from sofcview.files.sem_headers import header_in_tags

_OWN_PREFIX = "sofcview_"
# The units and the pixel sides, x then y, in a TIFF that DigitalMicrograph exported.
_GATAN_TAGS = ((65003, 65009), (65004, 65010))
_NM_PER_RESOLUTION_UNIT = {tifffile.RESUNIT.INCH: 25.4e6, tifffile.RESUNIT.CENTIMETER: 1e7}


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def require_complete(tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries) -> None:
    """tifffile fills in what is missing, which would pass for a dark patch or a thinner volume."""
    size = tiff.filehandle.size
    promised_pages = (tiff.imagej_metadata or {}).get("images", 1)
    tiff.filehandle.seek(cast(int, tiff.pages.next_page_offset))
    chain_ends = not any(tiff.filehandle.read(tiff.tiff.offsetsize))
    complete = chain_ends and promised_pages <= series.size // series.keyframe.size
    for page in series.pages:
        ends = page and map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
        complete = complete and ends is not None and max(ends) <= size
    if not complete:
        raise InputError("the file is truncated: its pixel data end early.")


def read_header(tiff: tifffile.TiffFile) -> Header:
    """The resolution tags alone are never used: they hold print or screen resolutions."""
    scales = (read(tiff) for read in (_imagej_scale, _ome_scale, _gatan_scale))
    scale = next((each for each in scales if each is not None and each.is_plausible), None)
    header = header_in_tags(tiff.pages.first) or Header()
    # The microscope's word wins, but it knows nothing of a stack's slices.
    if scale is not None and (header.scale is None or scale.z_nm is not None):
        return replace(header, scale=scale)
    unit = str((tiff.imagej_metadata or {}).get("unit", "pixel"))
    if unit not in ("pixel", "pixels", "inch", "cm") and nm_per_unit(unit) is None:
        return header.completed_by(Header(scale_trouble=f"its unit, “{unit}”, is not a length"))
    return header


def read_scale(tiff: tifffile.TiffFile) -> Scale | None:
    return read_header(tiff).scale


def resolution_tag_nm(tiff: tifffile.TiffFile) -> float | None:
    """The pixel width that other programs may take from the standard tags."""
    page = tiff.pages.first
    if "XResolution" not in page.tags or not math.isfinite(per_unit := page.resolution[0]):
        return None
    unit_nm = _NM_PER_RESOLUTION_UNIT.get(cast(tifffile.RESUNIT, page.resolutionunit))
    return unit_nm / per_unit if unit_nm and per_unit else None


def _imagej_scale(tiff: tifffile.TiffFile) -> Scale | None:
    metadata = tiff.imagej_metadata or {}
    unit = str(metadata.get("unit", ""))
    unit_nm = nm_per_unit(unit)
    per_unit_x, per_unit_y = tiff.pages.first.resolution
    # ImageJ turns a print resolution into inches or cm.
    if unit_nm is None or unit == "cm" or not per_unit_x or not per_unit_y:
        return None
    z_nm = None
    if metadata.get("images", 1) > 1:
        z_nm = (nm_per_unit(metadata.get("zunit", unit)) or unit_nm) * metadata.get("spacing", 1)
    y_nm = (nm_per_unit(metadata.get("yunit", unit)) or unit_nm) / per_unit_y
    return Scale(unit_nm / per_unit_x, y_nm, "ImageJ calibration in the file", z_nm)


def _ome_scale(tiff: tifffile.TiffFile) -> Scale | None:
    if tiff.ome_metadata is None:
        return None
    pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels")
    stated = {} if pixels is None else pixels.attrib
    sides = {
        axis: float(stated[f"PhysicalSize{axis}"]) * unit_nm
        for axis in ("XYZ" if int(stated.get("SizeZ", 1)) > 1 else "XY")
        if f"PhysicalSize{axis}" in stated
        and (unit_nm := nm_per_unit(stated.get(f"PhysicalSize{axis}Unit", "µm")))
    }
    if "X" not in sides:
        return None
    return Scale(sides["X"], sides.get("Y", sides["X"]), "OME metadata", sides.get("Z"))


def _gatan_scale(tiff: tifffile.TiffFile) -> Scale | None:
    tags = tiff.pages.first.tags
    if str(tags.valueof(_GATAN_TAGS[0][0])).startswith("1/"):
        raise InputError("this is a diffraction pattern or Fourier transform, not a micrograph.")
    x_nm, y_nm = (
        unit_nm * tags.valueof(side, 0) if (unit_nm := nm_per_unit(str(tags.valueof(unit)))) else 0
        for unit, side in _GATAN_TAGS
    )
    return Scale(x_nm, y_nm, "DigitalMicrograph tag")


def read_own_facts(tiff: tifffile.TiffFile) -> dict[str, Any]:
    """The `facts` that `write_tiff` was given."""
    return {
        key.removeprefix(_OWN_PREFIX): value
        for key, value in (tiff.imagej_metadata or {}).items()
        if key.startswith(_OWN_PREFIX)
    }


def write_tiff(path: Path, array: np.ndarray, side_nm: float | None, facts: dict[str, Any]) -> None:
    metadata = {_OWN_PREFIX + key: value for key, value in facts.items() if value is not None}
    metadata["axes"] = "ZYX"[-array.ndim :]
    resolution = None
    if side_nm is not None:
        metadata |= {"unit": "micron", "spacing": side_nm / 1000}
        resolution = (1000 / side_nm, 1000 / side_nm)
    tifffile.imwrite(
        path,
        array,
        imagej=True,
        resolution=resolution,
        metadata=metadata,
        compression="zlib",
        compressionargs={"level": 1},
    )
