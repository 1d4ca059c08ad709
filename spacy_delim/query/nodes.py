"""A tree as Tregex sees it: under a ROOT, with each word a node below its tag."""

import unicodedata
from collections import defaultdict
from functools import cached_property

from ..trees.cleaning import ROOT
from ..trees.escapes import escape
from ..trees.heads import HeadRules
from ..trees.tree import Tree, full_label

NO_NODE = -1


def composed(text: str) -> str:
    """An accent matches whether or not it is a character of its own."""
    return unicodedata.normalize("NFC", text)


class Nodes:
    """Nodes are numbered in pre-order."""

    def __init__(self, tree: Tree, head_rules: HeadRules, functions: bool = False) -> None:
        self.trees: list[Tree] = []  # a word shares its tag's Tree
        self.labels: list[str] = []
        self.parents: list[int] = []
        self.ranks: list[int] = []  # among sisters, from 0
        self.children: list[list[int]] = []
        self.by_label: dict[str, list[int]] = defaultdict(list)
        self._head_rules = head_rules
        self._heads: dict[int, int] = {}
        root = tree if tree.label == ROOT and tree.children else Tree(ROOT, [tree])
        pending = [(root, root.label, NO_NODE)]
        while pending:
            node, label, parent = pending.pop()
            number = len(self.trees)
            sisters = self.children[parent] if number else []
            self.ranks.append(len(sisters))
            sisters.append(number)
            self.trees.append(node)
            self.labels.append(label)
            self.parents.append(parent)
            self.children.append([])
            self.by_label[label].append(number)
            if node.word is None:
                pending += [(child, child.label, number) for child in reversed(node.children)]
            elif self.trees[parent] is not node:
                # Patterns spell words as tree files do: -LRB- for a bracket.
                pending.append((node, composed(escape(node.word).rstrip()), number))
        if functions:
            self.show_functions()

    def show_functions(self) -> None:
        """Label the nodes as in NP-SBJ. The lists are new, so a copy may share the former ones."""
        self.labels, self.by_label = self.labels.copy(), defaultdict(list)
        for number, tree in enumerate(self.trees):
            if tree.functions and number and self.children[number]:
                self.labels[number] = full_label(tree)
            self.by_label[self.labels[number]].append(number)

    def head(self, node: int) -> int:
        if node not in self._heads:
            children = self.children[node]
            index = self._head_rules.head_index(self.trees[node]) if len(children) > 1 else 0
            self._heads[node] = children[index] if children else NO_NODE
        return self._heads[node]

    @cached_property
    def words(self) -> list[int]:
        return [node for node, children in enumerate(self.children) if not children]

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
