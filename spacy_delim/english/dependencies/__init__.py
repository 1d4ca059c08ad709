"""Dependencies from a Penn tree, with the labels of spaCy's English models.

The rules follow Choi and Palmer's "Guidelines for the Clear Style Constituent to Dependency
Conversion" (2012). There are no traces here, so a wh-phrase's place is inferred.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from ...trees.parse import Parse
from ...trees.tree import Bracket, Tree, build_up
from ..penn import require_penn
from .attachment import attach
from .features import features
from .nodes import Arcs, Node


class Analysis(NamedTuple):
    heads: list[int]  # the root is its own
    labels: list[str]
    pos: Sequence[str]
    morph: Sequence[str]


@lru_cache(maxsize=1 << 12)
def _leaf(tag: str, i: int) -> Node:
    return Node(tag, (), (), i, i, i + 1)


def analyse(
    words: Sequence[str],
    tags: Sequence[str],
    brackets: Sequence[Bracket],
    functions: Sequence[tuple[str, ...]],
) -> Analysis:
    """For a tree in flat form, as a Doc holds it."""
    require_penn([*tags, *(bracket[0] for bracket in brackets)], "finding dependencies or roles")
    arcs = Arcs([word.lower().replace("’", "'") for word in words], tags)
    own = iter(functions)

    def make(bracket: Bracket, children: list[Node]) -> Node:
        label, start, end = bracket
        head = attach(arcs, label, children) if len(children) > 1 else children[0].head
        return Node(label, next(own), children, head, start, end)

    build_up(list(map(_leaf, tags, count())), brackets, make)
    arcs.finish()
    pos, morph = zip(*features(arcs))
    return Analysis(arcs.heads, arcs.labels, pos, morph)


def dependencies(tree: Tree) -> Analysis:
    parse = Parse.of(tree)
    return analyse(tree.words, parse.tags, parse.brackets, parse.each_phrases_functions)
