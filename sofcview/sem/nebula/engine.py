"""A whole image from Nebula, part by part. Finished parts outlive a crash or Cancel."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from sofcview.core.progress import Progress
from sofcview.core.settings import Settings, cache_folder
from sofcview.core.volume import Volume
from sofcview.files.access import writing
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.sem.nebula.electrons import counted_tags, write_primaries
from sofcview.sem.nebula.geometry import VACUUM, write_geometry
from sofcview.sem.nebula.install import Program, find_programs, material_file
from sofcview.sem.nebula.parts import Part, split
from sofcview.sem.nebula.process import (
    GEOMETRY_FILE,
    PRIMARIES_FILE,
    NebulaError,
    NoGpuError,
    run_nebula,
)

_KEEP_UNFINISHED_S = 30 * 24 * 3600
_MOST_TRIANGLES = 24_000_000
# Even resin sends back one electron in twenty.
_SURE_TO_DETECT = 500
_ONE_AT_A_TIME = Lock()


class NebulaJob:
    def __init__(
        self,
        volume: Volume,
        specimen: Specimen,
        microscope: Microscope,
        seed: int,
        settings: Settings,
    ) -> None:
        self._volume, self._specimen, self._microscope, self._seed = (
            volume,
            specimen,
            microscope,
            seed,
        )
        self._programs = find_programs(settings)
        present = [material for material in specimen.materials if material]
        self._materials = [material_file(material.name, settings) for material in present]
        self._ids = [VACUUM if each is None else present.index(each) for each in specimen.materials]
        self._counts = np.zeros(volume.labels.shape[1:], np.int32)
        self.notices: list[str] = []

    @property
    def program(self) -> Program:
        return self._programs[0]

    def run(
        self, exposed: np.ndarray, on_counts: Callable[[np.ndarray], None], progress: Progress
    ) -> np.ndarray:
        """Counts by pixel. `on_counts` gets a copy whenever the image has filled further."""
        # A cancelled job may still be clearing the folder that its resumption is about to use.
        while not _ONE_AT_A_TIME.acquire(timeout=0.1):
            progress.update(0)
        try:
            return self._run_parts(exposed, on_counts, progress)
        finally:
            _ONE_AT_A_TIME.release()

    def _run_parts(
        self, exposed: np.ndarray, on_counts: Callable[[np.ndarray], None], progress: Progress
    ) -> np.ndarray:
        parts = split(self._volume, self._specimen, self._microscope, exposed)
        folder = self._folder(parts)
        if finished := len(list(folder.glob("part-*.npy"))):
            self.notices.append(f"Resumed: {finished} of {len(parts)} parts were already done.")
        bounds = np.cumsum([0, *(len(part.pixels) for part in parts)]) / max(exposed.sum(), 1)
        try:
            for index, part in enumerate(parts):
                stored = folder / f"part-{index}.npy"
                if stored.exists():
                    self._counts[*part.pixels.T] = np.load(stored)
                else:
                    activity = f"Nebula, part {index + 1} of {len(parts)}"
                    step = progress.part(bounds[index], bounds[index + 1], activity)
                    self._run_part(part, index, folder, on_counts, step)
                    with writing(stored, overwrite=True) as partial:
                        np.save(partial, self._counts[*part.pixels.T])
                on_counts(self._counts.copy())
        except OSError as error:
            raise NebulaError(
                f"{folder}: Nebula's files cannot be written ({error.strerror})."
            ) from None
        finally:
            # This fails, as it should, if there are finished parts to keep.
            with suppress(OSError):
                folder.rmdir()
        shutil.rmtree(folder, ignore_errors=True)
        return self._counts

    def _folder(self, parts: list[Part]) -> Path:
        """Named after all that decides the image, so that only the same job finds it again."""
        stamps = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in self._materials]
        facts = (self._volume.labels.shape, self._volume.voxel_nm, self._microscope, self._seed)
        digest = hashlib.sha256(repr((facts, self._ids, stamps)).encode())
        digest.update(self._volume.labels.data)
        for part in parts:
            digest.update(repr(part.box).encode() + part.pixels.tobytes())
        folder = cache_folder().absolute() / "nebula" / digest.hexdigest()[:24]
        abandoned = [
            job
            for job in folder.parent.glob("*")
            if time.time() - job.stat().st_mtime > _KEEP_UNFINISHED_S
        ]
        for leftover in (*abandoned, *folder.glob("scratch-*")):
            shutil.rmtree(leftover, ignore_errors=True)
        return folder

    def _run_part(
        self,
        part: Part,
        index: int,
        folder: Path,
        on_counts: Callable[[np.ndarray], None],
        progress: Progress,
    ) -> None:
        labels, voxel_nm = self._volume.labels[part.box], self._volume.voxel_nm
        local_pixels = part.pixels - [side.start for side in part.box[1:]]
        # Each part has its own seed, or all would share one stream of random numbers.
        seed = int(np.random.SeedSequence([self._seed, index]).generate_state(1)[0])
        primaries = len(part.pixels) * self._microscope.electrons

        def add(records: np.ndarray) -> None:
            tags = counted_tags(records, self._microscope)
            if tags.size and not 0 <= tags.min() <= tags.max() < len(part.pixels):
                raise NebulaError("Nebula's output is not the electron records that were expected.")
            self._counts[*part.pixels.T] += np.bincount(tags, minlength=len(part.pixels)).astype(
                "i4"
            )
            on_counts(self._counts.copy())

        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=folder) as name:
            scratch = Path(name)
            triangles = write_geometry(
                scratch / GEOMETRY_FILE, labels, voxel_nm, self._ids, progress
            )
            if triangles > _MOST_TRIANGLES:
                raise NebulaError(
                    f"This volume gives {triangles:,} triangles in one part, more than Nebula can "
                    "hold in 8 GB. Use larger voxels, or the built-in engine."
                )
            write_primaries(
                scratch / PRIMARIES_FILE,
                local_pixels,
                labels.shape[1:],
                voxel_nm,
                self._microscope,
                seed,
                progress,
            )
            detected = self._run_first_that_works(
                scratch, self._materials, primaries, seed, add, progress
            )
        on_solid = np.count_nonzero(np.take(self._ids, labels[0][*local_pixels.T]) != VACUUM)
        if not detected and on_solid * self._microscope.electrons > _SURE_TO_DETECT:
            raise NebulaError(
                "Nebula finished without detecting any electron. Check its material files."
            )

    def _run_first_that_works(self, *arguments: Any) -> int:
        while True:
            try:
                return run_nebula(self.program.path, *arguments)
            except NoGpuError:
                if len(self._programs) == 1:
                    raise
                self._programs.pop(0)
                self.notices.append("nebula_gpu found no GPU, so nebula_cpu_mt ran in its place.")
