"""Records as JSON. Nothing in it is code: it is decoded into the types that the reader names."""

import base64
import math
import zlib
from typing import Any, TypeVar

import msgspec
import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.volume import MAX_VOXELS

Record = TypeVar("Record")
_DTYPES = ("bool", "uint8", "uint16", "uint32", "int32", "int64", "float32", "float64")


def encode(record: object) -> bytes:
    try:
        return msgspec.json.encode(record, enc_hook=_plain)
    except UnicodeEncodeError as error:
        name = error.object.encode(errors="replace").decode()
        raise InputError(
            f"{name}: a name that is not Unicode cannot be stored; rename it."
        ) from None


def decode(data: bytes, kind: type[Record]) -> Record:
    return msgspec.json.decode(data, type=kind, dec_hook=_array)


def _plain(value: Any) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.name not in _DTYPES:
        raise NotImplementedError(f"{value!r} cannot be stored")
    little_endian = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
    return {
        "dtype": value.dtype.name,
        "shape": value.shape,
        "zlib": zlib.compress(little_endian.data, 1),
    }


def _array(_kind: type, stored: dict[str, Any]) -> np.ndarray:
    if stored["dtype"] not in _DTYPES or not 0 <= math.prod(stored["shape"]) <= MAX_VOXELS:
        raise ValueError("not an array that sofcview stores")
    dtype = np.dtype(stored["dtype"]).newbyteorder("<")
    size = math.prod(stored["shape"]) * dtype.itemsize
    data = zlib.decompressobj().decompress(base64.b64decode(stored["zlib"]), size + 1)
    return np.frombuffer(bytearray(data), dtype).reshape(stored["shape"])
