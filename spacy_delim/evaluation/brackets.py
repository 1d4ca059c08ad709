"""Matching brackets, which every score here rests on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ..trees.tree import Bracket
from .params import Params

_BEFORE_FUNCTION_TAGS = re.compile(r".[^-=]*|", re.DOTALL)


@dataclass
class Counts:
    matched: int = 0
    gold: int = 0
    predicted: int = 0

    def add(self, other: "Counts") -> None:
        self.matched += other.matched
        self.gold += other.gold
        self.predicted += other.predicted

    @property
    def precision(self) -> float:
        return ratio(self.matched, self.predicted)

    @property
    def recall(self) -> float:
        return ratio(self.matched, self.gold)

    @property
    def f1(self) -> float:
        return ratio(2 * self.matched, self.gold + self.predicted)

    @property
    def is_exact(self) -> bool:
        return self.matched == self.gold == self.predicted


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def kept_edges(tags: Iterable[str], params: Params) -> list[int]:
    """For each word boundary, how many scored words lie before it."""
    return [0, *accumulate(int(tag not in params.deleted) for tag in tags)]


def scored_form(bracket: Bracket, edges: Sequence[int], params: Params) -> Bracket | None:
    """A bracket as it is compared, or None if it is not scored."""
    label = _BEFORE_FUNCTION_TAGS.findall(bracket[0])[0]
    start, end = edges[bracket[1]], edges[bracket[2]]
    return None if start == end or label in params.deleted else (label, start, end)


def scored_brackets(
    brackets: Iterable[Bracket], edges: Sequence[int], params: Params
) -> list[Bracket]:
    return [form for bracket in brackets if (form := scored_form(bracket, edges, params))]


def match(gold: Sequence[Bracket], predicted: Sequence[Bracket], params: Params) -> dict[int, int]:
    """Pair brackets one to one, so that duplicates count. Maps predicted to gold indices."""
    unused = defaultdict(list)
    for i, (_, start, end) in enumerate(predicted):
        unused[start, end].append(i)
    pairs = {}
    for g, (label, start, end) in enumerate(gold):
        for i in unused[start, end]:
            if not params.labeled or params.same_label(label, predicted[i][0]):
                unused[start, end].remove(i)
                pairs[i] = g
                break
    return pairs


def crosses(a: Bracket, b: Bracket) -> bool:
    return a[1] < b[1] < a[2] < b[2] or b[1] < a[1] < b[2] < a[2]
