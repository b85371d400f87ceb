"""What a file holds."""

from dataclasses import dataclass
from pathlib import Path

from sofcview.files.access import StrPath, reading
from sofcview.files.images import StackError, read_image
from sofcview.files.volumes import read_stack


@dataclass(frozen=True)
class FileInfo:
    pixel_nm: float | None
    pixel_size_source: str
    shape: tuple[int, ...]
    # Without the data bar.
    analysed_shape: tuple[int, ...]
    dtype: str
    brighter: str | None = None
    simulated: bool = False


def info(path: StrPath) -> FileInfo:
    """For an image, or for a volume, whose shape is (z, y, x)."""
    path = Path(path)
    if path.suffix.lower() == ".npy":
        return _volume_info(path)
    try:
        image = read_image(path)
    except StackError:
        return _volume_info(path)
    return FileInfo(
        image.pixel_nm,
        image.pixel_size_source,
        image.pixels.shape,
        image.analysed.shape,
        image.pixels.dtype.name,
        None if image.brighter is None else image.brighter.key,
        image.simulated,
    )


def _volume_info(path: Path) -> FileInfo:
    with reading(path):
        values, scale = read_stack(path)
        side_nm, source = (scale.side_nm(), scale.source) if scale else (None, "not in the file")
    return FileInfo(side_nm, source, values.shape, values.shape, values.dtype.name)
