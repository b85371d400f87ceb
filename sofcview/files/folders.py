"""Finding the images in a folder, a study's conditions, and the masks that lie beside images."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from sofcview.core.errors import InputError
from sofcview.files.access import reading, writing
from sofcview.files.images import FORMAT_NAMES, IMAGE_SUFFIXES, read_picture
from sofcview.files.ser import emi_name
from sofcview.files.volume_formats import is_volume

MASK_ENDING = ".mask.png"
# Marks a folder of a study's results, whose figures are not micrographs.
STUDY_RESULT_FILE = "study.json"


def natural_order(path: Path | str) -> list[tuple[int, str]]:
    """Sorts s2 before s10."""
    parts = re.split("([0-9]+)", str(path).casefold())
    return [(int(part), "") if index % 2 else (0, part) for index, part in enumerate(parts)]


def visible_entries(folder: Path) -> list[Path]:
    # macOS leaves a hidden ._ twin beside each file on a memory stick, and Excel a ~$ one.
    visible = (path for path in folder.glob("*") if not path.name.startswith((".", "~$")))
    return sorted(visible, key=natural_order)


def images_in(folder: Path) -> list[Path]:
    paths = [path for path in visible_entries(folder) if path.suffix.lower() in IMAGE_SUFFIXES]
    names = {path.name.casefold() for path in paths}
    # An EMI file stands for its SER files.
    return [
        path
        for path in paths
        if not path.name.lower().endswith(MASK_ENDING) and emi_name(path) not in names
    ]


def sections_in(folder: Path) -> list[Path]:
    """Its images, without the volumes that tomographers keep beside them."""
    return [path for path in images_in(folder) if not is_volume(path, any_stack=False)]


def conditions_in(folder: Path) -> dict[str, list[Path]]:
    """The images of each subfolder that has any."""
    subfolders = (p for p in visible_entries(folder) if not (p / STUDY_RESULT_FILE).exists())
    return {path.name: images for path in subfolders if (images := sections_in(path))}


def require_conditions(folder: Path) -> dict[str, list[Path]]:
    """Each subfolder's images or, where there are none, each image as a condition of its own."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder.")
    if conditions := conditions_in(folder):
        return conditions
    if len(images := sections_in(folder)) < 2:
        raise InputError(
            f"{folder}: a study needs several images ({FORMAT_NAMES}), in the folder or in a "
            "subfolder for each condition."
        )
    for path in images:
        conditions.setdefault(path.stem, []).append(path)
    return conditions


def conditions_of(images: Sequence[Path], study_folder: Path) -> list[str | None]:
    """`None` for an image that is not where `require_conditions` would find it."""
    is_flat = any(p.parent == study_folder for p in images) and not conditions_in(study_folder)

    def condition(image: Path) -> str | None:
        if image.parent.parent == study_folder:
            return image.parent.name
        return image.stem if is_flat and image.parent == study_folder else None

    return list(map(condition, images))


def mask_path(image: Path) -> Path:
    return image.with_name(image.stem + MASK_ENDING)


def read_mask(path: Path) -> np.ndarray:
    """True where the file is not black."""
    with reading(path):
        pixels = read_picture(path).pixels
    return pixels > pixels.max() / 2


def mask_beside(image: Path) -> np.ndarray | None:
    return read_mask(mask_path(image)) if mask_path(image).exists() else None


def write_mask(mask: np.ndarray, path: Path, overwrite: bool) -> None:
    with writing(path, overwrite) as partial:
        Image.fromarray(mask).save(partial, "PNG")
