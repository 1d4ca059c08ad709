"""Empty elements and their antecedents.

A phrase holds its own as marks, so that no word or offset counts them. An Expansion makes nodes of
them, in the Penn Treebank's notation.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..errors import DelimError
from .brackets import parse_brackets
from .cleaning import EMPTY, category, index_of
from .tree import INDEX, Marks, Tree, extents, full_label, leaves, post_order

_POINTER = re.compile(r"(?<=.)-(\d+)$")
_OWN_INDEX = re.compile(r"-(\d+)")


class Ends(NamedTuple):
    """What a node has to do with indices."""

    own: str | None  # its index, as in WHNP-1
    pointer: str | None = None  # as in *T*-1
    kind: str | None = None  # of an empty element: *T*, *PRO*, 0


def kind_of(word: str) -> str:
    kind = _POINTER.sub("", word)
    return "0" if kind == "*0*" else kind


@lru_cache(maxsize=4096)
def ends_of(label: str, word: str | None = None) -> Ends:
    """`word` is that of an empty element."""
    index, pointer = _OWN_INDEX.search(index_of(label)), _POINTER.search(word or "")
    return Ends(index and index[1], pointer and pointer[1], word and kind_of(word))


def antecedents(nodes: Sequence[Ends]) -> dict[int, int]:
    """From the number of each empty element that has one to that of its antecedent.

    CRAFT gives both the same index, and no pointer. There the antecedent is the one with words.
    """
    bearers: dict[str | None, int] = {}
    order = sorted(range(len(nodes)), key=lambda i: {None: 0, "0": 1}.get(nodes[i].kind, 2))
    for i in order:
        bearers.setdefault(nodes[i].own, i)
    return {
        i: bearers[key]
        for i, (index, pointer, kind) in enumerate(nodes)
        if kind and (key := pointer or index) and bearers.get(key, i) != i
    }


def is_element(node: Tree) -> bool:
    """Whether it is a phrase over one empty word, such as (NP *T*)."""
    return len(node.children) == 1 and node.children[0].label == EMPTY


class Expansion:
    """A tree in Penn's notation. A tree that was read as it is written is so already."""

    def __init__(self, surface: Tree) -> None:
        self.surface: dict[int, Tree] = {}  # for each phrase here that has words
        stack: list[tuple[Tree, int]] = []
        for node, start, _ in extents(surface):
            if node.children:
                first = len(stack) - len(node.children)
                own = self._phrase(node, [(child, at - start) for child, at in stack[first:]])
                self.surface[id(own)], stack[first:] = node, [(own, start)]
            else:
                stack.append((node, start))
        self.tree = stack[0][0]

    @staticmethod
    def _phrase(node: Tree, children: list[tuple[Tree, int]]) -> Tree:
        index = "".join(text for at, text in node._traces if at == INDEX)
        if node._traces:
            empty = [(parse_brackets(text)[0], at) for at, text in node._traces if at != INDEX]
            children = sorted(empty + children, key=lambda pair: pair[1])
        phrase = Tree(full_label(node) + index, [child for child, _ in children])
        phrase.confidence = node.confidence
        return phrase

    def outer(self, node: Tree) -> Tree:
        """The node that users know."""
        return self.surface.get(id(node), node)

    @cached_property
    def links(self) -> "Links":
        return Links(self)


class Links:
    """All in the nodes that users know."""

    def __init__(self, expansion: Expansion) -> None:
        outer, order = expansion.outer, post_order(expansion.tree)
        self.parents = {id(outer(c)): outer(node) for node in order for c in node.children}
        self.extents: dict[int, tuple[int, int]] = {}  # in words that are not empty
        self.shown = {id(outer(node)): node for node in order}
        self.elements: list[Tree] = []
        self.words = [node for node in order if node.is_word and node.label != EMPTY]
        nodes, ends, position = [], [], 0
        for node in order:
            own = outer(node)
            if node.children:
                start = self.extents[id(outer(node.children[0]))][0]
            else:
                start, position = position, position + (node.label != EMPTY)
            self.extents[id(own)] = start, position
            parent = self.parents.get(id(own))
            is_bare = node.label == EMPTY and not (parent and is_element(parent))
            if is_bare or is_element(node):
                self.elements.append(own)
                ends.append(ends_of(node.label, leaves(node)[0].word))
            elif node.children:
                ends.append(ends_of(node.label))
            else:
                continue
            nodes.append(own)
        self.kinds = {id(node): own.kind for node, own in zip(nodes, ends) if own.kind}
        self.antecedents = {id(nodes[i]): nodes[j] for i, j in antecedents(ends).items()}
        self.empty_nodes = [node for node in map(outer, order) if self.is_empty(node)]
        self.numbers = {id(node): i for i, node in enumerate(self.empty_nodes)}
        self.traces: dict[int, list[Tree]] = {}
        for element in self.elements:
            if id(element) in self.antecedents:
                self.traces.setdefault(id(self.antecedents[id(element)]), []).append(element)

    def is_empty(self, node: Tree) -> bool:
        start, end = self.extents[id(node)]
        return start == end

    def known(self, node: Tree) -> Tree:
        """An empty word stands for its phrase."""
        if id(node) not in self.extents:
            raise DelimError(f"the node {node.label} is not in this tree")
        is_word = node.label == EMPTY and id(node) not in self.kinds
        return self.parents[id(node)] if is_word else node

    def elements_under(self, node: Tree) -> list[Tree]:
        return [own for own in self.shown[id(node)].subtrees() if id(own) in self.kinds]

    def filler(self, node: Tree) -> Tree | None:
        seen, found = set(), self.antecedents.get(id(node))
        while found is not None and self.is_empty(found) and id(found) not in seen:
            seen.add(id(found))
            found = self.antecedents.get(id(found))
        return None if found is None or self.is_empty(found) else found


def expanded(tree: Tree) -> Expansion:
    tree._known = known = tree._known or {}
    if "expansion" not in known:
        known["expansion"] = Expansion(tree)
    return known["expansion"]


class Element(NamedTuple):
    """The text of a mark, taken apart."""

    plain: str  # without indices
    label: str
    ends: Ends


@lru_cache(maxsize=4096)
def element_of(text: str) -> Element:
    """Of several empty words, as in (SBAR 0 (S *T*)), the last one counts."""
    [tree] = parse_brackets(text)
    word = leaves(tree)[-1].word
    plain = re.sub(r"(?<=[^\s(])([-=]\d+)+(?=[ )])", "", text).replace(" *0*)", " 0)")
    return Element(plain, category(tree.label), ends_of(tree.label, word))


@lru_cache(maxsize=4096)
def with_indices(plain: str, index: int, pointer: int) -> str:
    """0 stands for none."""
    body = plain.rstrip(")")
    text = f"{body}-{pointer}{plain[len(body) :]}" if pointer else plain
    return text.replace(" ", f"-{index} ", 1) if index else text


def checked_marks(marks: Iterable[Sequence[Any]]) -> Marks:
    """From stored data. A damaged one raises ValueError or TypeError."""
    checked = tuple((int(at), text) for at, text in marks)
    for at, text in checked:
        if at == INDEX and index_of(f"X{text}") != text:
            raise ValueError(f"{text!r} is no index")
        if at != INDEX:
            element_of(text)
    return checked
