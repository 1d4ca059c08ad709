"""Telling a title from a sentence that lacks its full stop."""

from ..trees.tree import Tree
from .penn import CLAUSES

_FINITE = frozenset(["VB", "VBD", "VBP", "VBZ", "MD"])


def is_clause(tree: Tree) -> bool:
    return tree.label in CLAUSES and not _FINITE.isdisjoint(tree.tags)
