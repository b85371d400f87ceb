"""What a TIFF says about its scale, and TIFFs that say it the way ImageJ reads."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

import numpy as np
import tifffile

from sofcview.core.errors import InputError
from sofcview.core.lengths import SIZE_RANGE_NM, nm_per_unit

_TESCAN_TAG = 50431
_OWN_PREFIX = "sofcview_"


@dataclass(frozen=True)
class Scale:
    x_nm: float
    y_nm: float
    source: str
    z_nm: float | None = None
    # The rows above the data bar, where the microscope recorded them.
    scanned_rows: int | None = None

    def side_nm(self) -> float:
        """The one side of a square pixel or cubic voxel."""
        sides = [side for side in (self.z_nm, self.y_nm, self.x_nm) if side is not None]
        if max(sides) > 1.01 * min(sides):
            listed = " × ".join(f"{side:g}" for side in sides)
            raise InputError(f"its sides are unequal ({listed} nm); resample it to equal ones.")
        # TIFF stores a ratio, so 18.4 comes back as 18.400000003.
        return float(f"{self.x_nm:.7g}")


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


def read_scale(tiff: tifffile.TiffFile) -> Scale | None:
    """The resolution tags alone are never used: they hold print or screen resolutions."""
    for reader in (_imagej_scale, _ome_scale, _fei_scale, _zeiss_scale, _tescan_scale):
        scale = reader(tiff)
        if scale is not None and SIZE_RANGE_NM[0] <= scale.x_nm <= SIZE_RANGE_NM[1]:
            return scale
    return None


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


def _fei_scale(tiff: tifffile.TiffFile) -> Scale | None:
    metadata = tiff.fei_metadata or {}
    scan, image = metadata.get("Scan", {}), metadata.get("Image", {})
    # An editor that resized the picture may have kept the tag.
    if not scan.get("PixelWidth") or image.get("ResolutionX") != tiff.pages.first.imagewidth:
        return None
    x_nm, y_nm = scan["PixelWidth"] * 1e9, scan.get("PixelHeight", scan["PixelWidth"]) * 1e9
    return Scale(x_nm, y_nm, "Thermo Fisher/FEI tag", scanned_rows=image.get("ResolutionY"))


def _zeiss_scale(tiff: tifffile.TiffFile) -> Scale | None:
    header = (tiff.sem_metadata or {}).get("", ())
    if len(header) < 4:
        return None
    # Zeiss states the pixel size of a picture 1,024 wide, whatever the width stored.
    side_nm = header[3] * 1e9 * 1024 / tiff.pages.first.imagewidth
    return Scale(side_nm, side_nm, "Zeiss tag")


def _tescan_scale(tiff: tifffile.TiffFile) -> Scale | None:
    page = tiff.pages.first
    tag = page.tags.valueof(_TESCAN_TAG, b"")
    fields = dict(re.findall(rb"(PixelSize[XY]|ImageStripSize)=([\d.eE+-]+)", tag))
    if b"PixelSizeX" not in fields or b"PixelSizeY" not in fields:
        return None
    x_nm, y_nm = float(fields[b"PixelSizeX"]) * 1e9, float(fields[b"PixelSizeY"]) * 1e9
    rows = page.imagelength - int(fields.get(b"ImageStripSize", 0))
    return Scale(x_nm, y_nm, "Tescan tag", scanned_rows=rows)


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
