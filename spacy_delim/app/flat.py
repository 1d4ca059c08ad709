"""A tree as tagged words and a list of phrases, in which form it is corrected and compared."""

import re
from collections import Counter
from copy import copy
from typing import NamedTuple

from ..errors import DelimError
from ..trees.tree import INDEX, Bracket, Marks, Tree, assemble, extents, leaves, post_order

Span = tuple[int, int]
_INDEX = re.compile(r"[-=](\d+)(?=[-= )]|$)")


class Phrase(NamedTuple):
    label: str
    start: int
    end: int
    functions: tuple[str, ...] = ()
    traces: Marks = ()
    confidence: float | None = None

    @property
    def bracket(self) -> Bracket:
        return self.label, self.start, self.end

    @property
    def span(self) -> Span:
        return self.start, self.end


def phrases_of(tree: Tree) -> list[Phrase]:
    """In post-order, so of two over the same words the lower comes first."""
    return [
        Phrase(node.label, start, end, node.functions, node._traces, node.confidence)
        for node, start, end in extents(tree)
        if node.children
    ]


def built(words: list[Tree], phrases: list[Phrase]) -> Tree:
    """The phrases may come in any order, except among those over the same words."""
    phrases = _without_loose_indices(sorted(phrases, key=lambda own: (own.end, -own.start)))
    tree = assemble(
        list(map(copy, words)),
        [phrase.bracket for phrase in phrases],
        [phrase.functions for phrase in phrases],
        [phrase.traces for phrase in phrases],
    )
    for node, phrase in zip((node for node in post_order(tree) if node.children), phrases):
        node.confidence = phrase.confidence
    return tree


def with_confidence(tree: Tree, confidence: float | None) -> Tree:
    new = built(leaves(tree), phrases_of(tree))
    for node in new.subtrees():
        node.confidence = confidence
    return new


def retagged(word: Tree, tag: str) -> Tree:
    if tag != word.label:
        word = copy(word)
        word.label, word.confidence = tag, None
    return word


def chain_over(tree: Tree, span: Span) -> list[Tree]:
    """The nodes with just these words, from the lowest. A place in it is a node's level."""
    return [node for node, start, end in extents(tree) if (start, end) == span]


def node_at(tree: Tree, span: Span, level: int) -> Tree:
    if not 0 <= level < len(chain := chain_over(tree, span)):
        raise DelimError("These words are no phrase of this tree.")
    return chain[level]


def parent_spans(tree: Tree) -> dict[Bracket, Span]:
    """The words of each node's parent."""
    brackets = {id(node): (node.label, start, end) for node, start, end in extents(tree)}
    return {brackets[id(c)]: brackets[id(n)][1:] for n in tree.subtrees() for c in n.children}


def within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def cross(a: Span, b: Span) -> bool:
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def indices_in(phrases: list[Phrase]) -> Counter[int]:
    texts = (text for phrase in phrases for _, text in phrase.traces)
    return Counter(int(index) for text in texts for index in _INDEX.findall(text))


def renumbered(phrases: list[Phrase], numbers: dict[int, int]) -> list[Phrase]:
    """An index that has no new number goes."""

    def index(found: re.Match[str]) -> str:
        return f"{found[0][0]}{numbers[int(found[1])]}" if int(found[1]) in numbers else ""

    def marks(phrase: Phrase) -> Marks:
        changed = ((at, _INDEX.sub(index, text)) for at, text in phrase.traces)
        return tuple((at, text) for at, text in changed if text or at != INDEX)

    return [phrase._replace(traces=marks(phrase)) for phrase in phrases]


def _without_loose_indices(phrases: list[Phrase]) -> list[Phrase]:
    return renumbered(phrases, {i: i for i, count in indices_in(phrases).items() if count > 1})
