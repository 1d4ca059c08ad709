"""The Keyaki Treebank's trees, with grammatical functions on the phrases that have them."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..trees.cleaning import clean_tree, function_tags, unwrap
from ..trees.tree import Tree, fold

# The texts that may not be learnt from: the law's terms forbid it, and these translations date
# from 2000 and after, under a Creative Commons licence that the treebank does not name.
CLOSED = ("law_", "aozora_Doyle", "aozora_Hayashida", "aozora_Yuki")
_ECHO = re.compile(r"\*([\u3041-\u309f]+\*)?")  # a bare star, or a particle between two


def as_written(trees: Iterable[Tree]) -> Iterator[Tree]:
    for tree in trees:
        if cleaned := clean_tree(fold(tree, _marked), starred_is_empty=True, functions=True):
            yield unwrap(cleaned)


def _marked(node: Tree, children: list[Tree]) -> Tree:
    """The treebank marks a subject or object by an empty phrase after it: (PP …) (NP-SBJ *が*)."""
    for phrase, echo in pairwise(children):
        if (
            phrase.label == "PP"
            and echo.label.startswith("NP-")
            and _ECHO.fullmatch(echo.word or "")
        ):
            phrase.label = "-".join(["PP", *function_tags(echo.label)])
    return Tree(node.label, children, word=node.word)
