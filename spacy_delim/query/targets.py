"""Taking Trees, Spans and Docs alike, and answering in kind."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import DelimError
from ..trees.heads import HeadRules
from ..trees.spans import span_in, span_of, tokens_of
from ..trees.tree import Tree
from .matching import Search


class Target(NamedTuple):
    """One tree to search. `region` is the Span or Doc that was asked about, if there was one."""

    nodes: Search
    region: Any

    def _tokens(self, node: int) -> tuple[int, int]:
        t = self.nodes
        if t.expansion and node:
            return tokens_of(t.surface, t.trees[node])
        if t.expansion:
            return tokens_of(t.surface, t.surface)
        start, end = t.extents[node]
        first, last = (t.trees[t.words[word]]._place or (0, 0) for word in (start, end - 1))
        return first[0], last[0] + 1

    def inside(self, nodes: Iterable[int]) -> list[int]:
        """The nodes that lie within the region, in pre-order."""
        if not hasattr(self.region, "start"):
            return sorted(nodes)
        region, above = self.region, self._above_region()
        places = ((node, *self._tokens(node)) for node in sorted(nodes) if node not in above)
        return [n for n, start, end in places if region.start <= start and end <= region.end]

    def _above_region(self) -> range:
        """The upper nodes of a unary chain, if the region stands for a lower one."""
        t, region = self.nodes, self.region
        same = [
            n
            for n in t.by_label.get(region.label_, ())
            if self._tokens(n) == (region.start, region.end)
        ]
        own = same[region.id] if region.id < len(same) else 0
        return range(own) if own > 1 else range(0)

    def result(self, node: int) -> Any:
        """A Tree for a Tree; for a Doc or Span, a Span that leads back to the node."""
        t, tree = self.nodes, self.nodes.trees[node]
        if self.region is None:
            return tree
        if t.expansion and node:
            return span_in(self.region.doc, t.surface, tree)
        repeats = 0
        while node > 0 and len(t.children[node := t.parents[node]]) == 1:
            repeats += t.trees[node].label == tree.label and t.trees[node] is not tree
        return span_of(self.region.doc, tree, tree.label, repeats)

    def stretch(self, words: list[int], label: str) -> Any:
        """Adjacent words, which need not be a constituent."""
        flat = Tree(label, [self.nodes.trees[word] for word in words])
        return flat if self.region is None else span_of(self.region.doc, flat)


def trees_in(item: Any) -> Iterator[tuple[Tree, Any]]:
    """Each tree of a Tree, Span or Doc, or of an iterable of these, with its region."""
    for part in [item] if isinstance(item, (Tree, str)) or hasattr(item, "_") else item:
        if isinstance(part, Tree):
            yield part, None
        elif hasattr(part, "sents"):
            trees = _trees_under(part) if hasattr(part, "start") else part._.trees
            yield from ((tree, part) for tree in trees if tree is not None)
        elif part is not None:
            raise DelimError(
                f"expected a Tree, a Span or a parsed Doc, not {type(part).__name__}; "
                "parse text with nlp(text), or read brackets with Tree.from_string"
            )


def _trees_under(span: Any) -> Iterator[Tree | None]:
    doc, start = span.doc, span.start
    if start < span.end:
        doc[start]._.labels  # noqa: B018 (an unparsed Doc should fail with the parser's message)
    while start < span.end:
        sentence = doc[start].sent
        yield sentence._.tree
        start = sentence.end


def targets(item: Any, head_rules: HeadRules, *shown: bool) -> Iterator[Target]:
    """`shown` says whether labels have their function tags, and whether there are traces."""
    return (Target(Search(tree, head_rules, *shown), region) for tree, region in trees_in(item))
