"""Edits. Each gives a new tree, which shares no node with the old one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from ..errors import DelimError
from .cleaning import category, function_tags
from .text import gaps_of
from .traces import expanded
from .tree import INDEX, Tree, extents, fold, leaves, over, post_order

Changes = dict[int, Sequence[Tree]]  # by the id of a node, those that take its place
_PAIRS = dict(zip(",，、—–([{（“", ",，、—–)]}）”")) | {"--": "--", "-": "-"}
_COMMAS = frozenset([*",，、—–", "--"])
_STOPS = frozenset(".!?;:。！？)]")


def as_node(given: Any) -> Tree:
    """A Span of the tree's own Doc stands for its node."""
    node = given._.tree if hasattr(given, "doc") and hasattr(given, "start") else given
    if not isinstance(node, Tree):
        raise DelimError(f"a node is a Tree or a Span, not {type(given).__name__}")
    return node


def parent_of(tree: Tree, node: Tree) -> Tree | None:
    tree._known = known = tree._known or {}
    if "parents" not in known:
        known["parents"] = {id(c): p for p in tree.subtrees() for c in p.children}
    if id(node) in known["parents"]:
        return known["parents"][id(node)]
    if "expansion" in known and id(node) in (parents := expanded(tree).links.parents):
        return parents[id(node)]
    if node is not tree:
        raise DelimError(
            f"the node {node.label} is not in this tree. An edit gives new nodes, so look it up "
            "in the tree that the last edit returned."
        )
    return None


def _own(tree: Tree, given: Any) -> Tree:
    node = as_node(given)
    if parent_of(tree, node) is not None and id(node) not in tree._known["parents"]:
        raise DelimError(f"{node} has no word; edit empty elements with Rewrite(..., traces=True)")
    return node


def replace(tree: Tree, pairs: Iterable[tuple[Tree, Sequence[Tree]]]) -> Tree:
    """Put other nodes, or none, in each node's place. A phrase that is left empty goes too."""
    changes = {id(_own(tree, old)): [as_node(n) for n in new] for old, new in pairs}
    new = _with_inner_changes(tree, changes)
    removed: list[str | None] = []  # the gaps before what was taken out since the last word

    def change(node: Tree, groups: list[_Group]) -> _Group:
        size = sum(group.before for group in groups) or 1
        if id(node) not in new and node.is_word:
            word = _copy(node)
            # Of two gaps, one is left, and the words that now meet decide what it is.
            if removed and {*removed, word._gap} != {""}:
                word._gap = None
            removed.clear()
            return _Group([word], 1, 1)
        if id(node) not in new:
            return _rebuilt(node, groups)
        removed[:] = [] if new[id(node)] else [*removed, leaves(node)[0]._gap]
        copies = [_copy(part) for part in new[id(node)]]
        words = [leaves(copy) for copy in copies]
        if copies:  # the spacing before an edit stays with the place, and not with the words
            joined = {id(word) for part in new[id(node)] for word in leaves(part)[:1]}
            joined &= set(map(id, leaves(node)))
            for part, own in zip(new[id(node)], words):
                own[0]._gap = own[0]._gap if id(leaves(part)[0]) in joined else None
            words[0][0]._gap = leaves(node)[0]._gap
        return _Group(copies, size, sum(map(len, words)))

    nodes = fold(tree, change).nodes
    if len(nodes) != 1:
        raise DelimError(f"the edit would leave {len(nodes)} trees, and there must be one")
    keep_words_apart(nodes[0], [tree, *(part for parts in new.values() for part in parts)])
    return placed(nodes[0], tree)


class _Group:
    """What takes one node's place, with the number of words before the edit and after it."""

    def __init__(self, nodes: list[Tree], before: int, after: int) -> None:
        self.nodes, self.before, self.after = nodes, before, after


def _rebuilt(phrase: Tree, groups: list[_Group]) -> _Group:
    """Its empty elements stay between the same children."""
    old, new = (
        [0, *accumulate(getattr(group, size) for group in groups)] for size in ("before", "after")
    )
    if not (children := [node for group in groups for node in group.nodes]):
        return _Group([], old[-1], 0)
    node, moved = over(phrase, children), dict(zip(old, new))
    node._traces = tuple((moved.get(at, at), text) for at, text in phrase._traces)
    return _Group([node], old[-1], new[-1])


def _with_inner_changes(tree: Tree, changes: Any) -> Changes:
    """For the outermost nodes that change. What replaces one may hold others that change too."""
    done: dict[int, _Group] = {}
    has_change: set[int] = set()  # under them
    for node in post_order(tree):
        groups = [done[id(child)] for child in node.children]
        if any(id(child) in changes or id(child) in has_change for child in node.children):
            has_change.add(id(node))
        size = sum(group.before for group in groups) or 1
        own = _rebuilt(node, groups) if id(node) in has_change else _Group([node], size, size)
        done[id(node)] = own
        if id(node) in changes:
            parts = changes[id(node)]
            if id(node) in has_change:
                parts = list(_grafted(node, parts, done))
            done[id(node)] = _Group(parts, size, sum(len(leaves(part)) for part in parts))
    outermost, pending = Changes(), [tree]
    while pending:
        if id(node := pending.pop()) in changes:
            outermost[id(node)] = done[id(node)].nodes
        else:
            pending += node.children
    return outermost


