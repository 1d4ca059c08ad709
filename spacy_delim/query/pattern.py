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
# Other treebanks have tags of their own, as in IP-MAT and PP-OB1.
_OTHER_FUNCTION_TAG = re.compile(r"\b(?:[CIP]|W?N|W?AD[JV])P-\(?([A-Z]{2,}\d?)\b")
_TRACE = re.compile(
    r"-NONE-|\*(T|U|PRO|pro|ICH|EXP|RNR|\\?\?)\\?\*|(?<=[A-Z]{2})-(\d|\\d|\(?\[0-9)|/\^\\\*"
)


def names_traces(text: str) -> str | None:
    """The first empty element or index that a pattern names."""
    return found[0] if (found := _TRACE.search(text)) else None


def names_functions(text: str) -> str | None:
    penn = (tag for tag in _FUNCTION_TAG.findall(text) if explain(f"-{tag}"))
    return next((f"-{tag}" for tag in (*penn, *_OTHER_FUNCTION_TAG.findall(text))), None)


class Match(NamedTuple):
    """Nodes are Trees if a Tree was searched, and otherwise Spans."""

    node: Any
    named: dict[str, Any]


@lru_cache(maxsize=256)
def _hint(text: str, functions: bool) -> str | None:
    """Why a pattern may match nothing in a Doc."""
    if trace := names_traces(text):
        return f"the pattern names {trace}, but traces and indices are seen only with traces=True"
    if not functions and (tag := names_functions(text)):
        return f"the pattern names {tag}, but function tags are seen only with functions=True"
    return None


class Pattern:
    """A Tregex pattern. It searches a Tree, a Span, a Doc, or an iterable of these."""

    def __init__(
        self,
        text: str,
        *,
        head_rules: HeadRules | str = "collins",
        functions: bool = False,
        traces: bool = False,
    ) -> None:
        self.text = text
        self._functions, self._traces = functions, traces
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
        hint = None if self._traces else _hint(self.text, self._functions)
        for target in targets(item, self._head_rules, self._functions, self._traces):
            if hint and target.region is not None:  # a Tree may have been read uncleaned
                warnings.warn(hint, stacklevel=3)
            yield target

    def _matching_nodes(self, t: Search) -> set[int]:
        nodes = self._root.select(t)
        return nodes if self._root.is_exact else {n for n in nodes if self._root.holds(t, n, {})}

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def __getstate__(self) -> tuple[Any, ...]:
        return self.text, self._head_rules, self._functions, self._traces

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.text, self._head_rules, *rest = state
        self._functions, self._traces = [*rest, False, False][:2]
        self._root = parse_pattern(self.text)
