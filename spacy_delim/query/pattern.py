"""Tregex patterns."""

import re
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..trees.glossary import explain
from ..trees.heads import HeadRules, get_head_rules
from .matching import Search
from .syntax import names_in, parse_pattern
from .targets import Target, targets

_FUNCTION_TAG = re.compile(r"(?<=[A-Z/*])-\(?([A-Z]{3})\b(?!-(?![A-Z\d]))")
_TRACE = re.compile(r"-NONE-|\*(T|U|PRO|ICH|EXP|RNR)\\?\*|(?<=[A-Z])-\d")


def hint_for(text: str, *, functions: bool, raw: bool) -> str | None:
    """Why a pattern may match nothing in trees that were read with these options."""
    if not raw and (trace := _TRACE.search(text)):
        return f"the pattern names {trace[0]}, but traces and indices are kept only with --raw"
    tags = [tag for tag in _FUNCTION_TAG.findall(text) if explain(f"-{tag}")]
    if tags and not (functions or raw):
        return f"the pattern names -{tags[0]}, but function tags are seen only with --functions"
    return None


class Match(NamedTuple):
    """Nodes are Trees if a Tree was searched, and otherwise Spans."""

    node: Any
    named: dict[str, Any]


@lru_cache(maxsize=256)
def _hint(text: str, functions: bool) -> str | None:
    hint = hint_for(text, functions=functions, raw=False)
    return hint and hint.replace("--functions", "functions=True").replace("--raw", "clean=False")


class Pattern:
    """A Tregex pattern. It searches a Tree, a Span, a Doc, or an iterable of these."""

    def __init__(
        self, text: str, *, head_rules: HeadRules | str = "collins", functions: bool = False
    ) -> None:
        self.text = text
        self._functions = functions
        self._root = parse_pattern(text)
        self._head_rules = get_head_rules(head_rules)

    @cached_property
    def names(self) -> list[str]:
        return names_in(self.text)

    def findall(self, item: Any) -> list[Any]:
        """The distinct nodes that match, in pre-order."""
        return [
            target.result(node)
            for target in self._targets(item)
            for node in target.inside(self._matching_nodes(target.nodes))
        ]

    def finditer(self, item: Any) -> Iterator[Match]:
        """A Match for each matching node and each way to bind the pattern's names there."""
        for target in self._targets(item):
            for node in target.inside(self._root.select(target.nodes)):
                seen = set()
                for bound in self._root.solve(target.nodes, node, {}):
                    named = tuple((k, v) for k, v in bound.items() if not k.startswith("%"))
                    if frozenset(named) not in seen:
                        seen.add(frozenset(named))
                        yield Match(target.result(node), {k: target.result(v) for k, v in named})

    def _targets(self, item: Any) -> Iterator[Target]:
        hint = _hint(self.text, self._functions)
        for target in targets(item, self._head_rules, self._functions):
            if hint and target.region is not None:  # a Tree may have been read uncleaned
                warnings.warn(hint, stacklevel=3)
            yield target

    def _matching_nodes(self, t: Search) -> set[int]:
        nodes = self._root.select(t)
        return nodes if self._root.is_exact else {n for n in nodes if self._root.holds(t, n, {})}

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def __getstate__(self) -> tuple[Any, ...]:
        return self.text, self._head_rules, self._functions

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.text, self._head_rules, *rest = state
        self._functions = any(rest)
        self._root = parse_pattern(self.text)
