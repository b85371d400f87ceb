"""Where a recipe's images come from, with a memory of the last ones and what was seen in them."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.files.checksums import fingerprint_of
from sofcview.files.images import read_image
from sofcview.files.phase_maps import read_section
from sofcview.projects.library import Entry, Labels
from sofcview.projects.recipe import ImageInput

Kept = TypeVar("Kept")


class Bench:
    def __init__(self, images: Iterable[Micrograph] = (), remembered_pixels: int = 0) -> None:
        """`images` are those that are no files."""
        self._in_memory = {image.checksum: image for image in images}
        self._remembered_pixels = remembered_pixels
        self._kept: OrderedDict[tuple, tuple[Any, int]] = OrderedDict()
        self._lock = Lock()

    def take(self, entries: Iterable[Entry]) -> None:
        self._in_memory |= {image.checksum: image for image in images_in_memory(entries)}

    def micrograph(self, image: ImageInput, labels: Labels | None) -> Micrograph:
        if image.path is None:
            if image.sha256 not in self._in_memory:
                raise InputError(f"{image.name} was never a file, so it cannot be read again.")
            return self._in_memory[image.sha256].with_setup(image.setup)
        path, frame = Path(image.path), ImageSetup(image.setup.frame)

        def read() -> tuple[Micrograph, int]:
            found = (
                read_section(path, dict(labels), setup=frame)
                if labels
                else read_image(path, setup=frame)
            )
            now = fingerprint_of(path)
            if (now.sha256, now.beside_sha256) != (image.sha256, image.beside_sha256):
                raise InputError(f"{path}: the file has changed since this result was made.")
            return found, found.pixels.size

        return self.remembered(image, (labels,), read).with_setup(image.setup)

    def remembered(
        self, image: ImageInput, what: tuple, make: Callable[[], tuple[Kept, int]]
    ) -> Kept:
        """`make` gives something about the image, and how many pixels that holds."""
        key = image.name, image.sha256, image.beside_sha256, image.setup.frame, what
        with self._lock:
            known = self._kept.get(key)
        made, pixels = known or make()
        if self._remembered_pixels:
            with self._lock:
                self._kept[key] = made, pixels
                self._kept.move_to_end(key)
                # The latest picture and its phase map stay, however large.
                while (
                    len(self._kept) > 2
                    and sum(n for _, n in self._kept.values()) > self._remembered_pixels
                ):
                    self._kept.popitem(last=False)
        return made


def images_in_memory(entries: Iterable[Entry]) -> list[Micrograph]:
    return [entry.source for entry in entries if isinstance(entry.source, Micrograph)]
