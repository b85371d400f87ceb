"""The open images, and what the user has said about them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase
from sofcview.files.frames import StackError
from sofcview.microstructure.choices import VolumeChoices
from sofcview.topology.settings import Region


@dataclass(eq=False)
class Sample:
    name: str
    folder: Path | None = None
    brighter: Phase | None = None
    # Strokes on one image correct the others too.
    shares_strokes: bool = True


@dataclass(eq=False)
class Entry:
    # A file, or an image that exists only in memory.
    source: Path | Micrograph
    sample: Sample
    setup: ImageSetup = field(default_factory=ImageSetup)
    # The user's word against that of a file which names its brighter solid.
    overruling_brighter: Phase | None = None
    insisted: bool = False
    volume_choices: VolumeChoices = field(default_factory=VolumeChoices)
    # The crop and the mask, for Topology and Study.
    region: Region = field(default_factory=Region)
    mask_edits: int = 0
    # For undo and redo, the latest last.
    earlier_setups: list[ImageSetup] = field(default_factory=list)
    undone_setups: list[ImageSetup] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.source.name

    def suggested_path(self, ending: str) -> Path:
        """For an export: beside the image, and named after it."""
        return (self.sample.folder or Path.home()) / f"{Path(self.name).stem}{ending}"

    def edit(self, setup: ImageSetup) -> None:
        if setup != self.setup:
            self.earlier_setups.append(self.setup)
            self.setup, self.undone_setups = setup, []

    def undo(self) -> None:
        self.undone_setups.append(self.setup)
        self.setup = self.earlier_setups.pop()

    def redo(self) -> None:
        self.earlier_setups.append(self.setup)
        self.setup = self.undone_setups.pop()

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
