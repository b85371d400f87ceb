"""Undo and redo for all that the user says: a project's states, put back onto the same objects."""

from dataclasses import dataclass, field
from typing import Any

from sofcview.projects.library import Entry, Project, Sample

_MOST_STEPS = 200
# What is open, as against what was said of it.
_NOT_UNDONE = {"study_folder", "volumes", "compared", "compared_axis"}


@dataclass(frozen=True)
class _State:
    # What tells two states apart.
    key: list[tuple]
    values: list[tuple[Project | Sample | Entry, dict[str, Any]]] = field(compare=False)

    @classmethod
    def of(cls, project: Project) -> "_State":
        values: list[tuple[Any, dict[str, Any]]] = []
        owners: list[Project | Sample | Entry] = [project, *project.samples, *project.entries]
        for each in owners:
            own = {name: value for name, value in vars(each).items() if name not in _NOT_UNDONE}
            values.append(
                (each, own | {"entries": tuple(project.entries)} if each is project else own)
            )
        # A mask that was only read from beside its image is no edit.
        key = [
            tuple(v.crop if name == "region" else v for name, v in own.items()) for _, own in values
        ]
        return cls(key, values)

    def restore(self) -> None:
        for each, own in self.values:
            vars(each).update(own)
            if isinstance(each, Project):
                each.entries = list(each.entries)


class History:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._now = _State.of(project)
        self._earlier: list[_State] = []
        self._undone: list[_State] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def note(self) -> bool:
        """Whatever has changed since the last call becomes one step. True if anything has."""
        before, self._now = self._now, _State.of(self._project)
        if has_changed := self._now != before:
            self._earlier, self._undone = [*self._earlier, before][-_MOST_STEPS:], []
        return has_changed

    def undo(self) -> list[Entry]:
        """Gives the entries that this changed or brought back."""
        self.note()
        return self._step(self._earlier, self._undone)

    def redo(self) -> list[Entry]:
        self.note()
        return self._step(self._undone, self._earlier)

    def _step(self, source: list[_State], target: list[_State]) -> list[Entry]:
        if not source:
            return []
        target.append(left := self._now)
        self._now = source.pop()
        self._now.restore()
        was = {each: key for (each, _), key in zip(left.values, left.key, strict=True)}
        pairs = zip(self._now.values, self._now.key, strict=True)
        changed = {each for (each, _), key in pairs if was.get(each) != key}
        return [e for e in self._project.entries if e in changed or e.sample in changed]
