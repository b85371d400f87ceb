"""Opening files with one clear message for each failure, and writing them whole or not at all."""

import logging
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sofcview.core.errors import InputError

StrPath = str | os.PathLike[str]

# Damage is reported once, by `reading`.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong while decoding `path` into an `InputError` that names it."""
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file.")
        if path.stat().st_size == 0:
            raise InputError("the file is empty.")
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except PermissionError:
        raise InputError(f"{path}: no permission to read it.") from None
    except MemoryError:
        raise
    # Decoders answer damaged bytes with almost any exception.
    except Exception as error:
        raise InputError(f"{path}: the file is truncated or damaged ({error}).") from error


def require_writable(path: Path, overwrite: bool) -> None:
    """Fail before the work rather than after it."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder, not a file.")
    if path.exists() and not overwrite:
        raise InputError(f"{path}: already exists, and is replaced only with --overwrite.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path}: {folder} is not a folder that can be written to.")


def require_not_source(path: Path, sources: Iterable[Path]) -> None:
    """Not even `--overwrite` may cost the user an input."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"{path}: this is an input, which is never replaced; write elsewhere.")


@contextmanager
def writing(path: Path, overwrite: bool) -> Iterator[Path]:
    """A temporary path with the same suffix, which becomes `path` once it is complete."""
    require_writable(path, overwrite)
    partial = path.with_name(f".partial-{secrets.token_hex(4)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from error
    finally:
        partial.unlink(missing_ok=True)
