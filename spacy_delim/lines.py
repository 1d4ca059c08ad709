"""From bytes to lines of text, a block at a time."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from charset_normalizer import from_bytes

from .errors import CutShortError, DelimError, InputError
from .files import Source

MAX_LINE_CHARACTERS = 100_000_000
_BLOCK = 1 << 18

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
                stream = io.BufferedReader(stack.enter_context(gzip.open(stream)), _BLOCK)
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
    held: list[str] = []
    size, total, number = 0, 0, 1
    for text in _decoded(stream, encoding):
        total, (*lines, rest) = total + len(text), text.split("\n")
        if total > source.limit:
            raise InputError(source.name, None, f"it holds over {source.limit:,} characters")
        if lines:
            lines[0], held, size = "".join([*held, lines[0]]), [], 0
        # Files joined with `cat` keep a byte-order mark at each seam.
        yield from (line.removeprefix("\ufeff") for line in lines)
        held.append(rest)
        size, number = size + len(rest), number + len(lines)
        if size > MAX_LINE_CHARACTERS:
            cause = f"the line is longer than {MAX_LINE_CHARACTERS:,} characters"
            raise CutShortError(source.name, number, cause)
    if last := "".join(held).removeprefix("\ufeff"):
        yield last


def _decoded(stream: Any, encoding: str | None) -> Iterator[str]:
    """The first block that is more than ASCII settles the encoding."""
    if encoding is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise DelimError(f"unknown encoding {encoding!r}") from None
    line_ends, decoder = io.IncrementalNewlineDecoder(None, translate=True), None
    while block := stream.read1(_BLOCK):
        if decoder is None and (encoding or not block.isascii() or 0 in block):
            while not block.endswith(b"\n") and block[-1] > 127 or len(block) % 4 and 0 in block:
                if not (more := stream.read(1)) or len(block := block + more) > 2 * _BLOCK:
                    break  # otherwise, read on to the end of a character
            decoder = codecs.getincrementaldecoder(_encoding_of(block, encoding))(_MARK_UNDECODABLE)
        yield line_ends.decode(decoder.decode(block) if decoder else block.decode("ascii"))
    yield line_ends.decode(decoder.decode(b"", True) if decoder else "", True)


def _encoding_of(block: bytes, given: str | None) -> str:
    # Offered more, the library takes short English for Big5, or for UTF-16 without a mark.
    choices = ["utf_8", "utf_16", "utf_32", "cp1252"] + ["utf_16_le", "utf_16_be"] * (0 in block)
    fits = from_bytes(block, cp_isolation=choices, threshold=1e9, preemptive_behaviour=False)
    # The library may rank cp1252 above valid UTF-8, which text in cp1252 all but never is.
    is_utf_8 = any(fit.encoding == "utf_8" for fit in fits)
    found = next((fit for fit in fits if not is_utf_8 or fit.encoding != "cp1252"), None)
    return found.encoding if found and (found.bom or not given) else given or "utf_8"


def decoding_fault(line: str, encoding: str | None) -> str | None:
    """The cause to report if a line from `read_lines` held bytes that did not decode."""
    if _UNDECODABLE not in line:
        return None
    if encoding:
        return f"the text is not valid {encoding}"
    return "the text is not Unicode or cp1252 throughout; give its encoding with --encoding"


def checked_lines(lines: Iterable[str], name: str, encoding: str | None) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if fault := decoding_fault(line, encoding):
            raise InputError(name, number, fault)
        yield line