def _grafted(old: Tree, parts: Sequence[Tree], done: dict[int, _Group]) -> Iterator[Tree]:
    """The parts, with the changes to those nodes of `old` that they hold, or hold copies of."""
    known = {id(node): done[id(node)] for node in old.subtrees()}
    if len(parts) == 1 and parts[0].words == old.words:
        inner = {(n.label, *extent): known[id(n)] for n, *extent in extents(old) if n is not old}
        copies = ((n, (n.label, *extent)) for n, *extent in extents(parts[0]) if n is not parts[0])
        known = {id(n): inner[key] for n, key in copies if key in inner} | known

    def graft(node: Tree, groups: list[_Group]) -> _Group:
        if id(node) in known:
            return known[id(node)]
        return _rebuilt(node, groups) if groups else _Group([node], 1, 1)

    return (node for part in parts for node in fold(part, graft).nodes)


def keep_words_apart(tree: Tree, sources: Iterable[Tree]) -> None:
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


def remove(tree: Tree, nodes: Iterable[Tree]) -> Tree:
    """With the commas, dashes or brackets that only set them off."""
    nodes, words = [_own(tree, node) for node in nodes], leaves(tree)
    chosen, texts = set(map(id, nodes)), [word.word for word in words]
    runs: list[tuple[int, int, Tree]] = []
    for node, start, end in extents(tree):
        if id(node) in chosen:
            while runs and runs[-1][1] >= start:
                start = min(start, runs.pop()[0])
            runs.append((start, end, node))
    marks = []
    for start, end, node in runs:
        before, after = texts[start - 1] if start else None, (texts[end : end + 1] or [None])[0]
        if not any(character.isalnum() for text in texts[start:end] for character in text or ""):
            continue
        if before in _PAIRS and _PAIRS[before] == after:
            is_item = before in _COMMAS and _is_item(parent_of(tree, node), node)
            marks += [words[end]] if is_item else [words[start - 1], words[end]]
        elif before in _COMMAS and (after is None or after in _STOPS):
            marks.append(words[start - 1])
        elif before is None and after in _COMMAS and end + 1 < len(words):
            marks.append(words[end])
    return replace(tree, [(node, []) for node in nodes + marks])


def _is_item(parent: Tree | None, node: Tree) -> bool:
    """Whether a list goes on after it."""
    sisters = parent.children if parent else ()
    place = next((i for i, sister in enumerate(sisters) if sister is node), 0)
    return any(s.label in (node.label, "CC") for s in sisters[place + 1 : place + 3])


def excise(tree: Tree, nodes: Iterable[Tree]) -> Tree:
    phrases = [_own(tree, node) for node in nodes]
    if word := next((node for node in phrases if node.is_word), None):
        raise DelimError(f"{word} is a tagged word, and has no children to keep")
    return replace(tree, [(phrase, phrase.children) for phrase in phrases])


def relabel(tree: Tree, node: Tree, label: str, functions: Iterable[str] | None) -> Tree:
    node = _own(tree, node)
    kept = node.functions if functions is None else functions
    # In a tree without function tags, or read as it is written, they are part of the label.
    if node.children and function_tags(label) and any(n.functions for n in tree.subtrees()):
        label, kept = category(label), dict.fromkeys([*function_tags(label), *(functions or ())])
    changed = Tree(label, node.children, word=node.word, functions=kept)
    changed._traces = node._traces
    return replace(tree, [(node, [changed])])


def insert(tree: Tree, parent: Tree, index: int, node: Tree) -> Tree:
    if (parent := _own(tree, parent)).is_word:
        raise DelimError("a tagged word takes no children; insert into the phrase above it")
    children, added = list(map(_copy, parent.children)), _copy(as_node(node))
    offset, size = sum(len(child.words) for child in children[:index]), len(added.words)
    children.insert(index, added)
    leaves(added)[0]._gap = None
    for before, child in pairwise(children):
        if before is added:
            leaves(child)[0]._gap = None
    changed = over(parent, children)
    changed._traces = tuple(
        (at + size * (at != INDEX and at > offset), text) for at, text in parent._traces
    )
    return replace(tree, [(parent, [changed])])


def _copy(tree: Tree) -> Tree:
    def copy(node: Tree, children: list[Tree]) -> Tree:
        new = Tree(node.label, children, word=node.word, functions=node.functions)
        new._gap, new._place, new._traces = node._gap, node._place, node._traces
        return new

    return fold(tree, copy)


def placed(tree: Tree, original: Tree) -> Tree:
    """Offsets start where the original's did, and then follow the new text."""
    words, start = leaves(tree), leaves(original)[0]._place
    token, character = start or (0, 0)
    for word, gap in zip(words, ["", *gaps_of(words)]):
        word._place = start and (token, character := character + len(gap))
        token, character = token + 1, character + len(word.word or "")
    return tree
