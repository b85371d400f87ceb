"""The projects that were open lately, and the folder of those that have no name yet."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.core.settings import own_models_folder
from sofcview.files.records import read_record, write_record
from sofcview.projects.library import new_id
from sofcview.projects.project_file import SUFFIX

_REMEMBERED = 8


def unnamed_folder() -> Path:
    return own_models_folder().with_name("unsaved projects")


def new_unnamed_path() -> Path:
    return (
        unnamed_folder() / f"Unsaved work of {datetime.now():%Y-%m-%d %H.%M} {new_id()[:4]}{SUFFIX}"
    )


def is_unnamed(path: Path) -> bool:
    return path.parent == unnamed_folder().absolute()


def recent_projects() -> list[Path]:
    """The latest first, of those that are still there."""
    with suppress(InputError, TypeError):
        return [path for path in map(Path, read_record(_list_file())) if path.is_file()]
    return []


def remember(path: Path) -> None:
    # The list is a convenience; a project must open without it.
    with suppress(InputError):
        paths = dict.fromkeys([path, *recent_projects()])
        write_record([str(each) for each in paths][:_REMEMBERED], _list_file())


def _list_file() -> Path:
    return unnamed_folder().with_name("recent projects.json")
