"""Reading and writing micrographs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image, ImageOps, UnidentifiedImageError

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import solid_named
from sofcview.files import tiff as tiff_files
from sofcview.files.access import StrPath, reading, writing
from sofcview.files.data_bar import data_bar_rows
from sofcview.files.frames import Frame, Samples, check_size, choose_frame, frame_names
from sofcview.files.greys import greys_of
from sofcview.files.header import Header, Scale
from sofcview.files.marks import find_marks
from sofcview.files.sidecars import header_beside
from sofcview.files.tem_frames import TEM_SUFFIXES, tem_frames
from sofcview.files.tiff_frames import tiff_frames

IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp", *TEM_SUFFIXES)
FORMAT_NAMES = "TIFF, PNG, JPEG, BMP, DM3, DM4, EMD, SER, EMI or MRC"
# In a phase map that sofcview wrote, the pixels that were masked.
LEFT_OUT_VALUE = 64
# `check_size` does this job, with our limit and our message.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Picture:
    """One decoded frame of a file, in greys."""

    pixels: np.ndarray
    # Where something is drawn in colour.
    coloured: np.ndarray | None
    header: Header
    facts: dict[str, Any]
    frames: tuple[str, ...]
    frame: int
    notices: tuple[Notice, ...]

    @property
    def scale(self) -> Scale | None:
        return self.header.scale


def read_image(
    path: StrPath, pixel_nm: float | None = None, setup: ImageSetup | None = None
) -> Micrograph:
    """An image file, with what its header and the text file beside it say.

    `pixel_nm` takes the place of the file's own pixel size. `setup` picks the frame, and
    calibrates, crops and masks it.
    """
    path, setup = Path(path), (setup or ImageSetup()).with_pixel_size(pixel_nm)
    with reading(path):
        file = path.absolute(), path.stat().st_mtime_ns
        picture = read_picture(path, setup.frame)
        pixels, facts = picture.pixels, picture.facts
        if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
            raise InputError("some pixels are not numbers (NaN or infinity).")
        micrograph = replace(micrograph_of(picture, path.name), file=file)
        if "labels" in facts:
            micrograph = replace(micrograph, marks=left_out_of_phase_map(picture))
            # Whichever solid was the brighter in the micrograph, here it is the ceramic's 255.
            facts = facts | {"brighter": "ceramic"}
        if "brighter" in facts:
            micrograph = replace(micrograph, brighter=solid_named(facts["brighter"]))
        # Nothing is drawn on the data of a TEM file, or on what sofcview wrote.
        if not facts and path.suffix.lower() not in TEM_SUFFIXES:
            bar_rows = _bar_rows(picture)
            marks = find_marks(pixels, len(pixels) - bar_rows, picture.coloured)
            micrograph = replace(micrograph, data_bar_rows=bar_rows, marks=marks)
    return micrograph.with_setup(setup)


def micrograph_of(picture: Picture, name: str) -> Micrograph:
    """Whole, and as its header describes it."""
    header, scale = picture.header, picture.scale
    return Micrograph(
        picture.pixels,
        scale.width_nm if scale else None,
        name,
        scale.source if scale else "not in the file",
        simulated=bool(picture.facts.get("simulated")),
        origin=str(picture.facts.get("origin", "")),
        detector=header.detector,
        is_backscatter=header.is_backscatter,
        kv=header.kv or None,
        pixel_aspect=scale.y_nm / scale.x_nm if scale else 1.0,
        stage_tilt_degrees=header.stage_tilt_degrees,
        is_tilt_corrected=bool(header.is_tilt_corrected),
        frames=picture.frames,
        frame=picture.frame,
        file_notices=picture.notices,
    )


def left_out_of_phase_map(picture: Picture) -> np.ndarray | None:
    return picture.pixels == LEFT_OUT_VALUE if "left_out" in picture.facts else None


def read_corner(path: Path, side: int) -> np.ndarray:
    """Up to `side` rows and columns from the top left. Of a wide picture it decodes fewer."""
    with reading(path), _opened(path) as (frames, _):
        frame = frames[choose_frame(frames, 1 if frames[0].is_slice_of_volume else None)]
        side = max(min(side, 2 * side**2 // frame.shape[1]), 1)
        samples = frame.decode(side)
        greys, _ = greys_of(replace(samples, values=samples.values[:side, :side]))
        return np.nan_to_num(greys)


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


def read_picture(path: Path, frame: int | str | None = None) -> Picture:
    with _opened(path) as (frames, tagged_nm):
        index = choose_frame(frames, frame)
        chosen = frames[index]
        pixels, coloured = greys_of(chosen.decode(None))
    header = chosen.header
    if not chosen.facts and path.suffix.lower() not in TEM_SUFFIXES:
        header = header.completed_by(header_beside(path, pixels.shape))
    notices = _scale_notices(header, tagged_nm)
    return Picture(pixels, coloured, header, chosen.facts, frame_names(frames), index + 1, notices)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[list[Frame], float | None]]:
    """The file's frames, and the pixel width in its standard resolution tag."""
    if tiff_files.is_tiff(path):
        with tifffile.TiffFile(path) as tiff:
            yield tiff_frames(tiff), tiff_files.resolution_tag_nm(tiff)
    elif path.suffix.lower() in TEM_SUFFIXES:
        yield tem_frames(path), None
    else:
        try:
            image = Image.open(path, formats=("PNG", "JPEG", "BMP"))
        except UnidentifiedImageError:
            raise InputError(f"this is not a {FORMAT_NAMES} image, or it is damaged.") from None
        with image:
            check_size(image.height, image.width)
            yield [Frame((image.height, image.width), 1, lambda _: _decode_pillow(image))], None


def _decode_pillow(image: Image.Image) -> Samples:
    image = ImageOps.exif_transpose(image)
    is_grey = image.mode in ("L", "I", "F") or image.mode.startswith("I;16")
    return Samples(np.asarray(image if is_grey else image.convert("RGBA")))


def _bar_rows(picture: Picture) -> int:
    rows = len(picture.pixels)
    # Some microscopes draw their bar over the scan, and some editors cut it off.
    if rows / 2 <= (scanned_rows := picture.header.scanned_rows or 0) < rows:
        return rows - scanned_rows
    return data_bar_rows(picture.pixels)


def _scale_notices(header: Header, tagged_nm: float | None) -> tuple[Notice, ...]:
    scale = header.scale
    if scale is None and header.scale_trouble:
        message = f"{header.scale_trouble}, so the pixel size is not known."
        return (Notice("unusable_calibration", message),)
    if scale and tagged_nm and not math.isclose(scale.x_nm, tagged_nm, rel_tol=0.01):
        message = (
            f"the pixel size is {scale.width_nm:g} nm ({scale.source}). The standard TIFF "
            f"resolution, which would make it {tagged_nm:g} nm, is ignored."
        )
        return (Notice("resolution_tag_ignored", message),)
    return ()
