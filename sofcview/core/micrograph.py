"""A grey image with what is known about it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.lengths import check_size_nm
from sofcview.core.phases import Phase


@dataclass(frozen=True, eq=False)
class Micrograph:
    """`pixels` is indexed (row, column), and larger is brighter. `None` means not known."""

    pixels: np.ndarray
    pixel_nm: float | None = None
    name: str = "image"
    pixel_size_source: str = "given by the user"
    brighter: Phase | None = None
    simulated: bool = False
    data_bar_rows: int = 0
    # How a simulated image was made.
    origin: str = ""
    # On the pixels of `analysed`: True where the image is left out.
    excluded: np.ndarray | None = None
    detector: str | None = None
    # None also for a detector of unknown kind.
    is_backscatter: bool | None = None
    kv: float | None = None

    def __post_init__(self) -> None:
        if self.pixels.ndim != 2 or self.pixels.size == 0:
            raise InputError(
                f"{self.name}: an image has rows and columns, not {self.pixels.shape}."
            )
        if self.pixel_nm is not None:
            check_size_nm(self.pixel_nm, "pixel size")
        if self.pixels.dtype.kind == "f" and not np.isfinite(self.pixels).all():
            raise InputError(f"{self.name}: some pixels are not numbers (NaN or infinity).")

    @property
    def analysed(self) -> np.ndarray:
        """The picture without its data bar."""
        return self.pixels[: len(self.pixels) - self.data_bar_rows]

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(np.ascontiguousarray(self.analysed).data).hexdigest()

    def with_pixel_size(self, pixel_nm: float | None) -> "Micrograph":
        """The user's pixel size, if there is one, in place of the file's."""
        if pixel_nm is None:
            return self
        return replace(self, pixel_nm=pixel_nm, pixel_size_source="given by the user")

    def require_content(self) -> None:
        if self.analysed.min() == self.analysed.max():
            raise InputError(f"{self.name}: the image is blank; every pixel has the same value.")
