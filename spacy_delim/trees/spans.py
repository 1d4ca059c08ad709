"""Which node of a unary chain a labelled spaCy Span stands for.

Its label says so. Where a chain repeats a label, its id counts those above it that have the same.
"""

from typing import Any

from .tree import Tree


def span_of(doc: Any, node: Tree, label: str = "", repeats: int = 0) -> Any:
    """Over the tokens of a node whose words came from the Doc."""
    first, last = node, node
    while first.children:
        first = first.children[0]
    while last.children:
        last = last.children[-1]
    assert first._place and last._place
    span = doc[first._place[0] : last._place[0] + 1]
    span.label, span.id = doc.vocab.strings.add(label), repeats
    return span


def node_of(span: Any, outermost: Tree) -> Tree:
    """The outermost node, unless the span names one under it."""
    node, repeats = outermost, span.id
    while span.label:
        if node.label == span.label_ and (repeats := repeats - 1) < 0:
            return node
        if len(node.children) != 1:
            break
        node = node.children[0]
    return outermost
