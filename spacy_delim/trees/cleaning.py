"""Reducing a treebank's tree to what a parser predicts."""

import re
from functools import lru_cache

from .escapes import escape
from .tree import INDEX, Tree, fold, over

ROOT = "ROOT"
WRAPPERS = frozenset({"", "TOP", "ROOT", "S1", "VROOT"})
EMPTY, _MARKUP = "-NONE-", "CODE"
_CATEGORY = re.compile(r"-[^-]+-|.[^-=;|]*", re.DOTALL)
# CorpusSearch marks empty elements by their text alone: *, *pro*, *T*-1.
_STARRED = re.compile(r"\*(.*\*)?(-\d+)?")
# And a silent complementizer or wh-phrase by a zero, which under these tags is the number.
_MAY_BE_ZERO = frozenset(["NUM", "CD", "N", "NPR", "SYM", "FW", "LS"])
_FEATURES = re.compile(r"(?<=.)##.*##")  # SPMRL's morphology, as in NN##case=nom##
_Part = tuple[Tree | str | None, int]  # a node, or the brackets of an empty one; and its words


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


@lru_cache(maxsize=4096)
def index_of(label: str) -> str:
    """-1 for NP-SBJ-1, and =2 for a phrase that is parallel to another under gapping."""
    suffix = re.split("[;|]", _FEATURES.sub("", label)[len(category(label)) :])[0]
    return "".join(re.findall(r"[-=]\d+\b", suffix))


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
    if tree.label in WRAPPERS and tree.children:
        tree = over(tree, tree.children)
        tree.label, tree.functions = ROOT, ()
    return tree


def clean_tree(
    tree: Tree,
    *,
    starred_is_empty: bool = False,
    functions: bool = False,
    sources: dict[int, Tree] | None = None,
) -> Tree | None:
    """Remove empty elements and markup, and reduce labels to categories. None if no word is left.

    With `functions`, each phrase keeps its function tags and traces, apart from its label.
    `sources` gains the given node for the id of each new one.
    """
    quote_is_open = False

    def clean(node: Tree, parts: list[_Part]) -> _Part:
        nonlocal quote_is_open
        label = category(node.label)
        if label == _MARKUP:
            return None, 0
        if node.word is None:
            return _phrase(node, parts, functions)
        if label == EMPTY:
            return str(node), 0
        is_silent = node.word == "0" and label not in _MAY_BE_ZERO
        if starred_is_empty and (is_silent or _STARRED.fullmatch(node.word)):
            return str(Tree(node.label, [Tree(EMPTY, word=node.word)])), 0
        if label == '"':
            # MASC has this one tag for both of Penn's quote tags.
            closes = node.word in ("”", "’", "''") or (
                node.word not in ("“", "‘", "``") and (quote_is_open or node is last)
            )
            label, quote_is_open = ("''", False) if closes else ("``", True)
        word = Tree(label, word=node.word)
        word._gap = node._gap
        return word, 1

    last = tree
    while last.children:
        last = last.children[-1]

    def noted(node: Tree, parts: list[_Part]) -> _Part:
        part = clean(node, parts)
        if sources is not None and isinstance(part[0], Tree):
            sources[id(part[0])] = node
        return part

    cleaned, _ = fold(tree, clean if sources is None else noted)
    return cleaned if isinstance(cleaned, Tree) else None


def cleaned_with_sources(tree: Tree) -> tuple[Tree | None, dict[int, Tree]]:
    """For a tree that may have been read as it is written."""
    sources: dict[int, Tree] = {}
    if all(category(node.label) == node.label != EMPTY for node in tree.subtrees()):
        return tree, sources
    return clean_tree(tree, functions=True, sources=sources), sources


def _phrase(node: Tree, parts: list[_Part], functions: bool) -> _Part:
    children, marks, size = [], [], 0
    for part, n_words in parts:
        if isinstance(part, Tree):
            children.append(part)
            size += n_words
        elif part and functions:
            marks.append((size, part))
    if not children:
        return f"({escape(node.label)} {' '.join(text for _, text in marks)})" * bool(marks), 0
    phrase = Tree(category(node.label), children, functions=function_tags(node.label) * functions)
    if functions and (index := index_of(node.label)):
        marks.insert(0, (INDEX, index))
    phrase._traces = tuple(marks)
    return phrase, size
