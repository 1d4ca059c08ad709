"""What a figure shows of a tree, in any format."""

import re
import unicodedata

from .cleaning import EMPTY, index_of
from .traces import ends_of, expanded
from .tree import Tree, full_label, leaves

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def has_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def is_right_to_left(tree: Tree) -> bool:
    """By most of its words, so that a name in another script does not turn it."""
    words = [word.word or "" for word in leaves(tree) if word.label != EMPTY]
    if not has_right_to_left("".join(words)):
        return False
    kinds = [set(map(unicodedata.bidirectional, word)) for word in words]
    return sum(bool(own & {"R", "AL"}) for own in kinds) >= sum("L" in own for own in kinds)


class Drawn:
    """A tree that was read as it is written shows its traces in any case."""

    def __init__(self, tree: Tree, functions: bool, traces: bool) -> None:
        self._functions, self._expansion = functions, None
        self.tree, self.movements = tree, list[tuple[Tree, Tree]]()
        if traces or EMPTY in tree.tags:
            self._expansion = expanded(tree)
            self.tree, links = self._expansion.tree, self._expansion.links
            pointing = (node for node in links.elements if id(node) in links.antecedents)
            self.movements = [(node, links.antecedents[id(node)]) for node in pointing]

    def outer(self, node: Tree) -> Tree:
        return self._expansion.outer(node) if self._expansion else node

    def first_word(self, node: Tree) -> Tree:
        node = self._expansion.links.shown[id(node)] if self._expansion else node
        while node.children:
            node = node.children[0]
        return node

    def label(self, node: Tree) -> tuple[str, str]:
        """And its subscript. That of an empty word is the word."""
        if not self._expansion:
            return full_label(node) if self._functions else node.label, ""
        if node.label == EMPTY:
            _, pointer, kind = ends_of(EMPTY, node.word)
            return kind or "", pointer or ""
        index = index_of(node.label) if node.children else ""
        if not node.label.endswith(index):
            return node.label, ""
        return node.label.removesuffix(index), index.removeprefix("-")
