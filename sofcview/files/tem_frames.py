"""The pictures in a TEM's files. RosettaSciIO reads DM3, DM4, EMD and MRC."""

import logging
import re
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.lengths import nm_per_unit
from sofcview.files.frames import DIFFRACTION, SPECTRUM, Frame, Samples, check_count, check_size
from sofcview.files.header import Header, Scale
from sofcview.files.ser import ser_frames

Signal = dict[str, Any]
# RosettaSciIO's reader, the name of the calibration, and the reader's options.
Reader = tuple[str, str, dict[str, Any]]
_GATAN: Reader = ("digitalmicrograph", "DigitalMicrograph calibration", {"lazy": True})
_READERS: dict[str, Reader] = {
    ".dm3": _GATAN,
    ".dm4": _GATAN,
    ".emd": ("emd", "EMD calibration", {"lazy": True, "select_type": "images"}),
    ".mrc": ("mrc", "MRC header", {"lazy": True, "metadata_file": None}),
}
TEM_SUFFIXES = (*_READERS, ".ser", ".emi")
_DM_TAGS = "ImageList/TagGroup0/ImageTags"
# The readers import modules as they go, which can fail on two threads at once.
_ONE_AT_A_TIME = Lock()


def tem_frames(path: Path) -> list[Frame]:
    if path.suffix.lower() not in _READERS:
        return ser_frames(path)
    reader, source, options = _READERS[path.suffix.lower()]
    with _ONE_AT_A_TIME:
        read = import_module(f"rsciio.{reader}").file_reader
        logging.getLogger("rsciio").setLevel(logging.CRITICAL)
        try:
            signals = read(str(path), **options)
        except ValueError as error:
            if "RGB" not in str(error):
                raise
            # DigitalMicrograph's colour pictures cannot be read lazily.
            signals = read(str(path))
    kinds = [_other_kind(signal) for signal in signals]
    pictures = [signal for signal, kind in zip(signals, kinds, strict=True) if kind is None]
    if not pictures:
        raise InputError(f"this is {kinds[0] if kinds else SPECTRUM}, not a micrograph.")
    if reader == "emd":
        # They are stored under random names.
        pictures.sort(key=lambda signal: _detector(signal) or "")

    frames = []
    for signal in pictures:
        data, volts = signal["data"], _volts(signal)
        rows, columns = map(int, data.shape[-2:])
        check_size(rows, columns)
        check_count(data.size // (rows * columns))
        # RosettaSciIO takes an MRC file's bytes for unsigned, as they were before 2014.
        if data.dtype == np.uint8 and (_original(signal, "std_header/AMIN") or 0) < 0:
            data = data.view(np.int8)
        scale = _scale(signal, source)
        header = Header(scale, kv=volts / 1000 if volts else None, detector=_detector(signal))
        # An MRC file's space group is 0 for a series of images.
        is_volume = data.ndim > 2 and bool(_original(signal, "std_header/ISPG"))
        shape, depth = (rows, columns), data.dtype.itemsize
        frames += [
            Frame(shape, depth, partial(_decode, data, index), header, is_slice_of_volume=is_volume)
            for index in np.ndindex(data.shape[:-2])
        ]
    return frames


def _decode(data: Any, index: tuple[int, ...], _rows: int | None) -> Samples:
    values = np.asarray(data[index])
    values = values.view(np.uint8) if values.dtype == bool else values
    colours = values.dtype.names
    return Samples(np.dstack([values[name] for name in colours]) if colours else values)


def _other_kind(signal: Signal) -> str | None:
    """What it is, if not a micrograph."""
    data, axes = signal["data"], signal["axes"]
    units = [str(axis.get("units")).casefold().replace(" ", "") for axis in axes]
    if (
        data.ndim < 2
        or min(data.shape[-2:]) < 2
        or signal["metadata"].get("Signal", {}).get("signal_type") in ("EELS", "EDS_TEM", "CL")
        or any(unit.endswith("ev") for unit in units)
    ):
        return SPECTRUM
    if (
        data.dtype.kind == "c"
        or any(re.search(r"^1/|-1\]?$|rad", unit) for unit in units[-2:])
        or _original(signal, f"{_DM_TAGS}/Microscope Info/Operation Mode") == "DIFFRACTION"
    ):
        return DIFFRACTION
    return None


def _scale(signal: Signal, source: str) -> Scale | None:
    y_nm, x_nm = (
        float(axis.get("scale", 0)) * (nm_per_unit(str(axis.get("units"))) or 0)
        for axis in signal["axes"][-2:]
    )
    mrc = None if _original(signal, "fei_header") else _original(signal, "std_header")
    # Writers that know no pixel size store 1 Å, or nothing.
    if mrc and mrc["MX"] in (0, mrc["Xlen"]):
        return None
    scale = Scale(x_nm, y_nm, source)
    return scale if scale.is_plausible else None


def _original(signal: Signal, path: str) -> Any:
    found = signal["original_metadata"]
    for key in path.split("/"):
        found = found.get(key) if isinstance(found, dict) else None
    return found


def _detector(signal: Signal) -> str | None:
    if _original(signal, "BinaryResult") is not None:
        return signal["metadata"]["General"].get("title") or None
    name = _original(signal, f"{_DM_TAGS}/DataBar/Signal Name")
    return name if isinstance(name, str) and name else None


def _volts(signal: Signal) -> float | None:
    places = (f"{_DM_TAGS}/Microscope Info/Voltage", "Optics/AccelerationVoltage")
    return next((float(volts) for place in places if (volts := _original(signal, place))), None)
