"""The text files that JEOL, Hitachi and Tescan microscopes write beside an image."""

import os
from pathlib import Path

from sofcview.files.header import Header
from sofcview.files.sem_headers import Shape, header_in_text

_LARGEST_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp932", "latin_1"]


def header_beside(image: Path, shape: Shape) -> Header | None:
    for path in sidecars_of(image):
        # Only an image with a text file pays for this import.
        from charset_normalizer import from_bytes

        try:
            with path.open("rb") as file:
                content = file.read(_LARGEST_BYTES)
        except OSError as error:
            return Header(scale_trouble=f"{path.name} cannot be read ({error.strerror})")
        decoded = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
        if header := header_in_text(str(decoded or ""), shape, "text file"):
            return header
    return None


def sidecars_of(image: Path) -> list[Path]:
    """In any letter case; one that is spelled like the image comes first."""
    endings = (f"-{image.suffix[1:]}.hdr", ".hdr", ".txt", f"{image.suffix}.txt")
    wanted = {(image.stem + ending).casefold() for ending in endings}
    names = os.listdir(image.parent) if os.access(image.parent, os.R_OK) else []  # noqa: PTH208
    found = [name for name in names if name.casefold() in wanted]
    found.sort(key=lambda name: (not name.startswith(image.stem), name))
    return [path for name in found if (path := image.with_name(name)).is_file()]
