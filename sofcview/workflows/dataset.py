"""A folder of simulated cases with known answers. A case depends on its seed and number alone."""

import math
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume, check_volume_shape
from sofcview.descriptors.catalogue import PAPER_KEYS, Descriptors
from sofcview.descriptors.measure import measure
from sofcview.files.access import StrPath, reading, require_writable, writing
from sofcview.files.images import read_image, write_image
from sofcview.files.phase_maps import read_section, write_phase_map
from sofcview.files.records import read_record, write_record
from sofcview.files.volumes import write_volume
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.sem.microscope import check_engine
from sofcview.training.conditions import Conditions
from sofcview.training.streams import Stream
from sofcview.workflows.simulate import simulate
from sofcview.workflows.workers import run_tasks

PLAN_FILE = "dataset.json"
# The record comes last, and marks a case as whole.
_CASE_FILES = _IMAGE, _PHASES, _VOLUME, _RECORD = (
    "image.tif",
    "phases.tif",
    "volume.tif",
    "case.json",
)
_CASE_FOLDERS = "[0-9]" * 5
_MOST_CASES = 100_000
_IMAGED_DEPTH_NM = 5000


@dataclass(frozen=True)
class Plan:
    """All that decides a data set's cases."""

    conditions: Conditions = field(default_factory=Conditions)
    seed: int = 0
    size: int = 400
    engine: str = "cpu"
    # Then only the top of each volume is built, and there are no descriptors.
    images_only: bool = False

    def __post_init__(self) -> None:
        check_engine(self.engine)
        if self.size < 2:
            raise InputError("A case needs at least two voxels a side.")
        check_volume_shape(self.shape)

    @property
    def imaged_depth(self) -> int:
        return min(math.ceil(_IMAGED_DEPTH_NM / self.conditions.pixel_nm), self.size)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.imaged_depth if self.images_only else self.size, self.size, self.size

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"conditions": self.conditions.as_dict()}


@dataclass(frozen=True)
class KnownCase:
    image: Micrograph
    phases: np.ndarray
    parameters: Parameters
    descriptors: Descriptors[float] | None


@dataclass(frozen=True)
class Dataset:
    folder: Path
    plan: Plan

    @classmethod
    def open(cls, folder: StrPath) -> "Dataset":
        path = Path(folder, PLAN_FILE)
        if not path.is_file():
            raise InputError(f"{folder}: this is not a data set; `sofcview dataset` makes one.")
        stored = read_record(path)
        with reading(path):
            return cls(Path(folder), Plan(Conditions.of(stored.pop("conditions")), **stored))

    @property
    def indices(self) -> list[int]:
        """Of the cases that are whole."""
        return sorted(int(p.parent.name) for p in self.folder.glob(f"{_CASE_FOLDERS}/{_RECORD}"))

    def case(self, index: int) -> KnownCase:
        own = self._case_folder(index)
        record = read_record(own / _RECORD)
        with reading(own / _RECORD):
            parameters, nested = Parameters(**record["parameters"]), record["descriptors"]
            descriptors = nested and Descriptors.of_nested(nested)
        phases = read_section(own / _PHASES).pixels
        return KnownCase(read_image(own / _IMAGE), phases, parameters, descriptors)

    def _case_folder(self, index: int) -> Path:
        return self.folder / f"{index:05d}"

    def _store(self, index: int, files: dict[str, bytes]) -> None:
        for name, content in files.items():
            with writing(self._case_folder(index) / name, overwrite=True) as partial_path:
                partial_path.write_bytes(content)


def make_dataset(
    folder: StrPath,
    cases: int,
    plan: Plan | None = None,
    *,
    first: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> Dataset:
    """Make those of the cases from number `first` on that the folder lacks.

    `scheduler` is the address of a Dask scheduler. `overwrite` replaces cases of another plan.
    """
    if not 0 <= first < first + cases <= _MOST_CASES:
        raise InputError(f"Ask for at least one case, with numbers below {_MOST_CASES:,}.")
    dataset = Dataset(Path(folder), plan or Plan())
    _claim_folder(dataset, overwrite)
    missing = sorted(set(range(first, first + cases)) - set(dataset.indices))
    part = progress.part(1 - len(missing) / cases, 1, "Simulating cases")
    run_tasks(partial(_case_files, dataset.plan), missing, dataset._store, part, workers, scheduler)
    return dataset


def _claim_folder(dataset: Dataset, overwrite: bool) -> None:
    path = dataset.folder / PLAN_FILE
    require_writable(path, overwrite=True)
    if path.exists() and read_record(path) == dataset.plan.as_dict():
        return
    others = [
        p for name in reversed(_CASE_FILES) for p in dataset.folder.glob(f"{_CASE_FOLDERS}/{name}")
    ]
    if others and not overwrite:
        raise InputError(
            f"{dataset.folder}: holds cases made with other settings, which are replaced only "
            "with --overwrite."
        )
    for other in others:
        other.unlink()
    write_record(dataset.plan.as_dict(), path)


def _case_files(plan: Plan, index: int, progress: Progress = SILENT) -> dict[str, bytes]:
    """As bytes, since a cluster's workers need not see the data set's folder."""
    rng = np.random.default_rng([Stream.DATASET, plan.seed, index])
    conditions, voxel_nm = plan.conditions, plan.conditions.pixel_nm
    parameters = conditions.draw_parameters(rng)
    volume_seed, image_seed = rng.integers(1 << 31, size=2).tolist()
    volume = generate(parameters, plan.shape, voxel_nm, volume_seed, progress=progress)
    image = simulate(
        Volume(volume.labels[: plan.imaged_depth], voxel_nm),
        conditions.microscope,
        conditions.specimen,
        engine=plan.engine,
        seed=image_seed,
        progress=progress,
    )
    descriptors = None
    if not plan.images_only:
        descriptors = measure(volume, only=PAPER_KEYS, progress=progress).nested(float)
    with TemporaryDirectory() as temporary:
        own = Path(temporary)
        write_image(image, own / _IMAGE)
        write_phase_map(volume.labels[0], voxel_nm, own / _PHASES, False, {"simulated": True})
        if not plan.images_only:
            write_volume(volume, own / _VOLUME, facts={"simulated": True})
        write_record({"parameters": asdict(parameters), "descriptors": descriptors}, own / _RECORD)
        return {name: (own / name).read_bytes() for name in _CASE_FILES if (own / name).exists()}
