"""Reading and writing micrographs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image, ImageOps, UnidentifiedImageError

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import solid_named
from sofcview.files import tiff as tiff_files
from sofcview.files.access import StrPath, reading, writing
from sofcview.files.data_bar import data_bar_rows

IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp")
MAX_PIXELS = 16_384**2
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# `_check_size` does this job, with our limit and our message.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Picture:
    """A decoded file, in greys."""

    pixels: np.ndarray
    scale: tiff_files.Scale | None = None
    facts: dict[str, Any] = field(default_factory=dict)


def read_image(path: StrPath, pixel_nm: float | None = None) -> Micrograph:
    """A TIFF, PNG, JPEG or BMP file. `pixel_nm` takes the place of the file's own pixel size."""
    path = Path(path)
    with reading(path):
        picture = read_picture(path)
        pixels, scale, facts = picture.pixels, picture.scale, picture.facts
        if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
            raise InputError("some pixels are not numbers (NaN or infinity).")
        if "labels" in facts:
            # Whichever solid was the brighter in the micrograph, here it is the ceramic's 255.
            facts = facts | {"brighter": "ceramic"}
        if facts:
            bar_rows = 0
        elif scale is not None and 0 < (scale.scanned_rows or 0) <= len(pixels):
            bar_rows = len(pixels) - int(scale.scanned_rows or 0)
        else:
            bar_rows = data_bar_rows(pixels)
        return Micrograph(
            pixels,
            scale.side_nm() if scale else None,
            name=path.name,
            pixel_size_source=scale.source if scale else "not in the file",
            brighter=solid_named(facts["brighter"]) if "brighter" in facts else None,
            simulated=bool(facts.get("simulated")),
            data_bar_rows=bar_rows,
            origin=str(facts.get("origin", "")),
        ).with_pixel_size(pixel_nm)


def check_image_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".tif", ".tiff"):
        raise InputError(f"{path}: images are written as .tif.")


def write_image(micrograph: Micrograph, path: StrPath, overwrite: bool = False) -> None:
    """A TIFF that carries the pixel size, the brighter solid, and whether it is simulated."""
    path = Path(path)
    check_image_suffix(path)
    pixels = micrograph.analysed
    fits_16_bits = pixels.dtype.kind in "iu" and pixels.min() >= 0 and pixels.max() < 1 << 16
    facts = {
        "brighter": micrograph.brighter and micrograph.brighter.key,
        "simulated": micrograph.simulated,
        "origin": micrograph.origin.encode("ascii", "replace").decode() or None,
    }
    with writing(path, overwrite) as partial:
        stored = pixels.astype(np.uint16 if fits_16_bits else np.float32)
        tiff_files.write_tiff(partial, stored, micrograph.pixel_nm, facts)


def read_picture(path: Path) -> Picture:
    return _read_tiff(path) if tiff_files.is_tiff(path) else _read_with_pillow(path)


def _read_with_pillow(path: Path) -> Picture:
    try:
        opened = Image.open(path, formats=("PNG", "JPEG", "BMP"))
    except UnidentifiedImageError:
        raise InputError("this is not a TIFF, PNG, JPEG or BMP image, or it is damaged.") from None
    with opened:
        _check_size(opened.height, opened.width)
        image = ImageOps.exif_transpose(opened)
        if image.mode in ("L", "I", "F") or image.mode.startswith("I;16"):
            return Picture(np.asarray(image))
        return Picture(_grey(np.asarray(image.convert("RGBA"))))


def _read_tiff(path: Path) -> Picture:
    with tifffile.TiffFile(path) as tiff:
        if not tiff.series:
            raise InputError("the file is truncated: it ends before its first image.")
        # Beside the scan there may be a thumbnail, or an annotated 8-bit copy.
        widest = max(series.keyframe.imagewidth for series in tiff.series)
        series = max(
            (series for series in tiff.series if series.keyframe.imagewidth == widest),
            key=lambda series: series.dtype.itemsize,
        )
        page = series.keyframe
        _check_size(page.imagelength, page.imagewidth)
        tiff_files.require_complete(tiff, series)
        if series.size > page.size:
            raise StackError(f"this is a stack of {series.size // page.size} images, not one.")
        pixels = page.asarray()
        if page.samplesperpixel > 1:
            samples = np.moveaxis(pixels, page.axes.index("S"), -1)
            pixels = _grey(samples) if page.samplesperpixel > 2 else samples[..., 0]
        if pixels.dtype == bool:
            pixels = pixels.view(np.uint8)
        if pixels.dtype.kind not in "iuf" or pixels.ndim != 2:
            raise InputError(f"pixels of type {pixels.dtype} do not make a micrograph.")
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
            # The format asks for 16-bit colours, but some writers store 8-bit ones.
            colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            pixels = _grey(colours.astype(np.uint8))[pixels]
        elif page.photometric in (tifffile.PHOTOMETRIC.MINISWHITE, tifffile.PHOTOMETRIC.SEPARATED):
            if page.bitspersample == 1:
                pixels = 1 - pixels
            else:
                pixels = -pixels if pixels.dtype.kind == "f" else ~pixels
        return Picture(pixels, tiff_files.read_scale(tiff), tiff_files.read_own_facts(tiff))


class StackError(InputError):
    """The file holds a volume or a series, where one image was expected."""


def _grey(colours: np.ndarray) -> np.ndarray:
    red, green, blue = (colours[..., channel] for channel in range(3))
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return np.ascontiguousarray(red)
    luma = colours[..., :3] @ _LUMA
    return luma if colours.dtype.kind == "f" else np.round(luma).astype(colours.dtype)


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise InputError(f"{columns} × {rows} pixels is over the limit of 16,384².")
