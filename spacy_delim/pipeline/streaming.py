"""Parsing lines of text, of any amount, in flat memory."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.gold import one_sentence
from ..doc.view import DocView
from ..trees.tree import Tree, leaves

_PIECE = 20_000  # characters
_LONGEST_PIECE = 200_000
# Places to cut, best first: a blank line, a plain sentence end, any space.
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*(?=\S)")
_SENTENCE_END = re.compile(r"(?<=[a-z]{4}[.!?])\s+(?=[A-Z][a-z])|(?<=[。！？])(?=\w)")
_SPACE = re.compile(r"(?<=\S)\s+(?=\S)")
_BATCH = 1000


class Parsed(NamedTuple):
    """A sentence. The offsets of its words count from the start of the text or line."""

    tree: Tree | None
    text: str
    confidence: float | None

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "brackets": "" if self.tree is None else str(self.tree),
            "confidence": self.confidence and round(self.confidence, 4),
            "tree": self.tree and self.tree.to_dict(),
        }


def pieces(parts: Iterable[str]) -> Iterator[str]:
    """The same text, cut into pieces of bounded size, between paragraphs wherever it can be."""
    held: list[str] = []
    size, due = 0, 2 * _PIECE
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
        due = size + max(size, _PIECE)
    if size:
        yield "".join(held)


def _find_cut(text: str, start: int) -> int | None:
    limit = start + _LONGEST_PIECE
    found = _BLANK_LINE.search(text, start + _PIECE, limit)
    if not found and len(text) > limit:
        found = _SENTENCE_END.search(text, start + _PIECE, limit) or _SPACE.search(
            text, start + _PIECE
        )
    return found.end() if found else None


def sentences_in(doc: Doc, first_token: int = 0, first_character: int = 0) -> Iterator[Parsed]:
    text = doc.text
    for sentence in DocView(doc).sentences:
        if sentence.tree is not None:
            words = leaves(sentence.tree)
            places = [word._place or (0, 0) for word in words]
            for word, (token, character) in zip(words, places):
                word._place = (first_token + token, first_character + character)
            own_text = text[places[0][1] : places[-1][1] + len(words[-1].word or "")]
            confidence = sentence.parse.confidence
            yield Parsed(sentence.tree, own_text, confidence.sentence if confidence else None)


def parse_text(nlp: Language, parts: Iterable[str]) -> Iterator[Parsed]:
    n_tokens = n_characters = 0
    for doc in nlp.pipe(pieces(parts), batch_size=4):
        yield from sentences_in(doc, n_tokens, n_characters)
        n_tokens += len(doc)
        n_characters += doc[-1].idx + len(doc[-1].text_with_ws)


def parse_lines(
    nlp: Language, lines: Iterable[str], *, tokenized: bool, batch_size: int = _BATCH
) -> Iterator[Parsed]:
    """Exactly one sentence for each line. A blank line has no tree."""
    docs = (
        Doc(nlp.vocab, words=line.split()) if tokenized else nlp.make_doc(line) for line in lines
    )
    for doc in nlp.pipe(map(one_sentence, docs), batch_size=batch_size):
        yield next(sentences_in(doc), Parsed(None, "", None))
