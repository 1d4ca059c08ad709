"""Dependencies from a Penn tree, with the labels of spaCy's English models.

The rules follow Choi and Palmer's "Guidelines for the Clear Style Constituent to Dependency
Conversion" (2012). There are no traces here, so a wh-phrase's place is inferred.
"""

from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

from ..tree import Bracket, Tree, post_order
from .attachment import attach
from .features import features_of
from .nodes import Arcs, Node


class Analysis(NamedTuple):
    heads: list[int]  # the root is its own
    labels: list[str]
    pos: Sequence[str]
    morph: Sequence[str]


def analyse(
    words: Sequence[str],
    tags: Sequence[str],
    brackets: Sequence[Bracket],
    functions: Sequence[tuple[str, ...]],
) -> Analysis:
    """For a tree in flat form, as a Doc holds it."""
    arcs = Arcs([word.lower().replace("’", "'") for word in words], tags)
    leaves = [Node(tag, (), (), i, i, i + 1) for i, tag in enumerate(tags)]
    stack: list[Node] = []
    shifted = 0
    for (label, start, end), own in zip(brackets, functions):
        stack += leaves[shifted:end]
        shifted, first = end, len(stack) - 1
        if stack[first].start == start:
            head = stack[first].head
        else:
            while stack[first].start > start:
                first -= 1
            head = attach(arcs, label, stack[first:])
        stack[first:] = [Node(label, own, stack[first:], head, start, end)]
    arcs.finish()
    existential = [False] * len(tags)
    for i in compress(count(), map("expl".__eq__, arcs.labels)):
        existential[arcs.heads[i]] = True
    pos, morph = zip(*map(features_of, arcs.words, tags, arcs.labels, existential))
    return Analysis(arcs.heads, arcs.labels, pos, morph)


def dependencies(tree: Tree) -> Analysis:
    functions = [node.functions for node in post_order(tree) if node.children]
    return analyse(tree.words, tree.tags, tree.brackets(), functions)
