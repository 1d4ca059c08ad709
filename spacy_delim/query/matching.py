"""The parts of a compiled pattern, and how each one matches.

`select` finds, a set at a time, every node at which a part may hold. That is the exact answer
unless the part binds or uses names; only then does `solve` try the ways to bind them.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any

from ..trees.cleaning import category
from .nodes import Nodes
from .relations import Relation

Bindings = dict[str, Any]  # a name's node, or for a key that starts with % a group's text
_MAX_LABELS = 1 << 16


class Search(Nodes):
    """A tree's nodes, with what each part of a pattern has selected among them."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.selections: dict[Part, set[int]] = {}

    def with_functions(self) -> "Search":
        other = copy(self)
        other.selections = {}
        other.show_functions()
        return other


class Part:
    uses_names = False
    is_exact = True  # whether `select` gives no node too many

    def select(self, t: Any) -> set[int]:
        if self not in t.selections:
            t.selections[self] = self._select(t)
        return t.selections[self]

    def narrow(self, t: Search, nodes: set[int]) -> set[int]:
        return nodes & self.select(t)

    def solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        if node not in self.select(t):
            return iter(())
        return self._solve(t, node, bound) if self.uses_names else iter([bound])

    def holds(self, t: Search, node: int, bound: Bindings) -> bool:
        return next(self.solve(t, node, bound), None) is not None

    def _select(self, t: Search) -> set[int]:
        return set(range(len(t.labels)))

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        raise NotImplementedError

    def _made_of(self, parts: Sequence["Part"]) -> None:
        self.uses_names = any(part.uses_names for part in parts)
        self.is_exact = all(part.is_exact for part in parts)


class Label(Part):
    def __init__(self, test: Callable[[str], Any]) -> None:
        self._test = test
        self._verdicts: tuple[set[str], set[str]] = set(), set()  # labels tried, and those passed

    def _select(self, t: Search) -> set[int]:
        if len(self._verdicts[0]) > _MAX_LABELS:
            self._verdicts = set(), set()
        tried, passed = self._verdicts
        if not tried.issuperset(t.by_label):
            untried = set(t.by_label) - tried
            passed.update(filter(self._test, untried))
            tried.update(untried)  # last, so that another thread never sees it first
        return {n for label in passed.intersection(t.by_label) for n in t.by_label[label]}


class Literal(Part):
    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels

    def _select(self, t: Search) -> set[int]:
        return {n for label in self._labels for n in t.by_label.get(label, ())}


class Name(Part):
    """`NP=name` binds the name. A bare `=name` needs the node that has it."""

    uses_names = True

    def __init__(self, name: str, *, binds: bool) -> None:
        self._name, self._binds, self.is_exact = name, binds, binds

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        if self._binds:
            yield {**bound, self._name: node}
        elif bound.get(self._name) == node:
            yield bound


class SameLabel(Part):
    """`~name`."""

    uses_names, is_exact = True, False

    def __init__(self, name: str, *, basic: bool) -> None:
        self._name, self._form = name, category if basic else str

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        other = bound.get(self._name)
        if other is not None and self._form(t.labels[other]) == self._form(t.labels[node]):
            yield bound


class Variable(Part):
    """`/regex/#1%name`: the group must have the same text wherever the variable stands."""

    uses_names, is_exact = True, False

    def __init__(self, regex: re.Pattern[str], group: int, name: str, *, basic: bool) -> None:
        self._regex, self._group, self._key = regex, group, f"%{name}"
        self._form = category if basic else str

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        found = self._regex.search(self._form(t.labels[node]))
        if found and bound.get(self._key, found[self._group]) == found[self._group]:
            yield {**bound, self._key: found[self._group]}


class Related(Part):
    def __init__(self, relation: Relation, other: Part) -> None:
        self._relation, self._other = relation, other
        self._made_of([other])

    def _select(self, t: Search) -> set[int]:
        others = self._other.select(t)
        return others and self._relation.backward(t, others)

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        for other in sorted(self._relation.forward(t, {node}) & self._other.select(t)):
            yield from self._other.solve(t, other, bound)


class Not(Part):
    def __init__(self, part: Part) -> None:
        self._part = part
        self._made_of([part])

    def _select(self, t: Search) -> set[int]:
        return self.narrow(t, super()._select(t))

    def narrow(self, t: Search, nodes: set[int]) -> set[int]:
        return nodes - self._part.select(t) if self.is_exact else nodes

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        if not self._part.holds(t, node, bound):
            yield bound


class Optional(Part):
    def __init__(self, part: Part) -> None:
        self._part = part
        self._made_of([part])

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        ways = self._part.solve(t, node, bound)
        yield next(ways, bound)
        yield from ways


class AnyOf(Part):
    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._made_of(parts)

    def _select(self, t: Search) -> set[int]:
        return set().union(*[part.select(t) for part in self._parts])

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        for part in self._parts:
            yield from part.solve(t, node, bound)


class AllOf(Part):
    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._named = [part for part in parts if part.uses_names]
        self._made_of(parts)

    def _select(self, t: Search) -> set[int]:
        return self.narrow(t, self._parts[0].select(t), first=1)

    def narrow(self, t: Search, nodes: set[int], first: int = 0) -> set[int]:
        for part in self._parts[first:]:
            if not nodes:
                break
            nodes = part.narrow(t, nodes)
        return nodes

    def _solve(self, t: Search, node: int, bound: Bindings) -> Iterator[Bindings]:
        attempts = [iter([bound])]  # one for each part that is under way
        while attempts:
            found = next(attempts[-1], None)
            if found is None:
                attempts.pop()
            elif len(attempts) > len(self._named):
                yield found
            else:
                attempts.append(self._named[len(attempts) - 1].solve(t, node, found))
