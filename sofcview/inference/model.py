"""What every trained model offers. On disk it is a folder of ONNX and JSON files."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sofcview.core.estimate import Notice
from sofcview.core.phases import Phase
from sofcview.inference.networks import Networks
from sofcview.inference.posterior import Posterior
from sofcview.inference.section import Section
from sofcview.microstructure.excursion_model import Parameters


@dataclass(frozen=True)
class Square:
    """A cutout's place in the image's own pixels, and its network if only one saw it."""

    left: float
    top: float
    side: float
    member: int = 0


@dataclass(frozen=True)
class Reading:
    """What a model makes of one section."""

    posterior: Posterior
    # The pixel size at which it looked.
    seen_nm: float
    squares: list[Square]
    # What each square says on its own. Only the window asks.
    answers: Callable[[], list[Parameters]]


class Model(ABC):
    def __init__(self, folder: Path, record: dict[str, Any]) -> None:
        self.folder, self.name, self.record = folder, folder.name, record
        self.networks = Networks(folder)

    @property
    def mapper(self) -> "Model":
        """The model whose networks draw the phase map."""
        return self

    def objections(self, section: Section, brighter: Phase) -> list[Notice]:
        """Reasons of its own to give no numbers unless the user insists."""
        return []

    def read_pores(self, section: Section) -> Reading:
        """For an image whose solids cannot be told apart."""
        return self.mapper.read_pores(section)

    @abstractmethod
    def read(self, section: Section, brighter: Phase) -> Reading: ...
