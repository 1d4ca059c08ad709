"""Cutting text of any length into pieces of bounded size."""

import re
from collections.abc import Generator, Iterable, Iterator

PIECE = 20_000  # characters
_LONGEST_PIECE = 200_000
# Places to cut, best first: after a blank line that follows a stop, since others may just space the
# lines; after any blank line; after a plain sentence end; after any space.
_PARAGRAPH_END = re.compile(r"[.!?…。！？][\"'”’)]?[^\S\n]*\n[^\S\n]*\n(?!\s{0,99}[a-z])")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_SENTENCE_END = re.compile(r"(?<=[a-z]{4}[.!?])\s{1,9}(?=[A-Z][a-z])|(?<=[。！？])(?=\w)")
_SPACE = re.compile(r"\s(?=\S)|(?<=\s{9})\s")
_WORD = re.compile(r"\S")


def pieces(parts: Iterable[str]) -> Iterator[str]:
    """The same text, cut between paragraphs wherever it can be."""
    held: list[str] = []
    size, due = 0, 2 * PIECE
    for part in parts:
        held.append(part)
        size += len(part)
        if size >= due:
            rest = yield from _cut("".join(held), longer_than=0)
            held, size = [rest], len(rest)
            due = size + max(size, PIECE)
    if rest := (yield from _cut("".join(held), longer_than=_LONGEST_PIECE)):
        yield rest


def _cut(text: str, longer_than: int) -> Generator[str, None, str]:
    """Yield pieces, and return what is left."""
    start = 0
    while len(text) - start > longer_than and (cut := _find_cut(text, start)):
        yield text[start:cut]
        start = cut
    return text[start:]


def _find_cut(text: str, start: int) -> int | None:
    limit = start + _LONGEST_PIECE
    blank = _PARAGRAPH_END.search(text, start + PIECE, limit)
    if not blank and len(text) > start + 2 * PIECE:
        blank = _BLANK_LINE.search(text, start + PIECE, limit)
    if blank and (word := _WORD.search(text, blank.end(), limit)):
        return word.start()
    if len(text) <= limit:
        return None
    found = blank or _SENTENCE_END.search(text, start + PIECE, limit)
    found = found or _SPACE.search(text, start + PIECE)
    return found.end() if found else None
