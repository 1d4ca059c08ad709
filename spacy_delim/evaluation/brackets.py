"""Matching brackets, which every score here rests on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from ..trees.parse import Parse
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


def scored(brackets: Iterable[Bracket], edges: Sequence[int], params: Params) -> dict[int, Bracket]:
    """By their numbers, the brackets that count, as they are compared."""
    forms = ((_BEFORE_FUNCTION_TAGS.findall(x)[0], edges[a], edges[b]) for x, a, b in brackets)
    return {i: f for i, f in enumerate(forms) if f[1] != f[2] and f[0] not in params.deleted}


class Verdict(NamedTuple):
    wanted: dict[int, Bracket]
    found: dict[int, Bracket]
    pairs: dict[int, int]  # from the number of a predicted bracket to that of its gold one

    @property
    def counts(self) -> Counts:
        return Counts(len(self.pairs), len(self.wanted), len(self.found))

    def right(self, n_brackets: int) -> list[bool | None]:
        """For each predicted bracket; None if it does not count."""
        return [i in self.pairs if i in self.found else None for i in range(n_brackets)]


def match(wanted: dict[int, Bracket], found: dict[int, Bracket], params: Params) -> Verdict:
    """Pair brackets one to one, so that duplicates count."""
    unused = defaultdict(list)
    for i, (_, start, end) in found.items():
        unused[start, end].append(i)
    pairs = {}
    for g, (label, start, end) in wanted.items():
        for i in unused[start, end]:
            if not params.labeled or params.same_label(label, found[i][0]):
                unused[start, end].remove(i)
                pairs[i] = g
                break
    return Verdict(wanted, found, pairs)


def judge(gold: Parse, brackets: Iterable[Bracket], params: Params) -> Verdict:
    """Of brackets over the gold tree's own words."""
    edges = kept_edges(gold.tags, params)
    return match(scored(gold.brackets, edges, params), scored(brackets, edges, params), params)
