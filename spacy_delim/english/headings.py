"""Telling a title from a sentence that lacks its full stop."""

from ..trees.tree import Tree
from .penn import CLAUSES, FINITE

_FINITE = FINITE | {"VB"}  # as in an imperative


def is_clause(tree: Tree) -> bool:
    return tree.label in CLAUSES and not _FINITE.isdisjoint(tree.tags)
