"""A tree's words as running text."""

import re
from collections.abc import Sequence

import regex

from .tree import Tree, leaves

_CLOSES_UP = re.compile(r"[,.;:!?%)\]}”’]+|n['’]t|['’](s|re|ve|ll|d|m)?", re.IGNORECASE)
_OPENS = re.compile(r"[(\[{$“‘#]")
# The scripts that are written without spaces, and their punctuation.
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\u3000-\u30ff\uff00-\uff65]"
)


def touch(before: Tree, word: Tree) -> bool:
    """Whether these tagged words are typed with no space between them."""
    return bool(
        UNSPACED.search((before.word or "")[-1:] + (word.word or "")[:1])
        or _OPENS.fullmatch(before.word or "")
        or (_CLOSES_UP.fullmatch(word.word or "") and word.label != "``")
        or before.label in ("``", "HYPH")
        or word.label in ("''", "HYPH")
    )


def gaps_of(words: Sequence[Tree]) -> list[str]:
    """The whitespace before each word but the first: as it was written, where that is known."""
    return [
        ("" if touch(before, word) else " ") if word._gap is None else word._gap
        for before, word in zip(words, words[1:])
    ]


def text_of(words: Sequence[Tree]) -> str:
    return "".join(gap + (word.word or "") for gap, word in zip(["", *gaps_of(words)], words))


def runs_into(tree: Tree, following: Tree) -> bool:
    """Whether two sentences of one text were written with no space between them."""
    last, first = leaves(tree)[-1], leaves(following)[0]
    if last._place is None or first._place is None:
        return False
    return last._place[1] + len(last.word or "") == first._place[1]
