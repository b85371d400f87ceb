"""A file's checksum, which is worked out again only when the file is touched."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sofcview.files.access import reading
from sofcview.files.sidecars import sidecars_of
from sofcview.files.tem_frames import companions_of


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
        return Fingerprint(
            sha256_of([path]), stats[0].st_size, sha256_of(beside) if beside else None, stamp
        )


def sha256_of(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
