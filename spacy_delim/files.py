"""Finding files, and writing them atomically."""

import glob
import gzip
import io
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

from .errors import InputError
from .manifests import refuse_unfinished

PathLike = str | os.PathLike[str]
STDIN = "-"
_CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX")


def suffix_of(path: PathLike) -> str:
    """In lower case, and without the .gz that any file may have."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


class Source(NamedTuple):
    """A file on disk, standard input, or bytes that are held in memory."""

    path: str
    name: str  # in messages and tables
    in_folder: bool = False  # as opposed to having been asked for
    data: bytes | None = None
    limit: int = sys.maxsize  # on its size when unpacked

    @classmethod
    def of(cls, path: PathLike, in_folder: bool = False) -> "Source":
        path = os.fspath(path)
        return cls(path, "<stdin>" if path == STDIN else path, in_folder)

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    def open(self) -> AbstractContextManager[Any]:
        if self.data is not None:
            return io.BufferedReader(io.BytesIO(self.data))  # type: ignore[type-var]
        if self.path != STDIN:
            return open(self.path, "rb")
        if sys.stdin is None:
            raise InputError(self.name, None, "it is closed")
        return nullcontext(sys.stdin.buffer)


def find_files(
    source: PathLike, note: Callable[[str], None] = lambda message: None, *, whole: bool = True
) -> list[Source]:
    """Expand a file, folder or glob, in sorted order. `note` is told what is left out.

    With `whole`, the output of an unfinished run of `corpus` is refused.
    """
    name = os.fspath(source)
    matches = [name] if name == STDIN or os.path.exists(name) else sorted(_glob(name))
    if not matches:
        raise InputError(name, None, "no such file or folder")
    found: dict[str, Source] = {}
    folders: dict[str, list[str]] = {}
    for match in matches:
        in_folder = os.path.isdir(match)
        walked = dict(_walk(match, note)) if in_folder else {os.path.dirname(match): []}
        folders |= walked if match != STDIN else {}
        under = sorted(Path(folder, file) for folder, files in walked.items() for file in files)
        paths = list(map(str, under)) if in_folder else [match]
        for path in paths:
            if path != name and not os.path.isfile(path):
                note(f"{path}: left out, since it is a pipe, a device or a broken link")
            elif (
                first := found.setdefault(os.path.realpath(path), Source.of(path, in_folder))
            ).path != path:
                note(f"{path}: left out, since it is the same file as {first.path}")
    for folder in folders if whole else ():
        refuse_unfinished(folder, note)
    if not found:
        raise InputError(name, None, "the folder holds no files")
    return list(found.values())


def _walk(top: str, note: Callable[[str], None]) -> Iterator[tuple[str, list[str]]]:
    """Each folder once, through links too, with its files that are not hidden."""

    def visible(names: list[str]) -> list[str]:
        return sorted(n for n in names if not n.startswith((".", "~$")) and n not in _CLUTTER)

    def unreadable(error: OSError) -> None:
        raise InputError(error.filename, None, error.strerror or str(error))

    seen = set()
    for folder, folders, files in os.walk(top, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            note(f"{folder}: left out, since it leads to a folder that has been read")
            folders.clear()
        else:
            seen.add(real)
            folders[:] = visible(folders)
            yield folder, visible(files)


def _glob(pattern: str) -> set[str]:
    """The standard library's `**` goes round and round a loop of links."""
    parts = Path(pattern).parts
    if "**" not in parts:
        return set(glob.glob(pattern))
    head, tail = parts[: parts.index("**")], parts[parts.index("**") + 1 :]
    tops = filter(os.path.isdir, glob.glob(str(Path(*head))))
    folders = (folder for top in tops for folder, _ in _walk(top, lambda message: None))
    return {path for f in folders for path in _glob(str(Path(glob.escape(f), *tail or "*")))}


def refuse_overwriting(output: PathLike, inputs: Iterable[PathLike]) -> None:
    if os.path.isfile(output) and any(
        os.path.isfile(i) and os.path.samefile(i, output) for i in inputs
    ):
        raise InputError(os.fspath(output), None, "it is an input too; write to another file")


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a place to write a file or folder. It replaces `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(os.fspath(path), None, "it is read-only, so it is not replaced")
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield draft
        if mode is not None and draft.is_dir() == target.is_dir():
            draft.chmod(mode)
        if draft.is_dir() and target.is_dir():
            former = draft.with_suffix(".old")
            target.rename(former)
            draft.rename(target)
            shutil.rmtree(former)
        else:
            os.replace(draft, target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_write(path: PathLike, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that appears whole or not at all. Text is UTF-8, and `-` is standard output.

    A name that ends in .gz gives a gzipped file.
    """
    if os.fspath(path) == STDIN:
        yield sys.stdout.buffer if binary else sys.stdout
        return
    if os.path.isdir(path):
        raise InputError(os.fspath(path), None, "is a folder; give a file name to write to")
    options: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": ""}
    mode = "wb" if binary else "w"
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, mode, **options) as device:  # a pipe or /dev/null must not be replaced
            yield device
        return
    with atomic_path(path) as draft, open(draft, mode, **options) as stream:
        if os.path.exists(path):  # so that private text is never more readable than it was
            shutil.copymode(path, draft)
        if os.fspath(path).lower().endswith(".gz"):
            # Without a name or a time, the same content gives the same bytes.
            with gzip.GzipFile("", "wb", 6, stream if binary else stream.buffer, 0) as packed:  # type: ignore[attr-defined]
                inner: Any = packed if binary else io.TextIOWrapper(packed, **options)
                yield inner
                inner.flush()
        else:
            yield stream
        stream.flush()
        os.fsync(stream.fileno())
