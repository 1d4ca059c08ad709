"""From bytes to lines of text, a block at a time."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from charset_normalizer import from_bytes

from .errors import CutShortError, DelimError, EncodingError, InputError
from .files import Source

MAX_LINE_CHARACTERS = 100_000_000
_BLOCK = 1 << 24  # bytes whose encoding is judged together
_LINE_END = re.compile(r"\r{0,2}\n|\r")
_UNMARKED = ["utf_16_le", "utf_16_be"]
_UTF_8_SEQUENCE = re.compile(rb"[\xc2-\xf4](?:(?<=[\xc2-\xd1])|[\x80-\xbf])[\x80-\xbf]")
_UNKNOWN = (
    "it is binary, or text that is not Unicode or cp1252 throughout; give its encoding with "
    "--encoding, which also names the line of a stray byte"
)

# No decoder yields a lone surrogate, so one can stand for bytes that failed to decode. That lets
# the error name its line, and lets a caller go on with the other lines.
_UNDECODABLE = "\udcff"
_MARK_UNDECODABLE = "spacy_delim.mark"
codecs.register_error(_MARK_UNDECODABLE, lambda error: (_UNDECODABLE, error.end))  # type: ignore[attr-defined]


@contextmanager
def opened(source: Source) -> Iterator[Any]:
    """A buffered stream of the bytes, unpacked if they are gzipped."""
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(source.open())
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = io.BufferedReader(stack.enter_context(gzip.open(stream)))
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise CutShortError(source.name, None, f"damaged gzip file: {error}") from None
    except UnicodeError as error:
        raise InputError(source.name, 1, f"wrong encoding: {error}") from None
    except OSError as error:
        raise CutShortError(source.name, None, error.strerror or str(error)) from None


def read_lines(source: Source, encoding: str | None = None) -> Iterator[str]:
    """Yield lines without their ends. Check each with `decoding_fault` before you use it."""
    with opened(source) as stream:
        yield from lines_of(stream, source, encoding)


def lines_of(stream: Any, source: Source, encoding: str | None) -> Iterator[str]:
    decode, held, total, number = _decoder(encoding), "", 0, 1
    # What is typed is answered line by line.
    size = 0 if stream.isatty() else min(_BLOCK, source.limit)
    while block := stream.read(size) + stream.readline(MAX_LINE_CHARACTERS):
        if (total := total + len(block)) > source.limit:
            raise InputError(source.name, None, f"it holds over {source.limit:,} bytes")
        if len(held) + len(block) - block.rfind(b"\n") > MAX_LINE_CHARACTERS:
            cause = f"the line is longer than {MAX_LINE_CHARACTERS:,} bytes"
            raise CutShortError(source.name, number, cause)
        if (text := decode(block)) is None:
            raise EncodingError(source.name, number if number > 1 else None, _UNKNOWN)
        whole, end, held = (held + text).rpartition("\n")
        *lines, _ = split_lines(whole + end)
        number += len(lines)
        yield from lines
    if held := held + (decode(b"") or ""):
        yield from split_lines(held.removesuffix("\r"))


def split_lines(text: str) -> list[str]:
    """CR CR LF is one line end: Windows makes it of a CR LF that is written as text."""
    lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
    # Files joined with `cat` keep a byte-order mark at each seam.
    return [line.removeprefix("\ufeff") for line in lines] if "\ufeff" in text else lines


def _decoder(encoding: str | None) -> Callable[[bytes], str | None]:
    if encoding is None:
        return _detected
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise DelimError(f"unknown encoding {encoding!r}") from None
    decoder = codecs.getincrementaldecoder(encoding)(_MARK_UNDECODABLE)
    return lambda block: decoder.decode(block, final=not block)


def _detected(block: bytes) -> str | None:
    # The library ranks cp1252 above the UTF-8 of "5 µm.", and takes a stray byte for cp1252.
    legacy = ["cp1252"] * (not _UTF_8_SEQUENCE.search(block)) + _UNMARKED * (0 in block)
    fit = from_bytes(
        block,
        # Offered more, the library takes short English for Big5, or for UTF-16 without a mark.
        # Only with ASCII among them does it stop at UTF-8 that looks sound.
        cp_isolation=["ascii", "utf_8", "utf_16", "utf_32", *legacy],
        chunk_size=len(block),
        language_threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    return None if fit is None else str(fit)


def decoding_fault(line: str, encoding: str | None) -> str | None:
    """The cause to report if a line from `read_lines` held bytes that did not decode."""
    return f"the text is not valid {encoding}" if _UNDECODABLE in line else None


def checked_lines(lines: Iterable[str], name: str, encoding: str | None) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if fault := decoding_fault(line, encoding):
            raise InputError(name, number, fault)
        yield line
