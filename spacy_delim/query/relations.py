"""Tregex's relations, built from a few steps.

A relation maps a whole set of nodes at once, in either direction, and visits each node a bounded
number of times. That keeps matching linear in the size of the tree.
"""

from collections.abc import Callable
from typing import NamedTuple

from .nodes import NO_NODE, Nodes

Image = Callable[[Nodes, set[int]], set[int]]


class Relation(NamedTuple):
    """For `A relation B`: `forward` takes As to Bs, and `backward` takes Bs to As."""

    forward: Image
    backward: Image

    @property
    def inverse(self) -> "Relation":
        return Relation(self.backward, self.forward)


def _one_child(pick: Callable[[Nodes, int], int]) -> Relation:
    return Relation(
        lambda t, nodes: {pick(t, n) for n in nodes} - {NO_NODE},
        lambda t, nodes: {t.parents[n] for n in nodes if n and pick(t, t.parents[n]) == n},
    )


def nth_child(place: int) -> Relation:
    """Counting from 1, or from -1 for the last."""
    index = place - 1 if place > 0 else place
    return _one_child(
        lambda t, n: t.children[n][index] if len(t.children[n]) >= abs(place) else NO_NODE
    )


def nth_word(place: int) -> Relation:
    def pick(t: Nodes, node: int) -> int:
        start, end = t.extents[node]
        word = start + place - 1 if place > 0 else end + place
        return t.words[word] if t.children[node] and start <= word < end else NO_NODE

    return Relation(
        lambda t, nodes: {pick(t, n) for n in nodes} - {NO_NODE},
        lambda t, nodes: {n for n in range(len(t.labels)) if pick(t, n) in nodes},
    )


def _sister(offset: int) -> Image:
    def image(t: Nodes, nodes: set[int]) -> set[int]:
        places = ((t.children[t.parents[n]], t.ranks[n] + offset) for n in nodes if n)
        return {sisters[rank] for sisters, rank in places if 0 <= rank < len(sisters)}

    return image


def _ancestors(t: Nodes, nodes: set[int]) -> set[int]:
    parents, reached = t.parents, {NO_NODE}
    for node in nodes:
        while (node := parents[node]) not in reached:
            reached.add(node)
    return reached - {NO_NODE}


def _sisters(later: bool) -> Image:
    def image(t: Nodes, nodes: set[int]) -> set[int]:
        # Of several nodes under one parent, the one that reaches the most is kept.
        ranks = {t.parents[n]: t.ranks[n] for n in sorted(nodes, reverse=later) if n}
        reached: set[int] = set()
        for parent, rank in ranks.items():
            reached.update(t.children[parent][rank + 1 :] if later else t.children[parent][:rank])
        return reached

    return image


def _repeated(step: Relation) -> Relation:
    """One step or more."""

    def closure(image: Image) -> Image:
        def reach(t: Nodes, nodes: set[int]) -> set[int]:
            reached: set[int] = set()
            while nodes:
                nodes = image(t, nodes) - reached
                reached |= nodes
            return reached

        return reach

    return Relation(closure(step.forward), closure(step.backward))


def _either(a: Relation, b: Relation) -> Relation:
    return Relation(
        lambda t, nodes: a.forward(t, nodes) | b.forward(t, nodes),
        lambda t, nodes: a.backward(t, nodes) | b.backward(t, nodes),
    )


def _then(a: Relation, b: Relation) -> Relation:
    return Relation(
        lambda t, nodes: b.forward(t, a.forward(t, nodes)),
        lambda t, nodes: a.backward(t, b.backward(t, nodes)),
    )


def _any_times(step: Relation) -> Relation:
    return _either(_SAME, _repeated(step))


def chained(step: Relation, through: Callable[[Nodes], set[int]]) -> Relation:
    """One step or more, where every node on the way is in `through`."""

    def keep(t: Nodes, nodes: set[int]) -> set[int]:
        return nodes & through(t)

    return _then(step, _any_times(_then(Relation(keep, keep), step)))


def _everything(t: Nodes, nodes: set[int]) -> set[int]:
    return set(range(len(t.labels))) if nodes else set()


_SAME = Relation(lambda t, nodes: nodes, lambda t, nodes: nodes)
_CHILD = Relation(
    lambda t, nodes: {child for n in nodes for child in t.children[n]},
    lambda t, nodes: {t.parents[n] for n in nodes if n},
)
_FIRST, _LAST = nth_child(1), nth_child(-1)
_ONLY = _one_child(lambda t, n: t.children[n][0] if len(t.children[n]) == 1 else NO_NODE)
_HEAD = _one_child(Nodes.head)
_NEXT = Relation(_sister(1), _sister(-1))
_LATER = Relation(_sisters(later=True), _sisters(later=False))
_JUST_BEFORE = _then(_then(_any_times(_LAST.inverse), _NEXT), _any_times(_FIRST))
_BEFORE = _then(_then(_any_times(_CHILD.inverse), _LATER), _any_times(_CHILD))

ANYWHERE = Relation(_everything, _everything)
RELATIONS = {"==": _SAME, "<=": _either(_SAME, _CHILD), "$": _either(_LATER, _LATER.inverse)}
for _mark, _step in {
    "": _CHILD,
    ",": _FIRST,
    "-": _LAST,
    "`": _LAST,
    ":": _ONLY,
    "#": _HEAD,
}.items():
    RELATIONS[f"<{_mark}"], RELATIONS[f">{_mark}"] = _step, _step.inverse
    RELATIONS[f"<<{_mark}"], RELATIONS[f">>{_mark}"] = _repeated(_step), _repeated(_step).inverse
RELATIONS["<<"] = RELATIONS["<<"]._replace(backward=_ancestors)  # the same, but quicker
RELATIONS[">>"] = RELATIONS["<<"].inverse
_WORD = Relation(*[lambda t, nodes: {n for n in nodes if not t.children[n]}] * 2)
RELATIONS["<<<"] = _then(RELATIONS["<<"], _WORD)
RELATIONS[">>>"] = RELATIONS["<<<"].inverse
for _name, _inverse_name, _step in [
    (".", ",", _JUST_BEFORE),
    ("..", ",,", _BEFORE),
    ("$+", "$-", _NEXT),
    ("$.", "$,", _NEXT),
    ("$++", "$--", _LATER),
    ("$..", "$,,", _LATER),
]:
    RELATIONS[_name], RELATIONS[_inverse_name] = _step, _step.inverse
