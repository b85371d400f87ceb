"""The pictures in TIA's SER files, and the EMI file that stands for them.

RosettaSciIO loads a whole series before it says what is in it, which can be gigabytes.
"""

import re
import struct
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.lengths import SIZE_RANGE_NM
from sofcview.files import frames as framing
from sofcview.files.frames import Frame, Samples
from sofcview.files.header import Header, Scale

_SIGNATURE = (0x4949, 0x0197)
_PICTURES = 0x4122
_LAST_32_BIT_VERSION = 0x0210
# By their number from 1. The last two are Fourier transforms.
_TYPES = ("u1", "<u2", "<u4", "i1", "<i2", "<i4", "<f4", "<f8", "<c8", "<c16")


def ser_frames(path: Path) -> list[Frame]:
    """Of one SER file, or of all that belong to an EMI file."""
    is_emi = path.suffix.lower() == ".emi"
    if not (parts := companions_of(path) if is_emi else [path]):
        raise InputError(f"its pictures are in {path.stem}_1.ser, which is not beside it.")
    emi = path if is_emi else next(iter(companions_of(path)), None)
    volts = emi and re.search(rb"<AcceleratingVoltage>(\d+)", emi.read_bytes())
    found = [_frames_or_kind(part, float(volts[1]) / 1000 if volts else None) for part in parts]
    if frames := [frame for each in found if not isinstance(each, str) for frame in each]:
        return frames
    raise InputError(f"this is {found[0]}, not a micrograph.")


def companions_of(path: Path) -> list[Path]:
    """An EMI file's SER files, or a SER file's EMI."""
    if path.suffix.lower() == ".emi":
        return sorted(p for p in path.parent.iterdir() if emi_name(p) == path.name.casefold())
    name = emi_name(path)
    return [each for each in path.parent.iterdir() if each.name.casefold() == name] if name else []


def emi_name(series: Path) -> str | None:
    """In lower case, that of the EMI file to which this belongs if it is a SER file."""
    match = re.fullmatch(r"(.*)_\d+\.ser", series.name.casefold())
    return match and f"{match[1]}.emi"


def _frames_or_kind(path: Path, kv: float | None) -> list[Frame] | str:
    with path.open("rb") as file:
        *signature, version, kind, _, _, count = _read(file, "<HHHIIII")
        if tuple(signature) != _SIGNATURE:
            raise InputError("this is not a SER file, or it is damaged.")
        # TIA keeps a lone spectrum in the EMI file, and leaves its series empty.
        if kind != _PICTURES or not count:
            return framing.SPECTRUM
        framing.check_count(count)
        offset = "I" if version <= _LAST_32_BIT_VERSION else "Q"
        file.seek(*_read(file, f"<{offset}"))
        frames = []
        for start in _read(file, f"<{count}{offset}"):
            file.seek(start)
            _, x_m, _, _, y_m, _, type_number, columns, rows = _read(file, "<ddIddIHII")
            dtype = np.dtype(_TYPES[type_number - 1])
            # The file has no units, so a step in 1/m passes for one of kilometres.
            if dtype.kind == "c" or x_m * 1e9 > 1000 * SIZE_RANGE_NM[1]:
                return framing.DIFFRACTION
            framing.check_size(rows, columns)
            scale = Scale(x_m * 1e9, y_m * 1e9, "TIA calibration")
            decode = partial(_decode, path, file.tell(), (rows, columns), dtype)
            header = Header(scale if scale.is_plausible else None, kv=kv)
            frames.append(Frame((rows, columns), dtype.itemsize, decode, header))
    return frames


def _read(file: BinaryIO, layout: str) -> tuple:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _decode(
    path: Path, start: int, shape: tuple[int, int], dtype: np.dtype, _rows: int | None
) -> Samples:
    values = np.fromfile(path, dtype, shape[0] * shape[1], offset=start).reshape(shape)
    # The last row comes first.
    return Samples(values[::-1])
