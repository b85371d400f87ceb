"""Which files hold a volume, and not an image."""

from contextlib import suppress
from pathlib import Path

import tifffile

from sofcview.core.errors import InputError
from sofcview.files import tiff as tiff_files
from sofcview.files.access import reading

RAW_SUFFIXES = (".raw", ".bin", ".dat", ".vol")
# What these hold is never a single image.
ONLY_VOLUME_SUFFIXES = (".npy", ".vti", ".vtk", ".mhd", *RAW_SUFFIXES)
MRC_SUFFIXES = (".mrc", ".mrcs", ".rec", ".map")
STACK_SUFFIXES = (".tif", ".tiff", *MRC_SUFFIXES, *ONLY_VOLUME_SUFFIXES)
_MOST_DETECTORS, _MOST_FRAMES = 4, 63


def is_volume(path: Path, any_stack: bool) -> bool:
    """A TIFF of many pages may also be a microscope's frames. With `any_stack`, it is a volume."""
    suffix = path.suffix.lower()
    if suffix not in (".tif", ".tiff"):
        return path.is_file() and suffix in (STACK_SUFFIXES if any_stack else ONLY_VOLUME_SUFFIXES)
    with suppress(InputError), reading(path), tifffile.TiffFile(path) as tiff:
        pages = max(len(tiff.pages), (tiff.imagej_metadata or {}).get("images", 1))
        return pages > (
            _MOST_DETECTORS if any_stack else _MOST_FRAMES
        ) or "kind" in tiff_files.read_own_facts(tiff)
    return False
