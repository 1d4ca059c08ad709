"""A tree as Tregex sees it: under a ROOT, with each word a node below its tag."""

import unicodedata
from collections import defaultdict
from functools import cached_property
from itertools import repeat
from typing import Any

from ..trees.cleaning import ROOT
from ..trees.escapes import escape
from ..trees.heads import HeadRules
from ..trees.traces import expanded
from ..trees.tree import Tree, full_label

NO_NODE = -1
_APOSTROPHES = str.maketrans("’´", "''")


def composed(text: str) -> str:
    """An accent matches whether or not it is a character of its own, and ’ matches '."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_APOSTROPHES)


def _places(labels: list[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for number, label in enumerate(labels):
        places[label].append(number)
    return places


class Nodes:
    """Nodes are numbered in pre-order."""

    def __init__(
        self, tree: Any, head_rules: HeadRules, functions: bool = False, traces: bool = False
    ) -> None:
        self.surface, self.expansion = tree, expanded(tree) if traces else None
        tree = self.expansion.tree if self.expansion else tree
        trees: list[Tree] = []  # a word shares its tag's Tree
        labels: list[str] = []
        parents: list[int] = []
        ranks: list[int] = []  # among sisters, from 0
        children: list[list[int]] = []
        is_root = tree.label == ROOT and tree.children or not isinstance(tree, Tree)
        pending = [(tree if is_root else Tree(ROOT, [tree]), NO_NODE)]
        while pending:
            node, parent = pending.pop()
            number = len(trees)
            sisters = children[parent] if number else []
            if node.word is None:
                trees.append(node)
                labels.append(node.label)
                parents.append(parent)
                ranks.append(len(sisters))
                children.append([])
                pending += zip(reversed(node.children), repeat(number))
            else:
                trees += node, node
                # Patterns spell words as tree files do: -LRB- for a bracket.
                labels += node.label, composed(escape(node.word).rstrip())
                parents += parent, number
                ranks += len(sisters), 0
                children += [number + 1], []
            sisters.append(number)
        self.trees, self.labels, self.by_label = trees, labels, _places(labels)
        self.parents, self.ranks, self.children = parents, ranks, children
        self._head_rules = head_rules
        self._heads: dict[int, int] = {}
        self._shown = trees
        if self.expansion:
            self.trees = list(map(self.expansion.outer, trees))
        elif functions:
            self.show_functions()

    def show_functions(self) -> None:
        """Label the nodes as in NP-SBJ. The lists are new, so a copy may share the former ones."""
        self.labels = self.labels.copy()
        for number, tree in enumerate(self.trees):
            if tree.functions and number and self.children[number]:
                self.labels[number] = full_label(tree)
        self.by_label = _places(self.labels)

    def head(self, node: int) -> int:
        if node not in self._heads:
            children = self.children[node]
            index = self._head_rules.head_index(self._shown[node]) if len(children) > 1 else 0
            self._heads[node] = children[index] if children else NO_NODE
        return self._heads[node]

    @cached_property
    def words(self) -> list[int]:
        return [node for node, children in enumerate(self.children) if not children]

    @cached_property
    def categories(self) -> set[str]:
        """The phrase labels and tags, without the ROOT."""
        return {tree.label for tree in self.trees[1:]}

    @cached_property
    def extents(self) -> list[tuple[int, int]]:
        """Each node's first word, and one past its last, as places in `words`."""
        extents = [(0, 0)] * len(self.trees)
        for place, word in enumerate(self.words):
            extents[word] = (place, place + 1)
        for node in reversed(range(len(extents))):
            if children := self.children[node]:
                extents[node] = (extents[children[0]][0], extents[children[-1]][1])
        return extents
