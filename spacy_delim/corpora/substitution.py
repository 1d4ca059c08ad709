"""New sentences for any language, made by swapping phrases and words between a corpus's trees."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..trees.tree import Tree, extents, fold

_PHRASES, _WORDS = 0.12, 0.08  # the shares that are swapped
_LONGEST = 12  # words in a phrase that is


def substituted(trees: Sequence[Tree]) -> Iterator[Tree]:
    """One for each, without traces. A node gives way to one that has the same place in its tree."""
    places = {key: place for tree in trees for key, place in _places(tree)}
    alike = defaultdict(list)
    for node in (node for tree in trees for node in tree.subtrees() if id(node) in places):
        alike[places[id(node)]].append(node)

    def copied(node: Tree, children: list[Tree]) -> Tree:
        return Tree(node.label, children, word=node.word, functions=node.functions)

    def swapped(node: Tree, children: list[Tree]) -> Tree:
        if id(node) in places and random.random() < (_PHRASES if children else _WORDS):
            return fold(random.choice(alike[places[id(node)]]), copied)
        return copied(node, children)

    return (fold(tree, swapped) for tree in trees)


def _places(tree: Tree) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """By the id of each node that may be swapped. Punctuation stays, since much of it pairs up."""
    parents = {id(child): node.label for node in tree.subtrees() for child in node.children}
    for node, start, end in extents(tree):
        if id(node) in parents and end - start <= _LONGEST and (node.word or "a")[0].isalnum():
            # The first word has a capital.
            yield id(node), (parents[id(node)], node.label, node.functions, start == 0)
