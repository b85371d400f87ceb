"""A file's checksum, which is worked out again only when the file is touched."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sofcview.core.micrograph import Micrograph
from sofcview.files.access import reading
from sofcview.files.ser import companions_of
from sofcview.files.sidecars import sidecars_of


@dataclass(frozen=True)
class Fingerprint:
    sha256: str
    size_bytes: int
    # Of the files beside it that are read with it.
    beside_sha256: str | None
    # The sizes and times of them all.
    stamp: tuple[int, ...]


def fingerprint_of(path: Path, last: Fingerprint | None = None) -> Fingerprint:
    with reading(path):
        beside = sorted([*sidecars_of(path), *companions_of(path)])
        # A copy can keep a file's size and date, but not the time at which it was put there.
        stats = [each.stat() for each in (path, *beside)]
        stamp = tuple(n for s in stats for n in (s.st_size, s.st_mtime_ns, s.st_ctime_ns))
        if last is not None and last.stamp == stamp:
            return last
        return _hashed(path.absolute(), (*beside,), stamp)


@lru_cache(maxsize=256)
def _hashed(path: Path, beside: tuple[Path, ...], stamp: tuple[int, ...]) -> Fingerprint:
    return Fingerprint(sha256_of([path]), stamp[0], sha256_of(beside) if beside else None, stamp)


def file_checksums(image: Micrograph) -> dict[str, str]:
    """Of its file and of those beside it. There are none once the file has changed or gone."""
    if image.file is None:
        return {}
    path, modified_ns = image.file
    if not path.is_file() or path.stat().st_mtime_ns != modified_ns:
        return {}
    found = fingerprint_of(path)
    beside = {"beside_sha256": found.beside_sha256} if found.beside_sha256 else {}
    return {"file_sha256": found.sha256, **beside}


def sha256_of(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
