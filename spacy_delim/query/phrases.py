"""Everyday lookups. Each gives Trees for a Tree, and Spans for a Span or Doc."""

from collections.abc import Iterable
from typing import Any

from ..errors import NonConstituentError
from ..trees.cleaning import category
from ..trees.heads import get_head_rules
from .targets import targets


def phrases(item: Any, *labels: str | Iterable[str]) -> list[Any]:
    """Every phrase with one of the labels, or with any if none is given, in pre-order."""
    wanted = {x for label in labels for x in ([label] if isinstance(label, str) else label)}
    found: list[Any] = []
    for target in targets(item, get_head_rules("collins")):
        trees = target.nodes.trees
        # Node 0 is the ROOT that patterns see. It is a phrase only above several trees.
        nodes = range(len(trees[0].children) == 1, len(trees))
        chosen = (
            n
            for n in nodes
            if trees[n].children
            and (not labels or trees[n].label in wanted or category(trees[n].label) in wanted)
        )
        found += map(target.result, target.inside(chosen))
    return found


def covering(span: Any) -> Any:
    """The smallest constituent that contains a Span or Token."""
    doc = span.doc
    words = [
        token for token in ([span] if hasattr(span, "i") else span) if not token.text.isspace()
    ]
    if not words:
        raise NonConstituentError("The span has no word, so no constituent covers it.")
    found = doc[words[0].i : words[0].i + 1]
    found._.labels  # noqa: B018 (fails if the Doc is not parsed)
    while found.end <= words[-1].i:
        found = found._.parent
        if found is None:
            raise NonConstituentError(f"The span {span.text[:60]!r} crosses a sentence boundary.")
    return found
