"""Finding, decoding and atomically writing files."""

import codecs
import glob
import gzip
import io
import json
import os
import re
import shutil
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from .errors import DelimError, InputError

PathLike = str | os.PathLike[str]
STDIN = "-"

# No decoder yields a lone surrogate, so one can stand for bytes that failed to decode. That lets
# the error name its line, and lets a caller go on with the other lines.
_UNDECODABLE = "\udcff"
_MARK_UNDECODABLE = "spacy_delim.mark"
codecs.register_error(_MARK_UNDECODABLE, lambda error: (_UNDECODABLE, error.end))  # type: ignore[attr-defined]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SNIFF_BYTES = 512
_NOT_IN_LINE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


def find_files(source: PathLike) -> list[tuple[str, bool]]:
    """Expand a file, folder or glob to sorted paths, each with whether it came from a folder."""
    name = os.fspath(source)
    matches = [name] if name == STDIN or os.path.exists(name) else glob.glob(name, recursive=True)
    if not matches:
        raise InputError(name, None, "no such file or folder")
    found: dict[str, bool] = {}
    for match in sorted(matches):
        if not os.path.isdir(match):
            found[match] = False
            continue
        for path in sorted(Path(match).rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(match).parts)
            if not hidden and not path.is_dir():
                found.setdefault(str(path), True)
    if not found:
        raise InputError(name, None, "the folder holds no files")
    return list(found.items())


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def read_lines(path: str, encoding: str | None = None) -> Iterator[str]:
    """Yield lines without their ends. Check each with `decoding_fault` before you use it."""
    if encoding is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise DelimError(f"unknown encoding {encoding!r}") from None
    try:
        with ExitStack() as stack:
            stream: Any = (
                sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            )
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = stack.enter_context(gzip.open(stream))
            chosen = _choose_encoding(stream.peek(_SNIFF_BYTES)[:_SNIFF_BYTES], encoding)
            text = io.TextIOWrapper(stream, chosen, errors=_MARK_UNDECODABLE)
            stack.callback(lambda: text.closed or text.detach())
            for line in text:
                # Files joined with `cat` keep a byte-order mark at each seam.
                yield line.removesuffix("\n").removeprefix("\ufeff")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(display_name(path), None, f"damaged gzip file: {error}") from None
    except UnicodeError as error:
        raise InputError(display_name(path), 1, f"wrong encoding: {error}") from None
    except OSError as error:
        raise InputError(display_name(path), None, error.strerror or str(error)) from None


def decoding_fault(line: str, encoding: str | None) -> str | None:
    """The cause to report if a line from `read_lines` held bytes that did not decode."""
    if _UNDECODABLE not in line:
        return None
    return (
        f"the text is not valid {encoding or 'UTF-8'}; "
        "give the file's encoding, as in --encoding cp1252 or latin-1"
    )


def checked_lines(lines: Iterable[str], path: str, encoding: str | None) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if fault := decoding_fault(line, encoding):
            raise InputError(display_name(path), number, fault)
        yield line


def json_line(record: Any) -> str:
    """JSON that is one line to every reader, and that UTF-8 can encode."""
    text = json.dumps(record, ensure_ascii=False)
    return text if text.isascii() else _NOT_IN_LINE.sub(lambda m: json.dumps(m[0])[1:-1], text)


def _choose_encoding(head: bytes, requested: str | None) -> str:
    for mark, name in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return name
    if requested is not None:
        return requested
    # UTF-16 without a mark: in mostly Latin text, every other byte is zero.
    for name, pair in (("utf-16-le", rb"[^\0]\0"), ("utf-16-be", rb"\0[^\0]")):
        units = [head[i : i + 2] for i in range(0, len(head) - 1, 2)]
        if len(units) > 1 and sum(bool(re.fullmatch(pair, u)) for u in units) > len(units) * 0.6:
            return name
    return "utf-8"


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a place to write a file or folder. It replaces `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield draft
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
    """Open a file that appears whole or not at all. Text is UTF-8, and `-` is standard output."""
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
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
