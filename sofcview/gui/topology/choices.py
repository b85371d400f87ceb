"""What Topology and Study have in common: one set of settings, and a study's frozen scales."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from sofcview.projects.library import Project
from sofcview.topology.settings import TopologySettings

if TYPE_CHECKING:
    from sofcview.topology.study import Study


class TopologyChoices(QObject):
    changed = Signal()

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.study: Study | None = None
        # The feature that Topology picks out, in one image after another.
        self.picked: str | None = None

    @property
    def settings(self) -> TopologySettings:
        return self._project.topology_settings

    @property
    def phase(self) -> str:
        return self._project.topology_phase

    def set_settings(self, settings: TopologySettings) -> None:
        self._project.topology_settings = settings
        self.changed.emit()

    def set_phase(self, phase: str) -> None:
        self._project.topology_phase = phase
        self.changed.emit()
