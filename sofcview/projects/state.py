"""A `Project` as the JSON of format 1. A new field in these classes needs a default."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sofcview.core.image_setup import Box, ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, solid_named
from sofcview.core.resources import SAMPLE_IMAGE
from sofcview.files.checksums import Fingerprint
from sofcview.microstructure.choices import VolumeChoices
from sofcview.projects.encoding import decode, encode
from sofcview.projects.library import Entry, Labels, Project, Sample, Seen, VolumeFile
from sofcview.topology.settings import Region, TopologySettings

_SAMPLE = "<the simulated sample>"


@dataclass(frozen=True)
class _Place:
    # From the project's folder, with forward slashes. `None` on another drive.
    relative: str | None
    absolute: str


@dataclass(frozen=True)
class _Simulated:
    pixels: np.ndarray
    pixel_nm: float | None
    name: str
    brighter: str | None
    origin: str


@dataclass(frozen=True)
class _Sample:
    id: str
    name: str
    folder: _Place | None
    brighter: str | None
    shares_strokes: bool
    is_pooled: bool
    notes: str


@dataclass(frozen=True)
class _Image:
    id: str
    sample: str
    # A file's place, or the name of the attachment that is a simulated image.
    source: _Place | str
    fingerprint: Fingerprint | None
    setup: ImageSetup
    overruling_brighter: str | None
    insisted: bool
    volume_choices: VolumeChoices
    labels: Labels | None
    topology_crop: Box | None
    # The name of an attachment.
    topology_mask: str | None
    notes: str


@dataclass(frozen=True)
class _Volume:
    source: _Place
    voxel_nm: tuple[float, ...] | None
    labels: Labels | None
    shape: tuple[int, ...] | None


@dataclass(frozen=True)
class _State:
    samples: list[_Sample]
    images: list[_Image]
    notes: str
    model: str
    topology_settings: TopologySettings
    topology_phase: str
    study_folder: _Place | None
    volumes: list[_Volume] = field(default_factory=list)
    compared: tuple[str | None, str | None] = (None, None)
    compared_axis: str = "z"


def encode_state(project: Project, folder: Path) -> tuple[bytes, dict[str, Callable[[], bytes]]]:
    """For a file in `folder`. With it, by name, how to make each attachment that it refers to."""
    attachments: dict[str, Callable[[], bytes]] = {}

    def attach(record: object, pixels: np.ndarray, facts: object = None) -> str:
        digest = hashlib.sha256(np.ascontiguousarray(pixels).data)
        digest.update(repr((pixels.shape, facts)).encode())
        attachments[digest.hexdigest()] = lambda: encode(record)
        return digest.hexdigest()

    def place(path: Path) -> _Place:
        if path == SAMPLE_IMAGE:
            return _Place(None, _SAMPLE)
        with suppress(ValueError):
            return _Place(Path(os.path.relpath(path, folder)).as_posix(), str(path))
        return _Place(None, str(path))

    def source(image: Path | Micrograph) -> _Place | str:
        if isinstance(image, Path):
            return place(image)
        facts = image.pixel_nm, image.name, _key(image.brighter), image.origin
        return attach(_Simulated(image.pixels, *facts), image.pixels, facts)

    state = _State(
        [
            _Sample(
                s.id,
                s.name,
                place(s.folder) if s.folder else None,
                _key(s.brighter),
                s.shares_strokes,
                s.is_pooled,
                s.notes,
            )
            for s in project.samples
        ],
        [
            _Image(
                e.id,
                e.sample.id,
                source(e.source),
                e.seen.fingerprint,
                e.setup,
                _key(e.overruling_brighter),
                e.insisted,
                e.volume_choices,
                e.labels,
                e.region.crop,
                None if e.region.mask is None else attach(e.region.mask, e.region.mask),
                e.notes,
            )
            for e in project.entries
        ],
        project.notes,
        project.model,
        project.topology_settings,
        project.topology_phase,
        place(project.study_folder) if project.study_folder else None,
        [_Volume(place(v.path), v.voxel_nm, v.labels, v.shape) for v in project.volumes],
        project.compared,
        project.compared_axis,
    )
    return encode(state), attachments


def decode_state(data: bytes, folder: Path, attachment: Callable[[str], bytes]) -> Project:
    state = decode(data, _State)

    def path(place: _Place, seen: Fingerprint | None = None) -> Path:
        """Beside the project if they moved together, or else where it was."""
        if place.absolute == _SAMPLE:
            return SAMPLE_IMAGE
        paths = [Path(os.path.normpath(folder / place.relative))] if place.relative else []
        paths.append(Path(place.absolute))
        present = [each for each in paths if each.exists()]
        alike = [each for each in present if seen and each.stat().st_size == seen.size_bytes]
        return (alike or present or paths)[0]

    def source(image: _Image) -> Path | Micrograph:
        if isinstance(image.source, _Place):
            return path(image.source, image.fingerprint)
        made = decode(attachment(image.source), _Simulated)
        return Micrograph(
            made.pixels,
            made.pixel_nm,
            made.name,
            "the voxel size",
            _solid(made.brighter),
            simulated=True,
            origin=made.origin,
        )

    samples = {
        s.id: Sample(
            s.name,
            path(s.folder) if s.folder else None,
            _solid(s.brighter),
            s.shares_strokes,
            s.is_pooled,
            s.notes,
            s.id,
        )
        for s in state.samples
    }
    entries = [
        Entry(
            source(i),
            samples[i.sample],
            i.setup,
            _solid(i.overruling_brighter),
            i.insisted,
            i.volume_choices,
            i.labels,
            Region(
                i.topology_crop,
                decode(attachment(i.topology_mask), np.ndarray) if i.topology_mask else None,
            ),
            notes=i.notes,
            seen=Seen(i.fingerprint),
            id=i.id,
        )
        for i in state.images
    ]
    return Project(
        entries,
        state.notes,
        state.model,
        state.topology_settings,
        state.topology_phase,
        path(state.study_folder) if state.study_folder else None,
        [VolumeFile(path(v.source), v.voxel_nm, v.labels, v.shape) for v in state.volumes],
        state.compared,
        state.compared_axis,
    )


def _key(phase: Phase | None) -> str | None:
    return None if phase is None else phase.key


def _solid(key: str | None) -> Phase | None:
    return None if key is None else solid_named(key)
