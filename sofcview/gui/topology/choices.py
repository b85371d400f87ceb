"""What Topology and Study have in common: one set of settings, and a study's frozen scales."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from sofcview.topology.settings import TopologySettings

if TYPE_CHECKING:
    from sofcview.topology.study import Study


class TopologyChoices(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.settings = TopologySettings()
        self.phase = "dark"
        self.study: Study | None = None

    def set_settings(self, settings: TopologySettings) -> None:
        self.settings = settings
        self.changed.emit()

    def set_phase(self, phase: str) -> None:
        self.phase = phase
        self.changed.emit()
