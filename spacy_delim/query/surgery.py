"""Tsurgeon's operations (Levy and Andrew 2006), on nodes that may be changed in place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..errors import DelimError
from ..trees.tree import Tree

_INDEX = re.compile(r"-(\d+)(?:=\d+)?$")


class Node:
    """As in Tregex, a word is a node under its tag."""

    word = None  # so that a search takes every one for a phrase

    def __init__(self, label: str, children: Iterable["Node"] = (), source: Tree | None = None):
        self.label, self.source, self.parent = label, source, None
        self.children: list[Node] = []
        self.put(0, 0, list(children))
        self.is_word = not self.children
        self.name: str | None = None  # in an operation's own tree
        self.is_foot = False
        self.hidden: list[tuple[Node | None, str]] = []  # empty elements, each before a child

    def put(self, start: int, end: int, nodes: Sequence["Node"]) -> None:
        for old in self.children[start:end]:
            old.parent = None if old.parent is self else old.parent
        self.children[start:end] = nodes
        for node in nodes:
            node.parent = self  # type: ignore[assignment]

    def give_way(self, nodes: Sequence["Node"]) -> None:
        parent, place = self.place()
        parent.put(place, place + 1, nodes)

    def place(self) -> tuple["Node", int]:
        if self.parent is None:
            raise DelimError(f"the node {self.label} is no longer in the tree")
        return self.parent, self.parent.children.index(self)

    def take_children(self) -> list["Node"]:
        children = self.children[:]
        self.put(0, len(children), [])
        return children

    def ancestors(self) -> Iterator["Node"]:
        """From the node itself."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def below(self) -> list["Node"]:
        """With the node itself, and children before their parents."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes[::-1]

    def copy(self, names: dict[str, Any]) -> "Node":
        """The copies of named nodes take those names."""
        copies: dict[Node | None, Any] = {}
        for node in self.below():
            new = copies[node] = Node(node.label, [copies[c] for c in node.children], node.source)
            new.is_word, new.is_foot = node.is_word, node.is_foot
            new.hidden = [(copies.get(child), text) for child, text in node.hidden]
            if node.name:
                names[node.name] = new
        return copies[self]


Position = tuple[str, Node]  # $+, $-, >2 or >-1, and the node that it counts from


def delete(*nodes: Node) -> None:
    for node in nodes:
        if node.parent is not None:
            node.give_way([])


def prune(*nodes: Node) -> None:
    for node in nodes:
        while (parent := node.parent) is not None and len(parent.children) == 1 and parent.parent:
            node = parent
        delete(node)


def excise(top: Node, bottom: Node) -> None:
    if top not in bottom.ancestors():
        raise DelimError(f"{top.label} does not dominate {bottom.label}")
    top.give_way(bottom.take_children())


def insert(node: Node, position: Position) -> None:
    relation, other = position
    if relation.startswith("$"):
        parent, place = other.place()
        place += relation == "$-"
    else:
        parent, number = other, int(relation[1:])
        place = number - 1 if number > 0 else len(parent.children) + 1 + number
        if not 0 <= place <= len(parent.children):
            raise DelimError(f"{parent.label} has too few children for the position {relation}")
    parent.put(place, place, [node])
    parent.is_word = False


def move(node: Node, position: Position, *, prunes: bool = False) -> None:
    if node in position[1].ancestors():
        raise DelimError(f"{node.label} cannot move to a place that is in or beside itself")
    parent, _ = node.place()
    delete(node)
    insert(node, position)
    if prunes and not parent.children:
        prune(parent)


def _foot(auxiliary: Node) -> Node:
    [foot] = [node for node in auxiliary.below() if node.is_foot]
    foot.is_foot = foot.is_word = False
    return foot


def adjoin(auxiliary: Node, target: Node) -> None:
    target.give_way([auxiliary])
    foot = _foot(auxiliary)
    foot.put(0, 0, target.take_children())
    foot.hidden = target.hidden


def adjoin_to_head(auxiliary: Node, target: Node) -> None:
    foot = _foot(auxiliary)
    foot.put(0, 0, target.take_children())
    foot.hidden, target.hidden = target.hidden, []
    target.put(0, 0, auxiliary.take_children())


def adjoin_to_foot(auxiliary: Node, target: Node) -> None:
    if (foot := _foot(auxiliary)) is not auxiliary:
        target.give_way([auxiliary])
        foot.give_way([target])


def create_subtree(auxiliary: Node, first: Node, last: Node | None = None) -> None:
    (parent, start), (other, end) = first.place(), (last or first).place()
    if other is not parent:
        raise DelimError("the two nodes are not sisters")
    start, end = min(start, end), max(start, end) + 1
    children = parent.children[start:end]
    parent.put(start, end, [auxiliary])
    _foot(auxiliary).put(0, 0, children)


def coindex(*nodes: Node) -> None:
    *_, root = nodes[0].ancestors()
    # A word such as "F-16" has no index, but an empty one may.
    labels = (n.label for n in root.below() if not n.is_word or n.label.startswith("*"))
    hidden = (text for node in root.below() for _, text in node.hidden)
    used = [int(found[1]) for found in map(_INDEX.search, labels) if found]
    used += [int(number) for text in hidden for number in re.findall(r"-(\d+)", text)]
    for node in nodes:
        node.label += f"-{max(used, default=0) + 1}"
