"""Finding a project's images after they were moved or renamed."""

import os
from collections.abc import Iterator
from pathlib import Path

from sofcview.core.progress import SILENT, Progress
from sofcview.files.checksums import sha256_of
from sofcview.projects.library import Entry, Project


def find_missing(project: Project, folder: Path, progress: Progress = SILENT) -> dict[Entry, Path]:
    """Where in the folder each missing image is: by its contents if known, or else by its name."""
    missing, found = [entry for entry in project.entries if entry.is_missing], {}
    sizes = {entry.seen.fingerprint.size_bytes for entry in missing if entry.seen.fingerprint}
    by_name: dict[str, list[Path]] = {}
    by_checksum: dict[str, list[Path]] = {}
    for path in _files_under(folder):
        progress.update(min(len(by_checksum) / max(len(missing), 1), 1))
        by_name.setdefault(path.name, []).append(path)
        if path.stat().st_size in sizes:
            by_checksum.setdefault(sha256_of([path]), []).append(path)
    for entry in missing:
        assert isinstance(entry.source, Path)
        paths = (
            by_checksum.get(entry.seen.fingerprint.sha256, [])
            if entry.seen.fingerprint
            else by_name.get(entry.name, [])
        )
        # Of copies, the one whose name and folder are most like the old ones.
        for same in (2, 1, 0):
            alike = [p for p in paths if not same or p.parts[-same:] == entry.source.parts[-same:]]
            if alike and (entry.seen.fingerprint or len(alike) == 1):
                found[entry] = alike[0]
                break
    return found


def relink(found: dict[Entry, Path]) -> None:
    for entry, path in found.items():
        if isinstance(entry.source, Path) and entry.sample.folder == entry.source.parent:
            entry.sample.folder = path.parent
        entry.source = path


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        paths = (Path(parent, name) for name in sorted(names))
        yield from (path for path in paths if path.is_file() and os.access(path, os.R_OK))
