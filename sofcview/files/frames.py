"""The pictures in one file, before any is decoded, and choosing among them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.micrograph import MAX_PIXELS
from sofcview.files.header import Header

SPECTRUM, DIFFRACTION = "a spectrum", "a diffraction pattern or Fourier transform"
_MOST_FRAMES = 100_000
_NAMES_LISTED = 8


class StackError(InputError):
    """The file holds a volume, where one image was expected."""


@dataclass(frozen=True)
class Samples:
    """Decoded values: greys, colours along a third axis, or indices into `palette`."""

    values: np.ndarray
    palette: np.ndarray | None = None


@dataclass(frozen=True)
class Frame:
    shape: tuple[int, int]
    bytes_per_sample: int
    # Given a number of rows, it may stop after those.
    decode: Callable[[int | None], Samples]
    header: Header = field(default_factory=Header)
    # What `write_tiff` was given.
    facts: dict[str, Any] = field(default_factory=dict)
    is_slice_of_volume: bool = False


def frame_names(frames: Sequence[Frame]) -> tuple[str, ...]:
    detectors = [frame.header.detector for frame in frames]
    totals, seen, names = Counter(detectors), Counter[str | None](), []
    is_mixed = len({(frame.shape, frame.bytes_per_sample) for frame in frames}) > 1
    for frame, detector in zip(frames, detectors, strict=True):
        seen[detector] += 1
        name = detector if totals[detector] == 1 else None
        name = name or f"{detector or 'Frame'} {seen[detector]}"
        kind = f" ({frame.shape[1]} × {frame.shape[0]}, {8 * frame.bytes_per_sample}-bit)"
        names.append(name + kind if is_mixed else name)
    return tuple(names)


def choose_frame(frames: Sequence[Frame], wanted: int | str | None) -> int:
    """The index of the frame with that number from 1 or that name, or else of the likeliest."""
    if wanted is None:
        widest = max(frame.shape[1] for frame in frames)
        best = max(range(len(frames)), key=lambda index: _merit(frames[index], widest))
        if frames[best].is_slice_of_volume:
            raise StackError(
                f"this is a stack of {len(frames)} images, not one; choose one with --frame."
            )
        return best
    names, key = frame_names(frames), str(wanted).strip().casefold()
    for index, (frame, name) in enumerate(zip(frames, names, strict=True)):
        if key in (str(index + 1), name.casefold(), (frame.header.detector or name).casefold()):
            return index
    listed = [f"{number} “{name}”" for number, name in enumerate(names[:_NAMES_LISTED], 1)]
    more = f" … {len(names)}" if len(names) > _NAMES_LISTED else ""
    raise InputError(f"it has no frame or detector “{wanted}”, only {', '.join(listed)}{more}.")


def _merit(frame: Frame, widest: int) -> tuple[int, ...]:
    """Beside the scan there may be a thumbnail, another detector, or an annotated 8-bit copy."""
    is_haadf = "haadf" in (frame.header.detector or "").casefold()
    is_large, is_backscatter = 2 * frame.shape[1] >= widest, bool(frame.header.is_backscatter)
    return is_large, is_backscatter, is_haadf, frame.bytes_per_sample, frame.shape[1]


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise InputError(f"{columns} × {rows} pixels is over the limit of 16,384².")


def check_count(frames: int) -> None:
    if frames > _MOST_FRAMES:
        raise InputError(f"it holds more than the limit of {_MOST_FRAMES:,} frames.")
