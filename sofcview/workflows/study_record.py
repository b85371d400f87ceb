"""A study as a project keeps it.

The fields here, and those of the records that they hold, are format 1 of the project file. A new
one needs a default.
"""

import zlib
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.files.conditions import ConditionsSheet
from sofcview.projects.encoding import Record, decode, encode
from sofcview.topology.clustering import Clustering, Similarity
from sofcview.topology.components import Components
from sofcview.topology.features import Features
from sofcview.topology.forest import Forest
from sofcview.topology.settings import Region, Scales, TopologySettings
from sofcview.topology.study import PieceDescriptors, Study
from sofcview.topology.study_images import MeasuredImage, StudyImage
from sofcview.topology.survey import Survey


@dataclass(frozen=True)
class _Image:
    # From the study's folder, if it lies in it, so that the two can move together.
    path: str
    condition: str
    setup: ImageSetup
    region: Region
    name: str
    simulated: bool
    checksum: str
    surveys: dict[str, Survey]
    notices: dict[str, str]
    file_checksums: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Study:
    """`Study` explains the fields."""

    folder: str
    sheet_path: str | None
    images: list[_Image]
    name: str
    phase: str
    settings: TopologySettings
    pixel_nm: float | None
    feature_sizes: dict[str, float]
    scales: dict[str, Scales]
    features: dict[str, list[Features]]
    persistence_images: list[np.ndarray]
    pieces: list[PieceDescriptors]
    similarity: dict[str, Similarity | None]
    clusters: Clustering | None
    pca: tuple[Components | None, ...]
    ranking: Forest | None
    sensitivity: dict[str, Forest] | None
    missing: dict[str, str]
    sheet: ConditionsSheet | None
    notices: dict[str, str]
    failures: dict[str, str]
    seed: int
    classified: list[str] | None


def encode_study(study: Study) -> bytes:
    """For a study of files."""
    if (folder := study.folder) is None:
        raise InputError(f"{study.name} is no folder, so it cannot be stored.")

    def within(path: object) -> str:
        if not isinstance(path, Path):
            raise InputError(f"{study.name} has an image that is no file, so it cannot be stored.")
        path = path.absolute()
        return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()

    images = [
        _filled(_Image, each.image, each, path=within(each.image.source)) for each in study.images
    ]
    sheet_path = study.sheet_path and within(study.sheet_path)
    return encode(_filled(_Study, study, folder=str(folder), sheet_path=sheet_path, images=images))


def decode_study(data: bytes, folder: Path | None = None) -> Study:
    """It reads no image. `folder` is where the study's folder is now, if it has moved."""
    try:
        stored = decode(data, _Study)
    except (msgspec.MsgspecError, zlib.error) as error:
        raise InputError(f"The stored study is damaged ({error}); run it again.") from error
    folder = folder or Path(stored.folder)
    images = [
        _filled(MeasuredImage, each, image=_filled(StudyImage, each, source=folder / each.path))
        for each in stored.images
    ]
    sheet_path = stored.sheet_path and folder / stored.sheet_path
    return _filled(Study, stored, folder=folder, sheet_path=sheet_path, images=images)


def _filled(kind: type[Record], *records: object, **others: Any) -> Record:
    """With the records' fields of the same names."""
    known = {name: value for record in records for name, value in vars(record).items()} | others
    return kind(**{name: known[name] for name in signature(kind).parameters if name in known})
