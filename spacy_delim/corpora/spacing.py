"""Which words of a treebank's sentence were written with no space between them."""

from collections.abc import Collection
from itertools import pairwise

from ..trees.text import touch
from ..trees.tree import Tree, leaves

_JOINERS = ("-", "/")


def set_spacing(tree: Tree, clitics: Collection[str] = ()) -> Tree:
    """Where it is not known already. A clitic is written with the word before it."""
    words, open_quotes = leaves(tree), set[str]()
    touches = [False] * (len(words) + 1)  # before each word
    for i, word in enumerate(words):
        if word.word in ('"', "'") and word.label not in ("``", "''"):
            open_quotes ^= {word.word}
            touches[i + (word.word in open_quotes and i + 1 < len(words))] = True
        elif word.word in _JOINERS and word.label not in (",", ".", ":"):
            touches[i] = touches[i + 1] = True
        elif word.word in clitics:
            touches[i] = True
    for (before, word), touching in zip(pairwise(words), touches[1:]):
        if word._gap is None:
            word._gap = "" if touching or word.word != "'" and touch(before, word) else " "
    return tree
