"""Tregex patterns."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..trees.heads import HeadRules, get_head_rules
from .matching import Search
from .syntax import parse_pattern
from .targets import targets


class Match(NamedTuple):
    """Nodes are Trees if a Tree was searched, and otherwise Spans."""

    node: Any
    named: dict[str, Any]


class Pattern:
    """A Tregex pattern. It searches a Tree, a Span, a Doc, or an iterable of these."""

    def __init__(self, text: str, *, head_rules: HeadRules | str = "collins") -> None:
        self.text = text
        self._root = parse_pattern(text)
        self._head_rules = get_head_rules(head_rules)

    def findall(self, item: Any) -> list[Any]:
        """The distinct nodes that match, in pre-order."""
        return [
            target.result(node)
            for target in targets(item, self._head_rules)
            for node in target.inside(self._matching_nodes(target.nodes))
        ]

    def finditer(self, item: Any) -> Iterator[Match]:
        """A Match for each matching node and each way to bind the pattern's names there."""
        for target in targets(item, self._head_rules):
            for node in target.inside(self._root.select(target.nodes)):
                seen = set()
                for bound in self._root.solve(target.nodes, node, {}):
                    named = tuple((k, v) for k, v in bound.items() if not k.startswith("%"))
                    if frozenset(named) not in seen:
                        seen.add(frozenset(named))
                        yield Match(target.result(node), {k: target.result(v) for k, v in named})

    def _matching_nodes(self, t: Search) -> set[int]:
        nodes = self._root.select(t)
        return nodes if self._root.is_exact else {n for n in nodes if self._root.holds(t, n, {})}

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def __getstate__(self) -> tuple[str, HeadRules]:
        return self.text, self._head_rules

    def __setstate__(self, state: tuple[str, HeadRules]) -> None:
        self.text, self._head_rules = state
        self._root = parse_pattern(self.text)
