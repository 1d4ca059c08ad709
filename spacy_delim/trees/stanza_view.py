"""A Tree as Stanza shapes it: under a ROOT, with each word a leaf below its tag."""

from collections.abc import Sequence

from .cleaning import ROOT
from .escapes import escape
from .tree import Tree, fold


class StanzaTree:
    __slots__ = ("label", "children")

    def __init__(self, label: str, children: Sequence["StanzaTree"] = ()) -> None:
        self.label, self.children = label, tuple(children)

    def is_leaf(self) -> bool:
        return not self.children

    def is_preterminal(self) -> bool:
        return len(self.children) == 1 and self.children[0].is_leaf()

    def yield_preterminals(self) -> list["StanzaTree"]:
        found, pending = [], [self]
        while pending:
            node = pending.pop()
            if node.is_preterminal():
                found.append(node)
            else:
                pending += reversed(node.children)
        return found

    def leaf_labels(self) -> list[str]:
        return [node.children[0].label for node in self.yield_preterminals()] or [self.label]

    def __repr__(self) -> str:
        parts = []
        pending: list[StanzaTree | None] = [self]
        while pending:
            if (node := pending.pop()) is None:
                parts.append(")")
            else:
                parts.append(f" {'(' * bool(node.children)}{escape(node.label)}")
                pending += [None, *reversed(node.children)] if node.children else []
        return "".join(parts)[1:]


def to_stanza(tree: Tree) -> StanzaTree:
    top = fold(tree, lambda n, below: StanzaTree(n.label, below or [StanzaTree(n.word or "")]))
    return top if tree.label == ROOT else StanzaTree(ROOT, [top])
