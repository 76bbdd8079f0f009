"""Outputs appear whole or not at all, and never replace an input."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from paleogp.errors import InputError, PaleoGPError

_expected: ContextVar[tuple[Path, ...]] = ContextVar("expected", default=())


@contextmanager
def expecting(paths: Iterable[Path]) -> Iterator[None]:
    """Announce the outputs that will be written, so that a job can refuse one before its long work."""
    token = _expected.set(tuple(paths))
    try:
        yield
    finally:
        _expected.reset(token)


def expected(suffix: str) -> list[Path]:
    """The announced outputs with this extension."""
    return [path for path in _expected.get() if path.suffix.lower() == suffix]


def check_output(path: Path, formats: Collection[str], inputs: Iterable[Path] = ()) -> None:
    """Raise InputError if `path` could not be written, or must not be."""
    if path.suffix.lower() not in formats:
        raise InputError(f"{path}: the extension picks the format; use one of {', '.join(formats)}")
    try:
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}; create it first")
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a file; name a file to write")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"{path}: this is an input, and would be lost; choose another name for the output")
        if not os.access(path.resolve().parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise InputError(f"{path}: no permission to write there")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def check_folder(folder: Path) -> None:
    """Raise InputError if `folder` is not one that can be written to, or made."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{folder}: {nearest} is a file; name a folder for the outputs")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{folder}: no permission to write there")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch file to write, which becomes `path` only if the block ends well."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".paleogp-", dir=target.parent) as folder:
            scratch = Path(folder, path.name)
            yield scratch
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise PaleoGPError(f"{path}: could not be written: {cause}") from None
