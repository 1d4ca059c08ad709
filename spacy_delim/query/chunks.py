"""Cutting text to a size, at the highest phrase boundaries that keep to it."""

from collections import deque
from itertools import pairwise
from typing import Any

from ..errors import DelimError
from ..trees.tree import Tree, extents, leaves
from .targets import trees_in

# What a cut costs. A deeper one costs a little more.
_SENTENCE, _PHRASE, _LEVEL = 1.0, 4.0, 0.5
_AFTER_WORD = 6.0  # a lone one, such as "the", "of" or "she", belongs with what follows
_AFTER_MARK = -2.0
_IN_SMALL_PHRASE, _IN_WORD = 100.0, 10_000.0
_CLOSING, _OPENING = frozenset(",.;:!?%)]}”’，。、）」"), frozenset("([{“‘$（「")


def chunks(item: Any, max_words: int) -> list[Any]:
    """Spans that cover a Doc or a Span. Every token that is not whitespace counts as a word."""
    if not hasattr(item, "sents"):
        raise DelimError(f"chunks takes a parsed Doc or a Span, not {type(item).__name__}")
    if not isinstance(max_words, int) or max_words < 1:
        raise DelimError(f"max_words is a whole number from 1, not {max_words!r}")
    span = item[:]
    cuts = [pair for tree, _ in trees_in(item) for pair in _costs(tree, max_words)]
    cuts = [(token, cost) for token, cost in cuts if span.start <= token < span.end]
    starts = [cuts[i][0] for i in _cheapest([cost for _, cost in cuts], max_words)]
    bounds = [span.start, *starts, span.end]
    return [span.doc[start:end] for start, end in pairwise(bounds) if start < end]


def _costs(tree: Tree, size: int) -> list[tuple[int, float]]:
    """Each word's token, and the cost of a cut before it."""
    words, nodes = leaves(tree), list(extents(tree))
    costs, depths = [_SENTENCE] * len(words), {id(tree): 0}
    ends = {id(node): end for node, _, end in nodes}
    sizes = {id(node): end - start for node, start, end in nodes}
    for node, start, end in reversed(nodes):
        depths |= {id(child): depths[id(node)] + 1 for child in node.children}
        for child in node.children[:-1]:
            before, word = words[(place := ends[id(child)]) - 1], words[place]
            cost = _PHRASE + _LEVEL * depths[id(node)] + _IN_SMALL_PHRASE * (end - start <= size)
            is_mark = not any(map(str.isalnum, before.word or ""))
            cost += _AFTER_MARK if is_mark else _AFTER_WORD * (sizes[id(child)] == 1)
            is_glued = word._gap == "" and not (is_mark and before.word in _CLOSING | {"—", "–"})
            is_stray = word.word in _CLOSING or before.word in _OPENING
            costs[place] = cost + _IN_WORD * (is_glued and _is_cased(before, word) or is_stray)
    return [((word._place or (0, 0))[0], cost) for word, cost in zip(words, costs)]


def _is_cased(*words: Tree) -> bool:
    """A script without case may be written without spaces."""
    text = "".join(word.word or "" for word in words)
    return text.lower() != text.upper() or text.isascii()


def _cheapest(costs: list[float], size: int) -> list[int]:
    """The words before which to cut. Of cuts that cost the same, later ones are taken."""
    totals, last, window = [0.0], [0], deque([0])
    for end, cost in enumerate([*costs[1:], 0.0], 1):
        if window[0] < end - size:
            window.popleft()
        totals.append(totals[window[0]] + cost)
        last.append(window[0])
        while window and totals[window[-1]] >= totals[end]:
            window.pop()
        window.append(end)
    cuts = [last[-1]]
    while cuts[-1]:
        cuts.append(last[cuts[-1]])
    return cuts[-2::-1]
