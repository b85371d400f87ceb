"""A project on disk: an SQLite database, each write to which happens whole or not at all."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Lock
from urllib.parse import quote

from sofcview.core.errors import InputError
from sofcview.core.version import __version__
from sofcview.files.access import reading, writing
from sofcview.projects.encoding import decode, encode
from sofcview.projects.library import Project
from sofcview.projects.result import Analysis, Pictures, Result
from sofcview.projects.state import decode_state, encode_state

SUFFIX = ".sofc"
FORMAT = 1
# "SOFC"
_APPLICATION_ID = 0x534F4643
# For each image or sample, so that undoing an edit brings its result back at once.
_KEPT_RESULTS = 3
_BUSY_S = 30
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE states (
    number INTEGER PRIMARY KEY AUTOINCREMENT, is_saved INTEGER, time TEXT, version TEXT, state BLOB
);
CREATE TABLE attachments (name TEXT PRIMARY KEY, content BLOB);
CREATE TABLE results (
    owner TEXT, key TEXT, failure TEXT, result BLOB, pictures BLOB, UNIQUE (owner, key)
);
CREATE TABLE records (name TEXT PRIMARY KEY, key TEXT, content BLOB);
"""

# A failure is kept as its message.
ResultOrFailure = Result | str


@dataclass(frozen=True)
class Loaded:
    project: Project
    # When it was autosaved, if that was after the last save.
    recovered: datetime | None


