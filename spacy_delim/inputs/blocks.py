"""A document, whatever carried it: its text, and which stretches of that are not running prose."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .prose import is_prose

PROSE, LIST, HEADING, TABLE, CODE, NOTE = "prose", "list", "heading", "table", "code", "note"
# No part of an essay's measures, each with its name in a message.
ASIDE = {HEADING: "headings", TABLE: "tables", CODE: "code", NOTE: "notes"}

_STOP = re.compile(r"[.!?…。！？][\"'”’“»)\]」』）]{0,3}$")
_NOTE_NUMBER = re.compile(r"[\[(]?[\d*†‡][-–,\d*†‡ ]*[\])]?")
_ENDS_IN_BASE = re.compile(r"(?<![^\W\d])([a-zA-Z]|[ckm]m|ft|\d{1,3}|\d[.,]\d+)$")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PARAGRAPH_WORDS = 25


class Block(NamedTuple):
    start: int
    end: int
    kind: str


class Document(NamedTuple):
    text: str
    blocks: Sequence[Block]  # in order. All else is prose.

    @property
    def prose(self) -> str:
        aside = [at for block in self.blocks if block.kind in ASIDE for at in block[:2]]
        return "".join(self.text[a:b] for a, b in zip([0, *aside[1::2]], [*aside[::2], None]))


class Builder:
    """Takes a document's text bit by bit, and puts a blank line between its paragraphs."""

    def __init__(self) -> None:
        self._paragraphs: list[tuple[str, str]] = []
        self._parts: list[str] = []
        self._raised: list[str] = []

    def add(self, text: str, *, raised: bool = False) -> None:
        if text and raised:
            self._raised.append(text)
        elif text:
            self._settle(text)
            self._parts.append(text)

    def _settle(self, following: str) -> None:
        """A raised number is an exponent or else a note's. Raised letters are as in "1st"."""
        if not self._raised:
            return
        text, self._raised = "".join(self._raised), []
        number, before = text.strip(), "".join(self._parts[-12:])[-12:]
        if _NOTE_NUMBER.fullmatch(number):
            is_power = number.isdecimal() and _ENDS_IN_BASE.search(before)
            is_isotope = before[-1:].isspace() and following[:1].isalpha()
            gap = " " * following[:1].isalnum()
            text = text.replace(
                number, number.translate(_RAISED) if is_power or is_isotope else gap
            )
        self._parts.append(text)

    def end(self, kind: str) -> None:
        self._settle("")
        if text := "".join(self._parts).strip():
            self._paragraphs.append((kind, text))
        self._parts = []

    @property
    def is_begun(self) -> bool:
        return bool(self._parts)

    def extend(self, other: "Builder") -> None:
        self._paragraphs += other._paragraphs

    def document(self, separator: str = "\n\n") -> Document:
        blocks, start = [], 0
        for kind, text in _unframed(self._paragraphs):
            if kind != PROSE:
                blocks.append(Block(start, start + len(text), kind))
            start += len(text) + len(separator)
        return Document(separator.join(text for _, text in self._paragraphs), blocks)


def ends_sentence(text: str) -> bool:
    return bool(_STOP.search(text[-4:]))


def _unframed(paragraphs: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The essay itself may stand in a worksheet's table, or have the style of a heading or code."""
    outside = sum(len(text) for kind, text in paragraphs if kind not in ASIDE)
    sentences = {p for p in paragraphs if p[0] in (TABLE, HEADING) and ends_sentence(p[1])}
    inside = sum(len(text) for _, text in sentences if len(text.split()) >= _PARAGRAPH_WORDS)
    code = "\n".join(text for kind, text in paragraphs if kind == CODE)
    is_typed = not outside and ends_sentence(code) and is_prose(code)
    for kind, text in paragraphs:
        is_framed = (kind, text) in sentences and (inside > outside or not outside)
        is_title = kind == HEADING and len(text.split()) < _PARAGRAPH_WORDS and text[-1] != "."
        yield PROSE if is_framed and not is_title or kind == CODE and is_typed else kind, text
