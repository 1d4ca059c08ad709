"""Reducing a treebank's tree to what a parser predicts."""

import re
from functools import lru_cache

from .tree import Tree, fold, rewrite

ROOT = "ROOT"
WRAPPERS = frozenset({"", "TOP", "ROOT", "S1", "VROOT"})
_NOT_TEXT = frozenset({"-NONE-", "CODE"})
_CATEGORY = re.compile(r"-[^-]+-|.[^-=;|]*", re.DOTALL)
# CorpusSearch marks empty elements by their text alone: *, *pro*, *T*-1.
_STARRED = re.compile(r"\*(.*\*)?(-\d+)?")
# And a silent complementizer or wh-phrase by a zero, which under these tags is the number.
_MAY_BE_ZERO = frozenset(["NUM", "CD", "N", "NPR", "SYM", "FW", "LS"])
_FEATURES = re.compile(r"(?<=.)##.*##")  # SPMRL's morphology, as in NN##case=nom##


@lru_cache(maxsize=4096)
def category(label: str) -> str:
    """A label without function tags and indices: NP for NP-SBJ-1, but -LRB- for -LRB-."""
    match = _CATEGORY.match(_FEATURES.sub("", label))
    return match.group() if match else label


@lru_cache(maxsize=4096)
def function_tags(label: str) -> tuple[str, ...]:
    """("LOC", "PRD") for PP-LOC-PRD-1. Indices, and notes after ; or |, are none."""
    suffix = re.split("[;|]", _FEATURES.sub("", label)[len(category(label)) :])[0]
    return tuple(dict.fromkeys(tag for tag in re.split("[-=]", suffix) if tag.strip("0123456789")))


def drop_lemmas(tree: Tree) -> Tree:
    """Keep "svaf" of "svaf-sofa". A word and its lemma are taken to have as many hyphens."""

    def replace(node: Tree, children: list[Tree]) -> Tree:
        if node.word is None:
            return Tree(node.label, children)
        parts = node.word.split("-")
        word = "-".join(parts[: (len(parts) + 1) // 2])
        return node if _STARRED.fullmatch(node.word) or not word else Tree(node.label, word=word)

    return fold(tree, replace)


def drop_id(tree: Tree) -> tuple[Tree, bool]:
    """Remove a CorpusSearch `(ID …)` node from a wrapper, and say whether there was one."""
    kept = [child for child in tree.children if not (child.label == "ID" and child.is_word)]
    if tree.label not in WRAPPERS or not kept or len(kept) == len(tree.children):
        return tree, False
    return Tree(tree.label, kept), True


def unwrap(tree: Tree) -> Tree:
    """Drop a wrapper around one tree, and call a wrapper around several ROOT."""
    while tree.label in WRAPPERS and len(tree.children) == 1:
        tree = tree.children[0]
    return Tree(ROOT, tree.children) if tree.label in WRAPPERS and tree.children else tree


def clean_tree(
    tree: Tree, *, starred_is_empty: bool = False, functions: bool = False
) -> Tree | None:
    """Remove empty elements and markup, and reduce labels to categories. None if no word is left.

    With `functions`, each phrase keeps its function tags, apart from its label.
    """
    quote_is_open = False

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        nonlocal quote_is_open
        label = category(node.label)
        if label in _NOT_TEXT:
            return []
        if node.word is None:
            kept = function_tags(node.label) if functions else ()
            return [Tree(label, children, functions=kept)] if children else []
        is_silent = node.word == "0" and label not in _MAY_BE_ZERO
        if starred_is_empty and (is_silent or _STARRED.fullmatch(node.word)):
            return []
        if label == '"':
            # MASC has this one tag for both of Penn's quote tags.
            closes = node.word in ("”", "’", "''") or (
                node.word not in ("“", "‘", "``") and (quote_is_open or node is last)
            )
            label, quote_is_open = ("''", False) if closes else ("``", True)
        return [Tree(label, word=node.word)]

    last = tree
    while last.children:
        last = last.children[-1]
    cleaned = rewrite(tree, replace)
    return cleaned[0] if cleaned else None
