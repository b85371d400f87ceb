"""What a file holds."""

from dataclasses import dataclass
from pathlib import Path

from sofcview.core.estimate import Notice
from sofcview.core.image_setup import ImageSetup
from sofcview.files.access import StrPath
from sofcview.files.frames import StackError
from sofcview.files.images import read_image
from sofcview.files.stacks import read_stack
from sofcview.files.volume_formats import ONLY_VOLUME_SUFFIXES
from sofcview.files.volumes import stated_sides_nm


@dataclass(frozen=True)
class FileInfo:
    # The width of the file's pixels, and the side of the square ones that are analysed.
    pixel_nm: float | None
    pixel_size_source: str
    shape: tuple[int, ...]
    # Without the data bar, cropped, and with square pixels.
    analysed_shape: tuple[int, ...]
    dtype: str
    brighter: str | None = None
    simulated: bool = False
    pixel_height_nm: float | None = None
    kv: float | None = None
    detector: str | None = None
    is_backscatter: bool | None = None
    data_bar_rows: int = 0
    # Of the analysed pixels, under masks and burnt-in marks.
    excluded_share: float = 0.0
    frames: tuple[str, ...] = ()
    frame: int | None = None
    warnings: tuple[Notice, ...] = ()
    slice_spacing_nm: float | None = None


def info(path: StrPath, setup: ImageSetup | None = None) -> FileInfo:
    """For an image, or for a volume, whose shape is (z, y, x)."""
    path = Path(path)
    if path.is_dir() or path.suffix.lower() in ONLY_VOLUME_SUFFIXES:
        return _volume_info(path)
    try:
        image = read_image(path, setup=setup)
    except StackError:
        return _volume_info(path)
    return FileInfo(
        image.pixel_nm,
        image.pixel_size_source,
        image.pixels.shape,
        image.analysed_shape,
        image.pixels.dtype.name,
        None if image.brighter is None else image.brighter.key,
        image.simulated,
        image.pixel_nm and image.pixel_nm * image.stretch,
        image.kv,
        image.detector,
        image.is_backscatter,
        image.data_bar_rows,
        0.0 if image.excluded is None else float(image.excluded.mean()),
        image.frames,
        image.frame,
        image.notices + image.objections,
    )


def _volume_info(path: Path) -> FileInfo:
    stack = read_stack(path)
    values, (z_nm, y_nm, x_nm) = stack.values, stated_sides_nm(stack)
    return FileInfo(
        x_nm,
        stack.scale.source if stack.scale else "not in the file",
        values.shape,
        values.shape,
        values.dtype.name,
        pixel_height_nm=y_nm,
        slice_spacing_nm=z_nm,
    )
