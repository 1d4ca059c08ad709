"""Which node of a unary chain a labelled spaCy Span stands for.

Its label says so. Where a chain repeats a label, its id counts those above it that have the same.
A Span of no tokens stands for an empty node. Its id gives that node's number, and says whether a
word of its sentence comes before it.
"""

from typing import Any

from .cleaning import category
from .traces import expanded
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


def tokens_of(tree: Tree, node: Tree) -> tuple[int, int]:
    """For any node of a Doc's tree, be it empty."""
    links = expanded(tree).links
    start, end = links.extents[id(node)]
    first, last = (
        links.words[i]._place or (0, 0) for i in (min(start, len(links.words) - 1), end - 1)
    )
    if start < end:
        return first[0], last[0] + 1
    return (last[0] + 1,) * 2 if start else (first[0],) * 2


def span_in(doc: Any, tree: Tree, node: Tree) -> Any:
    links = expanded(tree).links
    if not links.is_empty(node):
        above, repeats = links.parents.get(id(node)), 0
        while above is not None and len(above.children) == 1:
            repeats += above.label == node.label
            above = links.parents.get(id(above))
        return span_of(doc, node, node.label, repeats)
    span = doc[slice(*tokens_of(tree, node))]
    span.label_, span.kb_id_ = category(node.label), links.kinds.get(id(node), "")
    span.id = 2 * links.numbers[id(node)] + 1 + (links.extents[id(node)][0] > 0)
    return span


def empty_node_of(span: Any) -> tuple[int, int] | None:
    """A token of its sentence, and its number among that one's empty nodes."""
    if len(span) or not span.id:
        return None
    number, is_after_word = divmod(span.id - 1, 2)
    return span.start - is_after_word, number
