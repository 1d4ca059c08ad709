"""Edits. Each gives a new tree, which shares no node with the old one."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..errors import DelimError
from .text import gaps_of
from .tree import Tree, fold, leaves, over, rewrite


def parent_of(tree: Tree, node: Tree) -> Tree | None:
    tree._known = known = tree._known or {}
    if "parents" not in known:
        known["parents"] = {id(c): p for p in tree.subtrees() for c in p.children}
    if id(node) in known["parents"]:
        return known["parents"][id(node)]
    if node is not tree:
        raise DelimError(
            f"the node {node.label} is not in this tree. An edit gives new nodes, so look it up "
            "in the tree that the last edit returned."
        )
    return None


def replace(tree: Tree, changes: Iterable[tuple[Tree, Sequence[Tree]]]) -> Tree:
    """Put other nodes, or none, in each node's place. A phrase that is left empty goes too."""
    pairs = list(changes)
    new = {id(node): replacement for node, replacement in pairs}
    for node, _ in pairs:
        parent_of(tree, node)  # raises for a node of another tree
    removed: list[str | None] = []  # the gaps before what was taken out since the last word

    def change(node: Tree, children: list[Tree]) -> list[Tree]:
        if id(node) not in new and node.is_word:
            word = _copy(node)
            # Of two gaps, one is left, and the words that now meet decide what it is.
            if removed and {*removed, word._gap} != {""}:
                word._gap = None
            removed.clear()
            return [word]
        if id(node) not in new:
            return [over(node, children)] if children else []
        removed[:] = [] if new[id(node)] else [*removed, leaves(node)[0]._gap]
        copies = [_copy(part) for part in new[id(node)]]
        for copy in copies:
            leaves(copy)[0]._gap = None
        if copies:  # the spacing before an edit stays with the place, and not with the words
            leaves(copies[0])[0]._gap = leaves(node)[0]._gap
        return copies

    nodes = rewrite(tree, change)
    if len(nodes) != 1:
        raise DelimError(f"the edit would leave {len(nodes)} trees, and there must be one")
    _keep_words_apart(nodes[0], [tree, *(part for parts in new.values() for part in parts)])
    return _placed(nodes[0], tree)


def _keep_words_apart(tree: Tree, sources: Iterable[Tree]) -> None:
    """Letters touch only where they did, so "didn't" with "not" for "n't" is not "didnot"."""
    joined = {
        (before.word, word.word)
        for source in sources
        for before, word in pairwise(leaves(source))
        if word._gap == ""
    }
    for before, word in pairwise(leaves(tree)):
        if word._gap == "" and (before.word, word.word) not in joined:
            ends = (before.word or "")[-1], (word.word or "")[0]
            # A script without case may be written without spaces.
            if all(end.lower() != end.upper() for end in ends):
                word._gap = None


def relabel(tree: Tree, node: Tree, label: str, functions: Iterable[str] | None) -> Tree:
    kept = node.functions if functions is None else functions
    changed = Tree(label, node.children, word=node.word, functions=kept)
    return replace(tree, [(node, [changed])])


def insert(tree: Tree, parent: Tree, index: int, node: Tree) -> Tree:
    if parent.is_word:
        raise DelimError("a tagged word takes no children; insert into the phrase above it")
    children, added = list(map(_copy, parent.children)), _copy(node)
    children.insert(index, added)
    leaves(added)[0]._gap = None
    for before, child in pairwise(children):
        if before is added:
            leaves(child)[0]._gap = None
    return replace(tree, [(parent, [over(parent, children)])])


def _copy(tree: Tree) -> Tree:
    def copy(node: Tree, children: list[Tree]) -> Tree:
        new = Tree(node.label, children, word=node.word, functions=node.functions)
        new._gap, new._place = node._gap, node._place
        return new

    return fold(tree, copy)


def _placed(tree: Tree, original: Tree) -> Tree:
    """Offsets start where the original's did, and then follow the new text."""
    words, start = leaves(tree), leaves(original)[0]._place
    token, character = start or (0, 0)
    for word, gap in zip(words, ["", *gaps_of(words)]):
        word._place = start and (token, character := character + len(gap))
        token, character = token + 1, character + len(word.word or "")
    return tree