class ProjectFile:
    """Any thread may use it. Results are written as they are found, whatever is saved or not."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._lock = Lock()
        # The state that this program last read or wrote.
        self._number = 0
        self.is_autosaved = False
        with reading(self.path), self._connected() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError("this is not a sofcview project.")
            if (format_number := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
                raise InputError(
                    f"this project is in format {format_number}, and sofcview {__version__} reads "
                    f"format {FORMAT}. Open it with a newer sofcview."
                )
            # By owner and key, the oldest first.
            self._outcomes: dict[str, dict[str, ResultOrFailure]] = {}
            query = "SELECT owner, key, failure, result FROM results ORDER BY rowid"
            for owner, key, failure, result in db.execute(query):
                self._outcomes.setdefault(owner, {})[key] = failure or decode(result, Result)

    @classmethod
    def create(cls, path: Path, project: Project, overwrite: bool = False) -> "ProjectFile":
        number = _write_new(path, project, overwrite, lambda db: db.executescript(_SCHEMA))
        made = cls(path)
        made._number = number
        return made

    def save_as(self, path: Path, project: Project, overwrite: bool = False) -> None:
        """From now on it is that file, with all the results. The old one stays as it is."""

        def copy(target: sqlite3.Connection) -> None:
            # If the old file is gone, what the user said can still be saved.
            if not self.path.exists():
                target.executescript(_SCHEMA)
                self._outcomes.clear()
                return
            with self._connected() as own:
                own.backup(target)

        with self._lock:
            self._number = _write_new(path, project, overwrite, copy)
            self.path, self.is_autosaved = path.absolute(), False

    def load(self, last_saved: bool = False) -> Loaded:
        """The newest state, or with `last_saved` the one that the user last saved."""
        with reading(self.path), self._connected() as db:
            query = "SELECT number, is_saved, time, state FROM states ORDER BY number DESC"
            states = db.execute(query).fetchall()
            _, is_saved, time, state = next(s for s in states if s[1] or not last_saved)
            self._number, self.is_autosaved = states[0][0], not states[0][1]

            def attachment(name: str) -> bytes:
                return db.execute(
                    "SELECT content FROM attachments WHERE name = ?", [name]
                ).fetchone()[0]

            project = decode_state(state, self.path.parent, attachment)
        return Loaded(project, None if is_saved else datetime.fromisoformat(time))

    def save(self, project: Project, is_autosave: bool = False) -> None:
        """An autosave keeps the last save beside it."""
        with self._changing() as db:
            if db.execute("SELECT max(number) FROM states").fetchone()[0] != self._number:
                raise InputError(
                    f"{self.path}: another window or command has changed this project. Save yours "
                    "under another name, or open it again."
                )
            number = _write_state(db, project, self.path.parent, not is_autosave)
        self._number, self.is_autosaved = number, is_autosave

    def outcome(self, owner: str, key: str) -> ResultOrFailure | None:
        return self._outcomes.get(owner, {}).get(key)

    def last_result(self, owner: str) -> Result | None:
        outcomes = reversed(list(self._outcomes.get(owner, {}).values()))
        return next((each for each in outcomes if isinstance(each, Result)), None)

    def pictures(self, owner: str, key: str) -> Pictures:
        with reading(self.path), self._connected() as db:
            row = db.execute(
                "SELECT pictures FROM results WHERE owner = ? AND key = ?", [owner, key]
            ).fetchone()
            if row is None:
                raise InputError("that result has been replaced by a newer one.")
            return decode(row[0], Pictures)

    def keep(self, owner: str, key: str, found: Analysis | str) -> None:
        """A result, or the message of a failure. Neither replaces a result that went further."""
        outcome = found if isinstance(found, str) else found.result
        stored: tuple = (found, None, None)
        if isinstance(found, Analysis):
            stored = (None, encode(found.result), encode(found.pictures))
        with self._lock:
            known = self.outcome(owner, key)
            if isinstance(known, Result) and (
                not isinstance(outcome, Result) or outcome.level < known.level
            ):
                return
            with self._changing() as db:
                db.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", [owner, key, *stored])
                newest = "SELECT rowid FROM results WHERE owner = ?1 ORDER BY rowid DESC LIMIT ?2"
                db.execute(
                    f"DELETE FROM results WHERE owner = ?1 AND rowid NOT IN ({newest})",
                    [owner, _KEPT_RESULTS],
                )
            others = [pair for pair in self._outcomes.get(owner, {}).items() if pair[0] != key]
            self._outcomes[owner] = dict([*others, (key, outcome)][-_KEPT_RESULTS:])

    def record(self, name: str, key: str) -> bytes | None:
        """Such as the last comparison, if it was made from the inputs that `key` stands for."""
        with reading(self.path), self._connected() as db:
            row = db.execute(
                "SELECT content FROM records WHERE name = ? AND key = ?", [name, key]
            ).fetchone()
        return row and row[0]

    def keep_record(self, name: str, key: str, content: bytes) -> None:
        with self._changing() as db:
            db.execute("REPLACE INTO records VALUES (?, ?, ?)", [name, key, content])

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # Without a mode, SQLite would make an empty file in place of one that was moved.
        address = f"file:{quote(os.fsencode(self.path), safe='')}?mode=rw"
        with closing(sqlite3.connect(address, _BUSY_S, uri=True)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            yield db

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with _explained(self.path), self._connected() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db


def _write_new(
    path: Path, project: Project, overwrite: bool, fill: Callable[[sqlite3.Connection], object]
) -> int:
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"{path}: a project's name ends in {SUFFIX}.")
    with writing(path, overwrite) as partial, _explained(path):
        with closing(sqlite3.connect(partial)) as db:
            db.execute("PRAGMA journal_mode = MEMORY")
            fill(db)
            with db:
                number = _write_state(db, project, path.absolute().parent, is_saved=True)
        # A journal that a crash left belongs to the old file. Reading that file uses it up.
        if path.with_name(f"{path.name}-journal").exists():
            with closing(sqlite3.connect(path)) as old:
                old.execute("PRAGMA user_version")
    return number


def _write_state(db: sqlite3.Connection, project: Project, folder: Path, is_saved: bool) -> int:
    state, attachments = encode_state(project, folder)
    stored = {name for (name,) in db.execute("SELECT name FROM attachments")}
    db.executemany(
        "INSERT INTO attachments VALUES (?, ?)",
        ((name, attachments[name]()) for name in attachments.keys() - stored),
    )
    db.execute("DELETE FROM states WHERE ? OR NOT is_saved", [is_saved])
    if is_saved:
        db.executemany("DELETE FROM attachments WHERE name = ?", zip(stored - attachments.keys()))
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    cursor = db.execute(
        "INSERT INTO states VALUES (NULL, ?, ?, ?, ?)", [is_saved, now, __version__, state]
    )
    assert cursor.lastrowid is not None
    return cursor.lastrowid


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(
            f"{path}: cannot be written ({error}). What was saved before is safe."
        ) from error
