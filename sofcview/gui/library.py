"""The open images, and what the user has said about them."""

from dataclasses import dataclass, field
from pathlib import Path

from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase
from sofcview.microstructure.choices import VolumeChoices
from sofcview.topology.settings import Region


@dataclass(eq=False)
class Sample:
    name: str
    folder: Path | None = None
    brighter: Phase | None = None


@dataclass(eq=False)
class Entry:
    # A file, or an image that exists only in memory.
    source: Path | Micrograph
    sample: Sample
    typed_pixel_nm: float | None = None
    # The user's word against that of a file which names its brighter solid.
    overruling_brighter: Phase | None = None
    insisted: bool = False
    volume_choices: VolumeChoices = field(default_factory=VolumeChoices)
    # The crop and the mask, for Topology and Study.
    region: Region = field(default_factory=Region)
    mask_edits: int = 0

    @property
    def name(self) -> str:
        return self.source.name

    def brighter(self, micrograph: Micrograph) -> Phase | None:
        return self.overruling_brighter or micrograph.brighter or self.sample.brighter

    def choose_brighter(self, micrograph: Micrograph | None, phase: Phase) -> None:
        if micrograph is None or micrograph.brighter is None:
            self.sample.brighter = phase
        else:
            self.overruling_brighter = phase
