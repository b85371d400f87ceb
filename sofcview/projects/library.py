"""The open images, and what the user has said about them."""

import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path

from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase
from sofcview.files.checksums import Fingerprint
from sofcview.files.frames import StackError
from sofcview.files.model_folders import DEFAULT_MODEL
from sofcview.microstructure.choices import VolumeChoices
from sofcview.topology.settings import Region, TopologySettings

Labels = tuple[tuple[str, float], ...]


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(eq=False)
class Sample:
    name: str
    folder: Path | None = None
    brighter: Phase | None = None
    # Strokes on one image correct the others too.
    shares_strokes: bool = True
    # Its images give one result together.
    is_pooled: bool = False
    notes: str = ""
    id: str = field(default_factory=new_id)


@dataclass(eq=False)
class Seen:
    """An entry and its copies share this, so that what a job learns of the file is kept."""

    fingerprint: Fingerprint | None = None


@dataclass(eq=False)
class Entry:
    # A file, or an image that exists only in the project.
    source: Path | Micrograph
    sample: Sample
    setup: ImageSetup = field(default_factory=ImageSetup)
    # The user's word against that of a file which names its brighter solid.
    overruling_brighter: Phase | None = None
    insisted: bool = False
    volume_choices: VolumeChoices = field(default_factory=VolumeChoices)
    # By phase, if it is already segmented.
    labels: Labels | None = None
    # The crop and the mask, for Topology and Study.
    region: Region = field(default_factory=Region)
    mask_edits: int = 0
    notes: str = ""
    seen: Seen = field(default_factory=Seen)
    id: str = field(default_factory=new_id)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def is_missing(self) -> bool:
        return isinstance(self.source, Path) and not self.source.is_file()

    def suggested_path(self, ending: str) -> Path:
        """For an export: beside the image, and named after it."""
        return (self.sample.folder or Path.home()) / f"{Path(self.name).stem}{ending}"

    def copy(self) -> "Entry":
        """For a job, since the user may change the entry while it runs."""
        return replace(self, sample=replace(self.sample))

    def open_stack_at_first(self, failure: BaseException) -> bool:
        """The window offers a stack's frames where the command line asks for one."""
        if is_stack := isinstance(failure, StackError) and self.setup.frame is None:
            self.setup = replace(self.setup, frame=1)
        return is_stack

    def brighter(self, micrograph: Micrograph) -> Phase | None:
        return self.overruling_brighter or micrograph.brighter or self.sample.brighter

    def choose_brighter(self, micrograph: Micrograph | None, phase: Phase) -> None:
        if micrograph is None or micrograph.brighter is None:
            self.sample.brighter = phase
        else:
            self.overruling_brighter = phase


@dataclass(frozen=True)
class VolumeFile:
    """A segmented volume, and what the user said in opening it."""

    path: Path
    voxel_nm: tuple[float, ...] | None = None
    labels: Labels | None = None
    shape: tuple[int, ...] | None = None


@dataclass(eq=False)
class Project:
    entries: list[Entry] = field(default_factory=list)
    notes: str = ""
    model: str = DEFAULT_MODEL
    topology_settings: TopologySettings = field(default_factory=TopologySettings)
    topology_phase: str = "dark"
    study_folder: Path | None = None
    volumes: list[VolumeFile] = field(default_factory=list)
    # What Compare has on each side, and its axis.
    compared: tuple[str | None, str | None] = (None, None)
    compared_axis: str = "z"

    @property
    def samples(self) -> list[Sample]:
        return list(dict.fromkeys(entry.sample for entry in self.entries))

    @property
    def listed(self) -> list[Entry]:
        """Sample by sample."""
        return [entry for sample in self.samples for entry in self.of_sample(sample)]

    def copy(self) -> "Project":
        """For a job."""
        samples = {sample: replace(sample) for sample in self.samples}
        entries = [replace(entry, sample=samples[entry.sample]) for entry in self.entries]
        return replace(self, entries=entries, volumes=[*self.volumes])

    def of_sample(self, sample: Sample) -> list[Entry]:
        return [entry for entry in self.entries if entry.sample is sample]

    def add(self, path: Path) -> Entry:
        """Or find it, if it is there already. The images of one folder start out as one sample."""
        entry = next((each for each in self.entries if each.source == path), None)
        if entry is None:
            own = (sample for sample in self.samples if sample.folder == path.parent)
            self.entries.append(
                entry := Entry(path, next(own, Sample(path.parent.name, path.parent)))
            )
        return entry
