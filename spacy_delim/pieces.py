"""Cutting text of any length into pieces of bounded size."""

import re
from collections.abc import Iterable, Iterator

PIECE = 20_000  # characters
_LONGEST_PIECE = 200_000
# Places to cut, best first: after a blank line, after a plain sentence end, after any space.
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
        if size < due:
            continue
        text, start = "".join(held), 0
        while cut := _find_cut(text, start):
            yield text[start:cut]
            start = cut
        held, size = [text[start:]], len(text) - start
        due = size + max(size, PIECE)
    text, start = "".join(held), 0
    while len(text) - start > _LONGEST_PIECE and (cut := _find_cut(text, start)):
        yield text[start:cut]
        start = cut
    if text[start:]:
        yield text[start:]


def _find_cut(text: str, start: int) -> int | None:
    limit = start + _LONGEST_PIECE
    blank = _BLANK_LINE.search(text, start + PIECE, limit)
    if blank and (word := _WORD.search(text, blank.end(), limit)):
        return word.start()
    if len(text) <= limit:
        return None
    found = blank or _SENTENCE_END.search(text, start + PIECE, limit)
    found = found or _SPACE.search(text, start + PIECE)
    return found.end() if found else None
