"""From the paths that a user names to the files behind them."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO

from kb.errors import KbError

STDIN = Path("-")
MAILDIR_FOLDERS = frozenset({"cur", "new"})


@dataclass(frozen=True, slots=True)
class File:
    path: Path
    name: str  # to show, and to know it by in the next run
    lasting: bool = True  # false for what came through a pipe


@dataclass(frozen=True)
class Source:
    """One argument: a file, a pipe, or a folder with all that is below it."""

    name: str
    files: list[File]
    is_folder: bool = False


@contextmanager
def opened(paths: Iterable[Path]) -> Iterator[list[Source]]:
    """Pipes are copied to temporary files, since each source is read twice."""
    with ExitStack() as stack:
        yield [_source(path, stack) for path in paths]


def _source(path: Path, stack: ExitStack) -> Source:
    if path == STDIN:
        return _piped("standard input", sys.stdin.buffer, stack)
    if not path.exists():
        raise KbError(f"{_printable(path)}: no such file or folder")
    if path.is_dir():
        return Source(_printable(path), list(_walk(path.resolve())), is_folder=True)
    if path.is_file():
        return Source(_printable(path), [File(path, _printable(path.resolve()))])
    return _piped(_printable(path), stack.enter_context(path.open("rb")), stack)


def _piped(name: str, pipe: BinaryIO, stack: ExitStack) -> Source:
    copy = stack.enter_context(NamedTemporaryFile(prefix="condor-kb-"))  # noqa: SIM115
    shutil.copyfileobj(pipe, copy)
    copy.flush()
    return Source(name, [File(Path(copy.name), name, lasting=False)])


def _walk(top: Path) -> Iterator[File]:
    """Passes over hidden files, mail that a Maildir is still receiving, and loops of links."""
    folders, seen = [top], set()
    while folders:
        folder = folders.pop()
        if folder.resolve() in seen:
            continue
        seen.add(folder.resolve())
        children = sorted(folder.iterdir())
        is_maildir = any(child.name in MAILDIR_FOLDERS for child in children)
        for child in children:
            hidden = child.name.startswith(".")
            if child.is_file() and not hidden:
                yield File(child, _printable(child))
            # Maildir++ hides its subfolders.
            elif child.is_dir() and (child.name != "tmp" if is_maildir else not hidden):
                folders.append(child)


def _printable(path: Path) -> str:
    return str(path) if str(path).isprintable() else repr(str(path))
